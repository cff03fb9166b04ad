// The list of peers that the server sends to stock moms.
#include "system.h"

// A change of membership goes out after about two seconds, on a tick of one second.
enum { QUIET_MS = 4000, BRIEF_MS = 500 };

using ClusterAddresses = SystemTest;

static Words path(const Words &levels)
{
    Words strings = {"<sp>"};

    for (const Text &level : levels)
        strings = strings + Words{"<sl>", level, "</sl>"};
    return strings + Words{"</sp>"};
}

static Text list_of(const Words &paths)
{
    return "+4+3+2" + dis_strings(paths + Words{"END_OF_LINE"});
}

static void ask_for_addresses(const Text &node)
{
    report(node, {"first_update=true", "state=free"});
}

TEST_F(ClusterAddresses, AFirstUpdateIsAnsweredAtTheManagerPortFromAPrivilegedPort)
{
    const FakeMom mom("n01", 20003);
    start_server_with("n03\nn01 mom_manager_port=20003\nn02 np=4 num_node_boards=2\n");
    ask_for_addresses("n01");

    const int connection = mom.next_connection();
    EXPECT_LT(peer_other_port(connection), 1024);
    EXPECT_TEXT(receive_to_end(connection), list_of(path({"n03,n01:20003,n02"})));
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
}

TEST_F(ClusterAddresses, TheyFollowTheHierarchyAndEndWithTheNodesThatItLeavesOut)
{
    const FakeMom mom("n02");
    write_file("server_priv/mom_hierarchy", "<path>\n <level>n01</level>\n <level>n02, n03</level>\n</path>\n"
                                            "<path><level>n05</level></path>\n");
    start_server_with("n0[1-6]\n");
    ask_for_addresses("n02");
    EXPECT_TEXT(mom.next_message(), list_of(path({"n01", "n02,n03"}) + path({"n05"}) + path({"n04,n06"})));
}

TEST_F(ClusterAddresses, ARelayedFirstUpdateIsAnsweredToTheNodeThatAsked)
{
    const FakeMom relay("n01"), asker("n02");
    start_server_with("n01\nn02\n");
    report("n01", {"state=free", "node=n02", "first_update=true", "state=free"});
    EXPECT_TEXT(asker.next_message(), list_of(path({"n01,n02"})));
    EXPECT_FALSE(relay.is_called_within(BRIEF_MS));
}

TEST_F(ClusterAddresses, ARefusedSenderGetsNone)
{
    const FakeMom stranger("far"), named("n01");
    start_server_with("n01\n");
    send_status("far", {"node=n01", "first_update=true", "state=free"});
    EXPECT_FALSE(stranger.is_called_within(BRIEF_MS));
    EXPECT_FALSE(named.is_called_within(0));
}

TEST_F(ClusterAddresses, NothingIsSentUnaskedAtAStartOrARestart)
{
    const FakeMom mom("n01");
    stop(start_server_with("n01\nn02\n"));
    start_server();
    report("n01");
    EXPECT_FALSE(mom.is_called_within(QUIET_MS));
}

TEST_F(ClusterAddresses, ChangesAreGatheredAndGoToNodesThatAreUpAndToOthersWhenTheyReport)
{
    const FakeMom up("n01"), down("n02");
    start_server_with("n01\nn02\nn03\n");
    report("n01");

    const Client client = local_client();
    EXPECT_EQ(client.ask({MANAGER, "n04", {}, CREATE}).code, 0);
    EXPECT_EQ(client.ask({MANAGER, "n03", {}, DELETE}).code, 0);
    EXPECT_TEXT(up.next_message(), list_of(path({"n01,n02,n04"})));
    EXPECT_FALSE(up.is_called_within(BRIEF_MS));
    EXPECT_FALSE(down.is_called_within(0));
    report("n02");
    EXPECT_TEXT(down.next_message(), list_of(path({"n01,n02,n04"})));
}

