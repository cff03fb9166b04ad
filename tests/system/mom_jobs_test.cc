// Jobs on the real pbs_mom and on pbs_momsim. The machine has one user id, so the jobs are root's.
#include "system.h"

#include <sys/stat.h>

namespace
{

const Text JOB_ID = "0.head";
const Text RUNS_UNTIL_TOLD = "echo $$ >pid; until [ -e go ]; do sleep 0.02; done\n";

pid_t start_scheduling(const Text &nodes)
{
    const pid_t server = start_server_with(nodes, {"-n"});

    output_of({"qmgr"}, "create queue batch queue_type=execution, enabled=true, started=true\n"
                        "set server default_queue=batch, keep_completed=600, acl_roots=root\n"
                        "set server scheduler=builtin, scheduling=true\n");
    return server;
}

pid_t start_mom(const Words &command = {"pbs_mom", "-D"})
{
    const pid_t mom = start(command);

    EXPECT_TRUE(eventually([&] { return process_is_idle(mom); }));
    EXPECT_SOON_LACKS(state_of("head"), "down");
    return mom;
}

void submit(const Text &script, const Words &options = {})
{
    output_of(Words{"qsub", "-d", SANDBOX_HOME, "-o", "out", "-e", "err"} + options, script);
}

Text shown(const Text &name, const Text &id = JOB_ID)
{
    const Text listing = output_of({"qstat", "-f", "-1", id}), label = "    " + name + " = ";
    const size_t start = listing.find(label);

    return start == Text::npos ? ""
                               : listing.substr(start + label.size(), listing.find('\n', start) - start - label.size());
}

Text final_status()
{
    EXPECT_SOON_TEXT(shown("job_state"), "C");
    return shown("exit_status");
}

pid_t await_pid(const Text &file = "pid")
{
    EXPECT_SOON_CONTAINS(read_file(file), "\n");
    return std::stoi(read_file(file));
}

Text process_status(pid_t pid)
{
    return read_file("/proc/" + std::to_string(pid) + "/status");
}

bool is_alive(pid_t pid)
{
    return contains(process_status(pid), "VmSize:");
}

// As its server would call a mom without a key.
Client call_mom(const Text &from = "head", port_kind kind = PRIVILEGED_PORT)
{
    return Client{peer_connect(from.c_str(), kind, "head", SERVICE_PORT), "PBS_Server"};
}

Request queue_job(const Text &exec_host)
{
    return {QUEUE_JOB, "7.head", {"euser=root", "exec_host=" + exec_host}};
}

class MomJobs : public SystemTest
{
protected:
    pid_t server = 0, mom = 0;

    void SetUp() override
    {
        SystemTest::SetUp();
        server = start_scheduling("head np=4\n");
        write_file("mom_priv/config", "$status_update_time 1\n$usecp login:/export " SANDBOX_HOME "\n"
                                      "$rcpcmd /bin/sh " SANDBOX_HOME "/rcp\n");
        prepare();
        mom = start_mom();
    }

    virtual void prepare()
    {
        write_file("mom_priv/key", pbsnodes({"--issue-key", "head"}));
        chmod("mom_priv/key", 0600);
    }
};

class MomJobsWithoutKey : public MomJobs
{
    void prepare() override
    {
    }
};

using SimulatedJobs = SystemTest;

} // namespace

TEST_F(MomJobs, AJobRunsWithTorquesEnvironmentAndLeavesNoFiles)
{
    submit("#!/bin/sh\necho $PBS_JOBID $PBS_NP $PBS_WALLTIME $PBS_ENVIRONMENT $X $PWD \"$2\" $(cat $PBS_NODEFILE)\n"
           "echo trouble >&2; exit 3\n",
           {"-l", "nodes=1:ppn=2,walltime=1:00", "-v", "X=x", "-F", "a 'b  c'"});
    EXPECT_TEXT(final_status(), "3");
    EXPECT_TEXT(read_file("out"), "0.head 2 60 PBS_BATCH x /tmp/home b  c head head\n");
    EXPECT_TEXT(read_file("err"), "trouble\n");
    EXPECT_SOON_TEXT(output_of({"find", "mom_priv/jobs", "spool", "aux", "-mindepth", "1"}), "");
}

TEST_F(MomJobs, AJobInheritsNoDescriptorsAndNoSignalSettings)
{
    submit("echo $(ls /proc/self/fd); grep -E '^Sig(Blk|Ign)' /proc/self/status; umask\n", {"-W", "umask=027"});
    EXPECT_TEXT(final_status(), "0");
    EXPECT_TEXT(read_file("out"), "0 1 2 3\nSigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n0027\n");
    EXPECT_TEXT(output_of({"stat", "-c", "%a", "out"}), "640\n");
}

