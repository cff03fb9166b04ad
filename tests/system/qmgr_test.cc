#include "system.h"

using Qmgr = SystemTest;
using Qterm = SystemTest;

TEST_F(Qmgr, PrintedSettingsLoadIntoAnotherServer)
{
    start_server();
    output_of({"qmgr"}, "create queue batch queue_type = execution, resources_max.walltime = 3600\n"
                        "set queue batch acl_users = 'alice,bob', enabled = true\n"
                        "set server default_queue = batch; set server managers += alice@head\n"
                        "set server comment = 'it''s \"down\", #2; ask'\n");

    const Text printed = qmgr("p s");
    EXPECT_CONTAINS(printed, "create queue batch\nset queue batch queue_type = Execution\n");
    EXPECT_CONTAINS(printed, "set queue batch resources_max.walltime = 01:00:00\n");
    EXPECT_EQ(server_attribute("comment"), "it's \"down\", #2; ask");

    stop(process_latest());
    start_server({"-f", "-t", "create"});
    EXPECT_LACKS(qmgr("p s"), "batch");
    output_of({"qmgr", "-a"}, printed);
    EXPECT_TEXT(qmgr("p s"), printed);
}

TEST_F(Qmgr, EachNameOfAListHasItsOwnError)
{
    start_server_with("n02\n");

    const Outcome outcome = run({"qmgr", "-c", "create node n01,n02,n03 np=2"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, "qmgr obj=n02 svr=default: Node name already exists");
    EXPECT_EQ(attribute_of("n03", "np"), "2");
    qmgr("delete node n01,n02");
    EXPECT_EQ(states(), "n03=down");
}

TEST_F(Qmgr, ListsAndPrintsNodes)
{
    start_server_with("n01 np=2 big fast\n");
    EXPECT_CONTAINS(qmgr("l n @head"), "Node n01\n\tstate = down\n\tpower_state = Running\n\tnp = 2\n");
    EXPECT_TEXT(qmgr("p n n01"), "#\n# Create nodes and set their properties.\n#\n#\n# Create and define node n01\n#\n"
                                 "create node n01\nset node n01 state = down\nset node n01 np = 2\n"
                                 "set node n01 properties = big\nset node n01 properties += fast\n"
                                 "set node n01 ntype = cluster\n");
}

TEST_F(Qmgr, ActiveObjectsStandInForNames)
{
    start_server_with("n01\nn02\nn03\n");
    EXPECT_TEXT(output_of({"qmgr"}, "active server localhost\nactive node n01,n03@head\nset node np = 8\na n\na s\n"),
                "Max open servers: 9\nActive nodes:\nn01@active\nn03@head\nActive servers:\nlocalhost\n");
    EXPECT_EQ(attribute_of("n01", "np") + attribute_of("n02", "np") + attribute_of("n03", "np"), "818");
    EXPECT_EQ(run({"qmgr", "-c", "set node np = 9"}).status, 2);
    EXPECT_CONTAINS(run({"qmgr", "-c", "active node n09@head"}).err, "Node does not exist: n09.\n");
}

TEST_F(Qmgr, AScriptGoesOnAfterAnErrorUnlessToldToStop)
{
    const Text script = "frob\nset server log_level = 3\nquit\nset server log_level = 4\n";

    start_server();
    EXPECT_EQ(run({"qmgr", "-a"}, script).status, 1);
    EXPECT_NE(server_attribute("log_level"), "3");

    const Outcome outcome = run({"qmgr", "-z"}, script);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TEXT(outcome.err, "");
    EXPECT_EQ(server_attribute("log_level"), "3");
}

TEST_F(Qmgr, OnlyCarryingOutNeedsAServer)
{
    EXPECT_TEXT(output_of({"qmgr", "-n", "-e", "-c", "d n n01"}), "d n n01\n");
    EXPECT_CONTAINS(qmgr("help serverpublic"), "\nnode_check_rate\n");

    const Outcome outcome = run({"qmgr"}, "d n n01,n02\np s\n");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TEXT(outcome.err, "qmgr: cannot connect to server  (errno=111) Connection refused\n");
}

TEST_F(Qmgr, AnErrorShowsBytesThatCannotBeSeen)
{
    EXPECT_TEXT(run({"qmgr", "-n"}, "\x1b[1mp s\n").err,
                "qmgr: Illegal operation: \\x1b[1mp\nTry 'help' if you are having trouble.\n");
}

TEST_F(Qterm, StopsTheServer)
{
    const pid_t server = start_server();

    EXPECT_EQ(run({"qterm", "-t", "slow"}).status, 1);
    output_of({"qterm", "-l", "-t", "quick"});
    EXPECT_EQ(wait_for(server).status, 0);
    EXPECT_EQ(run({"qterm"}).status, 2);
}