TEST_F(ClusterAddresses, AChangeMadeWhileTheServerWasStoppedIsAnnounced)
{
    const FakeMom mom("n01");
    stop(start_server_with("n01\n"));
    start_server_with("n01\nn02\n");
    report("n01");
    EXPECT_TEXT(mom.next_message(), list_of(path({"n01,n02"})));
}

TEST_F(ClusterAddresses, AReloadedHierarchyIsAnnounced)
{
    const FakeMom mom("n01");
    const pid_t server = start_server_with("n01\nn02\n");
    report("n01");
    write_file("server_priv/mom_hierarchy", "<path><level>n02</level><level>n01</level></path>");
    kill(server, SIGHUP);
    EXPECT_TEXT(mom.next_message(), list_of(path({"n02", "n01"})));
}

static void expect_addresses_on_request_only(const Text &option)
{
    const FakeMom mom("n01");
    stop(start_server_with("n01\n"));
    start_server_with("n01\nn02\n", {option});
    report("n01");
    qmgr("create node n03");
    EXPECT_FALSE(mom.is_called_within(QUIET_MS));
    ask_for_addresses("n01");
    EXPECT_TEXT(mom.next_message(), list_of(path({"n01,n02,n03"})));
}

TEST_F(ClusterAddresses, OptionNSendsThemOnRequestOnly)
{
    expect_addresses_on_request_only("-n");
}

TEST_F(ClusterAddresses, OptionCHoldsUnaskedSendsAfterAStart)
{
    expect_addresses_on_request_only("-c");
}

TEST_F(ClusterAddresses, AMomThatCannotBeReachedStaysUpAndIsTriedAgainWhenItReports)
{
    start_server_with("n01\n");
    pbsnodes({"-N", "rack 4", "n01"});
    for (int attempt = 0; attempt < 4; attempt++) {
        ask_for_addresses("n01");
        EXPECT_SOON_CONTAINS(why("n01"), "reason: mom cannot be reached");
    }
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_TEXT(attribute_of("n01", "note"), "rack 4");

    const FakeMom mom("n01");
    ASSERT_TRUE(eventually([&] {
        report("n01");
        return mom.is_called_within(100);
    }));
    EXPECT_TEXT(mom.next_message(), list_of(path({"n01"})));
    EXPECT_SOON_LACKS(why("n01"), "reason:");
}

// Connections to it neither succeed nor fail: its queue is full.
static void make_unresponsive(const Text &host, int port)
{
    listen(peer_listen(host.c_str(), port, SOCK_STREAM), 0);
    peer_connect("head", ORDINARY_PORT, host.c_str(), port);
}

TEST_F(ClusterAddresses, AMomThatDoesNotAnswerHoldsUpNoOtherAndNotTheStop)
{
    const FakeMom mom("n02");
    make_unresponsive("n01", MANAGER_PORT);
    start_server_with("n01\nn02\n");
    ask_for_addresses("n01");
    ask_for_addresses("n02");
    EXPECT_TEXT(mom.next_message(), list_of(path({"n01,n02"})));
    EXPECT_LACKS(why("n01"), "reason:"); // that attempt has not even ended
}

TEST_F(ClusterAddresses, DeletingNodesDoesNotWaitForTheirMoms)
{
    constexpr int count = 200;
    Text names;

    append_file("/etc/hosts", numbered_hosts(count));
    make_unresponsive("0.0.0.0", MANAGER_PORT);
    make_unresponsive("0.0.0.0", SERVICE_PORT);
    start_server_with("n01\nc[1-200]\n");
    for (int i = 1; i <= count; i++) {
        report("c" + std::to_string(i));
        names += (i > 1 ? ",c" : "c") + std::to_string(i);
    }

    const pid_t deletion = start({"qmgr", "-c", "delete node " + names});
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_EQ(wait_for(deletion).status, 0);
    EXPECT_TEXT(states(), "n01=free");
    EXPECT_SOON_TEXT(read_file("server_priv/nodes"), "n01\n");
}
