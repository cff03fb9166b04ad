// The batch requests about nodes, queues and the server.
#include "system.h"

enum { DENIED = 15007, UNKNOWN_NODE = 15064 };

using Requests = SystemTest;

TEST_F(Requests, NodesAreSelectedByNameOrProperty)
{
    start_server_with("n01 ib\nn02 ibx\nn03 fast ib\n");
    const Client client = local_client();

    EXPECT_TEXT(client.ask({STATUS_NODE, ":ib", {"np"}}).text, "n01\n\tnp = 1\nn03\n\tnp = 1\n");
    EXPECT_TEXT(client.ask({STATUS_NODE, "N02", {"np"}}).text, "n02\n\tnp = 1\n");
    EXPECT_EQ(client.ask({STATUS_NODE, "n04"}).code, UNKNOWN_NODE);
}

TEST_F(Requests, RefusalsHaveTorquesCodesAndLeaveTheConnectionUsable)
{
    start_server_with("n01\n");
    const Client client = local_client();
    const std::pair<Request, int> refusals[] = {
        {{MANAGER, "n09", {"np=2"}}, UNKNOWN_NODE},
        {{MANAGER, "n09", {}, DELETE}, UNKNOWN_NODE},
        {{MANAGER, "N01", {}, CREATE}, 15068},
        {{MANAGER, "n01", {"np"}, UNSET}, 15004},
        {{MANAGER, "", {"no_such_thing=1"}, SET, SERVER}, 15002},
        {{MANAGER, "", {"node_check_rate=soon"}, SET, SERVER}, 15016},
        {{STATUS_QUEUE, "nowhere"}, 15020},
    };

    for (const auto &[request, code] : refusals)
        EXPECT_EQ(client.ask(request).code, code) << client.encode(request);
    EXPECT_EQ(client.ask({STATUS_NODE}).code, 0);
}

TEST_F(Requests, AnEmptyNameChangesEveryNode)
{
    start_server_with("n01\nn02\n");
    EXPECT_EQ(local_client().ask({MANAGER, "", {"state+=offline"}}).code, 0);
    EXPECT_TEXT(states(), "n01=down,offline n02=down,offline");
}

TEST_F(Requests, EditsFromManyClientsAtOnceAreAllKept)
{
    const pid_t server = start_server_with("n01\n");
    std::vector<Client> clients(20);

    for (Client &client : clients) {
        client = local_client();
        send_bytes(client.fd, client.encode({MANAGER, "n01", {"properties+=p" + std::to_string(client.fd)}}));
    }
    for (const Client &client : clients)
        EXPECT_EQ(client.receive().code, 0);
    crash(server);
    start_server();
    EXPECT_EQ(count_of(attribute_of("n01", "properties"), "p"), 20);
}

TEST_F(Requests, SettingsAndQueuesSurviveAKillStraightAfterTheReply)
{
    const pid_t server = start_server();
    const Client client = local_client();

    EXPECT_TEXT(server_attribute("node_check_rate"), "150");
    EXPECT_EQ(client.ask({MANAGER, "batch", {"queue_type=Execution"}, CREATE, QUEUE}).code, 0);
    EXPECT_EQ(client.ask({MANAGER, "", {"node_check_rate=600", "default_queue=batch"}, SET, SERVER}).code, 0);
    crash(server);
    start_server();
    EXPECT_TEXT(server_attribute("node_check_rate"), "600");
    EXPECT_CONTAINS(local_client().ask({STATUS_QUEUE}).text, "batch\n\tqueue_type = Execution");
}

TEST_F(Requests, AChangeThatCannotBeStoredIsRefusedAndDoesNotTakeEffect)
{
    output_of({"mount", "--no-mtab", "--mkdir", "-t", "tmpfs", "-o", "size=1m", "none", "server_priv"});
    start_server_with("n01\n");
    run({"cp", "/dev/zero", "server_priv/filler"});
    const Request change = {MANAGER, "n01", {"note=" + Text(8000, 'x'), "state+=offline"}};

    EXPECT_NE(local_client().ask(change).code, 0);
    report("n01");
    EXPECT_TEXT(state_of("n01") + attribute_of("n01", "note"), "free");

    unlink("server_priv/filler");
    EXPECT_EQ(local_client().ask(change).code, 0);
    EXPECT_TEXT(state_of("n01"), "offline");
}

TEST_F(Requests, ADisconnectIsAnsweredByClosingAtOnce)
{
    start_server();
    const Client client = remote_client("root", "head");

    send_bytes(client.fd, client.encode({DISCONNECT}));
    EXPECT_TEXT(receive_to_end(client.fd), "");
}

