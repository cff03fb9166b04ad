// How a client on another host proves who it is: by our trqauthd, or by MUNGE.
#include "system.h"

#include <sys/stat.h>
#include <sys/un.h>

namespace
{

constexpr char SOCKET[] = "/tmp/trqauthd-unix";

// The server's socket is not in this home, so the command takes TCP.
Words over_tcp(const Words &command)
{
    return Words{"env", "PBS_HOME=/tmp/none", "PBS_DEFAULT=head"} + command;
}

pid_t start_trqauthd()
{
    const pid_t pid = start({"trqauthd", "-F"});

    EXPECT_TRUE(eventually([&] { return file_exists(SOCKET) && process_is_idle(pid); }));
    return pid;
}

int call(const Text &request)
{
    const sockaddr_un address = {AF_UNIX, "/tmp/trqauthd-unix"};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    EXPECT_EQ(connect(fd, reinterpret_cast<const sockaddr *>(&address), sizeof(address)), 0);
    send_bytes(fd, request);
    return fd;
}

Text ask(const Text &request)
{
    return receive_to_end(call(request));
}

Text claim(const Text &user, const Text &server, int port)
{
    return "1|" + std::to_string(server.size()) + "|" + server + "|15001|1|" + std::to_string(user.size()) + "|" +
           user + "|1|" + std::to_string(port) + "|";
}

class Trqauthd : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        start_server_with("n01\n");
        trqauthd = start_trqauthd();
    }

    pid_t trqauthd = 0;
};

using TrqauthdAlone = SystemTest;

// All run as alice, since the kernel sees one user here and each takes the others for itself.
class Munge : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        if (access("/usr/sbin/munged", X_OK) != 0)
            GTEST_SKIP() << "munged is missing: make test-deps installs it";
        start_munged("ours");
        write_file("server_priv/nodes", "n01\n");
        await_server(start(through("ours", {"pbs_server", "-D"})));
    }

    static void start_munged(const Text &name)
    {
        const Text path = "/tmp/" + name;

        write_file(path + ".key", name + Text(64, '.'));
        chmod((path + ".key").c_str(), 0600);
        start(
            as_alice({"munged", "--foreground", "--force", "--socket=" + path + ".sock", "--key-file=" + path + ".key",
                      "--pid-file=" + path + ".pid", "--seed-file=" + path + ".seed"}));
        EXPECT_TRUE(eventually([&] { return file_exists(path + ".pid"); }));
    }

    static Words through(const Text &munged, const Words &command)
    {
        return as_alice(Words{"env", "PBS_MUNGE_SOCKET=/tmp/" + munged + ".sock"} + command);
    }

    // The server's reply to a credential, and what is left of the connection.
    static Reply present(const Text &credential, const Client &client)
    {
        send_bytes(client.fd,
                   "+2+22+61+5alice" + dis_number(peer_own_port(client.fd)) + dis_strings({credential}) + "+0");
        return client.receive();
    }

    static Text credential(const Words &options)
    {
        return output_of(as_alice(Words{"munge", "--socket=/tmp/ours.sock"} + options));
    }

    static Client stranger(const Text &user)
    {
        return {connect_from("head", ORDINARY_PORT), user};
    }
};
} // namespace

TEST_F(Trqauthd, VouchesForOurCommands)
{
    output_of(over_tcp({"pbsnodes", "-o", "n01"}));
    EXPECT_CONTAINS(state_of("n01"), "offline");
    EXPECT_CONTAINS(read_file("client_logs/*"), "User root at IP:port 127.0.1.1:15001 logged in");
}

TEST_F(Trqauthd, VouchesOnlyForTheCallersOwnConnectionToTheServerItNames)
{
    const Client client = {connect_from("login", ORDINARY_PORT), "root"};
    const int port = peer_own_port(client.fd);
    const FakeMom elsewhere("far", SERVER_PORT + 1);

    EXPECT_CONTAINS(ask(claim("alice", "head", port)), "the caller is root, not alice|");
    EXPECT_CONTAINS(ask(claim("root", "head", 1)), "root has no connection from port 1 to head:15001|");
    EXPECT_CONTAINS(ask(claim("root", "far", port)), "has no connection");
    EXPECT_CONTAINS(ask(replaced(claim("root", "far", port), "15001", "15002")), "has no connection");
    EXPECT_FALSE(elsewhere.is_called_within(0));
    EXPECT_TEXT(ask(claim("root", "head", port)), "0|0||");
    EXPECT_EQ(client.ask({STATUS_NODE}).code, 0);
}

