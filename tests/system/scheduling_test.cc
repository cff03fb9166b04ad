// Which nodes and cards jobs get, and who decides when.
#include "jobs.h"

#include <set>

using Allocation = JobTest;
using BuiltinScheduler = JobTest;
using OutsideScheduler = JobTest;

static const Text BUILTIN = "set server scheduler=builtin, scheduling=true";
constexpr int SCHEDULER_PORT = 15004;

static Words gpus(int count, const Text &mode)
{
    Words strings = {"<gpu_status>"};

    for (int i = 0; i < count; i++)
        strings = strings + Words{"gpuid=" + std::to_string(i), "gpu_mode=" + mode};
    return strings + Words{"</gpu_status>"};
}

static Text next_start(const ScriptedMom &mom)
{
    const Text details = mom.serve().details;

    return details.substr(0, details.find(' '));
}

TEST_F(Allocation, ANodesJobsAreRangesUnlessEachSlotIsAskedFor)
{
    start_cluster("n01 np=4\n", "set server next_job_number=1");
    const ScriptedMom n01("n01");

    n01.start(submit({"Resource_List.nodes=1:ppn=3"}));
    EXPECT_TEXT(state_of("n01"), "free");
    n01.start(submit());
    EXPECT_TEXT(state_of("n01"), "job-exclusive");
    EXPECT_CONTAINS(pbsnodes({"n01"}), "jobs = 0-2/1.head,3/2.head\n");
    EXPECT_CONTAINS(qmgr("list node n01"), "jobs = 0-2/1.head,3/2.head\n");

    qmgr("set server list_each_slot=true");
    EXPECT_SOON_TEXT(attribute_of("n01", "jobs"), "0/1.head, 1/1.head, 2/1.head, 3/2.head");
    EXPECT_TEXT(job_attribute("1.head", "exec_host"), "n01/0+n01/1+n01/2");
}

TEST_F(Allocation, EachKindOfRequestFindsItsNodes)
{
    start_cluster("n01 np=2\nn02 np=4 ib\nn03 np=2\n");
    const ScriptedMom n01("n01", "6.1.3", {"physmem=1000000kb"}), n02("n02", "6.1.3", {"physmem=1000000kb"});
    const ScriptedMom n03("n03", "6.1.3", {"physmem=9000000kb"});
    const std::tuple<Text, const ScriptedMom &, Text> cases[] = {
        {"nodes=1:ib", n02, "n02/0"},
        {"nodes=1:ppn=3", n02, "n02/0-2"},
        {"nodes=n03:ppn=2+1:ib", n03, "n03/0-1+n02/0"},
        {"procs=8", n01, "n01/0-1+n02/0-3+n03/0-1"},
        {"mem=4gb", n03, "n03/0"},
    };

    for (const auto &[request, mom, exec_host] : cases) {
        const Text job = submit({"Resource_List." + request});
        mom.start(job);
        EXPECT_TEXT(job_attribute(job, "exec_host"), exec_host);
        mom.finish(job);
    }
}

TEST_F(Allocation, OnlyNodesThatAreFitGetWork)
{
    start_cluster("n01\nn02\nn03\nn04\n");
    const ScriptedMom offline("n02"), sick("n03", "6.1.3", {"message=ERROR: disk"}), fit("n04");

    pbsnodes({"-o", "n02"});
    fit.start(submit());
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, submit())).code, UNAVAILABLE);
}

TEST_F(Allocation, TheBoardsOfAHostShareItsMom)
{
    const Words boards = {"numa0", "state=free", "jobs=0.head", "numa1", "state=free", "jobs=0.head"};
    start_cluster("n01 np=4 num_node_boards=2\n");
    const ScriptedMom n01("n01");
    const Text job = submit({"Resource_List.nodes=n01-1:ppn=2"});

    report("n01", {"numa0", "state=free", "numa1", "state=free"});
    n01.start(job);
    EXPECT_TEXT(states(), "n01-0=free n01-1=job-exclusive");
    report("n01", boards);
    EXPECT_TRUE(n01.is_left_alone());
    n01.finish(job);
}

