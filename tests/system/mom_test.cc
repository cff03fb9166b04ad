// pbs_mom and pbs_momsim against the real server.
#include "system.h"

#include <sys/stat.h>

static void save_key(const Text &text)
{
    write_file("mom_priv/key", text);
    ASSERT_EQ(chmod("mom_priv/key", 0600), 0);
}

static pid_t start_server_and_issue_key()
{
    const pid_t server = start_server_with("n01\n");
    save_key(pbsnodes({"--issue-key", "n01"}));
    return server;
}

static pid_t start_keyed_mom()
{
    const pid_t mom = start(as_alice({"pbs_mom", "-D"}));
    EXPECT_SOON_TEXT(state_of("n01"), "free");
    return mom;
}

static Text mom_log()
{
    return read_file("mom_logs/*");
}

using Mom = SystemTest;

TEST_F(Mom, WithAKeyItReportsThisMachineAndIsDownOnceKilled)
{
    start_server_and_issue_key();
    const pid_t mom = start_keyed_mom();
    EXPECT_CONTAINS(status_of("n01"), "opsys=linux,uname=Linux head ");
    EXPECT_CONTAINS(status_of("n01"), ",ncpus=" + std::to_string(sysconf(_SC_NPROCESSORS_ONLN)) + ",loadave=");
    EXPECT_CONTAINS(status_of("n01"), ",version=6.1.3,muster=");
    crash(mom);
    EXPECT_SOON_TEXT(state_of("n01"), "down");
}

TEST_F(Mom, ItSaysThatItShutsDown)
{
    start_server_and_issue_key();
    stop(start_keyed_mom());
    EXPECT_SOON_CONTAINS(why("n01"), "shut down");
}

TEST_F(Mom, ItComesBackAfterAServerRestart)
{
    const pid_t server = start_server_and_issue_key();
    start_keyed_mom();
    crash(server);
    start_server();
    EXPECT_SOON_TEXT(state_of("n01"), "free");
}

TEST_F(Mom, AWrongKeyIsRefused)
{
    start_server_and_issue_key();
    save_key("n01 " + Text(64, '7') + "\n");
    start({"pbs_mom", "-D"});
    EXPECT_SOON_CONTAINS(mom_log(), "does not accept this key");
    EXPECT_TEXT(state_of("n01"), "down");
}

TEST_F(Mom, RevokingItsKeyCutsItOff)
{
    start_server_and_issue_key();
    write_file("mom_priv/config", "$status_update_time 1\n");
    start_keyed_mom();
    pbsnodes({"--revoke-key", "n01"});
    EXPECT_SOON_CONTAINS(mom_log(), "does not accept this key");
    EXPECT_SOON_TEXT(state_of("n01"), "down");
}

TEST_F(Mom, ANodeThatHasUsedItsKeyRefusesUnkeyedReports)
{
    start_server_and_issue_key();
    start_keyed_mom();
    report("n01", {"state=busy"});
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Mom, WithoutAKeyRootReportsAsAStockMom)
{
    start_server_with("head\n", {"-n"});
    const pid_t mom = start({"pbs_mom", "-D"});
    EXPECT_SOON_TEXT(state_of("head"), "free");
    EXPECT_SOON_CONTAINS(mom_log(), "received the cluster addresses");
    stop(mom);
    EXPECT_SOON_TEXT(state_of("head"), "down");
}

TEST_F(Mom, ItAsksForClusterAddressesUntilItsServerSendsThem)
{
    write_file("mom_priv/config", "$pbsserver login\n$status_update_time 1\n");
    const FakeMom server("login", SERVER_PORT);
    const auto next_report = [&] {
        const int fd = server.next_connection();
        Text message = receive_some(fd);
        send_bytes(fd, ACCEPTED);
        return message;
    };
    const auto send_addresses = [](const Text &from) {
        const int fd = peer_connect(from.c_str(), PRIVILEGED_PORT, "n01", MANAGER_PORT);
        send_bytes(fd, "+4+3+2" + dis_strings({"<sp>", "eleven,long", Text(2 << 20, 'n'), "</sp>", "END_OF_LINE"}));
    };

    start({"pbs_mom", "-D", "-A", "n01", "--address", "10.1.0.1"});
    EXPECT_CONTAINS(next_report(), dis_strings({"node=n01", "first_update=true"}));
    send_addresses("far");
    EXPECT_SOON_CONTAINS(mom_log(), "10.2.0.2 refused: it is not from one of this mom's servers");
    EXPECT_CONTAINS(next_report(), "first_update");
    send_addresses("login");
    EXPECT_SOON_LACKS(next_report(), "first_update");
}