TEST_F(Requests, QtermStopsTheServerCleanly)
{
    const pid_t server = start_server_with("n01\n");
    qmgr("set node n01 np = 4");
    output_of({"qterm"});
    EXPECT_EQ(wait_for(server).status, 0);
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 np=4\n");
}

TEST_F(Requests, AShutdownNeedsAnOperator)
{
    const pid_t server = start_server();
    Request quick{SHUTDOWN};

    quick.number = 2;
    EXPECT_EQ(remote_client("bob", "head").ask(quick).code, DENIED);
    qmgr("set server operators = bob@head");
    EXPECT_EQ(remote_client("bob", "head").ask(quick).code, 0);
    EXPECT_EQ(wait_for(server).status, 0);
}

using Power = SystemTest;

static const char mom_agrees[] = "+2+2+0+0+1";

// Asks for n01 to hibernate, plays its mom, and returns the server's reply.
static Reply hibernate(const Text &moms_answer)
{
    const FakeMom mom("n01", SERVICE_PORT);
    const Client client = local_client();

    send_bytes(client.fd, client.encode({MODIFY_NODE, "n01", {"power_state=Hibernate"}}));
    const int connection = mom.next_connection();
    EXPECT_LT(peer_other_port(connection), 1024);
    EXPECT_TEXT(receive_some(connection), "+2+22+652+10PBS_Server+4+0");
    EXPECT_TEXT(attribute_of("n01", "power_state"), "Running");
    send_bytes(connection, moms_answer);
    close(connection);
    return client.receive();
}

TEST_F(Power, TheStateIsRecordedWhenTheMomAgreesAndSurvivesARestart)
{
    const pid_t server = start_server_with("n01\n");
    report("n01", {"macaddr=02:00:00:00:00:2a", "state=free"});
    EXPECT_EQ(hibernate(mom_agrees).code, 0);
    report("n01"); // one that was already on its way
    crash(server);
    start_server();
    EXPECT_TEXT(attribute_of("n01", "power_state"), "Hibernate");
    EXPECT_CONTAINS(why("n01"), "Hibernate");
}

TEST_F(Power, AMomsRefusalIsPassedOn)
{
    start_server_with("n01\n");
    report("n01", {"macaddr=02:00:00:00:00:2a", "state=free"});
    EXPECT_EQ(hibernate("+2+25+15148+0+1").code, 15148);
    EXPECT_TEXT(attribute_of("n01", "power_state"), "Running");
}

TEST_F(Power, AMomThatHangsUpOrIsNotThereChangesNothing)
{
    start_server_with("n01\n");
    report("n01", {"macaddr=02:00:00:00:00:2a", "state=free"});
    EXPECT_EQ(local_client().ask({MODIFY_NODE, "n01", {"power_state=Sleep"}}).code, 15072);
    EXPECT_NE(hibernate("+2+2").code, 0);
    EXPECT_TEXT(attribute_of("n01", "power_state"), "Running");
}

TEST_F(Power, AnUnknownStateOrNodeOrAPlainUserIsRefused)
{
    const FakeMom mom("n01", SERVICE_PORT);
    start_server_with("n01\n");
    report("n01");
    EXPECT_NE(local_client().ask({MODIFY_NODE, "n01", {"power_state=Dozing"}}).code, 0);
    EXPECT_EQ(local_client().ask({MODIFY_NODE, "n02", {"power_state=Sleep"}}).code, UNKNOWN_NODE);
    EXPECT_EQ(remote_client("alice", "head").ask({MODIFY_NODE, "n01", {"power_state=Sleep"}}).code, DENIED);
    EXPECT_FALSE(mom.is_called_within(0));
}

TEST_F(Power, RunningWakesTheNodeByItsReportedAddress)
{
    output_of({"ip", "-batch", "-"}, "link add near type veth peer name other\n"
                                     "address add 192.168.7.1/24 dev near\n"
                                     "link set near up\nlink set other up\nroute add default dev near\n");
    const int wire = peer_listen("0.0.0.0", 9, SOCK_DGRAM);
    Text magic(6, '\xff');

    for (int i = 0; i < 16; i++)
        magic.append("\x02\0\0\0\0\x2a", 6);
    start_server_with("n01\n");
    report("n01", {"macaddr=02:00:00:00:00:2a", "state=free"});
    ASSERT_EQ(hibernate(mom_agrees).code, 0);
    EXPECT_EQ(local_client().ask({MODIFY_NODE, "n01", {"power_state=Running"}}).code, 0);
    EXPECT_EQ(receive_some(wire), magic);
    EXPECT_TEXT(attribute_of("n01", "power_state"), "Running");
}
