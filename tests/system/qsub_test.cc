// qsub, qalter and tracejob, with the server or with a test that plays one.
#include "system.h"

#include <fcntl.h>
#include <fstream>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <termios.h>

namespace
{

class Qsub : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        start_server_with("n01 np=16 ib\nn02 np=16 ib\n");
        output_of({"qmgr"}, "create queue batch queue_type=execution, enabled=true, started=true\n"
                            "set server default_queue=batch, keep_completed=600, acl_roots=root@head\n");
    }
};

using Qalter = Qsub;
using Tracejob = Qsub;
using InteractiveQsub = Qsub;

Text job_attribute(const Text &name, const Text &id = "0.head")
{
    return value_in(ask_once(local_client(), {STATUS_JOB, id}).text, name);
}

// The exit status and standard error.
Text refusal_of(const Words &command, const Text &input = "true\n")
{
    const Outcome outcome = run(command, input);

    return std::to_string(outcome.status) + " " + outcome.err;
}

void install_filter(const Text &body)
{
    write_file("filter", "#!/bin/sh\n" + body);
    chmod("filter", 0755);
    write_file("torque.cfg", "SUBMITFILTER " SANDBOX_HOME "/filter\n");
}

// Reads until `end` has come.
Text read_until(int fd, const Text &end)
{
    Text text;
    char block[4096];

    for (ssize_t count; !contains(text, end) && peer_has_news(fd, PATIENCE_MS); text.append(block, count))
        if ((count = read(fd, block, sizeof(block))) <= 0)
            break;
    EXPECT_CONTAINS(text, end);
    return text;
}

// The server shows qsub's port to nobody, but only the two of them listen in the sandbox.
int port_of_qsub()
{
    const int server_port = 15001;

    for (const char *table : {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
        std::ifstream rows(table);

        for (Text row, local, remote, state; rows >> row >> local >> remote >> state; std::getline(rows, row)) {
            const int port = state == "0A" ? std::stoi(local.substr(local.find(':') + 1), nullptr, 16) : 0;

            if (port && port != server_port)
                return port;
        }
    }
    return 0;
}

// Connects to the waiting qsub as the mom of job `id` does.
int call_qsub(Text id)
{
    EXPECT_TRUE(eventually([] { return job_attribute("interactive") == "True"; }));

    const int fd = peer_connect("n01", ORDINARY_PORT, "head", port_of_qsub());
    id.resize(1047);
    send_bytes(fd, id);
    return fd;
}

// Returns the far side of the terminal that `qsub -I` runs on.
int start_on_terminal(pid_t &qsub)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    const winsize size = {33, 111};

    EXPECT_EQ(unlockpt(terminal), 0);
    ioctl(terminal, TIOCSWINSZ, &size);
    qsub = start({"env", "TERM=vt100", "sh", "-c", R"(exec qsub -I <"$0" >"$0")", ptsname(terminal)});
    read_until(terminal, "qsub: waiting for job 0.head to start");
    return terminal;
}

bool echoes(int terminal)
{
    termios mode = {};

    tcgetattr(terminal, &mode);
    return mode.c_lflag & ECHO;
}

class QsubOnTheWire : public SystemTest
{
protected:
    void SetUp() override
    {
        const sockaddr_un address = {AF_UNIX, SANDBOX_HOME "/pbs_server.15001.sock"};

        SystemTest::SetUp();
        listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        ASSERT_EQ(bind(listener, reinterpret_cast<const sockaddr *>(&address), sizeof(address)), 0);
        ASSERT_EQ(listen(listener, 1), 0);
    }

    // Takes the first request, and gives the job its id.
    int take_attributes(const Text &start)
    {
        const int fd = peer_accept(listener);

        EXPECT_TEXT(read_until(fd, "PBS_O_SERVER=head+0+0").substr(0, start.size()), start);
        send_bytes(fd, "+2+2+0+0+2+67.head");
        return fd;
    }