TEST_F(Mom, WithoutAKeyOrRootItSaysHowToGetOne)
{
    const Outcome outcome = run(as_alice({"pbs_mom", "-A", "n01"}));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "pbsnodes --issue-key n01");
}

TEST_F(Mom, ItActsOnItsConfigurationAndNamesWhatItIgnores)
{
    start_server_and_issue_key();
    write_file("mom_priv/config",
               "\xef\xbb\xbf$PBSserver\tnowhere, head # both\r\n$restricted *\r\n\r\n"
               "$max_load 0\r\nOpsys rocky9\r\narch x86\r\nmatlab 4\r\nfluent 2\r\nsize[fs=/tmp]\r\n");
    const pid_t mom = start({"pbs_mom", "-D"});
    EXPECT_SOON_CONTAINS(status_of("n01"), "kb,state=busy");
    EXPECT_CONTAINS(status_of("n01"), "arch=x86,opsys=rocky9,");
    EXPECT_CONTAINS(status_of("n01"), ",gres=fluent:2+matlab:4,");
    EXPECT_CONTAINS(mom_log(), "mom_priv/config:2: $restricted is ignored");
    EXPECT_SOON_CONTAINS(mom_log(), "cannot resolve nowhere");

    write_file("mom_priv/config", "opsys rocky10\n");
    kill(mom, SIGHUP);
    EXPECT_SOON_CONTAINS(status_of("n01"), "opsys=rocky10,");
    EXPECT_SOON_TEXT(state_of("n01"), "free");
}

TEST_F(Mom, ABadValueStopsTheStart)
{
    write_file("mom_priv/config", "\n$max_load 14,5\n");
    const Outcome outcome = run({"pbs_mom"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "mom_priv/config:2: \"14,5\" is not a load");
}

using Momsim = SystemTest;

// Two rounds from 25 nodes must leave `listed` nodes free, and `mark` in the listing of each.
static void expect_simulation(const Words &options, int listed, const Text &mark)
{
    const Words momsim = Words{"pbs_momsim", "--nodes", "25"} + options;

    append_file("/etc/hosts", output_of(momsim + Words{"--print", "hosts"}));
    write_file("server_priv/mom_hierarchy", output_of(momsim + Words{"--print", "hierarchy"}));
    const pid_t server = start_server_with(output_of(momsim + Words{"--print", "nodes"}), {"-n"});
    EXPECT_CONTAINS(output_of(momsim + Words{"--rounds", "2"}), "sent 50, acknowledged 50, refused 0;");

    const Text listing = pbsnodes({"-a"});
    EXPECT_EQ(count_of(listing, " state = free"), listed);
    EXPECT_EQ(count_of(listing, "netload=1000002"), listed);
    EXPECT_EQ(count_of(listing, mark), listed);
    EXPECT_CONTAINS(listing, "netload=10000020000025,");
    stop(server);
}

TEST_F(Momsim, EveryKindIsStoredDirectAndRelayed)
{
    for (const char *relay : {"1", "10"}) {
        expect_simulation({"--relay", relay}, 25, "ncpus=64");
        expect_simulation({"--relay", relay, "--kind", "gpu"}, 25, "gpu[7]=");
        expect_simulation({"--relay", relay, "--kind", "numa"}, 50, "ncpus=32");
        expect_simulation({"--relay", relay, "--kind", "mic"}, 25, "mic[1]=");
    }
}

TEST_F(Momsim, NodesMayBeNamedByAddressAndReportAtAnInterval)
{
    expect_simulation({"--literal-names", "--interval", "0.1"}, 25, "ncpus=64");
}

TEST_F(Momsim, RefusalsAreCountedAndFailTheRun)
{
    const Outcome outcome = run({"pbs_momsim", "--nodes", "7", "--relay", "3"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.out, "sent 7, acknowledged 0, refused 7;");
    EXPECT_CONTAINS(outcome.err, "Connection refused: 7 reports");
}

TEST_F(Momsim, ItSendsOnlyToLoopback)
{
    const FakeMom server("far", SERVER_PORT);
    const Outcome outcome = run({"pbs_momsim", "--server", "far"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, "far is not an IPv4 loopback address");
    EXPECT_FALSE(server.is_called_within(0));
}
