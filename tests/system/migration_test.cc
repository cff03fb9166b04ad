// Moving from Torque, and back.
#include "system.h"

using Migration = SystemTest;

static void write_serverdb(int next_job)
{
    write_file("server_priv/serverdb",
               "<server_db><nextjobid>" + std::to_string(next_job) +
                   "</nextjobid><attributes><default_queue>work</default_queue><comment>a &amp; b</comment>"
                   "<acl_roots>root</acl_roots><legacy_vmem>true</legacy_vmem><pbs_version>6.1.3</pbs_version>"
                   "</attributes></server_db>");
}

static void write_job(const Text &id, const Text &standing, const Text &attributes = "")
{
    write_file("server_priv/jobs/" + id + ".SC", "true\n");
    write_file("server_priv/jobs/" + id + ".JB",
               "<job>" + standing + "<server_flags>33</server_flags><jobid>" + id +
                   "</jobid><queue>work</queue><attributes><Job_Name>old</Job_Name><Job_Owner>root@head</Job_Owner>"
                   "<euser>root</euser><Output_Path>head:/o</Output_Path><Error_Path>head:/e</Error_Path>" +
                   attributes + "</attributes></job>");
}

static void write_torque_home()
{
    write_serverdb(9);
    write_file("server_priv/nodes", "n01 np=4\n");
    write_file("server_priv/queues/work",
               "<queue><name>work</name><attributes><queue_type>Execution</queue_type><resources_default>"
               "<walltime>60</walltime></resources_default><enabled>1</enabled></attributes></queue>");
    write_job("7.head", "<state>1</state><substate>10</substate>");
}

static Text files()
{
    return output_of({"sh", "-c", "find . -type f | sort | xargs cksum"});
}

static Text refusal_of(const Words &options)
{
    Outcome outcome = run(Words{"pbs_server"} + options);

    EXPECT_EQ(outcome.status, 3);
    return outcome.err;
}

static Text submit()
{
    return output_of({"qsub"}, "true\n");
}

TEST_F(Migration, JobsAndSettingsAreImportedOnce)
{
    write_torque_home();
    write_job("8.head", "<state>4</state><substate>42</substate>",
              "<exec_host>n01/1-2</exec_host><exec_port>15003</exec_port>");
    Text job_file = read_file("server_priv/jobs/7.head.JB");
    pid_t server = start_server();

    EXPECT_CONTAINS(output_of({"qstat", "-f", "7"}), "Resource_List.walltime = 00:01:00");
    EXPECT_TEXT(attribute_of("n01", "jobs"), "1-2/8.head");
    EXPECT_TEXT(server_attribute("comment"), "a & b");
    EXPECT_TEXT(submit(), "9.head\n");
    output_of({"qdel", "7"});
    crash(server);

    start_server();
    EXPECT_TEXT(output_of({"qselect", "-s", "QR"}), "8.head\n9.head\n");
    EXPECT_TEXT(read_file("server_priv/jobs/7.head.JB"), job_file);
}

TEST_F(Migration, ACheckPreviewsTheImportAndChangesNothing)
{
    write_torque_home();
    Text before = files();

    EXPECT_CONTAINS(output_of({"pbs_server", "--check"}), "would import from Torque 6.1.3: 1 queues, 1 jobs");
    EXPECT_TEXT(files(), before);
    stop(start_server());
    EXPECT_CONTAINS(output_of({"pbs_server", "--check"}), "the store has 1 jobs; the next job number is 9");
}

TEST_F(Migration, AFileThatCannotBeReadStopsTheStartUntilItIsMended)
{
    write_torque_home();
    unlink("server_priv/jobs/7.head.SC");
    EXPECT_CONTAINS(refusal_of({"--check"}), "jobs/7.head.SC: cannot read");
    EXPECT_CONTAINS(refusal_of({"-D"}), "jobs/7.head.SC: cannot read");

    write_file("server_priv/jobs/7.head.SC", "true\n");
    start_server();
    EXPECT_TEXT(output_of({"qselect"}), "7.head\n");
}

TEST_F(Migration, TheServerDoesNotStartAfterTorqueHasRunButDoesOnACopy)
{
    write_torque_home();
    stop(start_server());
    output_of({"sh", "-c", "mv server_priv old && cp -r old server_priv"});
    stop(start_server());

    write_serverdb(10);
    EXPECT_CONTAINS(refusal_of({"-D"}), "Torque has run in this home");
    EXPECT_CONTAINS(refusal_of({"--export-torque", SANDBOX_HOME}), "Torque has run in this home");
}

TEST_F(Migration, TorqueIsNoticedInAHomeThatHadNothingToImport)
{
    stop(start_server());
    write_serverdb(0);
    EXPECT_CONTAINS(refusal_of({"-D"}), "move serverdb out");
}

TEST_F(Migration, CreateDeclinesTheImportForGood)
{
    write_torque_home();
    stop(start_server({"-t", "create", "-f"}));
    start_server();
    EXPECT_TEXT(output_of({"qselect"}), "");
}

TEST_F(Migration, AnExportNeedsAStoppedServerAndADrainedCluster)
{
    write_torque_home();
    pid_t server = start_server();

    EXPECT_CONTAINS(refusal_of({"--export-torque", SANDBOX_HOME}), "already running");
    stop(server);
    EXPECT_CONTAINS(refusal_of({"--export-torque", SANDBOX_HOME}), "such as 7.head in state Q, have not ended");
    EXPECT_TRUE(file_exists("server_priv/jobs/7.head.JB"));
}

TEST_F(Migration, AnExportInPlaceCanBeImportedAgain)
{
    write_torque_home();
    write_file("server_priv/nodes.d/more.nodes", "n0[2-3] np=2 big state=offline # spare\n");
    pid_t server = start_server();
    submit();
    output_of({"qdel", "7", "9"});
    pbsnodes({"-o", "-N", "bad fan", "n01"});
    qmgr("set server job_lost_timeout = 900");
    qmgr("set queue work max_running = 3");
    stop(server);

    output_of({"pbs_server", "--export-torque", SANDBOX_HOME});
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=4\nn02 np=2 big\nn03 np=2 big\n");
    EXPECT_TEXT(read_file("server_priv/node_status"), "n01 1\nn02 1\nn03 1\n");
    EXPECT_TEXT(read_file("server_priv/torque-6.1.qmgr"), "set server legacy_vmem = \"True\"\n");
    EXPECT_LACKS(read_file("server_priv/serverdb"), "job_lost_timeout");
    EXPECT_FALSE(file_exists("server_priv/jobs/7.head.JB"));
    EXPECT_TEXT(read_file("server_priv/before-export-*/jobs/7.head.SC"), "true\n");
    stop(start_server());

    output_of({"sh", "-c", "mv server_priv/muster.db* ."});
    start_server();
    EXPECT_TEXT(submit(), "10.head\n");
    EXPECT_TEXT(attribute_of("n01", "note"), "bad fan");
    EXPECT_CONTAINS(qmgr("print server"), "set queue work max_running = 3");
}

TEST_F(Migration, AnExportElsewhereDoesNotReplaceAnotherServer)
{
    stop(start_server_with("n01\n"));
    output_of({"pbs_server", "--export-torque", SANDBOX_HOME "/back"});
    EXPECT_CONTAINS(read_file("back/server_priv/serverdb"), "<nextjobid>0</nextjobid>");
    EXPECT_FALSE(file_exists("server_priv/serverdb"));
    EXPECT_CONTAINS(refusal_of({"--export-torque", SANDBOX_HOME "/back"}), "the home of another server");
}