TEST_F(Allocation, AJobOnGpuTenUsesNoOther)
{
    start_cluster("n01 np=2 gpus=11\n");
    const ScriptedMom n01("n01", "6.1.3", gpus(11, "Exclusive_Process"));
    const Text first = submit({"Resource_List.nodes=1:gpus=10"});

    n01.start(first);
    EXPECT_CONTAINS(n01.start(submit({"Resource_List.nodes=1:gpus=1"})).details, "exec_gpus = n01-gpu/10\n");
    n01.finish(first);

    const Text cards = attribute_of("n01", "gpu_status");
    EXPECT_CONTAINS(cards, "gpu[10]=gpu_id=10;gpu_mode=Exclusive_Process;gpu_state=Exclusive");
    EXPECT_EQ(count_of(cards, "gpu_state=Unallocated"), 10);
}

TEST_F(Allocation, ALostOrProhibitedGpuIsNotHandedOut)
{
    start_cluster("n01 np=4 gpus=4\nn02 np=4 gpus=4\n");
    const ScriptedMom n01("n01", "6.1.3", gpus(3, "Default")), n02("n02", "6.1.3", gpus(4, "Prohibited"));

    n01.start(submit({"Resource_List.nodes=1:gpus=3"}));
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, submit({"Resource_List.nodes=1:gpus=1"}))).code, UNAVAILABLE);
}

TEST_F(BuiltinScheduler, CardsReturnToWhereTheyBegan)
{
    start_cluster("n01 np=16 gpus=2 mics=2\nn02 np=16 gpus=2 mics=2\n", BUILTIN);
    const ScriptedMom n01("n01"), n02("n02");

    for (const Text kind : {"mics", "gpus", "mics", "gpus"}) {
        const Words request = {"Resource_List.nodes=1:" + kind + "=1"};
        std::vector<std::pair<const ScriptedMom *, Text>> running;
        std::set<Text> cards;

        for (int i = 0; i < 4; i++)
            submit(request);
        for (const ScriptedMom *mom : {&n01, &n01, &n02, &n02}) {
            running.emplace_back(mom, next_start(*mom));
            cards.insert(job_attribute(running.back().second, "exec_" + kind));
        }
        EXPECT_EQ(cards.size(), 4U);

        const Text fifth = submit(request);
        EXPECT_SOON_CONTAINS(job_attribute(fifth, "comment"), kind == "mics" ? "free MICs" : "free GPUs");
        output_of({"qdel", fifth});
        for (const auto &[mom, job] : running)
            mom->finish(job);
    }
}

TEST_F(BuiltinScheduler, ItRunsOnlyWhenItIsChosenAndSchedulingIsOn)
{
    start_cluster("n01\n", "set server scheduling=true");
    const ScriptedMom n01("n01");
    const Text job = submit();

    EXPECT_TRUE(n01.is_left_alone());
    qmgr("set server scheduling=false, scheduler=builtin");
    EXPECT_TRUE(n01.is_left_alone());
    qmgr("set server scheduling=true");
    EXPECT_TEXT(next_start(n01), job);
}

TEST_F(BuiltinScheduler, PriorityComesFirstAndThenTheOrderOfArrival)
{
    start_cluster("n01\n", BUILTIN);
    const Text first = submit(), second = submit(), urgent = submit({"Priority=10"});
    const ScriptedMom n01("n01");

    for (const Text &job : {urgent, first, second}) {
        EXPECT_TEXT(next_start(n01), job);
        n01.finish(job);
    }
}

TEST_F(BuiltinScheduler, AShortJobPassesAWideOneButALongOneDoesNot)
{
    start_cluster("n01 np=2\n", BUILTIN);
    const ScriptedMom n01("n01");
    const Text running = submit({"Resource_List.walltime=1:00:00"});

    n01.serve();
    const Text wide = submit({"Resource_List.nodes=1:ppn=2", "Resource_List.walltime=1:00:00"});
    const Text slow = submit({"Resource_List.walltime=2:00:00"});
    EXPECT_SOON_CONTAINS(job_attribute(wide, "comment"), "waiting for free slots; it is next");
    EXPECT_SOON_CONTAINS(job_attribute(slow, "comment"), "job " + wide);

    const Text quick = submit({"Resource_List.walltime=10:00"});
    EXPECT_TEXT(next_start(n01), quick);
    n01.finish(quick);
    n01.finish(running);
    EXPECT_TEXT(next_start(n01), wide);
    EXPECT_LACKS(job_attribute(wide, "comment"), "Not Running");
}

