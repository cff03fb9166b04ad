// What nodes report of their jobs, against what the server believes.
#include "jobs.h"

using Usage = JobTest;
using Strays = JobTest;
using LostJobs = JobTest;

static Text kill_of(const Text &job)
{
    return "SignalJob " + job + " SIGKILL (sync_kill)";
}

static Text json_list(const Text &job, const Text &values)
{
    return "{\n\t\"" + job + "\" : \n\t{\n\t\t" + values + "\n\t}\n}";
}

// The id of a job that the server has issued and no longer has.
static Text forgotten_job()
{
    Text job = submit();

    ask_as("root", extended(job_request(DELETE_JOB, job), "delpurge=1"));
    return job;
}

TEST_F(Usage, EachFormOfAReportUpdatesIt)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    n01.report(json_list(job, R"("cput" : "61", "mem" : "4932kb", "session_id" : "77")"));
    EXPECT_SOON_TEXT(job_attribute(job, "resources_used.cput"), "00:01:01");
    EXPECT_TEXT(job_attribute(job, "resources_used.mem") + " " + job_attribute(job, "session_id"), "4932kb 77");

    n01.report(job + "(cput=62,mem=2kb)");
    EXPECT_SOON_TEXT(job_attribute(job, "resources_used.cput"), "00:01:02");

    n01.report(job, {"jobdata=" + job + ":resources_used.cput=63"});
    EXPECT_SOON_TEXT(job_attribute(job, "resources_used.cput"), "00:01:03");
    EXPECT_TRUE(n01.is_left_alone());

    n01.finish(job);
    EXPECT_SOON_CONTAINS(accounting(), "resources_used.cput=63");
}

TEST_F(Usage, AReportAndItsJobsAreShownInOneStep)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    for (int i = 0; i < 50; i++) {
        const Text job = std::to_string(i) + ".other";
        n01.report(json_list(job, R"("cput" : "1")"));
        EXPECT_CONTAINS(status_of("n01"), "jobs=" + job);
    }
}

TEST_F(Usage, OnlyAJobsFirstNodeSpeaksForIt)
{
    start_cluster("n01\nn02 np=2\nn03\n", "set server mom_job_sync=true");
    const ScriptedMom n01("n01"), n02("n02"), n03("n03");
    const Text job = submit({"Resource_List.nodes=n01+n02"}), witness = submit({"Resource_List.nodes=n02"});
    const Words forged = {"jobdata=" + job + ":resources_used.mem=9kb,session_id=9"};

    n01.start(job);
    n02.start(witness);
    n03.report("", forged);
    n02.report(job + "(mem=9kb) " + witness + "(mem=1kb)", forged);
    EXPECT_SOON_TEXT(job_attribute(witness, "resources_used.mem"), "1kb");
    EXPECT_TEXT(job_attribute(job, "resources_used.mem") + job_attribute(job, "session_id"), SESSION);
    EXPECT_TRUE(n02.is_left_alone()) << "a job is no stray on its second node";
}

TEST_F(Usage, AMomNeverChangesAJobsOwnerOrPlace)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01");
    const Text job = submit();
    const Words forged = {"Job_Owner=bob@head", "euser=root",  "egroup=root",
                          "exec_host=n02/0",    "queue=other", "Output_Path=head:/tmp/other"};
    const auto identity = [&] {
        Text all;
        for (const Text &each : forged)
            all += job_attribute(job, each.substr(0, each.find('='))) + " ";
        return all;
    };
    Text list;

    for (const Text &each : forged)
        list += each + ",";
    n01.start(job);

    const Text before = identity();
    n01.report(job + "(" + list + "mem=1kb)", {"jobdata=" + job + ":" + list + "job_state=C"});
    EXPECT_SOON_TEXT(job_attribute(job, "resources_used.mem"), "1kb");
    EXPECT_TEXT(identity() + job_state(job), before + "R");
    EXPECT_EQ(n01.send_obit(job, 0, forged).code, 0);
    EXPECT_TEXT(identity(), before);
}

