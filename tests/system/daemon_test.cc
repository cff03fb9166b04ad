// How the server starts, listens, logs and stops.
#include "system.h"

#include <sys/resource.h>
#include <sys/stat.h>

static const Words server_command = {"pbs_server", "-D", "-d", SANDBOX_HOME};

using Daemon = SystemTest;

static void expect_failed_start(const Words &options, const Text &cause)
{
    // In the foreground, and detaching.
    for (const Words &command : {server_command, Words{"pbs_server", "-d", SANDBOX_HOME}}) {
        const Outcome outcome = run(command + options);
        EXPECT_NE(outcome.status, 0);
        EXPECT_CONTAINS(outcome.err, cause);
    }
}

static bool listens_at(const Text &address, int port = SERVER_PORT)
{
    return peer_connect(address.c_str(), ORDINARY_PORT, address.c_str(), port) >= 0;
}

TEST_F(Daemon, SetsUpAnEmptyHome)
{
    unlink("server_name");
    start_server();
    EXPECT_TEXT(read_file("server_name"), "head\n");
    qmgr("create node n01");
    EXPECT_SOON_TEXT(read_file("server_priv/nodes"), "n01\n");
}

TEST_F(Daemon, KeepsItsStoreFromOtherUsers)
{
    struct stat store = {};

    start_server();
    ASSERT_EQ(stat("server_priv/muster.db", &store), 0);
    EXPECT_EQ(store.st_mode & (S_IRWXG | S_IRWXO), 0);
}

TEST_F(Daemon, TakesItsHomeFromTheEnvironmentOrARelativePath)
{
    write_file("server_priv/nodes", "n01\n");
    for (const Words &command : {Words{"pbs_server", "-D"}, Words{"env", "PBS_HOME=/none", "pbs_server", "-Dd."}}) {
        const pid_t server = await_server(start(command));
        EXPECT_TEXT(states(), "n01=down");
        stop(server);
    }
}

TEST_F(Daemon, DetachesOnceItAnswersAndLeavesItsIdInTheLockFile)
{
    write_file("server_priv/nodes", "n01\n");
    output_of({"pbs_server", "-d", "."});

    const pid_t server = std::stoi(read_file("server_priv/server.lock"));
    process_adopt(server);
    EXPECT_EQ(getsid(server), server);
    report("n01");
    qmgr("set node n01 np = 2");
    stop(await_server(server));
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=2\n");
}

TEST_F(Daemon, ASecondServerInTheHomeFailsAndDisturbsNothing)
{
    const pid_t first = start_server_with("n01\n");

    expect_failed_start({}, "process " + std::to_string(first));
    expect_failed_start({"-p", "16001", "-t", "create", "-f"}, "already running");
    EXPECT_TEXT(read_file("server_priv/server.lock"), std::to_string(first) + "\n");
    EXPECT_TEXT(states(), "n01=down");
}

TEST_F(Daemon, APortInUseFailsTheStart)
{
    const FakeMom squatter("0.0.0.0", SERVER_PORT);

    expect_failed_start({}, "15001");
}

TEST_F(Daemon, ADamagedStoreFailsTheStartAndIsLeftAsItIs)
{
    const Text damage(4096, 'x');

    write_file("server_priv/muster.db", damage);
    expect_failed_start({}, "muster.db");
    EXPECT_NE(run({"pbs_server", "--check"}).status, 0);
    EXPECT_TEXT(read_file("server_priv/muster.db"), damage);
}

TEST_F(Daemon, BadOptionsFailTheStart)
{
    expect_failed_start({"--no-such-option"}, "--no-such-option");
    expect_failed_start({"-p", "70000"}, "70000");
    expect_failed_start({"-t", "tepid"}, "tepid");
    expect_failed_start({"--threads", "0"}, "threads");
    expect_failed_start({"--listen", "192.0.2.1"}, "192.0.2.1");
    expect_failed_start({"-d", "/etc/hosts"}, "/etc/hosts");
}

TEST_F(Daemon, HelpAndVersionStartNothing)
{
    EXPECT_CONTAINS(output_of({"pbs_server", "--help"}), "--check");

    const Outcome version = run({"pbs_server", "--version"});
    EXPECT_EQ(version.status, 0);
    EXPECT_CONTAINS(version.out + version.err, "Version: ");
    EXPECT_FALSE(file_exists("server_priv"));
}

TEST_F(Daemon, CreatingOverDataNeedsForce)
{
    pid_t server = start_server({"-t", "create"});
    qmgr("set server comment = precious");
    stop(server);

    expect_failed_start({"-t", "create"}, "-f");
    server = start_server();
    EXPECT_TEXT(server_attribute("comment"), "precious");
    stop(server);

    start_server({"-t", "create", "-f"});
    EXPECT_TEXT(server_attribute("comment"), "");
}

