// The job and queue commands, on jobs that stay queued.
#include "system.h"

#include <sstream>

namespace
{

const Text HEADING = "Job ID                    Name             User            Time Use S Queue\n"
                     "------------------------- ---------------- --------------- -------- - -----\n";
const Text NO_JOBS_XML = "<?xml version=\"1.0\"?>\n<Data></Data>\n";

class JobCommands : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        start_server_with("n01 np=4\n");
        output_of({"qmgr"}, "create queue batch queue_type=execution, enabled=true, started=true\n"
                            "create queue other queue_type=execution, enabled=true, started=true\n"
                            "set server default_queue=batch, keep_completed=600, acl_roots=root@head\n");
    }
};

using Qstat = JobCommands;

void queue_job(const Words &options = {})
{
    output_of(Words{"qsub"} + options, "true\n");
}

// "0.head=Q/batch 1.head=H/other"
Text listed(const Words &arguments = {})
{
    std::istringstream rows(replaced(output_of(Words{"qstat"} + arguments), HEADING, ""));
    std::ostringstream all;

    for (Text id, name, user, time, state, queue; rows >> id >> name >> user >> time >> state >> queue;)
        all << (all.tellp() > 0 ? " " : "") << id << "=" << state << "/" << queue;
    return all.str();
}

// The exit status and standard error.
Text refusal_of(const Words &command)
{
    const Outcome outcome = run(command);

    return std::to_string(outcome.status) + " " + outcome.err;
}

} // namespace

TEST_F(Qstat, NoJobsPrintNothingButAreStillXml)
{
    EXPECT_TEXT(output_of({"qstat"}), "");
    EXPECT_TEXT(output_of({"qstat", "-a"}), "");
    EXPECT_TEXT(output_of({"qstat", "-x"}), NO_JOBS_XML);
    queue_job();
    EXPECT_TEXT(output_of({"qstat", "-fx", "-u", "alice"}), NO_JOBS_XML);
}

TEST_F(Qstat, ShowsAJobInEachLayout)
{
    queue_job({"-N", "demo", "-l", "nodes=1:ppn=2,walltime=3600"});

    EXPECT_TEXT(output_of({"qstat"}),
                HEADING + "0.head                     demo             root                   0 Q batch          \n");
    EXPECT_CONTAINS(output_of({"qstat", "-n"}),
                    "---------\n0.head                  root        batch    demo      "
                    "          --      1      2       --   01:00:00 Q       -- \n    -- \n");
    EXPECT_CONTAINS(output_of({"qstat", "-f"}), "Job Id: 0.head\n    Job_Name = demo\n    Job_Owner = root@head\n");
    EXPECT_CONTAINS(output_of({"qstat", "-x"}), "?>\n<Data><Job><Job_Id>0.head</Job_Id><Job_Name>demo</Job_Name>");
}

TEST_F(Qstat, ShowsQueuesAndTheServer)
{
    queue_job();
    queue_job({"-h"});

    EXPECT_CONTAINS(output_of({"qstat", "-Q", "batch"}),
                    "---\nbatch                0      2   yes   yes     1     0     1     0     0     0 E     0\n");
    EXPECT_CONTAINS(output_of({"qstat", "-q"}), "\nbatch              --      --       --      --    0   2 --   E R\n");
    EXPECT_CONTAINS(output_of({"qstat", "-B"}), "---\nhead                 0     2     1     0     1     0");
    EXPECT_CONTAINS(output_of({"qstat", "-Qf", "other"}), "Queue: other\n    queue_type = Execution\n");
    EXPECT_CONTAINS(output_of({"qstat", "-Bf"}), "\n    default_queue = batch\n");
}

TEST_F(Qstat, OperandsAreJobsArraysAndQueues)
{
    queue_job();
    queue_job({"-q", "other", "-t", "1-2"});

    EXPECT_TEXT(listed({"0", "0.head", "0.head@head"}), "0.head=Q/batch 0.head=Q/batch 0.head=Q/batch");
    EXPECT_TEXT(listed({"other"}), "1[].head=Q/other");
    EXPECT_TEXT(listed({"-t", "1[]"}), "1[1].head=Q/other 1[2].head=Q/other");
    EXPECT_TEXT(listed({"1[2]", "batch@head"}), "1[2].head=Q/other 0.head=Q/batch");
}