TEST_F(Usage, AReportFromAnOrdinaryPortChangesNoJob)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    deliver("n01", status_message({"node=n01", "jobs=", "jobdata=" + job + ":session_id=9"}), ORDINARY_PORT);
    EXPECT_TRUE(n01.is_left_alone());
    EXPECT_TEXT(job_attribute(job, "session_id"), SESSION);
}

TEST_F(Strays, OneIsKilledInEachFormOfAReport)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    for (const Text &form : {Text("ID"), Text("ID(cput=1)"), json_list("ID", R"("cput" : "1")")}) {
        const Text stray = forgotten_job();
        n01.report(replaced(form, "ID", stray));
        EXPECT_TEXT(n01.serve().summary(), kill_of(stray));
        EXPECT_EQ(n01.send_obit(stray, 265).code, UNKNOWN_JOB);
    }
}

TEST_F(Strays, TheKillIsRepeatedOnlyAfterTheTimeout)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text stray = forgotten_job();

    n01.report(stray);
    n01.serve();
    n01.report(stray);
    EXPECT_TRUE(n01.is_left_alone());

    qmgr("set server job_sync_timeout=1");
    EXPECT_TRUE(eventually([&] {
        n01.report(stray);
        return !n01.is_left_alone();
    }));
    EXPECT_TEXT(n01.serve().summary(), kill_of(stray));
}

TEST_F(Strays, NoneIsKilledWithoutMomJobSync)
{
    start_cluster("n01\n", "set server mom_job_sync=false");
    const ScriptedMom n01("n01");

    n01.report(forgotten_job());
    EXPECT_TRUE(n01.is_left_alone());
}

TEST_F(Strays, AnotherServersJobIsLeftAloneAndItsNodeIsUsed)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    n01.report(replaced(forgotten_job(), "head", "other"));
    EXPECT_TRUE(n01.is_left_alone());
    n01.start(submit());
}

TEST_F(Strays, AJobOnItsWayToTheMomIsNeitherStrayNorMissing)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();
    const Client qrun = begin_request(job_request(RUN_JOB, job));
    const Call stalled = n01.stall_at(COMMIT);

    for (const Text &list : {Text(), job}) {
        n01.report(list);
        EXPECT_TRUE(n01.is_left_alone());
    }
    stalled.resume(COMMIT);
    EXPECT_EQ(qrun.receive().code, 0);
}

TEST_F(Strays, ACopyOnTheWrongNodeIsKilledAndItsObitEndsNothing)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Text job = submit();

    n01.start(job, "n01");
    n02.report(job);
    EXPECT_TEXT(n02.serve().summary(), kill_of(job));
    EXPECT_EQ(n02.send_obit(job, 265).code, UNKNOWN_JOB);
    EXPECT_TEXT(job_state(job), "R");
}

TEST_F(Strays, AJobThatThisServerNeverIssuedIsSparedAndKeepsWorkOffItsNode)
{
    start_cluster("n01 np=4\n", "set server next_job_number=6");
    const ScriptedMom n01("n01");

    n01.report("3.head 7.head");
    EXPECT_SOON_CONTAINS(why("n01"), "7.head");
    EXPECT_TEXT(state_of("n01") + attribute_of("n01", "note"), "free");
    EXPECT_TEXT(submit(), "6.head");
    EXPECT_TEXT(submit(), "8.head");
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, "6.head", "n01")).code, UNAVAILABLE);
    EXPECT_TRUE(n01.is_left_alone());
    EXPECT_EQ(n01.send_obit("3.head", 0).code, UNKNOWN_JOB);

    output_of({"qdel", "-p", "7"});
    EXPECT_TEXT(n01.serve().summary(), kill_of("7.head"));
    n01.report();
    EXPECT_SOON_LACKS(why("n01"), "7.head");
    n01.start("6.head");
}

