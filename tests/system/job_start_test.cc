// A job's way to its mom and back: the start, the obit, and what a client may ask in between.
#include "jobs.h"

using Start = JobTest;
using Obit = JobTest;
using Control = JobTest;

TEST_F(Start, ANewMomGetsRangesOfSlots)
{
    start_cluster("n01 np=4\nn02 np=4\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Text job = submit({"Resource_List.nodes=2:ppn=2"});

    // Torque lists a job's nodes from the last to the first.
    const Call call = n02.start(job);
    EXPECT_TEXT(call.summary(), "QueueJob JobScript Commit 0.head n02");
    EXPECT_TEXT(call.script, "true\n");
    for (const char *line : {"exec_host = n02/0-1+n01/0-1", "exec_port = 15003+15003", "euser = alice",
                             "Job_Owner = alice@head", "hashname = 0.head", "Output_Path = head:/tmp/work.o0",
                             "Error_Path = head:/tmp/work.e0", "Resource_List.nodes = 2:ppn=2"})
        EXPECT_CONTAINS(call.details, Text("\t") + line + "\n");
    EXPECT_LACKS(call.details, "nodect");
    EXPECT_LACKS(call.details, "job_state");
    EXPECT_TEXT(job_state(job) + job_attribute(job, "session_id"), Text("R") + SESSION);
    EXPECT_TRUE(n01.is_left_alone());
}

TEST_F(Start, AnOldMomGetsEachSlotAndNothingThatItDoesNotKnow)
{
    start_cluster("n01 np=4\nn02 np=4\n");
    const ScriptedMom n01("n01", OLD_VERSION), n02("n02", OLD_VERSION);

    const Call call = n01.start(submit({"Resource_List.nodes=n01:ppn=2+n02"}));
    EXPECT_TEXT(call.steps, "QueueJob JobScript RdyToCommit Commit");
    EXPECT_CONTAINS(call.details, "exec_host = n01/0+n01/1+n02/0\n");
    EXPECT_CONTAINS(call.details, "exec_port = 15003+15003+15003\n");
    EXPECT_LACKS(call.details, "request_version");
}

TEST_F(Start, OneThatCannotConnectLeavesNothingBehind)
{
    start_cluster("n01 np=2\nn02 np=2\n");
    ScriptedMom n01("n01"), n02("n02");
    const Text job = submit();

    n01.stop_listening();
    EXPECT_NE(ask_as("root", job_request(RUN_JOB, job, "n01")).code, 0);
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exec_host"), "Q");

    n02.start(job);
    EXPECT_TEXT(attribute_of("n01", "jobs") + "|" + attribute_of("n02", "jobs"), "|0/0.head");
    EXPECT_SOON_TEXT(records_of(job), "QS");

    n01.listen();
    n01.report();
    n01.start(submit({"Resource_List.nodes=1:ppn=2"}));
}

TEST_F(Start, AMomsRefusalAtAnyStepRequeuesTheJobWithTheCause)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    for (const RequestType step : {QUEUE_JOB, JOB_SCRIPT, COMMIT}) {
        const Client qrun = begin_request(job_request(RUN_JOB, job));
        n01.refuse(step, UNAVAILABLE);
        EXPECT_CONTAINS(qrun.receive().text, "the mom says no");
        EXPECT_TEXT(job_state(job) + attribute_of("n01", "jobs"), "Q");
        EXPECT_CONTAINS(job_attribute(job, "comment"), "the mom says no");
    }
    n01.start(job);
    EXPECT_TEXT(job_attribute(job, "start_count"), "1");
}

TEST_F(Start, AJobWhoseUserTheNodeDoesNotKnowIsAborted)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();
    const Client qrun = begin_request(job_request(RUN_JOB, job));

    n01.refuse(COMMIT, BAD_USER);
    EXPECT_NE(qrun.receive().code, 0);
    EXPECT_NE(n01.send_obit(job, -1).code, NO_REPLY);
    EXPECT_TEXT(job_state(job) + state_of("n01"), "Cfree");
    EXPECT_SOON_TEXT(records_of(job), "QA");
}

TEST_F(Start, AStalledMomHoldsUpNoOtherJob)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Client qrun = begin_request(job_request(RUN_JOB, submit(), "n01"));
    const Call stalled = n01.stall_at(COMMIT);

    const Text other = submit();
    n02.start(other);
    n02.finish(other);
    stalled.resume(COMMIT);
    EXPECT_EQ(qrun.receive().code, 0);
    EXPECT_TEXT(job_states(), "RC");
}

