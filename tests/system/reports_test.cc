// What a mom's report becomes.
#include "system.h"

using Reports = SystemTest;

TEST_F(Reports, ANodeIsDownAndHasNoStatusUntilItReports)
{
    start_server_with("n01 np=4\nn02\n");
    EXPECT_TEXT(states(), "n01=down n02=down");
    EXPECT_TEXT(status_of("n01"), "");
    report("n01");
    EXPECT_TEXT(states(), "n01=free n02=down");
}

TEST_F(Reports, AttributesComeInTorquesOrder)
{
    start_server_with("n01 requestid=r7 np=4 ib gpus=1 mics=2 acl=user==alice TTL=2040-12-31T18:00:00Z big\n");
    pbsnodes({"-N", "new fan", "n01"});
    report("n01", {"opsys=linux", "state=free", "<gpu_status>", "gpuid=A", "</gpu_status>", "<mic_status>", "mic_id=7",
                   "</mic_status>", R"(plugin_resources={"features": "avx"})"});

    const Text status = attribute_of("n01", "status");
    EXPECT_TEXT(replaced(local_client().ask({STATUS_NODE}).text, status, "S"),
                "n01\n\tstate = free\n\tpower_state = Running\n\tnp = 4\n\tproperties = ib,big\n\tntype = cluster"
                "\n\tstatus = S\n\tnote = new fan\n\tmom_service_port = 15002\n\tmom_manager_port = 15003\n\tgpus = 1"
                "\n\tgpu_status = gpu[0]=gpu_id=A\n\tmics = 2\n\tmic_status = mic[0]=mic_id=7"
                "\n\tTTL = 2040-12-31T18:00:00Z\n\tacl = user==alice\n\trequestid = r7\n\tfeatures = avx\n");
}

TEST_F(Reports, StatusIsTheStringsAsSentThenTheTimeThenTheJobs)
{
    start_server_with("n01\n");
    report("n01", {"opsys=linux", "site=a,b \"c\"", "bare", "jobs= ", "site=again", "state=free", "varattr= "});
    EXPECT_TEXT(status_of("n01"), "opsys=linux,site=a,b \"c\",bare,site=again,state=free,varattr= ,rectime=T,jobs=");
}

TEST_F(Reports, TheTimeOfReceiptIsTheServersClock)
{
    start_server_with("n01\n");
    const time_t before = time(nullptr);
    report("n01");
    const time_t shown = std::stol(replaced(attribute_of("n01", "status"), "state=free,rectime=", ""));
    EXPECT_GE(shown, before - 1);
    EXPECT_LE(shown, time(nullptr) + 1);
}

TEST_F(Reports, EachReportReplacesTheWholeStatus)
{
    start_server_with("n01\n");
    report("n01", {"sessions=11 12", "nsessions=2", "state=free", "jobs=7.head"});
    report("n01", {"nsessions=0", "state=free"});
    EXPECT_TEXT(status_of("n01"), "nsessions=0,state=free,rectime=T");
}

TEST_F(Reports, StringsBeforeAnyNameBelongToTheSender)
{
    start_server_with("n01\nn02\n");
    send_status("n02", {"state=busy"});
    EXPECT_TEXT(states(), "n01=down n02=busy");
}

TEST_F(Reports, ANewlineInAMessageBecomesASpace)
{
    start_server_with("n01\n");
    report("n01", {"message=EVENT: one\ntwo\n", "state=free"});
    EXPECT_TEXT(status_of("n01"), "message=EVENT: one two ,state=free,rectime=T");
}

TEST_F(Reports, KeysAndValuesMatchWholeNotByPrefix)
{
    start_server_with("n01\nn02\nn03\n");
    report("n01", {"state=free", "statefile=/x", "nodeset=3", "node=n02", "numactl=on", "state=free", "node=n03",
                   "state=freeze"});
    EXPECT_TEXT(status_of("n01"), "state=free,statefile=/x,nodeset=3,rectime=T");
    EXPECT_TEXT(states(), "n01=free n02=free n03=state-unknown,down");
}

TEST_F(Reports, NamesMatchInAnyLetterCase)
{
    start_server_with("N01\nn02\n");
    report("n01");
    send_status("n02", {"node=N02", "state=free"});
    EXPECT_TEXT(states(), "N01=free n02=free");
}

