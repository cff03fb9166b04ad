// A job is whole or absent, and what was acknowledged lasts.
#include "jobs.h"

using Submission = JobTest;
using Crash = JobTest;

constexpr size_t CHUNK = 65536;

static Reply send_chunk(const Client &client, RequestType type, const Text &job, unsigned number, const Text &chunk)
{
    Request request = job_request(type, job, chunk);

    request.number = number;
    return client.ask(request);
}

TEST_F(Submission, AnOldClientsJobExistsFromItsCommit)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Client qsub = remote_client("alice", "head");
    const Text job = qsub.ask(submission(QUEUE_JOB)).text;

    EXPECT_TEXT(job, "0.head");
    EXPECT_EQ(send_chunk(qsub, JOB_SCRIPT, job, 0, "echo one\n").code, 0);
    EXPECT_EQ(send_chunk(qsub, JOB_SCRIPT, job, 1, "echo two\n").code, 0);
    EXPECT_TEXT(qsub.ask(job_request(READY_TO_COMMIT, job)).text, job);
    EXPECT_TEXT(job_states(), "");
    EXPECT_TEXT(qsub.ask(job_request(COMMIT, job)).text, job);
    EXPECT_TEXT(n01.start(job).script, "echo one\necho two\n");
}

TEST_F(Submission, ANewClientsJobExistsFromItsLastChunk)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Client qsub = remote_client("alice", "head");
    const Text job = qsub.ask(submission(QUEUE_JOB_2)).text, first(CHUNK, '#');

    EXPECT_EQ(send_chunk(qsub, JOB_SCRIPT_2, job, 0, first).code, 0);
    EXPECT_TEXT(job_states(), "");
    EXPECT_EQ(send_chunk(qsub, JOB_SCRIPT_2, job, 1, "\nlast\n").code, 0);

    const Call call = n01.start(job);
    EXPECT_TEXT(call.steps, "QueueJob JobScript JobScript Commit");
    EXPECT_TEXT(call.script, first + "\nlast\n");
}

TEST_F(Submission, AScriptOfWholeChunksIsCommittedByTheDisconnect)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Client qsub = remote_client("alice", "head");
    const Text job = qsub.ask(submission(QUEUE_JOB_2)).text, first(CHUNK, 'a'), second(CHUNK, 'b');

    send_chunk(qsub, JOB_SCRIPT_2, job, 0, first);
    send_chunk(qsub, JOB_SCRIPT_2, job, 1, second);
    EXPECT_EQ(qsub.ask({DISCONNECT}).code, NO_REPLY);
    EXPECT_TEXT(n01.start(job).script, first + second);
}

TEST_F(Submission, AScriptCutBetweenChunksMakesNoJob)
{
    start_cluster("n01\n");

    for (const bool is_old : {true, false}) {
        const Client qsub = remote_client("alice", "head");
        const Text job = qsub.ask(submission(is_old ? QUEUE_JOB : QUEUE_JOB_2)).text;

        EXPECT_EQ(send_chunk(qsub, is_old ? JOB_SCRIPT : JOB_SCRIPT_2, job, 0, Text(CHUNK, '#')).code, 0);
        shutdown(qsub.fd, SHUT_WR);
        receive_to_end(qsub.fd);
    }
    const Text whole = submit();
    EXPECT_TEXT(job_states(), "Q");
    EXPECT_SOON_TEXT(records_of(whole), "Q");
    EXPECT_EQ(count_of(accounting(), "\n"), 1);
}

TEST_F(Submission, AnotherConnectionCannotAddToAScript)
{
    start_cluster("n01\n");
    const Text job = remote_client("alice", "head").ask(submission(QUEUE_JOB)).text;

    EXPECT_EQ(ask_as("bob", job_request(JOB_SCRIPT, job, "false\n")).code, UNKNOWN_JOB);
    EXPECT_EQ(ask_as("bob", job_request(COMMIT, job)).code, UNKNOWN_JOB);
    EXPECT_TEXT(job_states(), "");
}

TEST_F(Submission, ARefusalHasTorquesCodeAndNamesTheCause)
{
    const std::tuple<Text, int, Text> cases[] = {
        {"colour=red", 15002, "colour"},
        {"Resource_List.colour=red", UNKNOWN_RESOURCE, "colour"},
        {"Resource_List.walltime=soon", 15016, "walltime"},
        {"job_state=R", 15003, "job_state"},
        {"Resource_List.nodes=2", OVER_LIMIT, "nodes"},
        {"depend=afterok:99.head", BAD_DEPENDENCY, "Dependency"},
        {"job_array_request=5-x", BAD_ARRAY, "5-x"},
    };

    start_cluster("n01\n");
    for (const auto &[attribute, code, cause] : cases) {
        const Reply reply = try_submit({attribute});
        EXPECT_EQ(reply.code, code) << attribute;
        EXPECT_CONTAINS(reply.text, cause);
    }
    EXPECT_EQ(try_submit({}, "nowhere").code, UNKNOWN_QUEUE);
    EXPECT_TEXT(job_states(), "");
}

