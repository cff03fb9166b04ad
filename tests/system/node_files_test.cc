// The administrator's files, and how the server reads, edits and reloads them.
#include "system.h"

static const char nodes[] = "server_priv/nodes";

using NodeFiles = SystemTest;

static Outcome check_home()
{
    return run({"pbs_server", "--check", "-d", SANDBOX_HOME});
}

// Until it is undone, the file can be read but not replaced.
static void pin(const Text &path)
{
    output_of({"mount", "--no-mtab", "--bind", path, path});
}

static void unpin(const Text &path)
{
    output_of({"umount", "--no-mtab", path});
}

TEST_F(NodeFiles, NodesComeInFileOrderAndThenFromNodesD)
{
    write_file("server_priv/nodes.d/b.nodes", "n05\n");
    write_file("server_priv/nodes.d/a.nodes", "n0[3-4]\n");
    write_file("server_priv/nodes.d/a.nodes.orig", "not ! read\n");
    start_server_with("n02\nn01\n");
    EXPECT_TEXT(states(), "n02=down n01=down n03=down n04=down n05=down");
}

TEST_F(NodeFiles, AFileAsPeopleSaveItReadsLikeACleanOneAndKeepsItsBytes)
{
    const Text text = "\xef\xbb\xbfn01\tNP = 4\tfast # first\r\n\r\n  # spare\r\n  n02:ts np=2";

    start_server_with(text);
    EXPECT_TEXT(local_client().ask({STATUS_NODE, "", {"np", "properties"}}).text,
                "n01\n\tnp = 4\n\tproperties = fast\nn02\n\tnp = 2\n");
    qmgr("set node n02 np = 3");
    EXPECT_SOON_TEXT(read_file(nodes), replaced(text, "np=2", "np=3"));
}

TEST_F(NodeFiles, ABadLineStopsTheStartOfADaemonLoudlyAndIsLeftAsItIs)
{
    write_file(nodes, "n01 np=\n");
    const Outcome outcome = run({"pbs_server", "-d", SANDBOX_HOME});

    EXPECT_NE(outcome.status, 0);
    EXPECT_CONTAINS(outcome.err, "server_priv/nodes:1: ");
    EXPECT_CONTAINS(outcome.err, "np=");
    EXPECT_TEXT(read_file(nodes), "n01 np=\n");
    EXPECT_EQ(batch_connect_in_home(SERVER_PORT), -1);
}

TEST_F(NodeFiles, EveryBadLineIsNamedAtAStartAndByCheck)
{
    write_file(nodes, "n01\nn02 pn=4\nn01 # again\nn03 np=0\n");
    write_file("server_priv/nodes.d/more.nodes", "\nn04 a/b\n");

    for (const Outcome &outcome : {check_home(), run({"pbs_server", "-D", "-d", SANDBOX_HOME})}) {
        EXPECT_NE(outcome.status, 0);
        for (const char *place : {"/nodes:2: ", "/nodes:3: ", "/nodes:4: ", "/more.nodes:2: "})
            EXPECT_CONTAINS(outcome.err, place);
    }
}

TEST_F(NodeFiles, CheckCoversTheHierarchyAndTheMarks)
{
    write_file(nodes, "n01\n");
    write_file("server_priv/mom_hierarchy", "<path>\nn01</path>\n");
    write_file("server_priv/node_status", "n01 offline\n");
    const Outcome outcome = check_home();

    EXPECT_NE(outcome.status, 0);
    EXPECT_CONTAINS(outcome.err, "/mom_hierarchy:2: ");
    EXPECT_CONTAINS(outcome.err, "/node_status:1: ");
}

TEST_F(NodeFiles, CheckPassesAGoodHomeAndWritesNothing)
{
    write_file(nodes, "n01\n");
    const Text before = output_of({"find", "."});

    EXPECT_EQ(check_home().status, 0);
    EXPECT_TEXT(output_of({"find", "."}), before);
}

TEST_F(NodeFiles, CheckWorksBesideARunningServer)
{
    start_server_with("n01\n");
    EXPECT_EQ(check_home().status, 0);
    append_file(nodes, "n02 np=\n");
    EXPECT_CONTAINS(check_home().err, "/nodes:2: ");
    EXPECT_TEXT(states(), "n01=down");
}

