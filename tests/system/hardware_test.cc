// NUMA boards, GPUs and MICs.
#include "system.h"

enum { DOWN_BIT = 0x02 };

using Boards = SystemTest;

TEST_F(Boards, AreListedInPlaceOfTheirHostBesidePlainNodes)
{
    start_server_with("n01 np=8 num_node_boards=2 big\nn02\nn03 np=6 num_node_boards=2 numa_board_str=2,4\n");
    EXPECT_TEXT(local_client().ask({STATUS_NODE, "", {"np", "properties"}}).text,
                "n01-0\n\tnp = 4\n\tproperties = big\nn01-1\n\tnp = 4\n\tproperties = big\nn02\n\tnp = 1\n"
                "n03-0\n\tnp = 2\nn03-1\n\tnp = 4\n");
}

TEST_F(Boards, EachHasItsOwnStateStatusAndNote)
{
    const pid_t server = start_server_with("n01 np=6 num_node_boards=3\n");
    report("n01", {"numa0", "physmem=1kb", "state=free"});
    report("n01", {"numa1", "physmem=2kb", "state=busy"});
    pbsnodes({"-o", "-N", "bad DIMM", "n01-1"});
    EXPECT_TEXT(states(), "n01-0=free n01-1=offline,busy n01-2=down");
    EXPECT_TEXT(status_of("n01-1"), "physmem=2kb,state=busy,rectime=T");

    stop(server);
    start_server();
    EXPECT_TEXT(states(), "n01-0=down n01-1=down,offline n01-2=down");
    EXPECT_TEXT(attribute_of("n01-0", "note") + "|" + attribute_of("n01-1", "note"), "|bad DIMM");
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=6 num_node_boards=3\n");
}

TEST_F(Boards, SeveralMayShareAMessageHoweverTheyAreNamed)
{
    start_server_with("n01 np=4 num_node_boards=4\n");
    report("n01", {"numa0", "state=free", "numa1", "state=busy", "node=n01", "numa2", "state=free", "node=n01-3",
                   "state=busy"});
    EXPECT_TEXT(states(), "n01-0=free n01-1=busy n01-2=free n01-3=busy");
}

TEST_F(Boards, AnUndeclaredBoardSkipsItsOwnSectionOnly)
{
    start_server_with("n01 np=2 num_node_boards=2\n");
    report("n01", {"numa7", "state=busy", "numa1", "state=free"});
    EXPECT_TEXT(states(), "n01-0=down n01-1=free");
    EXPECT_CONTAINS(why(), "numa7");
}

TEST_F(Boards, ANumaMomOnAPlainNodeIsExplainedAndTheRemedyWorks)
{
    const pid_t server = start_server_with("n01 np=8\n");
    const Words board = {"numa0", "ncpus=8", "state=free"};

    report("n01", board);
    EXPECT_TEXT(states(), "n01=down");
    EXPECT_CONTAINS(why("n01"), "reason: boards not declared");
    EXPECT_CONTAINS(why("n01"), "num_node_boards");

    write_file("server_priv/nodes", "n01 np=8 num_node_boards=1\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01-0=down");
    report("n01", board);
    EXPECT_TEXT(states(), "n01-0=free");
    EXPECT_TEXT(attribute_of("n01-0", "np"), "8");
}

TEST_F(Boards, AllGoDownWithTheirMom)
{
    start_server_with("n01 np=2 num_node_boards=2\n");
    report("n01", {"numa0", "state=free", "numa1", "state=free"});
    send_update("n01", DOWN_BIT);
    EXPECT_TEXT(states(), "n01-0=down n01-1=down");
}

TEST_F(Boards, ShareTheirHostsGpus)
{
    start_server_with("n01 np=2 gpus=4 num_node_boards=2\nn02 np=2 gpus=4 num_node_boards=2 numa_gpu_node_str=1,3\n");
    EXPECT_TEXT(local_client().ask({STATUS_NODE, "", {"gpus"}}).text,
                "n01-0\n\tgpus = 2\nn01-1\n\tgpus = 2\nn02-0\n\tgpus = 1\nn02-1\n\tgpus = 3\n");
}

