// How nodes go in and out of use, and what the server says of why.
#include "system.h"

enum { FREE_BITS = 0, OFFLINE_BIT = 0x01, DOWN_BIT = 0x02, BUSY_BIT = 0x40, UNKNOWN_BIT = 0x100 };

using States = SystemTest;

TEST_F(States, FollowTheMomsWord)
{
    start_server_with("n01\n");
    const char *const steps[][2] = {{"busy", "busy"}, {"down", "down,busy"},    {"busy", "busy"},
                                    {"free", "free"}, {"odd", "state-unknown"}, {"down", "down"},
                                    {"free", "free"}, {"odd", "state-unknown"}, {"free", "free"}};

    for (const auto &[word, state] : steps) {
        report("n01", {Text("state=") + word});
        EXPECT_EQ(state_of("n01"), state) << "after state=" << word;
    }
}

TEST_F(States, FollowUpdatesFromAnOrdinaryPort)
{
    start_server_with("n01\nn02\n");
    report("n01");
    report("n02");
    const std::pair<unsigned, Text> steps[] = {{BUSY_BIT, "busy"},  {DOWN_BIT, "down,busy"},
                                               {FREE_BITS, "free"}, {UNKNOWN_BIT, "state-unknown"},
                                               {FREE_BITS, "free"}, {DOWN_BIT | BUSY_BIT, "down"}};

    for (const auto &[bits, state] : steps) {
        send_update("n01", bits);
        EXPECT_EQ(states(), "n01=" + state + " n02=free") << "after " << bits;
    }
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
}

TEST_F(States, NoMessageSetsOrClearsOffline)
{
    start_server_with("n01\nn02\n");
    pbsnodes({"-o", "n01"});
    report("n01");
    send_update("n01", FREE_BITS);
    report("n02");
    send_update("n02", OFFLINE_BIT);
    EXPECT_TEXT(states(), "n01=offline n02=free");
    report("n02", {"state=offline"});
    EXPECT_LACKS(state_of("n02"), "offline");
}

TEST_F(States, ANullMessageHasNoEffectAndNoReply)
{
    start_server_with("n01\n");
    EXPECT_TEXT(deliver_cut("n01", "+4+3+05+150025+15003"), "");
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_LACKS(why(), "refused");
}

TEST_F(States, ClearingOfflineLeavesASilentNodeDown)
{
    start_server_with("n01\nn02\n");
    pbsnodes({"-o", "n01"});
    qmgr("set node n02 state = offline");
    pbsnodes({"-c", "n01", "n02"});
    EXPECT_TEXT(states(), "n01=down n02=down");
}

