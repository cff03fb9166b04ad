// Which clients are believed, and what each may do.
#include "system.h"

enum { DENIED = 15007, BAD_HOST = 15010, BAD_CREDENTIAL = 15021, NO_SUCH_CONNECTION = 15135 };

class Access : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        start_server_with("n01\nn02\n");
    }
};

static const Request set_note = {MANAGER, "n02", {"note=mine"}};

// Finds the client's rank by what it gets done.
static Text rank_of(const Text &user, const Text &host, const Text &to = "head")
{
    const Client client = remote_client(user, host, to);

    if (client.ask({STATUS_NODE}).code != 0)
        return "nobody";
    if (client.ask({MANAGER, "n09", {}, CREATE}).code == 0) {
        qmgr("delete node n09");
        return "manager";
    }

    const Reply reply = client.ask(set_note);
    if (reply.code == 0)
        return "operator";
    EXPECT_EQ(reply.code, DENIED);
    return contains(reply.text, "submit_hosts") ? "guest" : "user";
}

TEST_F(Access, OnlyTheServersOwnUserOnItsHostIsAManagerByDefault)
{
    EXPECT_TEXT(rank_of("root", "head"), "manager");
    EXPECT_TEXT(rank_of("root", "localhost"), "manager");
    EXPECT_TEXT(rank_of("root", "::1", "::1"), "manager");
    EXPECT_TEXT(rank_of("alice", "head"), "user");
    EXPECT_TEXT(rank_of("root", "n01"), "user");
    EXPECT_TEXT(rank_of("root", "far"), "guest");
    EXPECT_TEXT(rank_of("root", "10.9.9.9"), "guest");
}

TEST_F(Access, ManagersAndOperatorsAreMatchedByUserAndHost)
{
    qmgr("set server managers = alice@login");
    qmgr("set server operators = bob@login");
    EXPECT_TEXT(rank_of("alice", "login"), "manager");
    EXPECT_TEXT(rank_of("bob", "login"), "operator");
    EXPECT_TEXT(rank_of("root", "login"), "user");
    EXPECT_TEXT(rank_of("alice", "far"), "guest");
    EXPECT_TEXT(rank_of("alice", "head"), "user");
}

TEST_F(Access, AManagerMayComeOverIpv6)
{
    append_file("/etc/hosts", "fd00::21 desk\n");
    qmgr("set server managers = alice@desk");
    EXPECT_TEXT(rank_of("alice", "desk", "::1"), "manager");
    EXPECT_TEXT(rank_of("alice", "fd00::22", "::1"), "guest");
}

TEST_F(Access, ARightThatIsTakenAwayEndsOnOpenConnectionsToo)
{
    qmgr("set server operators = bob@head");
    const Client client = remote_client("bob", "head");

    EXPECT_EQ(client.ask(set_note).code, 0);
    qmgr("unset server operators");
    EXPECT_EQ(client.ask(set_note).code, DENIED);
}

TEST_F(Access, AnOperatorCannotPromoteHimselfOrDeleteNodesOrGetKeys)
{
    qmgr("set server operators = bob@head");
    const Client client = remote_client("bob", "head");

    EXPECT_NE(client.ask({MANAGER, "", {"managers=bob@head"}, SET, SERVER}).code, 0);
    EXPECT_EQ(client.ask({MANAGER, "n01", {}, DELETE}).code, DENIED);
    EXPECT_EQ(client.ask({MANAGER, "n01", {"mom_key=issue"}}).code, DENIED);
    EXPECT_TEXT(rank_of("bob", "head"), "operator");
}

TEST_F(Access, SubmitHostsAclHostsAndHostsEquivMakeAHostTrusted)
{
    append_file("/etc/hosts", "10.2.0.3 desk\n");
    qmgr("set server submit_hosts = login");
    qmgr("set server acl_hosts = far");
    write_file("/etc/hosts.equiv", "desk\n");
    for (const char *host : {"login", "far", "desk"})
        EXPECT_EQ(rank_of("alice", host), "user") << host;
}

TEST_F(Access, AGuestReadsEverythingAndChangesNothing)
{
    const Client guest = remote_client("root", "far");

    for (const RequestType type : {STATUS_NODE, STATUS_QUEUE, STATUS_SERVER})
        EXPECT_EQ(guest.ask({type}).code, 0) << type;
    for (const Request &request :
         {set_note, Request{MANAGER, "", {"comment=mine"}, SET, SERVER}, Request{MANAGER, "q", {}, CREATE, QUEUE},
          Request{SHUTDOWN}, Request{MODIFY_NODE, "n01", {"power_state=Sleep"}}}) {
        const Reply reply = guest.ask(request);
        EXPECT_EQ(reply.code, DENIED);
        EXPECT_CONTAINS(reply.text, "submit_hosts");
    }
    EXPECT_TEXT(attribute_of("n02", "note") + server_attribute("comment"), "");
    EXPECT_SOON_CONTAINS(server_log(), "root@far");
}