TEST_F(NodeFiles, AReportChangesOnlyTheWordThatItMust)
{
    const Text text = "# rack 1\nn0[1-2]   np=8 mics=2\n\nnowhere np=2\nn03\tnp=4  old # keep\n";

    start_server_with(text);
    qmgr("set server auto_node_np = true");
    report("n03", {"ncpus=16", "state=free"});
    EXPECT_SOON_TEXT(read_file(nodes), replaced(text, "np=4", "np=16"));
}

TEST_F(NodeFiles, AnEditGoesToTheFileThatDefinesTheNodeAndSplitsARangeOnlyIfItMust)
{
    const Text rack = "server_priv/nodes.d/rack.nodes";

    write_file(rack, "c[01-09] np=2\n");
    start_server_with("n01\n");
    qmgr("set node c05 np = 4");
    EXPECT_SOON_TEXT(read_file(rack), "c[01-04] np=2\nc05 np=4\nc[06-09] np=2\n");
    EXPECT_TEXT(read_file(nodes), "n01\n");
}

TEST_F(NodeFiles, ACreatedNodeIsUsableAtItsFirstReportAndADeletedOneIsAStranger)
{
    start_server_with("# ours\nn01\n");
    qmgr("create node n02 np=4,properties=ib");
    qmgr("delete node n01");
    report("n01");
    report("n02");
    EXPECT_TEXT(states(), "n02=free");
    EXPECT_SOON_TEXT(read_file(nodes), "# ours\nn02 np=4 ib\n");
}

TEST_F(NodeFiles, AValueCannotAddALineToTheFile)
{
    const pid_t server = start_server_with("n01\n");

    for (const Request &request :
         {Request{MANAGER, "n02\nn03", {}, CREATE}, Request{MANAGER, "n01", {"acl=a\nn03"}},
          Request{MANAGER, "n01", {"properties=a\nn03"}}, Request{MANAGER, "n01", {"properties=np=9"}}})
        EXPECT_NE(local_client().ask(request).code, 0);
    stop(server);
    EXPECT_TEXT(read_file(nodes), "n01\n");
}

TEST_F(NodeFiles, AnAcknowledgedEditReachesTheFileAfterACrash)
{
    write_file(nodes, "n01 np=2 # mine\nn02\n");
    pin(nodes);
    const pid_t server = start_server();
    qmgr("set node n01 np = 4");
    qmgr("delete node n02");
    qmgr("create node n03");
    crash(server);
    unpin(nodes);
    ASSERT_EQ(read_file(nodes), "n01 np=2 # mine\nn02\n");

    start_server();
    EXPECT_TEXT(states(), "n01=down n03=down");
    EXPECT_TEXT(attribute_of("n01", "np"), "4");
    EXPECT_SOON_TEXT(read_file(nodes), "n01 np=4 # mine\nn03\n");
}

TEST_F(NodeFiles, AWriteThatFailsIsLoggedAndTriedAgain)
{
    write_file(nodes, "n01 np=2\n");
    pin(nodes);
    start_server();
    qmgr("set node n01 np = 4");
    EXPECT_SOON_CONTAINS(server_log(), "busy");
    unpin(nodes);
    EXPECT_SOON_TEXT(read_file(nodes), "n01 np=4\n");
}

TEST_F(NodeFiles, AnEditThatHasReachedTheFileIsNotMadeAgain)
{
    const pid_t server = start_server_with("n01 np=2\n");
    qmgr("set node n01 np = 4");
    stop(server);
    EXPECT_TEXT(read_file(nodes), "n01 np=4\n");
    start_server_with("n01 np=6\n");
    EXPECT_TEXT(attribute_of("n01", "np"), "6");
}

TEST_F(NodeFiles, AnEditByHandWhileTheServerRunsIsNotOverwritten)
{
    start_server_with("n01 np=2\nn02\n");
    write_file(nodes, "# edited\nn02 np=8\nn01 np=2 fast\nn03\n");
    qmgr("set node n01 np = 4");
    EXPECT_SOON_TEXT(read_file(nodes), "# edited\nn02 np=8\nn01 np=4 fast\nn03\n");
}