    static void acknowledge(int fd, const Text &end_of_request)
    {
        read_until(fd, end_of_request);
        send_bytes(fd, "+2+2+0+0+1");
    }

    int listener = -1;
};
} // namespace

TEST_F(Qsub, DirectivesApplyAndTheCommandLineWins)
{
    write_file("job.pbs", "\xef\xbb\xbf#!/bin/sh\r\n#PBS -N first -j oe -o log\r\n#PBS -l nodes=2:ppn=16:ib,\\\r\n"
                          "walltime=36:00:00\r\n##PBS -A no\r\ncd\r\n#PBS -A late\r\n");
    EXPECT_TEXT(output_of({"qsub", "-l", "walltime=60", "job.pbs", "-N", "second"}), "0.head\n");
    EXPECT_TEXT(job_attribute("Job_Name"), "second");
    EXPECT_TEXT(job_attribute("Resource_List.nodes"), "2:ppn=16:ib");
    EXPECT_TEXT(job_attribute("Resource_List.walltime"), "00:01:00");
    EXPECT_TEXT(job_attribute("Error_Path"), "head:" SANDBOX_HOME "/log");
    EXPECT_TEXT(job_attribute("Account_Name"), "");
}

TEST_F(Qsub, ThePrefixCanBeChosen)
{
    const Text script = "#PBS -N usual\n#ENV -N variable\n#OPT -N option\n";

    output_of({"env", "PBS_DPREFIX=#ENV", "qsub"}, script);
    output_of({"env", "PBS_DPREFIX=#ENV", "qsub", "-C#OPT"}, script);
    EXPECT_TEXT(output_of({"qsub", "-z", "-C", ""}, script), "");
    EXPECT_TEXT(job_attribute("Job_Name", "0.head"), "variable");
    EXPECT_TEXT(job_attribute("Job_Name", "1.head"), "option");
    EXPECT_TEXT(job_attribute("Job_Name", "2.head"), "STDIN");
}

TEST_F(Qsub, VariablesReachTheServerIntact)
{
    output_of({"env", "ODD=a,b'c", "qsub", "-V", "-v", "LIST='1,2'", "-d", "/tmp"}, "true\n");
    EXPECT_CONTAINS(job_attribute("Variable_List"), R"(,ODD=a\,b\'c)");
    EXPECT_CONTAINS(job_attribute("Variable_List"), R"(,LIST=1\,2,PBS_O_INITDIR=/tmp,PBS_O_WORKDIR=/tmp,)");
}

TEST_F(Qsub, AJobIsQueuedWhateverTheLengthOfItsScript)
{
    for (const size_t length : {0, 65535, 65536, 131072}) {
        const Text id = replaced(output_of({"qsub"}, Text(length, '\n')), "\n", "");
        EXPECT_TEXT(job_attribute("job_state", id), "Q");
    }
}

TEST_F(Qsub, ArraysAndDependenciesGoByBareNumbers)
{
    output_of({"qsub"}, "true\n");
    EXPECT_TEXT(output_of({"qsub", "-t", "1-3%2"}, "true\n"), "1[].head\n");
    output_of({"qsub", "-W", "depend=afterok:0"}, "true\n");
    EXPECT_CONTAINS(job_attribute("depend", "2.head"), "afterok:0.head");
}