TEST_F(Trqauthd, PrivilegedPortsAreFreeAgainAtOnce)
{
    tell_kernel("/proc/sys/net/ipv4/tcp_tw_reuse", "0");
    for (int i = 0; i < 1200 && !HasFailure(); i++) {
        const int fd = connect_from("login", ORDINARY_PORT);

        EXPECT_TEXT(ask(claim("root", "head", peer_own_port(fd))), "0|0||");
        close(fd);
    }
}

TEST_F(Trqauthd, BadRequestsAreAnsweredWithTheirFault)
{
    EXPECT_TEXT(ask("7|"), "15004|46|Invalid request MSG=an unknown kind of request|");
    EXPECT_CONTAINS(ask("1|999999|"), "a bad server name");
    EXPECT_TEXT(ask("2|"), "0|4|head|15001|");
}

TEST_F(Trqauthd, OnlyOneRunsAndItStopsWhenAsked)
{
    EXPECT_TEXT(run({"trqauthd"}).err, "trqauthd: trqauthd is already running\n");
    output_of({"trqauthd", "-d"});
    EXPECT_EQ(wait_for(trqauthd).status, 0);
    EXPECT_FALSE(file_exists(SOCKET));
}

TEST_F(TrqauthdAlone, NeitherASilentCallerNorASilentServerHoldsUpOthers)
{
    const FakeMom silent_server("far", SERVER_PORT);

    start_trqauthd();

    const int silent_caller = call("1|4|he");
    const int waiting = call(claim("root", "far", peer_own_port(connect_from("login", ORDINARY_PORT, "far"))));
    silent_server.next_connection();

    const int voucher = silent_server.next_connection();
    EXPECT_LT(peer_other_port(voucher), 1024);
    EXPECT_CONTAINS(receive_some(voucher), "+2+22+49+4root");
    EXPECT_TEXT(ask("5|"), "0|4|head|15001|");
    EXPECT_FALSE(peer_has_news(silent_caller, 0) || peer_has_news(waiting, 0));
    shutdown(voucher, SHUT_RDWR);
    EXPECT_CONTAINS(receive_to_end(waiting), "the server closed the connection");
}

TEST_F(TrqauthdAlone, TheNextServerInTheListIsFoundWhenAsked)
{
    start_server_with("n01\n");
    write_file("server_name", "head:15999,head\n");
    start_trqauthd();
    EXPECT_TEXT(ask("2|"), "0|4|head|15999|");
    EXPECT_TEXT(ask("3|"), "0|4|head|15001|");
    EXPECT_TEXT(ask("2|"), "0|4|head|15001|");
}

TEST_F(Munge, ServesWhereNoTrqauthdRuns)
{
    output_of(through("ours", over_tcp({"qmgr"})),
              "create queue batch queue_type=execution, enabled=true\nset server default_queue=batch\n");
    EXPECT_TEXT(output_of(through("ours", over_tcp({"qsub"})), "true\n"), "0.head\n");
    EXPECT_CONTAINS(output_of(through("ours", over_tcp({"qstat", "-f"}))), "Job_Owner = alice@");
}

TEST_F(Munge, AnotherKeyOrNoDaemonIsRefusedWithTheCause)
{
    start_munged("foreign");
    EXPECT_CONTAINS(run(through("foreign", over_tcp({"pbsnodes"}))).err, "MUNGE: Invalid credential");
    EXPECT_CONTAINS(run(through("absent", over_tcp({"pbsnodes"}))).err, "/tmp/absent.sock");
}

TEST_F(Munge, ACredentialIsGoodOnceAndForItsOwnUser)
{
    const Text once = credential({"--no-input"});
    const Client alice = stranger("alice"), impostor = stranger("root");

    EXPECT_EQ(present(once, alice).code, 0);
    EXPECT_EQ(alice.ask({STATUS_NODE}).code, 0);
    EXPECT_CONTAINS(present(once, stranger("alice")).text, "Replayed credential");
    EXPECT_CONTAINS(present(credential({"--string=other"}), stranger("alice")).text, "another service's");
    EXPECT_EQ(present(credential({"--string=pbs_server 10.9.9.9 15001"}), stranger("alice")).code, 15021);
    EXPECT_EQ(present(credential({"--no-input"}), impostor).code, 0);
    EXPECT_EQ(impostor.ask({STATUS_NODE}).code, 15021);
}