TEST_F(NodeFiles, DontWriteNodesFileRefusesEditsButNotMarks)
{
    const pid_t server = start_server_with("n01 np=2\n");
    qmgr("set server dont_write_nodes_file = true, auto_node_np = true");

    for (const Request &request :
         {Request{MANAGER, "n01", {"np=4"}}, Request{MANAGER, "n02", {}, CREATE}, Request{MANAGER, "n01", {}, DELETE}})
        EXPECT_EQ(local_client().ask(request).code, 15166);
    pbsnodes({"-o", "-N", "fan", "n01"});
    report("n01", {"ncpus=8", "state=free", "<gpu_status>", "gpuid=A", "</gpu_status>"});
    EXPECT_TEXT(states(), "n01=offline");
    EXPECT_TEXT(attribute_of("n01", "np"), "8");
    stop(server);
    EXPECT_TEXT(read_file(nodes), "n01 np=2\n");
}

using Reload = SystemTest;

TEST_F(Reload, AddsChangesAndDropsNodesAndKeepsTheStatusOfThoseThatStay)
{
    const pid_t server = start_server_with("n01 np=2\nn02\n");
    report("n01");
    write_file(nodes, "n03\nn01 np=8\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n03=down n01=free");
    EXPECT_TEXT(attribute_of("n01", "np"), "8");
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
    report("n03");
    EXPECT_TEXT(state_of("n03"), "free");
}

TEST_F(Reload, ABadLineIsLoggedAndTheRunningStateStays)
{
    const pid_t server = start_server_with("n01\n");
    report("n01");
    write_file(nodes, "n02\nn03 np=\nn04 pn=1\n");
    kill(server, SIGHUP);
    EXPECT_SOON_CONTAINS(server_log(), "/nodes:2: ");
    EXPECT_SOON_CONTAINS(server_log(), "/nodes:3: ");
    EXPECT_TEXT(states(), "n01=free");
}

TEST_F(Reload, AnEditThatHasNotReachedTheFileIsKept)
{
    write_file(nodes, "n01 np=2\n");
    pin(nodes);
    const pid_t server = start_server();
    qmgr("set node n01 np = 4");
    write_file("server_priv/nodes.d/new.nodes", "n02\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01=down n02=down");
    EXPECT_TEXT(attribute_of("n01", "np"), "4");
    unpin(nodes);
}

TEST_F(Reload, ADroppedNodesMarksAreKeptForItsReturn)
{
    const pid_t server = start_server_with("n01\nn02\n");
    pbsnodes({"-o", "-N", "fan", "n02"});
    write_file(nodes, "n01\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01=down");
    stop(server);
    start_server_with("n01\nn02\n");
    EXPECT_TEXT(states(), "n01=down n02=down,offline");
    EXPECT_TEXT(attribute_of("n02", "note"), "fan");
}

using MarkFiles = SystemTest;

TEST_F(MarkFiles, AreReadWhenTheStoreIsNewAndNeverAgain)
{
    write_file("server_priv/node_status", "n01 1\r\nretired 1\r\n");
    write_file("server_priv/node_note", "n01 NHC:  two spaces\r\nn02 in use\r\n");
    const pid_t server = start_server_with("n01\nn02\n");
    report("n01");
    report("n02");
    EXPECT_TEXT(states(), "n01=offline n02=free");
    EXPECT_TEXT(attribute_of("n01", "note") + "|" + attribute_of("n02", "note"), "NHC:  two spaces|in use");
    stop(server);

    write_file("server_priv/node_status", "n02 1\n");
    start_server();
    EXPECT_TEXT(states(), "n01=down,offline n02=down");
    EXPECT_SOON_CONTAINS(read_file("server_priv/node_status"), "n01 1\n");
}

TEST_F(MarkFiles, AreStillReadAfterAFirstStartThatFailed)
{
    write_file("server_priv/node_status", "n01 1\n");
    write_file(nodes, "n01 np=\n");
    EXPECT_NE(run({"pbs_server", "-D", "-d", SANDBOX_HOME}).status, 0);
    start_server_with("n01\n");
    EXPECT_TEXT(states(), "n01=down,offline");
}