TEST_F(Qstat, ABareNumberNeedsNoNameLookUpAndWorksUnderAnAlias)
{
    queue_job();
    write_file("/etc/hosts", "127.0.1.1 head alias\n");
    EXPECT_CONTAINS(output_of({"env", "PBS_HOME=/tmp/elsewhere", "PBS_DEFAULT=alias", "qstat", "0"}), "\n0.head ");
    write_file("/etc/hosts", "");
    EXPECT_TEXT(listed({"0"}), "0.head=Q/batch");
}

TEST_F(Qstat, ABadOperandDoesNotStopTheOthers)
{
    queue_job();

    const Outcome outcome = run({"qstat", "99", "0"});
    EXPECT_EQ(outcome.status, 153);
    EXPECT_TEXT(outcome.err, "qstat: Unknown Job Id Error 99.head\n");
    EXPECT_CONTAINS(outcome.out, HEADING + "0.head ");
    EXPECT_CONTAINS(refusal_of({"qstat", "nosuch"}), "172 qstat: Unknown queue");
    EXPECT_TEXT(refusal_of({"qstat", "0x"}), "1 qstat: illegally formed job identifier: 0x\n");
    EXPECT_CONTAINS(refusal_of({"qstat", "0@head:1"}), "111 qstat: cannot connect to server head:1 (errno=111)");
    EXPECT_CONTAINS(refusal_of({"qstat", "-a", "-r"}), "2 qstat: conflicting options.\nusage:");
}

TEST_F(Qstat, ALongListingArrivesWhole)
{
    queue_job({"-t", "1-3000"});

    const Text xml = output_of({"qstat", "-t", "-x"});
    EXPECT_EQ(count_of(xml, "</Job>"), 3000);
    EXPECT_EQ(count_of(xml, "\n"), 2);
    EXPECT_EQ(count_of(output_of({"qstat", "-t"}), " Q batch"), 3000);
}

TEST_F(JobCommands, HoldsComeAndGo)
{
    queue_job();
    queue_job({"-t", "1-2"});

    output_of({"qhold", "-h", "uo", "0"});
    output_of({"qhold", "-t", "2", "1[]"});
    output_of({"qrls", "0"});
    EXPECT_TEXT(listed({"-t"}), "0.head=H/batch 1[1].head=Q/batch 1[2].head=H/batch");
    output_of({"qrls", "-h", "ou", "0", "1[]"});
    EXPECT_TEXT(listed({"-t"}), "0.head=Q/batch 1[1].head=Q/batch 1[2].head=Q/batch");
}

TEST_F(JobCommands, QdelTakesAJobPartOfAnArrayOrAll)
{
    queue_job();
    queue_job({"-t", "1-2"});
    queue_job();

    EXPECT_CONTAINS(refusal_of({"qdel", "-t", "1", "1[]", "2"}), "1 qdel: Error: job id '2' isn't a job array");
    EXPECT_TEXT(refusal_of({"qdel", "99", "0"}), "153 qdel: nonexistent job id: 99\n");
    output_of({"qdel", "-t", "2", "1[]"});
    EXPECT_TEXT(listed({"-t", "-c"}), "1[1].head=Q/batch 2.head=Q/batch");
    output_of({"qdel", "all"});
    EXPECT_TEXT(listed({"-t", "-c"}), "");
    EXPECT_TEXT(listed({"0"}), "0.head=C/batch");
    output_of({"qdel", "-c"});
    EXPECT_TEXT(listed(), "");
}

TEST_F(JobCommands, QdelCanWaitForTheServerToComeBack)
{
    queue_job();
    stop(process_latest());
    EXPECT_CONTAINS(refusal_of({"qdel", "0"}), "111 qdel: cannot connect to server head");

    const pid_t qdel = start({"qdel", "-b", "30", "0"});
    start_server();
    EXPECT_EQ(wait_for(qdel).status, 0);
    EXPECT_TEXT(listed(), "0.head=C/batch");
}