TEST_F(Access, AclHostEnableShutsOutOtherHostsButNotNodesOrTheServersOwn)
{
    qmgr("set server acl_hosts = login");
    qmgr("set server acl_host_enable = true");
    EXPECT_TEXT(rank_of("root", "far"), "nobody");
    EXPECT_TEXT(rank_of("alice", "login"), "user");
    EXPECT_TEXT(rank_of("alice", "n01"), "user");
    EXPECT_TEXT(rank_of("root", "head"), "manager");
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");

    const int fd = connect_from("far", ORDINARY_PORT);
    const int code = vouch("root", "far", peer_own_port(fd)).code;
    EXPECT_EQ(code ? code : Client({fd, "root"}).ask({STATUS_SERVER}).code, BAD_HOST);
}

TEST_F(Access, ARequestThatNobodyVouchedForIsRefusedEvenFromAPrivilegedPort)
{
    for (const port_kind kind : {ORDINARY_PORT, PRIVILEGED_PORT})
        for (const char *host : {"head", "n01"})
            EXPECT_EQ(Client({connect_from(host, kind), "root"}).ask(set_note).code, BAD_CREDENTIAL) << host << kind;
    EXPECT_TEXT(attribute_of("n02", "note"), "");
}

TEST_F(Access, AVoucherFromAnOrdinaryPortCountsForNothing)
{
    const Client client = {connect_from("head", ORDINARY_PORT), "root"};
    Request voucher{AUTHEN_USER};

    voucher.number = peer_own_port(client.fd);
    EXPECT_EQ(Client({connect_from("head", ORDINARY_PORT), "root"}).ask(voucher).code, BAD_CREDENTIAL);
    EXPECT_EQ(client.ask(set_note).code, BAD_CREDENTIAL);
}

TEST_F(Access, AVoucherHoldsOnlyForAConnectionFromTheSameHost)
{
    const Client client = {connect_from("head", ORDINARY_PORT), "root"};

    EXPECT_EQ(vouch("root", "n01", peer_own_port(client.fd)).code, NO_SUCH_CONNECTION);
    EXPECT_EQ(client.ask(set_note).code, BAD_CREDENTIAL);
}

TEST_F(Access, AVoucherHoldsOnlyForItsUser)
{
    const Client alice = remote_client("alice", "head");

    EXPECT_EQ(Client({alice.fd, "root"}).ask(set_note).code, BAD_CREDENTIAL);
    EXPECT_TEXT(attribute_of("n02", "note"), "");
}

TEST_F(Access, ASecondVoucherDoesNotChangeWhoseConnectionItIs)
{
    const Client alice = remote_client("alice", "head");

    EXPECT_NE(vouch("root", "head", peer_own_port(alice.fd)).code, 0);
    EXPECT_EQ(alice.ask(set_note).code, DENIED);
}

TEST_F(Access, AVoucherIsNotKeptForAConnectionThatComesLater)
{
    tell_kernel("/proc/sys/net/ipv4/ip_local_port_range", "40000 40000");
    EXPECT_EQ(vouch("root", "head", 40000).code, NO_SUCH_CONNECTION);

    const Client client = {connect_from("head", ORDINARY_PORT), "root"};
    ASSERT_EQ(peer_own_port(client.fd), 40000);
    EXPECT_EQ(client.ask(set_note).code, BAD_CREDENTIAL);
}

TEST_F(Access, VouchersFindTheirConnectionsAmongManyThatArriveAtOnce)
{
    std::vector<Client> clients(40);

    for (Client &client : clients)
        client = {connect_from("head", ORDINARY_PORT), "alice"};
    for (const Client &client : clients)
        EXPECT_EQ(vouch("alice", "head", peer_own_port(client.fd)).code, 0);
    for (const Client &client : clients)
        EXPECT_EQ(client.ask({STATUS_NODE}).code, 0);
}

TEST_F(Access, AVoucherIsReadAsTrqauthdWritesIt)
{
    const Client client = {connect_from("head", ORDINARY_PORT), "alice"};
    const int daemon = connect_from("head");

    send_bytes(daemon, "+2+22+491+5alice" + dis_number(peer_own_port(client.fd)) + "+0");
    EXPECT_TEXT(receive_some(daemon), "+2+2+0+0+1");
    send_bytes(daemon, "+2+22+59+5alice");
    EXPECT_TEXT(receive_to_end(daemon), "");
    EXPECT_EQ(client.ask({STATUS_SERVER}).code, 0);
}

TEST_F(Access, TheUnixSocketTakesTheUserFromTheKernelNotFromTheRequest)
{
    Client client = local_client();

    client.user = "bob";
    ASSERT_EQ(client.ask({MANAGER, "n01", {"state+=offline"}}).code, 0);
    EXPECT_CONTAINS(why("n01"), "offline: by root@head");
}