TEST_F(MarkFiles, AreKeptCurrent)
{
    start_server_with("n01\nn02\n");
    pbsnodes({"-o", "-N", "bad fan", "n02"});
    EXPECT_SOON_TEXT(read_file("server_priv/node_status"), "n02 1\n");
    EXPECT_SOON_TEXT(read_file("server_priv/node_note"), "n02 bad fan\n");
    pbsnodes({"-c", "-N", "", "n02"});
    EXPECT_SOON_TEXT(read_file("server_priv/node_status") + read_file("server_priv/node_note"), "");
    EXPECT_TEXT(read_file(nodes), "n01\nn02\n");
}

TEST_F(MarkFiles, ANodeThatIsDeletedAndCreatedAgainStartsClean)
{
    start_server_with("n01\n");
    pbsnodes({"-o", "-N", "fan", "n01"});
    qmgr("delete node n01");
    qmgr("create node n01");
    report("n01");
    EXPECT_TEXT(state_of("n01") + attribute_of("n01", "note"), "free");
}

TEST_F(NodeFiles, AChangeStartsFromWhatTheLineSaysByThen)
{
    start_server_with("n01 np=4 ib old\nn02 gpus=1\n");
    write_file(nodes, "n01 np=4 ib old bigmem\nn02 gpus=8\n");
    report("n02", {"state=free", "<gpu_status>", "gpuid=a", "gpuid=b", "</gpu_status>"});
    qmgr("set node n01 properties += ssd, properties -= old");
    EXPECT_SOON_TEXT(read_file(nodes), "n01 np=4 ib bigmem ssd\nn02 gpus=8\n");
}

TEST_F(NodeFiles, OnlyTheMarkThatIsChangedLeavesItsLine)
{
    start_server_with("n01 note=rack5\nn02 state=offline\n");
    qmgr("set server dont_write_nodes_file = true");
    pbsnodes({"-o", "n01"});
    pbsnodes({"-N", "fan", "n02"});
    EXPECT_TEXT(attribute_of("n01", "note"), "rack5");
    EXPECT_TEXT(states(), "n01=down,offline n02=down,offline");
    qmgr("unset server dont_write_nodes_file");
    pbsnodes({"-c", "n02"});
    EXPECT_SOON_TEXT(read_file(nodes), "n01 note=rack5\nn02\n");
    EXPECT_TEXT(attribute_of("n02", "note"), "fan");
}

TEST_F(NodeFiles, AnOfflineHostStaysSoWhenItsBoardsChange)
{
    const pid_t server = start_server_with("n01 np=4 num_node_boards=2\n");

    pbsnodes({"-o", "-N", "fan", "n01"});
    write_file(nodes, "n01 np=3 num_node_boards=3\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01-0=down,offline n01-1=down,offline n01-2=down,offline");
    write_file(nodes, "n01 np=4\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01=down,offline");
    EXPECT_TEXT(attribute_of("n01", "note"), "fan");
}

TEST_F(NodeFiles, TheHierarchyMayNotNameABoard)
{
    write_file(nodes, "n01\nn02 np=4 num_node_boards=2\n");
    write_file("server_priv/mom_hierarchy", "<path><level>n01</level>\n<level>n02-0</level></path>\n");
    EXPECT_CONTAINS(check_home().err, "mom_hierarchy:2: n02-0 is a board");
}

TEST_F(NodeFiles, SlotsThatAreSetHoldOverNpDefault)
{
    const pid_t server = start_server_with("n01 np=2\n");

    qmgr("set server np_default = 8");
    stop(server);
    start_server();
    qmgr("set node n01 np = 2");
    EXPECT_TEXT(attribute_of("n01", "np"), "2");
}

TEST_F(NodeFiles, CheckNamesNodesThatOnlyTheHierarchyHas)
{
    write_file(nodes, "n01\n");
    write_file("server_priv/mom_hierarchy", "<path><level>n01</level><level>n09</level></path>\n");
    EXPECT_CONTAINS(check_home().out, "mom_hierarchy:1: n09 is in no nodes file");
}