TEST_F(Start, AfterAnUnansweredCommitTheJobKeepsItsNodeAndTheMomIsAsked)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();
    const Client qrun = begin_request(job_request(RUN_JOB, job));

    close(n01.stall_at(COMMIT).fd);
    EXPECT_NE(qrun.receive().code, 0);
    EXPECT_TEXT(attribute_of("n01", "jobs"), "0/0.head");
    EXPECT_TEXT(n01.serve().summary(), "StatusJob 0.head");
    EXPECT_SOON_TEXT(records_of(job), "QS");
    EXPECT_TEXT(job_state(job), "R");
}

TEST_F(Start, ThreeFailedConnectionsTakeANodeDownUntilItReports)
{
    start_cluster("n01\n");
    ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    n01.stop_listening();
    for (int i = 0; i < 3; i++)
        EXPECT_EQ(ask_as("root", job_request(SIGNAL_JOB, job, "SIGUSR1")).code, NO_MOM);
    EXPECT_CONTAINS(state_of("n01"), "down");
    EXPECT_CONTAINS(why("n01"), "refused");

    n01.listen();
    n01.report(job);
    EXPECT_TEXT(state_of("n01"), "job-exclusive");
}

TEST_F(Start, QrunSaysWhyItCannot)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01");
    const Text running = submit(), job = submit();

    n01.start(running);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, running)).code, BAD_STATE);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, submit({"Hold_Types=u"}))).code, BAD_STATE);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, job, "n01")).code, UNAVAILABLE);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, job, "n02")).code, UNAVAILABLE);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, job, "n09")).code, UNKNOWN_NODE);
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, "99.head")).code, UNKNOWN_JOB);
}

TEST_F(Start, FilesAreStagedInFirstAndAFailureMakesTheJobWait)
{
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Words staged = {"stagein=/tmp/in@head:/data/in"};

    const Client first = begin_request(job_request(RUN_JOB, submit(staged)));
    EXPECT_TEXT(n01.serve().details, "0.head\n\t/tmp/in < head:/data/in\n");
    EXPECT_TEXT(n01.serve().steps, "QueueJob JobScript Commit");
    EXPECT_EQ(first.receive().code, 0);

    const Client qrun = begin_request(job_request(RUN_JOB, submit(staged)));
    EXPECT_TEXT(n01.refuse(COPY_FILES, COPY_FAILED).steps, "CopyFiles");
    qrun.receive();
    EXPECT_TEXT(job_states() + attribute_of("n01", "jobs"), "RW0/0.head");
}

TEST_F(Obit, ANewMomsEndsTheJobOnceHoweverOftenItComes)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit({"Account_Name=physics"});

    n01.start(job);
    EXPECT_EQ(n01.send_obit(job, 3, {"resources_used.cput=61", "resources_used.mem=20kb"}).code, 0);
    EXPECT_EQ(n01.send_obit(job, 4).code, 0);
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exit_status"), "C3");
    EXPECT_TEXT(job_attribute(job, "resources_used.cput"), "00:01:01");
    EXPECT_TEXT(state_of("n01") + attribute_of("n01", "jobs"), "free");
    EXPECT_TRUE(n01.is_left_alone());

    EXPECT_SOON_TEXT(records_of(job), "QSE");
    for (const char *part :
         {";Q;0.head;queue=batch\n", ";E;0.head;user=alice group=alice account=physics jobname=work ",
          " exec_host=n01/0 ", " session=4242 total_execution_slots=1 unique_node_count=1 ", " Exit_status=3 ",
          " resources_used.cput=61", " resources_used.mem=20kb"})
        EXPECT_CONTAINS(accounting(), part);
}

TEST_F(Obit, AnOldMomIsThenToldToCopyTheOutputAndForgetTheJob)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01", OLD_VERSION);
    const Text job = submit({"stageout=/tmp/out@head:/data/out"});

    n01.start(job);
    n01.finish(job, 3);
    EXPECT_TEXT(job_state(job), "E");

    const Call call = n01.serve();
    EXPECT_TEXT(call.steps, "CopyFiles DeleteJob");
    EXPECT_CONTAINS(call.details, "0.head.OU > head:/tmp/work.o0\n\t0.head.ER > head:/tmp/work.e0\n"
                                  "\t/tmp/out > head:/data/out\n");
    EXPECT_SOON_TEXT(records_of(job), "QSE");
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exit_status"), "C3");
}

TEST_F(Obit, AJoinedStreamIsNotCopiedAndAFailedCopyStillEndsTheJob)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01", OLD_VERSION);
    const Text job = submit({"Join_Path=oe"});

    n01.start(job);
    n01.finish(job);

    const Call call = n01.refuse(COPY_FILES, COPY_FAILED);
    EXPECT_TEXT(call.steps, "CopyFiles DeleteJob");
    EXPECT_LACKS(call.details, ".ER");
    EXPECT_SOON_TEXT(job_state(job), "C");
    EXPECT_CONTAINS(job_attribute(job, "sched_hint"), "the mom says no");
}