TEST_F(Submission, AFullDiskRefusesChangesAndLosesNothing)
{
    output_of({"mount", "--no-mtab", "--mkdir", "-t", "tmpfs", "-o", "size=2m", "none", "server_priv"});
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Text running = submit(), queued = submit();

    n01.start(running);
    EXPECT_SOON_TEXT(records_of(running), "QS");
    run({"cp", "/dev/zero", "server_priv/filler"});
    EXPECT_NE(try_submit().code, 0);
    EXPECT_NE(ask_as("root", job_request(DELETE_JOB, queued)).code, 0);
    EXPECT_NE(ask_as("root", job_request(RUN_JOB, queued)).code, 0);
    EXPECT_EQ(n01.send_obit(running, 3).code, NO_REPLY);
    EXPECT_TRUE(n01.is_left_alone());
    EXPECT_TEXT(job_states() + attribute_of("n01", "jobs"), "RQ0/0.head");

    unlink("server_priv/filler");
    n01.finish(running, 3);
    n01.start(queued);
    submit();
    EXPECT_SOON_TEXT(records_of(running) + " " + records_of(queued), "QSE QS");
    crash_and_restart();
    EXPECT_TEXT(job_states(), "CRQ");
}

TEST_F(Crash, AnAcknowledgedJobLastsAndItsNumberIsNotGivenAgain)
{
    start_cluster("n01\n");
    const Text job = submit({"Variable_List=PBS_O_HOST=head,PBS_O_WORKDIR=/tmp,LIST=a\\,b", "Resource_List.mem=1gb"});
    const Text before = ask_as("root", {STATUS_JOB, job}).text;
    const Text unfinished = remote_client("alice", "head").ask(submission(QUEUE_JOB)).text;

    crash_and_restart();
    EXPECT_TEXT(ask_as("root", {STATUS_JOB}).text, before);
    EXPECT_GT(std::stoi(submit()), std::stoi(unfinished));
    EXPECT_TEXT(ScriptedMom("n01").start(job).script, "true\n");
}

TEST_F(Crash, HoldsDependenciesAndSlotLimitsLast)
{
    start_cluster("n01 np=4\n");
    const ScriptedMom n01("n01");
    const Text parent = submit();

    submit({"depend=afterok:" + parent});
    submit({"Hold_Types=u"});
    submit({"job_array_request=1-2%1"});
    n01.start(parent);
    n01.start("3[1].head");
    crash_and_restart();
    EXPECT_TEXT(job_states(), "RHHRH");
    EXPECT_TEXT(attribute_of("n01", "jobs"), "0/0.head,1/3[1].head");

    n01.finish(parent);
    n01.finish("3[1].head");
    EXPECT_TEXT(job_states(), "CQHCQ");
}

TEST_F(Crash, DuringAStartTheMomSaysWhetherTheJobRuns)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Text arrived = submit(), lost = submit();

    begin_request(job_request(RUN_JOB, arrived, "n01"));
    n01.stall_at(COMMIT);
    begin_request(job_request(RUN_JOB, lost, "n02"));
    n02.stall_at(JOB_SCRIPT);
    crash_and_restart();
    n01.report(arrived);
    n02.report();

    EXPECT_TEXT(n01.serve().summary(), "StatusJob 0.head");
    EXPECT_TEXT(n02.refuse(STATUS_JOB, UNKNOWN_JOB).summary(), "StatusJob 1.head");
    EXPECT_SOON_TEXT(job_states() + " " + records_of(arrived), "RQ QS");
    EXPECT_TEXT(states(), "n01=job-exclusive n02=free");
}

TEST_F(Crash, AJobThatEndsDuringTheOutageCompletes)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    crash_and_restart();
    n01.finish(job, 3);
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exit_status"), "C3");
    EXPECT_SOON_TEXT(records_of(job), "QSE");
}

TEST_F(Crash, AnAcknowledgedObitLastsAndHasOneEndRecord)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    n01.finish(job, 3);
    crash_and_restart();
    EXPECT_TEXT(job_state(job) + job_attribute(job, "exit_status"), "C3");
    n01.finish(job, 3);
    stop(server);
    EXPECT_TEXT(records_of(job), "QSE");
}

TEST_F(Crash, AnOldMomsOutputIsStillFetched)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01", OLD_VERSION);
    const Text job = submit();

    n01.start(job);
    n01.finish(job, 3);
    n01.stall_at(COPY_FILES);
    crash_and_restart();
    n01.report(job);
    EXPECT_TEXT(n01.serve().steps, "CopyFiles DeleteJob");
    EXPECT_SOON_TEXT(records_of(job), "QSE");
    EXPECT_TEXT(job_attribute(job, "exit_status"), "3");
}

TEST_F(Crash, ADeletionIsCarriedOn)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    n01.start(job);
    begin_request(job_request(DELETE_JOB, job));
    n01.stall_at(SIGNAL_JOB);
    crash_and_restart();
    n01.report(job);
    EXPECT_CONTAINS(n01.serve().summary(), "SignalJob 0.head SIG");
}

TEST_F(Crash, TheServerStillKnowsWhichNumbersItIssued)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = submit();

    output_of({"qdel", "-p", job});
    crash_and_restart();
    n01.report(job);
    EXPECT_TEXT(n01.serve().summary(), "SignalJob 0.head SIGKILL (sync_kill)");
}