TEST_F(Qsub, RefusalsHaveTorquesStatusAndNameTheCause)
{
    EXPECT_CONTAINS(refusal_of({"qsub", "-q", "none"}), "172 qsub: submit error (Unknown queue");
    EXPECT_CONTAINS(refusal_of({"qsub", "-l", "nodes=1,ncpus=2"}), "4 qsub: Jobs may not mix");
    EXPECT_CONTAINS(refusal_of({"qsub", "-w", "/none"}), "3 qsub: Requested working directory '/none'");
    EXPECT_CONTAINS(refusal_of({"qsub"}, "\n#PBS -p high\n"), "2 [qsub: illegal -p value]\n\nusage: qsub");
    EXPECT_CONTAINS(refusal_of({"qsub"}, "\n#PBS -p high\n"), "\nSTDIN:2: -p high: expected a number");
    EXPECT_CONTAINS(refusal_of({"qsub"}, "\xff\xfe#"), "1 qsub: STDIN:1: the script is saved as UTF-16");
    EXPECT_CONTAINS(refusal_of({"qsub", "none"}), "1 qsub: script file 'none' cannot be loaded - No such file");
    EXPECT_CONTAINS(refusal_of({"qsub", "-I"}), "1 qsub: standard input and output must be a terminal");
    qmgr("unset server acl_roots");
    EXPECT_CONTAINS(refusal_of({"qsub"}), "177 qsub: submit error (Bad UID for job execution");
    EXPECT_TEXT(server_attribute("total_jobs"), "0");
}

TEST_F(Qsub, TheSitesFilterChangesOrRejectsTheScript)
{
    install_filter("echo \"#PBS -A \\\"$2\\\"\"; cat\n");
    output_of({"qsub", "-F", "it's $(text)"}, "#PBS -N kept\n");
    EXPECT_TEXT(job_attribute("Account_Name"), "it's $(text)");
    EXPECT_TEXT(job_attribute("Job_Name"), "kept");
    install_filter("echo no account >&2; exit 255\n");
    EXPECT_CONTAINS(refusal_of({"qsub"}), "1 no account\nqsub: Your job has been administratively rejected");
    install_filter("kill $$\n");
    EXPECT_CONTAINS(refusal_of({"qsub"}), "1 qsub: submit filter returned an error code");
    EXPECT_TEXT(server_attribute("total_jobs"), "1");
}

TEST_F(QsubOnTheWire, AFullChunkIsFollowedByAnEmptyOne)
{
    const pid_t qsub = start({"qsub"}, Text(65536, '\n'));
    const int fd = take_attributes("+2+22+29");

    acknowledge(fd, "\n+0");
    acknowledge(fd, "+1+0+0+67.head+0+0");
    EXPECT_TEXT(wait_for(qsub).out, "7.head\n");
}

TEST_F(QsubOnTheWire, AnOldServerIsAskedToCommit)
{
    const pid_t qsub = start({"qsub"}, "true\n");
    const int refused = peer_accept(listener);

    read_until(refused, "PBS_O_SERVER=head+0+0");
    send_bytes(refused, "+2+25+15058+0+1");

    const int fd = take_attributes("+2+2+1");
    acknowledge(fd, "+2+2+3+0+0+0+5+67.head+5true\n+0");
    acknowledge(fd, "+2+2+4+0+67.head+0");
    acknowledge(fd, "+2+2+5+0+67.head+0");
    EXPECT_TEXT(wait_for(qsub).out, "7.head\n");
}

TEST_F(QsubOnTheWire, AJobThatMayBeQueuedIsNotSentAgain)
{
    const pid_t qsub = start({"qsub", "-b", "5"}, "true\n");
    const int fd = take_attributes("+2+22+29");

    read_until(fd, "true\n+0");
    shutdown(fd, SHUT_RDWR);

    const Outcome outcome = wait_for(qsub);
    EXPECT_NE(outcome.status, 0);
    EXPECT_TEXT(outcome.out, "");
    EXPECT_CONTAINS(outcome.err, "job 7.head may have been queued");
    EXPECT_FALSE(peer_has_news(listener, 0));
}

TEST_F(InteractiveQsub, TheTerminalIsJoinedToTheMomThatNamesTheJob)
{
    pid_t qsub;
    const int terminal = start_on_terminal(qsub);

    EXPECT_TEXT(receive_to_end(call_qsub("1.head")), "");

    const int mom = call_qsub("0.head");
    EXPECT_TEXT(read_until(mom, "WINSIZE 33,111,0,0").substr(0, 10), "TERM=vt100");
    EXPECT_FALSE(echoes(terminal));
    EXPECT_EQ(write(terminal, "~~\3\r", 4), 4);
    EXPECT_LACKS(read_until(mom, "~\3\r"), "~~");
    send_bytes(mom, "prompt");
    shutdown(mom, SHUT_RDWR);
    read_until(terminal, "prompt\r\nqsub: job 0.head completed\r\n");
    EXPECT_EQ(wait_for(qsub).status, 0);
    EXPECT_TRUE(echoes(terminal));
}