TEST_F(MomJobs, StreamsCanBeJoinedAndKept)
{
    submit("echo 1; echo 2 >&2; echo 3\n", {"-j", "oe", "-k", "o", "-N", "kept"});
    EXPECT_TEXT(final_status(), "0");
    EXPECT_TEXT(read_file("/tmp/kept.o0"), "1\n2\n3\n");
    EXPECT_FALSE(file_exists("out") || file_exists("err"));
}

TEST_F(MomJobs, NothingOutlivesItsJob)
{
    submit("(setsid sleep 600 & echo $! >pid)\n");
    EXPECT_TEXT(final_status(), "0");
    EXPECT_FALSE(is_alive(await_pid()));
}

TEST_F(MomJobs, TheWalltimeEndsEvenAJobThatIgnoresTheSignal)
{
    submit("trap '' TERM\n" + RUNS_UNTIL_TOLD, {"-l", "walltime=600"});
    await_pid();
    output_of({"qalter", "-l", "walltime=1", JOB_ID});
    EXPECT_TEXT(final_status(), "-11");
    EXPECT_CONTAINS(read_file("err"), "=>> PBS: job killed: walltime ");
    EXPECT_CONTAINS(read_file("err"), " exceeded limit 1\n");
}

TEST_F(MomJobs, SignalsAndMessagesReachTheJob)
{
    submit("trap 'echo caught >signal' USR1\n" + RUNS_UNTIL_TOLD);
    const pid_t job = await_pid();

    output_of({"qsig", "-s", "USR1", JOB_ID});
    EXPECT_SOON_TEXT(read_file("signal"), "caught\n");
    output_of({"qsig", "-s", "suspend", JOB_ID});
    EXPECT_SOON_CONTAINS(process_status(job), "(stopped)");
    output_of({"qsig", "-s", "resume", JOB_ID});
    EXPECT_SOON_LACKS(process_status(job), "(stopped)");
    output_of({"qmsg", "-O", "hello", JOB_ID});
    output_of({"qdel", JOB_ID});
    EXPECT_TEXT(final_status(), "271");
    EXPECT_TEXT(read_file("out"), "hello\n");
}

TEST_F(MomJobs, UsageReachesQstatWhileTheJobRuns)
{
    submit("echo $$ >pid; until [ -e go ]; do :; done\n");
    const pid_t job = await_pid();

    EXPECT_TRUE(eventually([] { return shown("resources_used.cput") > "00:00:00"; }));
    EXPECT_TEXT(shown("session_id"), std::to_string(job));
    EXPECT_NE(shown("resources_used.mem"), "0kb");
    write_file("go", "");
    EXPECT_TEXT(final_status(), "0");
}

TEST_F(MomJobs, FilesAreStagedInAndOut)
{
    write_file("input", "in\n");
    submit("cat /tmp/staged >/tmp/result\n", {"-W", "stagein=/tmp/staged@login:/export/input", "-W",
                                              "stageout=/tmp/result@login:/export/back.$PBS_JOBID"});
    EXPECT_TEXT(final_status(), "0");
    EXPECT_TEXT(read_file("back.0.head"), "in\n");
    EXPECT_FALSE(file_exists("/tmp/staged") || file_exists("/tmp/result"));
}

TEST_F(MomJobs, OutputThatCannotBeDeliveredIsKeptAndReported)
{
    write_file("rcp", "echo \"no way to $2\" >&2; exit 1\n");
    output_of({"qsub", "-j", "oe", "-o", "far:/x;y"}, "echo result\n");
    EXPECT_TEXT(final_status(), "0");
    EXPECT_TEXT(read_file("undelivered/0.head.OU"), "result\n");
    EXPECT_CONTAINS(shown("sched_hint"), "no way to root@far:/x;y (it is kept as /tmp/home/undelivered/0.head.OU");
}

TEST_F(MomJobs, ALinkInTheSpoolIsNotFollowed)
{
    write_file("victim", "untouched\n");
    ASSERT_EQ(symlink("../victim", "spool/0.head.OU"), 0);
    submit("echo result\n");
    EXPECT_TEXT(final_status(), "0");
    EXPECT_TEXT(read_file("victim") + read_file("out"), "untouched\nresult\n");
}

TEST_F(MomJobs, AShellThatIsMissingIsNamedInTheJobsErrors)
{
    submit("true\n", {"-S", "/no/shell"});
    EXPECT_TEXT(final_status(), "-8");
    EXPECT_CONTAINS(read_file("err"), "cannot run the shell /no/shell");
}

TEST_F(MomJobs, AJobGoesOnUnderARestartedMom)
{
    submit(RUNS_UNTIL_TOLD);
    await_pid();
    crash(mom);
    EXPECT_SOON_CONTAINS(state_of("head"), "down");
    start_mom();
    output_of({"qsig", "-s", "9", JOB_ID});
    EXPECT_TEXT(final_status(), "265");
}