TEST_F(JobCommands, JobsMoveAndChangePlaces)
{
    queue_job();
    queue_job();

    output_of({"qmove", "other", "1"});
    EXPECT_TEXT(listed({"0", "1"}), "0.head=Q/batch 1.head=Q/other");
    output_of({"qorder", "0.head", "1"});
    EXPECT_TEXT(listed({"0", "1"}), "0.head=Q/other 1.head=Q/batch");
    EXPECT_CONTAINS(refusal_of({"qmove", "nosuch", "0"}), "172 qmove: Unknown queue");
    EXPECT_TEXT(refusal_of({"qorder", "0", "1@far"}), "1 qorder: both jobs ids must specify the same server\n");
}

TEST_F(JobCommands, QselectPrintsTheIdsThatMeetEveryCriterion)
{
    queue_job({"-l", "walltime=60"});
    queue_job({"-l", "walltime=600", "-h"});
    queue_job({"-l", "walltime=600", "-q", "other"});

    EXPECT_TEXT(output_of({"qselect", "-u", "root", "-s", "QW"}), "0.head\n2.head\n");
    EXPECT_TEXT(output_of({"qselect", "-l", "walltime.gt.60", "-q", "batch"}), "1.head\n");
    EXPECT_TEXT(output_of({"qselect", "-u", "alice"}), "");
    EXPECT_CONTAINS(refusal_of({"qselect", "-s", "X"}), "2 qselect: illegal -s value\n");
}

TEST_F(JobCommands, AnUnknownJobIsNamed)
{
    for (const Words &command :
         {Words{"qhold"}, {"qrls"}, {"qsig"}, {"qrerun"}, {"qmove", "other"}, {"qmsg", "hello"}}) {
        const Text refusal = refusal_of(command + Words{"99"});

        EXPECT_CONTAINS(refusal, "153 " + command[0] + ": Unknown Job Id Error");
        EXPECT_CONTAINS(refusal, " 99.head\n");
    }
    EXPECT_CONTAINS(refusal_of({"qrun", "99"}), "2 qrun: Unknown Job Id Error");
}

TEST_F(JobCommands, AQueuedJobCannotBeSignalledOrRunOnAnUnknownNode)
{
    queue_job();
    EXPECT_CONTAINS(refusal_of({"qsig", "0"}), "170 qsig: Request invalid for state of job");
    EXPECT_TEXT(refusal_of({"qrun", "-H", "nosuch", "0"}),
                "2 qrun: Unknown node in hostlist 'nosuch...' for job 0.head\n");
}

TEST_F(JobCommands, QrerunAsksBeforeRequeueingEverything)
{
    EXPECT_CONTAINS(output_of({"qrerun", "all"}, "n\n"), "(y/n)\nOperation cancelled.\n");
}

TEST_F(JobCommands, QueuesCloseAndOpen)
{
    output_of({"qstop", "batch"});
    output_of({"qdisable", "@head"});
    EXPECT_CONTAINS(output_of({"qstat", "-q", "batch"}), " D S\n");
    EXPECT_CONTAINS(output_of({"qstat", "-q", "other"}), " D R\n");
    EXPECT_CONTAINS(refusal_of({"qstart", "nosuch", "batch"}), "2 qstart: Unknown queue");
    output_of({"qenable", "batch"});
    EXPECT_TEXT(refusal_of({"qstop", ""}), "1 qstop: illegally formed destination: \n");
    EXPECT_CONTAINS(output_of({"qstat", "-q", "batch"}), " E R\n");
}

TEST_F(JobCommands, QmgrWarnsOfASettingThatIsNotEnforced)
{
    const Text outcome = refusal_of({"qmgr", "-c", "set server record_job_info = true"});

    EXPECT_CONTAINS(outcome, "0 qmgr: warning: ");
    EXPECT_CONTAINS(outcome, "record_job_info");
}