TEST_F(Reports, NumbersMayHaveLeadingZerosOrANeedlessCount)
{
    start_server_with("n01\n");
    EXPECT_TEXT(deliver("n01", "1+41+3+46+0150025+150032+08node=n012+10state=free2+11END_OF_LINE"), ACCEPTED);
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Reports, AReportMayBeSplitAtAnyByteAndCountsOnlyWhenWhole)
{
    start_server_with("n01\n");
    const Text message = status_message({"node=n01", "state=free", "<gpu_status>", "gpuid=A", "</gpu_status>"});
    const int mom = connect_from("n01");

    for (const char byte : message) {
        ASSERT_EQ(state_of("n01"), "down"); // also gives the server time to read each byte alone
        send_bytes(mom, {byte});
    }
    EXPECT_TEXT(receive_to_end(mom), ACCEPTED);
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
    EXPECT_TEXT(attribute_of("n01", "gpus"), "1");
}

TEST_F(Reports, WhatFollowsTheEndOfAReportIsIgnored)
{
    start_server_with("n01\n");
    EXPECT_TEXT(deliver("n01", status_message({"node=n01", "state=free"}) + "+2+22+59+7pbs_mom"), ACCEPTED);
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Reports, EachFormOfJobListIsShown)
{
    start_server_with("n01\n");
    report("n01", {"jobs=7.head 8.head"});
    EXPECT_TEXT(status_of("n01"), "rectime=T,jobs=7.head,8.head");
    report("n01", {"jobs=7.head(cput=1,mem=2kb) 8.head"});
    EXPECT_TEXT(status_of("n01"), "rectime=T,jobs=7.head(cput=1,mem=2kb),8.head");
    report("n01", {"jobs={\n   \"9.head\" : null,\n   \"10.head\" : {\n      \"cput\" : \"0\"\n   }\n}\n"});
    EXPECT_TEXT(status_of("n01"), "rectime=T,jobs=10.head 9.head");
}

TEST_F(Reports, TheFormOfAJobListIsToldFromItsTextNotFromAnEarlierVersion)
{
    start_server_with("n01\n");
    report("n01", {R"(jobs={"7.head": null})", "version=6.1.3"});
    report("n01", {"jobs=7.head"});
    EXPECT_TEXT(status_of("n01"), "rectime=T,jobs=7.head");
}

TEST_F(Reports, AJobListThatDoesNotParseIsLeftOut)
{
    start_server_with("n01\n");
    report("n01", {"state=free", R"(jobs={"7.head": )"});
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
}

TEST_F(Reports, AJobThatTheServerNeverIssuedIsNotKilled)
{
    const FakeMom service("n01", SERVICE_PORT);
    start_server_with("n01\n");
    report("n01", {"state=free", "jobs=7.head 8.elsewhere"});
    qmgr("set server mom_job_sync = false");
    report("n01", {"state=free", "jobs=7.head"});
    EXPECT_FALSE(service.is_called_within(1000));
}

TEST_F(Reports, PluginResourcesBecomeAttributesAndStay)
{
    start_server_with("n01\n");
    report("n01", {"state=free", R"(plugin_resources={"features": "avx,ssd", "varattrs": {"os": "deb"},
                                    "generic_metrics": {"watts": 99.987}, "generic_resources": {"lic": 3}})"});
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
    EXPECT_CONTAINS(local_client().ask({STATUS_NODE}).text,
                    "\tgres:lic = 3\n\tgmetric:watts = 99.99\n\tvarattr:os = deb\n\tfeatures = avx,ssd\n");

    report("n01", {R"(plugin_resources={"generic_resources": {"lic": 2}})"});
    report("n01", {"plugin_resources={broken"});
    EXPECT_TEXT(attribute_of("n01", "gres:lic"), "2");
    EXPECT_TEXT(attribute_of("n01", "gmetric:watts"), "99.99");
}

