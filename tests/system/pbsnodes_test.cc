// pbsnodes, and with it how every command finds and reaches the server.
#include "system.h"

#include <sys/un.h>

using Pbsnodes = SystemTest;
using Connecting = SystemTest;

namespace
{
const char NODES[] = "n01 np=4 big\nn02\nn03 big\n";

void start_with_n01_up()
{
    start_server_with(NODES);
    report("n01");
}

// The server's socket is not in this home, so the command takes TCP.
Words without_home(const Words &command)
{
    return Words{"env", "PBS_HOME=/tmp/none", "PBS_DEFAULT=head"} + command;
}

int listen_as_trqauthd()
{
    const sockaddr_un address = {AF_UNIX, "/tmp/trqauthd-unix"};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    unlink(address.sun_path);
    EXPECT_EQ(bind(fd, reinterpret_cast<const sockaddr *>(&address), sizeof(address)), 0);
    EXPECT_EQ(listen(fd, 1), 0);
    return fd;
}
} // namespace

TEST_F(Pbsnodes, ShowsEveryAttributeAsTextOrXml)
{
    start_server_with(NODES);
    EXPECT_TEXT(pbsnodes({"n02"}), "n02\n     state = down\n     power_state = Running\n     np = 1\n"
                                   "     ntype = cluster\n     mom_service_port = 15002\n"
                                   "     mom_manager_port = 15003\n\n");
    EXPECT_TEXT(pbsnodes({"-x", "n02"}),
                "<Data><Node><name>n02</name><state>down</state><power_state>Running</power_state><np>1</np>"
                "<ntype>cluster</ntype><mom_service_port>15002</mom_service_port>"
                "<mom_manager_port>15003</mom_manager_port></Node></Data>\n");
    EXPECT_TEXT(pbsnodes({"-a"}), pbsnodes({"n01", "n02", "n03"}));
}

TEST_F(Pbsnodes, ListsByStateAndProperty)
{
    start_with_n01_up();
    EXPECT_TEXT(pbsnodes({"-l"}), "n02                  down\nn03                  down\n");
    EXPECT_TEXT(pbsnodes({"-l", "free"}), "n01                  free\n");
    EXPECT_TEXT(pbsnodes({"-l", "all", ":big"}), "n01                  free\nn03                  down\n");
}

TEST_F(Pbsnodes, ServesAHealthCheckScript)
{
    start_with_n01_up();
    pbsnodes({"-o", "-N", "NHC: disk full", "n01"});
    pbsnodes({"-A", ", again", "n01"});
    EXPECT_TEXT(pbsnodes({"-n", "-l", "all", "n01"}),
                "n01                  offline                    NHC: disk full, again\n");
    pbsnodes({"-c", "-N", "", "n01"});
    EXPECT_TEXT(pbsnodes({"-n", "-l", "all", "n01"}), "n01                  free\n");
}

TEST_F(Pbsnodes, ResetLeavesANodeDownUntilItReports)
{
    start_with_n01_up();
    pbsnodes({"-o", "n01"});
    pbsnodes({"-r", "n01"});
    EXPECT_EQ(state_of("n01"), "down");
    report("n01");
    EXPECT_EQ(state_of("n01"), "free");
}

