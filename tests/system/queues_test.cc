// Jobs that wait: in queues, in arrays, and for each other.
#include "jobs.h"

using Queues = JobTest;
using Arrays = JobTest;
using Dependencies = JobTest;

static const Text ROUTES = "create queue short queue_type=execution, enabled=true, resources_max.walltime=1:00:00;"
                           "create queue long queue_type=execution, enabled=true, resources_max.walltime=10:00:00;"
                           "create queue in queue_type=route, started=true, route_retry_time=1;"
                           "set queue in route_destinations=short; set queue in route_destinations+=long;"
                           "set queue in enabled=true";

static void run_to_end(const ScriptedMom &mom, const Text &job, int exit_status = 0)
{
    mom.start(job);
    mom.finish(job, exit_status);
}

TEST_F(Queues, AQueuesDefaultsComeBeforeTheServers)
{
    start_cluster("n01\n", "set queue batch resources_default.walltime=10:00;"
                           "set server resources_default.walltime=20:00, resources_default.mem=1gb");
    const Text job = submit();

    EXPECT_TEXT(job_attribute(job, "Resource_List.walltime"), "00:10:00");
    EXPECT_TEXT(job_attribute(job, "Resource_List.mem"), "1gb");
    EXPECT_TEXT(job_attribute(submit({"Resource_List.mem=2gb"}), "Resource_List.mem"), "2gb");
}

TEST_F(Queues, LimitsAndAclsRefuseJobs)
{
    start_cluster("n01\n", "set queue batch resources_max.walltime=1:00:00, max_queuable=1, acl_user_enable=true, "
                           "acl_users=alice");

    EXPECT_EQ(try_submit({"Resource_List.walltime=2:00:00"}).code, OVER_LIMIT);
    EXPECT_EQ(try_submit({}, "", "bob").code, UNAUTHORIZED);

    const Text job = submit();
    EXPECT_EQ(try_submit().code, QUEUE_FULL);
    EXPECT_EQ(ask_as("alice", job_request(MODIFY_JOB, job, "", {"Resource_List.walltime=2:00:00"})).code, OVER_LIMIT);
    output_of({"qdel", job});
    submit();
    output_of({"qdisable", "batch"});
    EXPECT_EQ(try_submit().code, QUEUE_DISABLED);
}

TEST_F(Queues, OneWithJobsCountsThemAndCannotBeDeleted)
{
    const Text counts = "Transit:0 Queued:1 Held:1 Waiting:1 Running:1 Exiting:0 Complete:0 ";
    start_cluster("n01\n");

    ScriptedMom("n01").start(submit());
    submit();
    submit({"Hold_Types=u"});
    submit({"Execution_Time=" + std::to_string(time(nullptr) + 3600)});
    EXPECT_TEXT(server_attribute("state_count"), counts);
    EXPECT_TEXT(value_in(ask_as("root", {STATUS_QUEUE, "batch"}).text, "state_count"), counts);
    EXPECT_EQ(ask_as("root", {MANAGER, "batch", {}, DELETE, QUEUE}).code, QUEUE_BUSY);
}

TEST_F(Queues, AJobWaitsForItsStartTime)
{
    start_cluster("n01\n");
    const time_t start_time = time(nullptr) + 2;
    const Text job = submit({"Execution_Time=" + std::to_string(start_time)});

    EXPECT_SOON_TEXT(job_state(job), "Q");
    EXPECT_GE(std::stol(job_attribute(job, "etime")), start_time);
}

TEST_F(Queues, AJobIsRoutedToTheFirstQueueThatTakesIt)
{
    start_cluster("n01\n", ROUTES);
    const Text quick = submit({"Resource_List.walltime=30:00"}, "in");
    const Text slow = submit({"Resource_List.walltime=5:00:00"}, "in");

    EXPECT_SOON_TEXT(job_attribute(quick, "queue") + " " + job_attribute(slow, "queue"), "short long");
    EXPECT_SOON_CONTAINS(accounting(), ";Q;1.head;queue=long\n");
}

TEST_F(Queues, AJobThatNoDestinationCanTakeIsRefusedOrLaterAborted)
{
    const Words too_long = {"Resource_List.walltime=50:00:00"};
    start_cluster("n01\n", ROUTES);
    EXPECT_EQ(try_submit(too_long, "in").code, NO_ROUTE);

    output_of({"qstop", "in"});
    const Text job = submit(too_long, "in");
    output_of({"qstart", "in"});
    EXPECT_SOON_TEXT(records_of(job), "QA");
    EXPECT_TEXT(job_state(job), "C");
}

TEST_F(Queues, AJobStaysInARoutingQueueWhileItsDestinationIsFull)
{
    start_cluster("n01\n", ROUTES + "; set queue long max_queuable=1");
    const ScriptedMom n01("n01");
    const Text first = submit({}, "long"), second = submit({"Resource_List.walltime=5:00:00"}, "in");

    EXPECT_NE(ask_as("root", job_request(RUN_JOB, second)).code, 0);
    EXPECT_TEXT(job_attribute(second, "queue"), "in");
    run_to_end(n01, first);
    EXPECT_SOON_TEXT(job_attribute(second, "queue"), "long");
}