TEST_F(Boards, AReportedSlotCountIsNotSaved)
{
    const pid_t server = start_server_with("n01 np=4 num_node_boards=2\n");
    qmgr("set server auto_node_np = true");
    report("n01", {"numa0", "ncpus=12", "state=free"});
    EXPECT_TEXT(attribute_of("n01-0", "np"), "12");
    stop(server);
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=4 num_node_boards=2\n");
}

using Gpus = SystemTest;

static Words gpu_block(const Words &strings)
{
    return Words{"state=free", "<gpu_status>"} + strings + Words{"</gpu_status>"};
}

static Words cards(const Text &ids)
{
    Words strings;

    for (const char id : ids)
        strings.push_back(Text("gpuid=") + id);
    return gpu_block(strings);
}

static Words after_reboot(const Words &strings)
{
    return Words{"first_update=true"} + strings;
}

TEST_F(Gpus, AreShownInReverseOrderOfArrivalAndApartFromTheStatus)
{
    start_server_with("n01 gpus=2\n");
    report("n01", gpu_block({"timestamp=Mon Jan  4 09:00:00 2027\n", "driver_ver=550.1", "gpuid=0000:04:00.0",
                             "gpu_mode=Default", "gpu_temperature=31 C", "gpuid=0000:83:00.0",
                             "gpu_product_name=Big, fast", "gpu_mode=Prohibited"}) +
                      Words{"netload=1"});
    EXPECT_TEXT(attribute_of("n01", "gpu_status"),
                "gpu[1]=gpu_id=0000:83:00.0;gpu_product_name=Big,fast;gpu_mode=Prohibited;gpu_state=Unavailable,"
                "gpu[0]=gpu_id=0000:04:00.0;gpu_mode=Default;gpu_state=Unallocated;gpu_temperature=31 C,"
                "driver_ver=550.1,timestamp=Mon Jan  4 09:00:00 2027");
    EXPECT_TEXT(status_of("n01"), "state=free,netload=1,rectime=T");
}

TEST_F(Gpus, TheirStateFollowsFromTheirMode)
{
    start_server_with("n01 gpus=1\n");
    const char *const modes[][2] = {{"Default", "Unallocated"},
                                    {"Normal", "Unallocated"},
                                    {"Exclusive", "Unallocated"},
                                    {"Exclusive_Thread", "Unallocated"},
                                    {"Exclusive_Process", "Unallocated"},
                                    {"Prohibited", "Unavailable"},
                                    {"Unknown", "Unavailable"}};

    for (const auto &[mode, state] : modes) {
        report("n01", gpu_block({"gpuid=A", Text("gpu_mode=") + mode}));
        EXPECT_TEXT(attribute_of("n01", "gpu_status"),
                    Text("gpu[0]=gpu_id=A;gpu_mode=") + mode + ";gpu_state=" + state);
    }
}

TEST_F(Gpus, IndexesSurviveReorderingButNotAReboot)
{
    start_server_with("n01 gpus=2\n");
    report("n01", cards("AB"));
    report("n01", cards("BA"));
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[0]=gpu_id=A,gpu[1]=gpu_id=B");
    report("n01", after_reboot(cards("BA")));
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[1]=gpu_id=A,gpu[0]=gpu_id=B");
}

TEST_F(Gpus, MoreThanAreDeclaredRaiseTheCountInTheFile)
{
    start_server_with("n01 np=8 gpus=1 # new\nn02\n");
    report("n01", cards("ABCDEFGHIJK"));
    EXPECT_TEXT(attribute_of("n01", "gpus"), "11");
    EXPECT_CONTAINS(attribute_of("n01", "gpu_status"), "gpu[10]=gpu_id=K,gpu[9]=");
    EXPECT_SOON_TEXT(read_file("server_priv/nodes"), "n01 np=8 gpus=11 # new\nn02\n");
}

