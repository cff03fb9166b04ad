// Who may see and change a job, and who is told about it.
#include "jobs.h"

#include <sys/stat.h>

using JobRights = JobTest;

static Text seen_by(const Text &user, const Text &job = "")
{
    return ask_as(user, {STATUS_JOB, job}).text;
}

TEST_F(JobRights, OthersJobsAreHiddenUnlessTheSiteShowsThem)
{
    start_cluster("n01\n");
    const Text job = submit();

    EXPECT_CONTAINS(seen_by("alice"), job);
    EXPECT_TEXT(seen_by("bob"), "");
    EXPECT_EQ(ask_as("bob", {STATUS_JOB, job}).code, UNAUTHORIZED);
    qmgr("set server query_other_jobs=true");
    EXPECT_CONTAINS(seen_by("bob"), "Job_Owner = alice@head");
}

TEST_F(JobRights, VariablesAreForTheOwnerAndOperators)
{
    start_cluster("n01\n", "set server query_other_jobs=true");
    const Text job = submit({"Variable_List=PBS_O_HOST=head,PBS_O_WORKDIR=/tmp,TOKEN=secret"});

    EXPECT_CONTAINS(seen_by("alice"), "TOKEN=secret");
    EXPECT_LACKS(seen_by("bob") + seen_by("bob", job), "secret");
    EXPECT_LACKS(ask_as("bob", {STATUS_JOB, job, {"Variable_List"}}).text, "secret");
    qmgr("set server operators=bob@head");
    EXPECT_CONTAINS(seen_by("bob"), "TOKEN=secret");
}

TEST_F(JobRights, AnInteractiveJobsPortIsOnlyForItsMom)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text job = ask_as("alice", submission(QUEUE_JOB_2, {"interactive=40123", "Rerunable=False"})).text;

    EXPECT_TEXT(job_attribute(job, "interactive"), "True");

    const Call call = n01.start(job);
    EXPECT_TEXT(call.steps, "QueueJob Commit");
    EXPECT_CONTAINS(call.details, "interactive = 40123\n");
}

TEST_F(JobRights, AUserCannotTouchAnothersJob)
{
    start_cluster("n01\n", "set server query_other_jobs=true");
    const ScriptedMom n01("n01");
    const Text running = submit(), held = submit({"Hold_Types=u"});

    n01.start(running);
    for (const Request &request :
         {job_request(DELETE_JOB, held), job_request(HOLD_JOB, running, "", {"Hold_Types=u"}),
          job_request(RELEASE_JOB, held, "", {"Hold_Types=u"}), job_request(MODIFY_JOB, held, "", {"Job_Name=mine"}),
          job_request(MOVE_JOB, held, "batch"), job_request(SIGNAL_JOB, running, "SIGKILL"),
          job_request(RERUN_JOB, running)})
        EXPECT_EQ(ask_as("bob", request).code, UNAUTHORIZED) << "request " << request.type;

    submit({}, "", "bob");
    EXPECT_EQ(ask_as("bob", job_request(DELETE_JOB, "all")).code, 0);
    EXPECT_TEXT(job_states(), "RHC");
    EXPECT_TRUE(n01.is_left_alone());
}

TEST_F(JobRights, SomeRequestsAreNotEvenTheOwners)
{
    start_cluster("n01 np=2\n");
    const ScriptedMom n01("n01");
    const Text running = submit(), queued = submit(), held = submit();

    n01.start(running);
    EXPECT_EQ(ask_as("root", job_request(HOLD_JOB, held, "", {"Hold_Types=s"})).code, 0);
    for (const Request &request :
         {job_request(RUN_JOB, queued), job_request(SIGNAL_JOB, running, "suspend"),
          job_request(HOLD_JOB, queued, "", {"Hold_Types=o"}), job_request(RELEASE_JOB, held, "", {"Hold_Types=s"}),
          job_request(RERUN_JOB, running), extended(job_request(DELETE_JOB, running), "delpurge=1")})
        EXPECT_EQ(ask_as("alice", request).code, UNAUTHORIZED) << "request " << request.type;
    for (const Text attribute : {"Hold_Types=n", "euser=root", "Job_Owner=bob@head", "exec_host=n01/1"})
        ask_as("alice", job_request(MODIFY_JOB, held, "", {attribute}));
    EXPECT_TEXT(job_states(), "RQH");
    EXPECT_TEXT(job_attribute(held, "euser") + job_attribute(held, "Job_Owner") + job_attribute(held, "exec_host"),
                "alicealice@head");
}