TEST_F(Arrays, AMemberHasItsOwnNameOutputAndIndex)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    EXPECT_TEXT(submit({"job_array_request=1,7"}), "0[].head");

    const Call call = n01.start("0[7].head");
    EXPECT_TEXT(call.script, "true\n");
    for (const char *part : {"Job_Name = work-7\n", "/tmp/work.o0-7\n", "hashname = 0-7.head\n", "PBS_ARRAYID=7"})
        EXPECT_CONTAINS(call.details, part);
    EXPECT_TEXT(job_states(), "QR");
    EXPECT_EQ(count_of(output_of({"qstat"}), ".head"), 1);
}

TEST_F(Arrays, ASlotLimitLetsAMemberGoForEachThatEnds)
{
    start_cluster("n01 np=8\n");
    const ScriptedMom n01("n01");
    const Text array = submit({"job_array_request=1-5%2"});

    EXPECT_TEXT(job_states(), "QQHHH");
    EXPECT_EQ(ask_as("root", job_request(RUN_JOB, "0[3].head")).code, BAD_STATE);
    ask_as("alice", job_request(RELEASE_JOB, array, "", {"Hold_Types=u"}));
    EXPECT_TEXT(job_states(), "QQHHH");
    run_to_end(n01, "0[2].head", 1);
    EXPECT_TEXT(job_states(), "QCQHH");
    output_of({"qdel", "0[1]"});
    EXPECT_TEXT(job_states(), "CCQQH");
}

TEST_F(Arrays, ARangeIsHeldOrDeletedAndTheArrayGoesWithItsLastMember)
{
    start_cluster("n01\n");
    const Text array = submit({"job_array_request=0-3"});

    ask_as("alice", extended(job_request(HOLD_JOB, array, "", {"Hold_Types=u"}), "array_range=0-1"));
    ask_as("alice", extended(job_request(DELETE_JOB, array), "array_range=1-2"));
    EXPECT_TEXT(job_states(), "HCCQ");
    ask_as("alice", job_request(DELETE_JOB, array));
    EXPECT_TEXT(job_states(), "CCCC");
    qmgr("set server keep_completed=0");
    EXPECT_SOON_TEXT(output_of({"qstat"}), "");
}

// A job for each kind, in the order after, afterok, afternotok, afterany.
static Text submit_parent_and_children()
{
    Text parent = submit();

    for (const Text kind : {"depend=after:", "depend=afterok:", "depend=afternotok:", "depend=afterany:"})
        submit({kind + parent});
    return parent;
}

TEST_F(Dependencies, AParentsStartAndSuccessEachReleaseTheirKinds)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text parent = submit_parent_and_children();

    EXPECT_TEXT(job_states(), "QHHHH");
    EXPECT_CONTAINS(job_attribute(parent, "depend"), "beforeok:2.head");
    n01.start(parent);
    EXPECT_TEXT(job_states(), "RQHHH");
    n01.finish(parent);
    EXPECT_TEXT(job_states(), "CQQCQ");
    EXPECT_TEXT(job_attribute("2.head", "depend") + job_attribute("2.head", "Hold_Types"), "n");
}

TEST_F(Dependencies, AFailureAbortsThoseThatNeededSuccessAndTheirDependentsToo)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text parent = submit_parent_and_children();

    submit({"depend=afterok:2.head"});
    run_to_end(n01, parent, 1);
    EXPECT_TEXT(job_states(), "CQCQQC");
    EXPECT_TEXT(job_attribute("2.head", "exit_status"), "271");
    EXPECT_CONTAINS(job_attribute("2.head", "comment"), "can never be satisfied");
    EXPECT_SOON_TEXT(records_of("2.head"), "QA");
}

TEST_F(Dependencies, AJobWaitsForAllThatItNamesButNotForThoseThatHaveEnded)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text first = submit(), second = submit();

    submit({"depend=afterok:" + first + ":" + second});
    run_to_end(n01, first);
    submit({"depend=afterok:" + first});
    EXPECT_TEXT(job_states(), "CQHQ");
    run_to_end(n01, second);
    EXPECT_TEXT(job_states(), "CCQQ");
}

TEST_F(Dependencies, TheBeforeKindsReleaseAJobThatCountsOnThem)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");
    const Text last = submit({"depend=on:4"});

    EXPECT_EQ(try_submit({"depend=beforeok:" + last}, "", "bob").code, UNAUTHORIZED);
    for (const Text kind : {"depend=before:", "depend=beforeok:", "depend=beforenotok:", "depend=beforeany:"}) {
        EXPECT_TEXT(job_state(last), "H");
        run_to_end(n01, submit({kind + last}), contains(kind, "notok"));
    }
    EXPECT_TEXT(job_state(last), "Q");
}

TEST_F(Dependencies, TheArrayKindsCountMembers)
{
    start_cluster("n01\n");
    const ScriptedMom n01("n01");

    submit({"job_array_request=1-3"});
    for (const Text condition : {"afterstartarray:0[].head", "afterokarray:0[][2].head", "afterokarray:0[].head",
                                 "afternotokarray:0[].head", "afteranyarray:0[].head"})
        submit({"depend=" + condition});
    run_to_end(n01, "0[1].head");
    EXPECT_TEXT(job_states(), "CQQQHHHH");
    run_to_end(n01, "0[2].head");
    EXPECT_TEXT(job_states(), "CCQQQHHH");
    run_to_end(n01, "0[3].head", 1);
    EXPECT_TEXT(job_states(), "CCCQQCQQ");
}