TEST_F(Reports, ALayoutShowsAsTotalsAndNotInTheStatus)
{
    start_server_with("n01 np=16\n");
    report("n01", {"state=free", "force_layout_update", R"(layout={"node": [
        {"socket": {"os_index": 0, "numanodes": [{"numanode": {"os_index": 0, "cores": "0-3", "threads": "8-11"}}]}},
        {"socket": {"os_index": 1, "numanodes": [{"numanode": {"os_index": 1, "cores": "4-5", "threads": "12-13"}},
                                                 {"numanode": {"os_index": 2, "cores": "6,7", "threads": "14,15"}}]}}]})"});
    EXPECT_TEXT(status_of("n01"), "state=free,rectime=T");
    EXPECT_CONTAINS(local_client().ask({STATUS_NODE}).text,
                    "\ttotal_sockets = 2\n\ttotal_numa_nodes = 3\n\ttotal_cores = 8\n\ttotal_threads = 16\n"
                    "\tdedicated_sockets = 0\n\tdedicated_numa_nodes = 0\n\tdedicated_cores = 0\n"
                    "\tdedicated_threads = 0\n");
}

TEST_F(Reports, AReaderNeverSeesHalfOfOneReportAndHalfOfAnother)
{
    start_server_with("n01\n", {"--threads", "4"});
    report("n01", {"netload=1", "jobs=1.head"});
    for (int round = 0; round < 50; round++) {
        const int one = connect_from("n01"), other = connect_from("n01");

        send_bytes(one, status_message({"node=n01", "netload=1", "jobs=1.head"}));
        send_bytes(other, status_message({"node=n01", "netload=2", "jobs=2.head"}));
        const Text status = status_of("n01");
        ASSERT_TRUE(status == "netload=1,rectime=T,jobs=1.head" || status == "netload=2,rectime=T,jobs=2.head")
            << status;
        EXPECT_TEXT(receive_to_end(one) + receive_to_end(other), Text(ACCEPTED) + ACCEPTED);
    }
}

TEST_F(Reports, HundredsOfMomsAtOnceAreAllAnsweredAndStored)
{
    constexpr int count = 500;
    std::vector<int> moms(count);

    append_file("/etc/hosts", numbered_hosts(count));
    const pid_t server = start_server_with("c[1-500]\n");
    kill(server, SIGSTOP); // so that they all wait in the backlog
    for (int i = 0; i < count; i++) {
        const Text name = "c" + std::to_string(i + 1);
        moms[i] = connect_from(name);
        send_bytes(moms[i], status_message({"node=" + name, "state=free"}));
    }
    kill(server, SIGCONT);
    for (const int mom : moms)
        ASSERT_EQ(receive_to_end(mom), ACCEPTED);
    EXPECT_EQ(count_of(states(), "=free"), count);
}

TEST_F(Reports, AGoodReportLeavesNoLogLine)
{
    start_server_with("n01\n");
    report("n01");
    const Text before = server_log();
    for (int i = 0; i < 20; i++)
        report("n01");
    EXPECT_TEXT(server_log(), before);
}

using Slots = SystemTest;

TEST_F(Slots, TheReportedCountIsIgnoredByDefault)
{
    start_server_with("n01 np=4\n");
    report("n01", {"ncpus=16", "state=free"});
    EXPECT_TEXT(attribute_of("n01", "np"), "4");
}

TEST_F(Slots, AutoNodeNpMovesTheCountBothWaysAndSavesIt)
{
    start_server_with("n01 np=4\nn02 np=4\n");
    qmgr("set server auto_node_np = true");
    report("n01", {"ncpus=16"});
    report("n02", {"ncpus=2"});
    EXPECT_TEXT(attribute_of("n01", "np"), "16");
    EXPECT_TEXT(attribute_of("n02", "np"), "2");
    EXPECT_SOON_TEXT(read_file("server_priv/nodes"), "n01 np=16\nn02 np=2\n");
}

TEST_F(Slots, ACountThatMakesNoSenseChangesNothingAndALargeOneDoesNotWrap)
{
    start_server_with("n01 np=4\n");
    qmgr("set server auto_node_np = true");
    for (const char *count : {"0", "", "many", "-2", "4294967298", "99999999999999999999999"}) {
        report("n01", {Text("ncpus=") + count});
        EXPECT_EQ(attribute_of("n01", "np"), "4") << count;
    }
    report("n01", {"ncpus=70000"});
    EXPECT_TEXT(attribute_of("n01", "np"), "70000");
}

TEST_F(Slots, NpDefaultRaisesSmallerNodesAtTheStart)
{
    const pid_t server = start_server_with("n01\nn02 np=16\n");
    qmgr("set server np_default = 8");
    stop(server);
    start_server();
    EXPECT_TEXT(attribute_of("n01", "np"), "8");
    EXPECT_TEXT(attribute_of("n02", "np"), "16");
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01\nn02 np=16\n");
}