TEST_F(JobRights, AJobRunsAsRootOnlyIfTheSiteAllowsIt)
{
    start_cluster("n01\n");
    EXPECT_EQ(try_submit({}, "", "root").code, BAD_USER);
    EXPECT_EQ(try_submit({"User_List=root"}).code, BAD_USER);
    EXPECT_EQ(try_submit({"User_List=bob"}).code, BAD_USER);
    qmgr("set server acl_roots=root@head");
    EXPECT_TEXT(job_attribute(submit({}, "", "root"), "euser"), "root");
}

TEST_F(JobRights, OnlyASubmitHostSubmits)
{
    start_cluster("n01\n", "set server submit_hosts=login");

    EXPECT_EQ(remote_client("alice", "login").ask(submission(QUEUE_JOB)).code, 0);
    EXPECT_NE(remote_client("alice", "far").ask(submission(QUEUE_JOB)).code, 0);
    EXPECT_NE(remote_client("alice", "n01").ask(submission(QUEUE_JOB)).code, 0);
    qmgr("set server allow_node_submit=true");
    EXPECT_EQ(remote_client("alice", "n01").ask(submission(QUEUE_JOB)).code, 0);
}

TEST_F(JobRights, OnlyTheMomOfItsFirstNodeEndsAJob)
{
    start_cluster("n01\nn02\n");
    const ScriptedMom n01("n01"), n02("n02");
    const Text job = submit({"Resource_List.nodes=n01+n02"});
    const Request obit = job_request(JOB_OBIT, job);

    n01.start(job);
    EXPECT_EQ(n02.send_obit(job, 0).code, UNKNOWN_JOB);
    EXPECT_EQ(ask_once({connect_from("far"), "pbs_mom"}, obit).code, NO_REPLY);
    EXPECT_NE(ask_once({connect_from("n01", ORDINARY_PORT), "pbs_mom"}, obit).code, 0);
    EXPECT_NE(remote_client("alice", "n01").ask(obit).code, 0);
    EXPECT_NE(ask_as("root", obit).code, 0);
    EXPECT_TEXT(job_state(job), "R");
}

class Mail : public JobTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        write_file("/tmp/sendmail", "#!/bin/sh\n{ echo \"sendmail $*\"; cat; } >/tmp/part.$$\n"
                                    "mv /tmp/part.$$ /tmp/mail.$$\n");
        chmod("/tmp/sendmail", S_IRWXU);
        start_cluster("n01\n", "set server sendmail_path=/tmp/sendmail, mail_from=pbs");
    }

    static Text sent()
    {
        return read_file("/tmp/mail.*");
    }
};

TEST_F(Mail, ItGoesOutAtThePointsThatTheJobAsksFor)
{
    const ScriptedMom n01("n01");

    for (const Text &job : {submit(), submit({"Mail_Points=be", "Mail_Users=a@lab.example"})}) {
        n01.start(job);
        n01.finish(job, 3);
    }
    EXPECT_SOON_CONTAINS(sent(), "Execution terminated\nExit_status=3\n");
    EXPECT_SOON_CONTAINS(sent(), "Exec host:  n01/0\nBegun execution\n");
    EXPECT_EQ(count_of(sent(), "sendmail -f pbs a@lab.example\nTo: a@lab.example\nSubject: PBS JOB 1.head\n"), 2);
    EXPECT_LACKS(sent(), "0.head");
}

TEST_F(Mail, TheOwnerHearsOfAnAbortAndOfAnothersDeletion)
{
    const Text job = submit();

    submit({"depend=afterok:" + job});
    output_of({"qdel", job});
    EXPECT_SOON_CONTAINS(sent(), "Job deleted at request of root@head");
    EXPECT_SOON_CONTAINS(sent(), "can never be satisfied");
    EXPECT_EQ(count_of(sent(), "sendmail -f pbs alice@head\n"), 2);
}

TEST_F(Mail, AnAddressNeverBecomesAnOptionOfSendmail)
{
    try_submit({"Mail_Users=-X/tmp/log"});
    submit();
    output_of({"qdel", "all"});
    EXPECT_SOON_CONTAINS(sent(), "sendmail -f pbs alice@head\n");
    stop(server);
    EXPECT_LACKS(sent(), " -X");
}