TEST_F(Pbsnodes, ARefusalFailsTheCommandButNotTheOtherNodes)
{
    start_with_n01_up();

    const Outcome outcome = run({"pbsnodes", "-o", "n09", "n01"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "for n09 - Unknown node");
    EXPECT_EQ(state_of("n01"), "offline");
}

TEST_F(Pbsnodes, AnEmptyNameIsNotEveryNode)
{
    start_with_n01_up();
    EXPECT_EQ(run({"pbsnodes", "-o", ""}).status, 1);
    EXPECT_EQ(state_of("n01"), "free");
}

TEST_F(Pbsnodes, FailedListingsHaveTheirOwnStatus)
{
    start_server_with(NODES);
    EXPECT_EQ(run({"pbsnodes", "n09"}).status, 1);
    EXPECT_EQ(run({"pbsnodes", ":small"}).status, 2);
    EXPECT_TEXT(run({"pbsnodes", "-q", "n09"}).err, "");
    EXPECT_TEXT(run({"pbsnodes", "-x", "n01", "n09"}).out, "");

    const Outcome full = run({"sh", "-c", "pbsnodes > /dev/full"});
    EXPECT_EQ(full.status, 1);
    EXPECT_CONTAINS(full.err, "No space left on device");
}

TEST_F(Pbsnodes, AMomCannotForgeLinesOrElements)
{
    start_server_with(NODES);
    report("n01", {"state=free", "opsys=a\n     np = 9</status>\x1b\xff"});
    EXPECT_LACKS(pbsnodes({"n01"}), "\n     np = 9");
    EXPECT_EQ(count_of(pbsnodes({"-x", "n01"}), "</status>"), 1);
    EXPECT_LACKS(pbsnodes({"-x", "n01"}), "\xff");
}

TEST_F(Pbsnodes, WhySaysWhatIsWrongAndWhenNothingIs)
{
    start_server_with("n01\n");
    EXPECT_CONTAINS(pbsnodes({"--why"}), "n01: down\n    reason: ");
    EXPECT_CONTAINS(pbsnodes({"--why"}), " s ago)\n");
    report("n01");
    EXPECT_CONTAINS(pbsnodes({"--why"}), "Nothing is wrong");
    deliver("far", status_message({"node=far", "state=free"}));
    EXPECT_SOON_CONTAINS(pbsnodes({"--why"}), "Refused senders:\n10.2.0.2\n    reason: ");
}

TEST_F(Pbsnodes, EachIssuedKeyIsNew)
{
    start_server_with(NODES);

    const Text key = pbsnodes({"--issue-key", "n01"});
    EXPECT_CONTAINS(key, "n01");
    EXPECT_NE(pbsnodes({"--issue-key", "n01"}), key);
    EXPECT_TEXT(pbsnodes({"--revoke-key", "n01"}), "");

    const Outcome remote = run(without_home({"pbsnodes", "--issue-key", "n01"}));
    EXPECT_EQ(remote.status, 1);
    EXPECT_TEXT(remote.out, "");
}

TEST_F(Connecting, RootNeedsNoTrqauthd)
{
    start_with_n01_up();
    output_of(without_home({"pbsnodes", "-o", "n01"}));
    EXPECT_TEXT(output_of(without_home({"pbsnodes", "-s", "[::1]:15001", "-l", "n01"})),
                "n01                  offline\n");
}

TEST_F(Connecting, OthersAreToldThatTrqauthdIsMissing)
{
    start_server_with(NODES);

    const Outcome outcome = run(as_alice(without_home({"pbsnodes"})));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "trqauthd is not running");
}

TEST_F(Connecting, TrqauthdVouchesForAUser)
{
    start_server_with(NODES);

    const int trqauthd = listen_as_trqauthd();
    const pid_t command = start(as_alice(without_home({"pbsnodes", "-l", "n02"})));
    const int asker = peer_accept(trqauthd);
    const Text request = receive_some(asker);
    EXPECT_CONTAINS(request, "1|9|127.0.1.1|15001|1|5|alice|");
    EXPECT_EQ(vouch("alice", "127.0.0.1", std::stoi(request.substr(request.rfind('|', request.size() - 2) + 1))).code,
              0);
    send_bytes(asker, "0|0||");
    EXPECT_TEXT(wait_for(command).out, "n02                  down\n");

    const pid_t refused = start(as_alice(without_home({"pbsnodes"})));
    const int second = peer_accept(trqauthd);
    receive_some(second);
    send_bytes(second, "15008|6|no way|");
    EXPECT_CONTAINS(wait_for(refused).err, "error=15008 (trqauthd would not vouch for us: no way)");
    close(trqauthd);
}

TEST_F(Connecting, TheFirstServerThatAnswersIsUsed)
{
    start_server_with(NODES);
    write_file("server_name", "nowhere,head:1\r\nhead\r\n");
    EXPECT_TEXT(pbsnodes({"-l", "n02"}), "n02                  down\n");

    const Outcome outcome = run({"pbsnodes", "-s", "head:1"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TEXT(outcome.err, "pbsnodes: cannot connect to server head:1, error=111 (Connection refused)\n");
}

TEST_F(Connecting, AnotherHostsServerIsNotTakenForOurs)
{
    start_server_with(NODES);
    peer_listen("10.2.0.2", SERVER_PORT + 1, SOCK_STREAM);
    ASSERT_EQ(symlink("pbs_server.15001.sock", "pbs_server.15002.sock"), 0);
    EXPECT_EQ(run({"pbsnodes", "-s", "head:15002"}).status, 0);

    const Outcome outcome = run({"env", "PBSAPITIMEOUT=1", "pbsnodes", "-s", "far:15002"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "the server did not answer in time");
}