TEST_F(MomJobs, AJobThatEndsWhileBothDaemonsAreDownKeepsItsStatus)
{
    submit(RUNS_UNTIL_TOLD + "echo done; exit 5\n");
    await_pid();
    crash(mom);
    crash(server);
    write_file("go", "");
    EXPECT_SOON_TEXT(read_file("out"), "done\n");
    start({"pbs_mom", "-D"});
    EXPECT_SOON_CONTAINS(read_file("mom_logs/*"), "ended with status 5");
    start_server();
    EXPECT_TEXT(final_status(), "5");
    EXPECT_EQ(count_of(read_file("server_priv/accounting/*"), ";E;"), 1);
}

TEST_F(MomJobs, AJobWhoseShepherdDiesIsKilledAndItsOutputDelivered)
{
    submit("echo so far; sleep 600 & echo $! >pid; echo $PPID >shepherd; wait\n", {"-r", "n"});
    kill(await_pid("shepherd"), SIGKILL);
    EXPECT_TEXT(final_status(), "-4");
    EXPECT_TEXT(read_file("out"), "so far\n");
    EXPECT_TRUE(eventually([] { return !is_alive(await_pid()); }));
}

TEST_F(MomJobs, AnInteractiveJobGetsATerminal)
{
    const Text session = "{ until [ -e aux/0.head ]; do sleep 0.02; done; echo 'echo $PBS_ENVIRONMENT $(tty); exit 4';"
                         "  until qstat | grep -q ' C '; do sleep 0.02; done; } | script -qc 'qsub -I' /dev/null";

    EXPECT_CONTAINS(output_of({"env", "SHELL=/bin/sh", "sh", "-c", session}), "PBS_INTERACTIVE /dev/pts/");
    EXPECT_TEXT(final_status(), "4");
}

TEST_F(MomJobs, AMomThatIsNotRootRefusesAnotherUsersJob)
{
    stop(mom);
    EXPECT_SOON_CONTAINS(state_of("head"), "down");
    start_mom(as_alice({"pbs_mom", "-D"}));
    submit("touch ran\n");
    EXPECT_SOON_CONTAINS(read_file("mom_logs/*"), "this mom is not root, so it cannot act for root");
    EXPECT_FALSE(file_exists("ran"));
}

TEST_F(MomJobsWithoutKey, AJobRunsAndItsObitIsTaken)
{
    submit(RUNS_UNTIL_TOLD + "exit 6\n");
    await_pid();
    EXPECT_EQ(call_mom().ask({QUEUE_JOB, JOB_ID, {"exec_host=head/0"}}).code, 15011);
    EXPECT_CONTAINS(call_mom().ask({STATUS_JOB, JOB_ID}).text, "resources_used.walltime");
    write_file("go", "");
    EXPECT_TEXT(final_status(), "6");
    EXPECT_TRUE(eventually([] { return ask_once(call_mom(), {STATUS_JOB, JOB_ID}).code == 15001; }));
}

TEST_F(MomJobsWithoutKey, OnlyItsServerFromAPrivilegedPortIsHeard)
{
    EXPECT_EQ(call_mom().ask(queue_job("head/0")).code, 0);
    EXPECT_EQ(call_mom("head", ORDINARY_PORT).ask(queue_job("head/0")).code, -1);
    EXPECT_EQ(call_mom("far").ask(queue_job("head/0")).code, -1);
}

TEST_F(MomJobsWithoutKey, AJobThatIsNotCommittedEndsWithItsConnection)
{
    EXPECT_EQ(ask_once(call_mom(), queue_job("head/0")).code, 0);
    EXPECT_EQ(call_mom().ask({COMMIT, "7.head"}).code, 15001);
}

TEST_F(MomJobsWithoutKey, AJobOnTwoNodesIsRefused)
{
    EXPECT_CONTAINS(call_mom().ask(queue_job("head/0+n02/0")).text, "runs jobs on one node only");
}

TEST_F(SimulatedJobs, TheyAreListedWithUsageAndEndAtTheirWalltimeOrASignal)
{
    const Words simulator = {"pbs_momsim", "--nodes", "1", "--literal-names"};

    start_scheduling(output_of(simulator + Words{"--print", "nodes"}));
    start(simulator + Words{"--take-jobs", "--rounds", "0", "--interval", "0.05"});
    submit("true\n");
    submit("true\n", {"-l", "walltime=1"});
    EXPECT_SOON_TEXT(shown("exit_status", "1.head"), "0");
    EXPECT_SOON_CONTAINS(shown("resources_used.mem"), "1000");
    output_of({"qdel", JOB_ID});
    EXPECT_TEXT(final_status(), "271");
}