TEST_F(Gpus, ACardLostAtARebootIsNoticedAndTheDeclaredCountIsKept)
{
    const pid_t server = start_server_with("n01 np=16 gpus=4\n");
    report("n01", after_reboot(cards("ABC")));
    EXPECT_TEXT(attribute_of("n01", "gpus"), "3");
    EXPECT_CONTAINS(why(), "reason: GPUs missing: its mom reports 3 of the 4");
    report("n01", cards("ABCD"));
    EXPECT_LACKS(why(), "GPUs missing");
    report("n01", cards("ABC"));
    stop(server);
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=16 gpus=4\n");
}

TEST_F(Gpus, LoweringTheDeclaredCountEndsTheShortfall)
{
    start_server_with("n01 gpus=2\n");
    report("n01", cards("A"));
    qmgr("set node n01 gpus = 1");
    EXPECT_LACKS(why("n01"), "reason:");
}

TEST_F(Gpus, WhenOneVanishesTheCountIsSteadyAndTheSurvivorKeepsItsIndex)
{
    start_server_with("n01 gpus=2\n");
    report("n01", cards("AB"));
    for (int i = 0; i < 3; i++) {
        report("n01", cards("B"));
        EXPECT_TEXT(attribute_of("n01", "gpus"), "1");
        EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[1]=gpu_id=B");
    }
}

TEST_F(Gpus, AReportWithoutABlockLeavesThemUnlessItFollowsAReboot)
{
    start_server_with("n01 gpus=2\n");
    report("n01", cards("AB"));
    report("n01");
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[1]=gpu_id=B,gpu[0]=gpu_id=A");
    report("n01", after_reboot({"state=free"}));
    EXPECT_TEXT(attribute_of("n01", "gpus") + attribute_of("n01", "gpu_status"), "");
    EXPECT_CONTAINS(why("n01"), "reason: GPUs missing");
}

TEST_F(Gpus, FieldsBeforeAnyCardAreIgnored)
{
    start_server_with("n01\n");
    report("n01", gpu_block({"gpu_mode=Default", "gpuid=A"}));
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[0]=gpu_id=A");
}

TEST_F(Gpus, ABlockWithoutAnEndStopsAtTheNextNode)
{
    start_server_with("n0[1-3]\n");
    report("n01", {"state=free", "<gpu_status>", "gpuid=A", "node=n02", "state=free", "<mic_status>", "mic_id=1",
                   "node=n03", "state=free"});
    EXPECT_TEXT(states(), "n01=free n02=free n03=free");
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[0]=gpu_id=A");
    EXPECT_TEXT(status_of("n03"), "state=free,rectime=T");
}

TEST_F(Gpus, AnEntryMayBeVeryLong)
{
    const Text field = "gpu_product_name=" + Text(100000, 'x');

    start_server_with("n01\n");
    report("n01", gpu_block({"gpuid=A", field}));
    EXPECT_TEXT(attribute_of("n01", "gpu_status"), "gpu[0]=gpu_id=A;" + field);
}

using Mics = SystemTest;

TEST_F(Mics, AreShownInReverseAndTheirCountRisesInMemoryOnly)
{
    const pid_t server = start_server_with("n01 mics=1\n");
    report("n01", {"state=free", "<mic_status>", "mic_id=8796", "num_cores=60", "mic_id=8797", "num_cores=57",
                   "</mic_status>"});
    EXPECT_TEXT(attribute_of("n01", "mic_status"), "mic[1]=mic_id=8797;num_cores=57,mic[0]=mic_id=8796;num_cores=60");
    report("n01", {"state=free", "<mic_status>", "mic_id=8796", "</mic_status>"});
    EXPECT_TEXT(attribute_of("n01", "mics"), "2");
    stop(server);
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 mics=1\n");
}