TEST_F(Obit, ItMayComeBeforeTheAnswerToTheCommit)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();
    const Client qrun = begin_request(job_request(RUN_JOB, job));
    const Call stalled = n01.stall_at(COMMIT);
    const Client mom{connect_from("n01"), "pbs_mom"};

    send_bytes(mom.fd, mom.encode(job_request(JOB_OBIT, job)));
    peer_has_news(mom.fd, 200);
    stalled.resume(COMMIT);
    EXPECT_EQ(mom.receive().code, 0);
    EXPECT_EQ(qrun.receive().code, 0);
    EXPECT_TEXT(job_state(job) + state_of("n01"), "Cfree");
    EXPECT_SOON_TEXT(records_of(job), "QSE");
}

TEST_F(Obit, SomeStatusesSendTheJobBackToItsQueue)
{
    constexpr int failed_to_start = -3, mom_restarted = -4, over_walltime = -11;
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    for (const int status : {failed_to_start, mom_restarted, over_walltime}) {
        for (const Text rerunnable : {"True", "False"}) {
            const Text job = submit({"Rerunable=" + rerunnable});
            n01.start(job);
            n01.finish(job, status);
        }
    }
    EXPECT_TEXT(job_states(), "QQQCCC");
}

TEST_F(Obit, AnEndedJobIsListedForKeepCompleted)
{
    start_cluster("n01\n", "set server keep_completed=1; create queue kept queue_type=execution, enabled=true, "
                           "keep_completed=600");
    const ScriptedMom n01("n01");
    const Text kept = submit({}, "kept"), brief = submit();

    for (const Text &job : {kept, brief}) {
        n01.start(job);
        n01.finish(job);
    }
    EXPECT_SOON_TEXT(job_state(brief), "");
    EXPECT_TEXT(job_state(kept), "C");
    EXPECT_EQ(n01.send_obit(brief, 0).code, UNKNOWN_JOB);
}

TEST_F(Control, QdelEndsAQueuedJobAtOnce)
{
    start_cluster("n01\n");
    const Text job = submit();

    EXPECT_EQ(ask_as("alice", job_request(DELETE_JOB, job)).code, 0);
    EXPECT_TEXT(job_state(job), "C");
    EXPECT_SOON_CONTAINS(accounting(), ";D;0.head;requestor=alice@head\n");
    EXPECT_EQ(ask_as("alice", job_request(DELETE_JOB, job)).code, BAD_STATE);
}

TEST_F(Control, QdelAsksARunningJobToEndAndThenKillsIt)
{
    start_cluster("n01\n", "set server kill_delay=1");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    const Client qdel = begin_request(job_request(DELETE_JOB, job));
    EXPECT_TEXT(n01.serve().summary(), "SignalJob 0.head SIGTERM (delete)");
    EXPECT_EQ(qdel.receive().code, 0);
    EXPECT_CONTAINS(n01.serve().summary(), "SignalJob 0.head SIGKILL");
    EXPECT_TEXT(job_state(job), "R");
    n01.finish(job, 265);
    EXPECT_SOON_TEXT(records_of(job), "QSDE");
}

TEST_F(Control, QdelDuringAStartStopsTheJobOnceItRuns)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    begin_request(job_request(RUN_JOB, job));
    const Call stalled = n01.stall_at(COMMIT);
    EXPECT_EQ(ask_as("alice", job_request(DELETE_JOB, job)).code, 0);
    stalled.resume(COMMIT);
    EXPECT_TEXT(n01.serve().summary(), "SignalJob 0.head SIGTERM (delete)");
}

TEST_F(Control, AnObitOfAnEarlierRunDoesNotEndTheNextOne)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    ask_as("root", extended(job_request(RERUN_JOB, job), "force"));
    n01.serve();

    const Client qrun = begin_request(job_request(RUN_JOB, job));
    const Call stalled = n01.stall_at(QUEUE_JOB);
    const Client mom{connect_from("n01"), "pbs_mom"};
    send_bytes(mom.fd, mom.encode(job_request(JOB_OBIT, job)));
    peer_has_news(mom.fd, 200);
    batch_answer_order(stalled.fd, QUEUE_JOB, JOB_EXISTS, "");
    EXPECT_NE(qrun.receive().code, 0);
    EXPECT_NE(mom.receive().code, NO_REPLY);
    EXPECT_TEXT(job_state(job), "Q");
}

TEST_F(Control, ADeletionThatCouldNotReachTheMomGoesOutWhenItReports)
{
    start_cluster("n01\n");
    ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    n01.stop_listening();
    EXPECT_EQ(ask_as("alice", job_request(DELETE_JOB, job)).code, NO_MOM);
    n01.listen();
    n01.report(job);
    ASSERT_TRUE(n01.is_called_within(10000)) << "sooner than the periodic retry";
    EXPECT_TEXT(n01.serve().summary(), "SignalJob 0.head SIGTERM (delete)");
}