TEST_F(BuiltinScheduler, AWaitingJobSaysWhatItWaitsFor)
{
    start_cluster("n01 np=4\n", BUILTIN + "; set queue batch started=false, max_user_run=1");
    const Text first = submit(), second = submit();

    EXPECT_SOON_CONTAINS(job_attribute(first, "comment"), "queue batch is not started");
    output_of({"qstart", "batch"});
    EXPECT_SOON_CONTAINS(job_attribute(first, "comment"), "down, offline");

    const ScriptedMom n01("n01");
    EXPECT_TEXT(next_start(n01), first);
    EXPECT_SOON_CONTAINS(job_attribute(second, "comment"), "user alice would go over the limit max_user_run");

    const Text bobs = submit({}, "", "bob");
    EXPECT_TEXT(next_start(n01), bobs);
}

TEST_F(BuiltinScheduler, AJobGoesElsewhereWhenAMomDoesNotAnswer)
{
    start_cluster("n01\nn02\n", BUILTIN);
    ScriptedMom n01("n01"), n02("n02");

    n01.stop_listening();
    const Text job = submit();
    EXPECT_TEXT(next_start(n02), job);

    const Text next = submit();
    n01.listen();
    EXPECT_TRUE(n01.is_left_alone());
    n01.report();
    EXPECT_TEXT(next_start(n01), next);
}

TEST_F(BuiltinScheduler, ANewNodeIsUsedAtOnceAndAJobCanSpanOldAndNew)
{
    start_cluster("", BUILTIN + "; set server resources_available.nodect=10");
    const Text job = submit(), wide = submit({"Resource_List.nodes=2"});

    qmgr("create node n01 np=4");
    const ScriptedMom n01("n01");
    EXPECT_TEXT(next_start(n01), job);

    qmgr("create node n02 np=4");
    const ScriptedMom n02("n02");
    EXPECT_SOON_TEXT(job_attribute(wide, "exec_host"), "n02/0+n01/1");
}

static bool wakes_with(const FakeMom &scheduler, char command)
{
    return eventually([&] { return scheduler.next_message() == Text{0, 0, 0, command}; });
}

TEST_F(OutsideScheduler, ItIsWokenAtFirstAndWhenAJobComesOrEnds)
{
    constexpr char new_job = 1, job_ended = 2, first = 10;
    const FakeMom scheduler("head", SCHEDULER_PORT);
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    EXPECT_FALSE(scheduler.is_called_within(300));
    qmgr("set server scheduling=true");

    const int call = scheduler.next_connection();
    EXPECT_LT(peer_other_port(call), 1024);
    EXPECT_EQ(receive_to_end(call), (Text{0, 0, 0, first}));

    const Text job = submit();
    EXPECT_TRUE(wakes_with(scheduler, new_job));
    n01.start(job);
    n01.finish(job);
    EXPECT_TRUE(wakes_with(scheduler, job_ended));
}

TEST_F(OutsideScheduler, ItIsWokenAtEachIterationEvenIfItStartsLate)
{
    constexpr char iteration = 3;
    start_cluster("n01\n", "set server scheduling=true, scheduler_iteration=1");

    EXPECT_SOON_CONTAINS(server_log(), "no scheduler on port 15004");
    EXPECT_TRUE(wakes_with(FakeMom("head", SCHEDULER_PORT), iteration));
}

TEST_F(OutsideScheduler, ItIsLeftAloneWhileTheBuiltinOneRuns)
{
    const FakeMom scheduler("head", SCHEDULER_PORT);
    start_cluster("n01\n", BUILTIN);

    submit();
    EXPECT_FALSE(scheduler.is_called_within(400));
}