TEST_F(InteractiveQsub, AnInterruptWhileWaitingAsksAndThenDeletesTheJob)
{
    pid_t qsub;
    const int terminal = start_on_terminal(qsub);

    kill(qsub, SIGINT);
    read_until(terminal, "(y|[n])? ");
    EXPECT_TEXT(job_attribute("job_state"), "Q");
    EXPECT_EQ(write(terminal, "y\n", 2), 2);
    read_until(terminal, "Job 0.head is being deleted");
    EXPECT_EQ(wait_for(qsub).status, 0);
    EXPECT_TEXT(job_attribute("job_state"), "C");
}

TEST_F(InteractiveQsub, ACommandNeedsNoTerminalAndOutlastsItsInput)
{
    const pid_t qsub = start({"qsub", "-I", "-x", "wc -l"}, "input\n");
    const int mom = call_qsub("0.head");

    EXPECT_TEXT(job_attribute("inter_cmd"), "wc -l");
    read_until(mom, "input\n");
    send_bytes(mom, "1\n");
    shutdown(mom, SHUT_RDWR);
    EXPECT_CONTAINS(wait_for(qsub).out, "ready\n\n1\n\nqsub: job 0.head completed\n");
}

TEST_F(InteractiveQsub, TheWaitEndsWhenTheJobIsDeleted)
{
    const pid_t qsub = start({"qsub", "-I", "-x", "true"});

    EXPECT_SOON_TEXT(job_attribute("job_state"), "Q");
    output_of({"qdel", "0"});
    EXPECT_TEXT(wait_for(qsub).err, "qsub: job 0.head apparently deleted\n");
}

TEST_F(Qalter, ChangesEachJobAndReportsThoseItCannot)
{
    output_of({"qsub"}, "true\n");
    output_of({"qsub"}, "true\n");
    EXPECT_CONTAINS(refusal_of({"qalter", "-N", "new", "-l", "walltime=90", "-h", "u", "9", "0"}),
                    "153 qalter: Unknown");
    EXPECT_TEXT(job_attribute("Job_Name"), "new");
    EXPECT_TEXT(job_attribute("Resource_List.walltime"), "00:01:30");
    EXPECT_TEXT(job_attribute("job_state"), "H");
    output_of({"qalter", "-W", "depend=afterany:0", "1"});
    EXPECT_CONTAINS(job_attribute("depend", "1.head"), "afterany:0.head");
    EXPECT_CONTAINS(refusal_of({"qalter", "-p", "high", "0"}), "2 qalter: illegal -p value\nusage: qalter");
}

TEST_F(Tracejob, FindsAJobInTheAccountingLogAndInPackedOnes)
{
    const Text today = replaced(output_of({"date", "+%Y%m%d"}), "\n", "");

    output_of({"qsub"}, "true\n");
    write_file("mom_logs/" + today + ".1", "01/01/2020 00:00:00;08;pbs_mom;Job;0.head;packed away\n");
    output_of({"gzip", "mom_logs/" + today + ".1"});
    EXPECT_SOON_CONTAINS(output_of({"tracejob", "-n", "2", "0"}), "  A    queue=batch\n");

    const Outcome outcome = run({"tracejob", "-n", "2", "-v", "-a", "0.head"});
    EXPECT_CONTAINS(outcome.out, "\nJob: 0.head\n\n01/01/2020 00:00:00  M    packed away\n");
    EXPECT_LACKS(outcome.out, "  A  ");
    EXPECT_CONTAINS(outcome.err, ".1.gz: Successfully located matching job records\n");
}