TEST_F(Control, QdelEndsAJobThatItsMomDoesNotHave)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    const Client qdel = begin_request(job_request(DELETE_JOB, job));
    n01.refuse(SIGNAL_JOB, UNKNOWN_JOB);
    EXPECT_EQ(qdel.receive().code, 0);
    EXPECT_TEXT(job_state(job) + state_of("n01"), "Cfree");
}

TEST_F(Control, APurgeDoesNotWaitForTheMom)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    EXPECT_EQ(ask_as("root", extended(job_request(DELETE_JOB, job), "delpurge=1")).code, 0);
    EXPECT_TEXT(job_state(job) + state_of("n01"), "free");
    EXPECT_CONTAINS(n01.serve().summary(), "SignalJob 0.head SIGKILL");
    EXPECT_SOON_TEXT(records_of(job), "QSDE");
}

TEST_F(Control, ARerunJobGoesBackToItsQueueWhenItHasBeenKilled)
{
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Text job = submit(), once = submit({"Rerunable=False"});

    n01.start(job);
    n01.start(once);
    EXPECT_EQ(ask_as("root", job_request(RERUN_JOB, once)).code, NOT_RERUNNABLE);

    const Client qrerun = begin_request(job_request(RERUN_JOB, job));
    EXPECT_TEXT(n01.serve().summary(), "SignalJob 0.head SIGKILL (rerun)");
    EXPECT_EQ(qrerun.receive().code, 0);
    n01.finish(job);
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exec_host") + job_attribute(job, "exit_status"), "Q");
    EXPECT_TEXT(n01.start(job).script, "true\n");
    EXPECT_SOON_TEXT(records_of(job), "QSRS");
}

TEST_F(Control, AForcedRerunDoesNotWaitForTheMom)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    EXPECT_EQ(ask_as("root", extended(job_request(RERUN_JOB, job), "force")).code, 0);
    EXPECT_TEXT(job_state(job) + state_of("n01"), "Qfree");
    EXPECT_CONTAINS(n01.serve().summary(), "SignalJob 0.head SIGKILL");
}

static int signal_through(const ScriptedMom &mom, const Text &job, const Text &signal)
{
    const Client qsig = begin_request(job_request(SIGNAL_JOB, job, signal));

    EXPECT_CONTAINS(mom.serve().summary(), "SignalJob " + job + " " + signal);
    return qsig.receive().code;
}

TEST_F(Control, ASuspendedJobLendsItsSlotsAndResumesWhenTheyAreBack)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit(), urgent = submit();

    n01.start(job);
    EXPECT_EQ(signal_through(n01, job, "suspend"), 0);
    n01.start(urgent);
    EXPECT_EQ(ask_as("root", job_request(SIGNAL_JOB, job, "resume")).code, UNAVAILABLE);
    EXPECT_TEXT(job_states() + attribute_of("n01", "jobs"), "SR0/1.head");

    n01.finish(urgent);
    EXPECT_EQ(signal_through(n01, job, "resume"), 0);
    EXPECT_TEXT(job_states() + attribute_of("n01", "jobs"), "RC0/0.head");
}

TEST_F(Control, TheMomsAnswerToASignalIsTheClients)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    EXPECT_EQ(ask_as("alice", job_request(SIGNAL_JOB, job, "SIGUSR1")).code, BAD_STATE);
    n01.start(job);
    EXPECT_EQ(signal_through(n01, job, "SIGUSR1"), 0);

    const Client qsig = begin_request(job_request(SIGNAL_JOB, job, "suspend"));
    n01.refuse(SIGNAL_JOB, UNKNOWN_SIGNAL);
    EXPECT_EQ(qsig.receive().code, UNKNOWN_SIGNAL);
    EXPECT_TEXT(job_state(job), "R");
}

TEST_F(Control, ANewWalltimeReachesTheMomButTheNodesAreFixed)
{
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Text job = submit({"Resource_List.walltime=1:00:00"});

    n01.start(job);
    const Client qalter = begin_request(job_request(MODIFY_JOB, job, "", {"Resource_List.walltime=2:00:00"}));
    EXPECT_CONTAINS(n01.serve().details, "Resource_List.walltime = 02:00:00");
    EXPECT_EQ(qalter.receive().code, 0);
    EXPECT_EQ(ask_as("root", job_request(MODIFY_JOB, job, "", {"Resource_List.nodes=1:ppn=2"})).code, 15017);
    EXPECT_NE(ask_as("alice", job_request(MODIFY_JOB, job, "", {"Resource_List.walltime=3:00:00"})).code, 0);
    EXPECT_TEXT(job_attribute(job, "Resource_List.walltime"), "02:00:00");
}