TEST_F(States, AResetNodeIsDownUntilItsNextReport)
{
    start_server_with("n01\n");
    report("n01");
    pbsnodes({"-o", "n01"});
    pbsnodes({"-r", "n01"});
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_CONTAINS(why("n01"), "reason: marked down: by root@head");
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(States, ReportsAreForgottenAtARestart)
{
    const pid_t server = start_server_with("n01\n");
    report("n01");
    stop(server);
    start_server();
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_TEXT(status_of("n01"), "");
}

using Expiry = SystemTest;

TEST_F(Expiry, ASilentNodeGoesDownWithItsStatusAndNoteAndOneReportBringsItBack)
{
    start_server_with("n01\n");
    pbsnodes({"-N", "rack 4", "n01"});
    report("n01", {"loadave=0.5", "state=free"});
    qmgr("set server node_check_rate = 1");
    EXPECT_SOON_TEXT(state_of("n01"), "down");
    EXPECT_TEXT(status_of("n01"), "loadave=0.5,state=free,rectime=T");
    EXPECT_TEXT(attribute_of("n01", "note"), "rack 4");
    EXPECT_CONTAINS(why("n01"), "reason: silent: no report for more than node_check_rate");
    EXPECT_SOON_CONTAINS(server_log(), ";n01;silent");

    qmgr("set server node_check_rate = 150");
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_LACKS(why("n01"), "reason:");
}

TEST_F(Expiry, NodesThatKeepReportingDirectlyOrThroughARelayStayUp)
{
    start_server_with("n01\nn02\nn03\n");
    const Words both = {"state=free", "node=n02", "state=free"};

    report("n01", both);
    report("n03");
    qmgr("set server node_check_rate = 4");
    EXPECT_SOON_TEXT((report("n01", both), state_of("n03")), "down");
    EXPECT_TEXT(states(), "n01=free n02=free n03=down");
    EXPECT_LACKS(server_log(), ";n01;silent");
    EXPECT_LACKS(server_log(), ";n02;silent");
}

TEST_F(Expiry, UpdatesDoNotKeepANodeAlive)
{
    start_server_with("n01\n");
    report("n01");
    qmgr("set server node_check_rate = 1");
    EXPECT_SOON_CONTAINS((send_update("n01", BUSY_BIT), server_log()), ";n01;silent");
}

using Health = SystemTest;

static void report_error(const Text &node, const Text &text)
{
    report(node, {"message=" + text + "\n", "state=free"});
}

TEST_F(Health, AnErrorTakesTheNodeDownAndShowsAsItsNoteUntilItIsGone)
{
    start_server_with("n01\n");
    report_error("n01", "ERROR disk full");
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_TEXT(attribute_of("n01", "note"), "ERROR disk full");
    EXPECT_CONTAINS(why("n01"), "reason: health error: ERROR disk full");
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_TEXT(attribute_of("n01", "note"), "");
}

TEST_F(Health, OnlyAMessageThatStartsWithErrorInCapitalsCounts)
{
    start_server_with("n01\n");
    for (const char *text : {"error disk full", "EVENT: ERROR", " ERROR"}) {
        report_error("n01", text);
        EXPECT_EQ(state_of("n01"), "free") << text;
    }
}

TEST_F(Health, RepeatedErrorsDoNotPileUpOnAnOfflineNodesNote)
{
    start_server_with("n01\n");
    pbsnodes({"-o", "-N", "NHC: /scratch missing", "n01"});
    for (int i = 0; i < 100; i++)
        report_error("n01", "ERROR: nhc: /scratch missing");
    EXPECT_TEXT(state_of("n01"), "down,offline");
    EXPECT_TEXT(attribute_of("n01", "note"), "NHC: /scratch missing - ERROR: nhc: /scratch missing");
    EXPECT_EQ(count_of(server_log(), "ERROR: nhc"), 1);
    report("n01");
    EXPECT_TEXT(state_of("n01"), "offline");
    EXPECT_TEXT(attribute_of("n01", "note"), "NHC: /scratch missing");
}

TEST_F(Health, OnlyTheLatestErrorIsShown)
{
    start_server_with("n01\n");
    report_error("n01", "ERROR load 31");
    report_error("n01", "ERROR load 32");
    EXPECT_TEXT(attribute_of("n01", "note"), "ERROR load 32");
}

TEST_F(Health, RecoveryKeepsAnOperatorsNoteThatMentionsAnError)
{
    start_server_with("n01\n");
    pbsnodes({"-N", "saw ERROR 43 - ERROR 44 too", "n01"});
    report_error("n01", "ERROR fan");
    report("n01");
    EXPECT_TEXT(attribute_of("n01", "note"), "saw ERROR 43 - ERROR 44 too");
}

TEST_F(Health, AnErrorIsNeverSavedAsANote)
{
    const pid_t server = start_server_with("n01\n");
    pbsnodes({"-N", "rack 4", "n01"});
    report_error("n01", "ERROR fan");
    pbsnodes({"-o", "n01"});
    stop(server);
    EXPECT_TEXT(read_file("server_priv/node_note"), "n01 rack 4\n");
    start_server();
    EXPECT_TEXT(attribute_of("n01", "note"), "rack 4");
}

TEST_F(Health, NewsOfTheLoadDoesNotLiftAnError)
{
    start_server_with("n01\n");
    report_error("n01", "ERROR fan");
    send_update("n01", FREE_BITS);
    EXPECT_TEXT(state_of("n01"), "down");
}

TEST_F(Health, WithoutDownOnErrorTheMessageIsOnlyStored)
{
    start_server_with("n01\n");
    qmgr("set server down_on_error = false");
    report_error("n01", "ERROR fan");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_TEXT(status_of("n01"), "message=ERROR fan ,state=free,rectime=T");
    EXPECT_TEXT(attribute_of("n01", "note"), "");
}

TEST_F(Health, WithoutNoteAppendOnErrorTheNoteIsLeftAlone)
{
    start_server_with("n01\n");
    qmgr("set server note_append_on_error = false");
    report_error("n01", "ERROR fan");
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_TEXT(attribute_of("n01", "note"), "");
    EXPECT_CONTAINS(why("n01"), "reason: health error: ERROR fan");
}

using Marks = SystemTest;

TEST_F(Marks, OfflineAndNoteSurviveAKillStraightAfterTheReply)
{
    const pid_t server = start_server_with("n01\n");
    ASSERT_EQ(local_client().ask({MANAGER, "n01", {"note=fan", "state+=offline"}}).code, 0);
    crash(server);
    start_server();
    EXPECT_TEXT(state_of("n01"), "down,offline");
    report("n01");
    EXPECT_TEXT(pbsnodes({"-ln"}), "n01                  offline                    fan\n");
}

static Text marks_of(const Text &node)
{
    return (contains(state_of(node), "offline") ? "offline:" : "in use:") + attribute_of(node, "note");
}

static const Request withdraw = {MANAGER, "n01", {"note=NHC: disk", "state+=offline"}};
static const Request restore = {MANAGER, "n01", {"note=", "state-=offline"}};

TEST_F(Marks, OfflineAndNoteChangeTogetherWheneverTheServerIsKilled)
{
    pid_t server = start_server_with("n01\n");

    for (int round = 0; round < 12; round++) {
        const Client client = local_client();

        send_bytes(client.fd, client.encode(marks_of("n01") == "in use:" ? withdraw : restore));
        usleep(round * round * 20); // from before the request is read until after its commit
        crash(server);
        server = start_server();
        const Text marks = marks_of("n01");
        EXPECT_TRUE(marks == "in use:" || marks == "offline:NHC: disk") << marks;
    }
}

TEST_F(Marks, ARequestThatIsCutAnywhereChangesNeither)
{
    start_server_with("n01\n");
    const Text request = local_client().encode(withdraw);

    for (size_t length = 1; length < request.size(); length++) {
        const Client client = local_client();

        send_bytes(client.fd, request.substr(0, length));
        shutdown(client.fd, SHUT_WR);
        receive_to_end(client.fd);
        ASSERT_EQ(marks_of("n01"), "in use:") << "after " << length << " bytes";
    }
}

TEST_F(Marks, ARequestWithOneBadAttributeChangesNothing)
{
    start_server_with("n01 np=2\n");
    EXPECT_NE(local_client().ask({MANAGER, "n01", {"note=fan", "state+=offline", "np=many"}}).code, 0);
    EXPECT_TEXT(marks_of("n01"), "in use:");
}

using Why = SystemTest;

TEST_F(Why, AHealthyClusterHasNoReasons)
{
    start_server_with("n01\n");
    report("n01");
    EXPECT_CONTAINS(why(), "Nothing is wrong");
}

TEST_F(Why, EachNodeOutOfUseHasACauseAndATime)
{
    start_server_with("n0[1-7]\nnowhere\n");
    report("n02", {"state=busy"});
    report("n03", {"state=down"});
    report("n04");
    send_update("n04", DOWN_BIT);
    report("n05");
    pbsnodes({"-o", "-N", "fan", "n05"});
    report_error("n06", "ERROR fan");
    report("n07");

    const char *const causes[][2] = {{"n01", "silent"},
                                     {"n02", "busy"},
                                     {"n03", "reported down"},
                                     {"n04", "shut down"},
                                     {"n05", "offline: by root@head"},
                                     {"n06", "health error"},
                                     {"nowhere", "name does not resolve"}};
    for (const auto &cause : causes) {
        EXPECT_SOON_CONTAINS(why(cause[0]), Text("reason: ") + cause[1]);
        EXPECT_CONTAINS(why(cause[0]), " s ago)");
        EXPECT_CONTAINS(why(), Text(cause[0]) + ": ");
    }
    EXPECT_CONTAINS(why("n05"), "note: fan");
    EXPECT_CONTAINS(why("n04"), "remedy: start pbs_mom");
    EXPECT_LACKS(why(), "n07");
}

TEST_F(Why, ANodeMayHaveSeveralReasons)
{
    start_server_with("n01\n");
    pbsnodes({"-o", "n01"});
    report_error("n01", "ERROR fan");
    EXPECT_EQ(count_of(why("n01"), "reason: "), 2);
}

TEST_F(Why, WhoTookANodeOfflineIsRememberedAcrossARestart)
{
    const pid_t server = start_server_with("n01\n");
    qmgr("set server operators = alice@login");
    ASSERT_EQ(remote_client("alice", "login").ask(withdraw).code, 0);
    crash(server);
    start_server();
    EXPECT_CONTAINS(why("n01"), "reason: offline: by alice@login");
}

TEST_F(Why, AMomWithAnotherNameIsExplainedWithoutFloodingTheLog)
{
    start_server_with("localhost np=2\n");
    for (int i = 0; i < 50; i++)
        send_status("localhost", {"node=c0ffee01", "state=free"});
    EXPECT_TEXT(states(), "localhost=down");
    EXPECT_CONTAINS(why("localhost"), "reason: reports under another name");
    EXPECT_CONTAINS(why("localhost"), "c0ffee01");
    EXPECT_CONTAINS(server_log(), "127.0.0.1");
    EXPECT_EQ(count_of(server_log(), "c0ffee01"), 1);

    report("localhost");
    EXPECT_LACKS(why("localhost"), "reason:");
}

TEST_F(Why, ANodeWhoseNameComesToResolveIsUsableAtItsNextReport)
{
    start_server_with("late\n");
    EXPECT_SOON_CONTAINS(why("late"), "reason: name does not resolve");
    append_file("/etc/hosts", "10.1.1.1 late\n");
    report("late");
    EXPECT_TEXT(state_of("late"), "free");
    EXPECT_LACKS(why("late"), "reason:");
}