TEST_F(LostJobs, OneThatItsMomDeniesIsRequeuedOrEnded)
{
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Text again = submit(), once = submit({"Rerunable=False"});

    n01.start(again);
    n01.start(once);
    n01.report();
    for (int i = 0; i < 2; i++)
        EXPECT_TEXT(n01.refuse(STATUS_JOB, UNKNOWN_JOB).steps, "StatusJob");
    EXPECT_SOON_TEXT(records_of(again) + " " + records_of(once), "QSR QSAE");
    EXPECT_TEXT(job_states() + attribute_of("n01", "jobs"), "QC");
    for (const Text &job : {again, once})
        EXPECT_CONTAINS(job_attribute(job, "comment"), "the mom of n01 does not have it");
    EXPECT_EQ(count_of(accounting(), "reason=the_mom_of_n01_does_not_have_it"), 2);
}

TEST_F(LostJobs, OneThatAStaleReportOmitsGoesOn)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    n01.report();
    EXPECT_TEXT(n01.serve().summary(), "StatusJob 0.head");
    EXPECT_TRUE(n01.is_left_alone());
    EXPECT_TEXT(job_state(job), "R");
}

TEST_F(LostJobs, AListThatCannotBeReadLosesNoJob)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    n01.start(submit());
    n01.report("{\"0.he");
    EXPECT_TRUE(n01.is_left_alone());
    EXPECT_TEXT(job_states(), "R");
}

TEST_F(LostJobs, OneThatNoReportNamesIsPolled)
{
    start_cluster("n01\n", "set server job_stat_rate=1");
    const ScriptedMom n01("n01");

    n01.start(submit());
    EXPECT_TEXT(n01.serve().summary(), "StatusJob 0.head");
}

TEST_F(LostJobs, ADeadNodeDoesNotHoldAJobOrItsOtherNodesForEver)
{
    start_cluster("n01\nn02\n");
    ScriptedMom n01("n01"), n02("n02");
    const Text job = submit({"Resource_List.nodes=n01+n02", "Resource_List.walltime=60"});

    n01.start(job);
    n01.stop_listening();
    qmgr("set server node_check_rate=2, job_lost_timeout=1");
    EXPECT_TRUE(eventually([&] {
        n02.report();
        return job_state(job) == "Q";
    }));
    EXPECT_CONTAINS(job_attribute(job, "comment"), "n01 was silent");
    EXPECT_SOON_CONTAINS(accounting(), ";R;0.head;reason=its_node_n01_was_silent");
    EXPECT_TEXT(attribute_of("n02", "jobs"), "");

    n01.listen();
    n01.report(job);
    EXPECT_TEXT(n01.serve().summary(), kill_of(job));
    n01.send_obit(job, 265);
    EXPECT_TEXT(job_state(job), "Q");
}

TEST_F(LostJobs, ADeadSecondNodeEndsAJobThatCannotBeRerun)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Text job = submit({"Resource_List.nodes=n01+n02", "Rerunable=False"});

    n01.start(job);
    qmgr("set server node_check_rate=2, job_lost_timeout=1");
    EXPECT_TRUE(eventually([&] {
        n01.report(job);
        return job_state(job) == "C";
    }));
    EXPECT_CONTAINS(job_attribute(job, "comment"), "n02 was silent");
    EXPECT_TEXT(n01.serve().summary(), kill_of(job));
    EXPECT_SOON_TEXT(records_of(job), "QSAE");
}

TEST_F(LostJobs, DeletingANodeRequeuesOrEndsItsJobs)
{
    start_cluster("n01 np=2\nn02\n");
    const ScriptedMom n01("n01");

    n01.start(submit());
    n01.start(submit({"Rerunable=False"}));
    qmgr("delete node n01");
    EXPECT_SOON_TEXT(job_states(), "QC");
    EXPECT_CONTAINS(job_attribute("1.head", "comment"), "n01 is no longer defined");
}

TEST_F(LostJobs, AReloadThatDropsANodeWithJobsIsRefused)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    write_file("server_priv/nodes", "n02\n");
    kill(server, SIGHUP);
    EXPECT_SOON_CONTAINS(server_log(), "the files drop nodes that have jobs: n01");
    EXPECT_TEXT(job_state(job) + " " + states(), "R n01=job-exclusive n02=down");

    n01.finish(job);
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n02=down");
}