TEST_F(Daemon, StopsCleanlyOnEitherSignalWithConnectionsOpen)
{
    for (const int signal : {SIGTERM, SIGINT}) {
        const pid_t server = start_server_with("n01\n");
        send_bytes(connect_from("n01"), "+4+3+45+150025+15003+8node=n01+9half");
        remote_client("alice", "head");
        local_client().ask({STATUS_NODE});

        kill(server, signal);
        EXPECT_EQ(wait_for(server).status, 0);
        EXPECT_FALSE(file_exists("pbs_server.15001.sock"));
    }
    EXPECT_EQ(count_of(server_log(), "Log closed"), 2);
}

TEST_F(Daemon, AsRootItListensOnEveryAddressOfBothFamilies)
{
    start_server();
    EXPECT_TRUE(listens_at("10.0.0.1"));
    EXPECT_TRUE(listens_at("fd00::1"));
}

TEST_F(Daemon, WorksWhereIpv6IsSwitchedOff)
{
    tell_kernel("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1");
    tell_kernel("/proc/sys/net/ipv6/ip_nonlocal_bind", "0");
    for (const Words &command : {server_command, as_alice(server_command)}) {
        const pid_t server = await_server(start(command));
        EXPECT_TRUE(listens_at("127.0.0.1"));
        stop(server);
    }
}

TEST_F(Daemon, ListensWhereItIsTold)
{
    await_server(start(server_command + Words{"-p", "16001", "--listen", "10.0.0.1"}), 16001);
    EXPECT_TRUE(listens_at("10.0.0.1", 16001));
    EXPECT_FALSE(listens_at("10.0.0.2", 16001));
    EXPECT_FALSE(listens_at("10.0.0.1"));
}

TEST_F(Daemon, WithoutRootItListensOnLoopbackAndItsOwnUserIsAManager)
{
    await_server(start(as_alice(server_command)));
    EXPECT_TRUE(listens_at("127.0.0.1"));
    EXPECT_TRUE(listens_at("head"));
    EXPECT_FALSE(listens_at("10.0.0.1"));
    EXPECT_FALSE(listens_at("fd00::1"));
    output_of(as_alice({"qmgr", "-c", "create node n01"}));
    EXPECT_EQ(remote_client("alice", "head").ask({MANAGER, "n02", {}, CREATE}).code, 0);
    EXPECT_NE(remote_client("bob", "head").ask({MANAGER, "n03", {}, CREATE}).code, 0);
    EXPECT_TEXT(states(), "n01=down n02=down");
}

TEST_F(Daemon, RaisesItsLimitOnDescriptors)
{
    const pid_t server = await_server(start(Words{"prlimit", "--nofile=100:900"} + server_command));
    rlimit limit = {};

    ASSERT_EQ(prlimit(server, RLIMIT_NOFILE, nullptr, &limit), 0);
    EXPECT_EQ(limit.rlim_cur, 900);
}

TEST_F(Daemon, OutOfDescriptorsItSaysSoAndRecovers)
{
    std::vector<int> idlers(150);

    write_file("server_priv/nodes", "n01\n");
    await_server(start(Words{"prlimit", "--nofile=100:100"} + server_command + Words{"--threads", "2"}));
    report("n01", {"state=busy"});
    for (int &idler : idlers)
        send_bytes(idler = connect_from("far", ORDINARY_PORT), "+4");
    EXPECT_SOON_CONTAINS(server_log(), "open files");

    for (const int idler : idlers)
        close(idler);
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_LE(count_of(server_log(), "open files"), 2);
}

static Text date(const char *format)
{
    return replaced(output_of({"date", format}), "\n", "");
}

TEST_F(Daemon, LogsInTorquesFormatToAFileADay)
{
    const Text first_day = date("+%Y%m%d");

    start_server_with("n01\n");
    pbsnodes({"-o", "n01"});
    EXPECT_TRUE(file_exists("server_logs/" + first_day) || file_exists("server_logs/" + date("+%Y%m%d")));
    EXPECT_SOON_CONTAINS(server_log(), "root@head");

    const Text line = "^[0-9]{2}/[0-9]{2}/[0-9]{4} [0-9:]{8}\\.[0-9]{3};[0-9]+;PBS_Server\\.[0-9]+;[A-Za-z]+;[^;]*;.";
    EXPECT_TEXT(run({"grep", "-Ev", line}, server_log()).out, "");
}

TEST_F(Daemon, OpensItsLogAgainOnSighup)
{
    const pid_t server = start_server_with("n01\n");

    output_of({"sh", "-c", "mv server_logs/* /tmp"});
    kill(server, SIGHUP);
    EXPECT_SOON_CONTAINS(server_log(), "reloaded");
}
