// Input that is cut, garbled, stalled or too large changes nothing, holds up nobody, and is logged.
#include "system.h"

#include <random>

constexpr size_t MIB = 1 << 20;

static const char status_header[] = "+4+3+45+150025+15003";

class BadInput : public SystemTest
{
protected:
    void SetUp() override
    {
        SystemTest::SetUp();
        start_server_with("n01 gpus=1\nn02\n");
        report("n01", {"netload=1", "state=free", "<gpu_status>", "gpuid=A", "</gpu_status>"});
        before = local_client().ask({STATUS_NODE}).text;
    }

    void expect_no_change() const
    {
        EXPECT_TEXT(local_client().ask({STATUS_NODE}).text, before);
    }

    // The server must hang up by itself: the sender leaves its side open.
    void expect_refused(const Text &from, const Text &bytes, const Text &cause) const
    {
        EXPECT_TEXT(deliver(from, bytes), "");
        expect_no_change();
        EXPECT_SOON_CONTAINS(server_log(), cause);
    }

private:
    Text before;
};

// Would change both nodes.
static const Words news = {"node=n02", "state=busy",    "node=n01",     "state=busy", "<gpu_status>", "gpuid=B",
                           "gpuid=C",  "</gpu_status>", "<mic_status>", "mic_id=1",   "</mic_status>"};

static Text unfinished_report()
{
    return status_header + dis_strings(news);
}

TEST_F(BadInput, AReportCutAtAnyByteGetsNoReplyAndLeavesFewLogLines)
{
    const Text message = status_message(news);

    for (size_t length = 0; length < message.size(); length++)
        ASSERT_EQ(deliver_cut("n01", message.substr(0, length)), "") << "after " << length << " bytes";
    expect_no_change();
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01 gpus=1\nn02\n");
    EXPECT_SOON_CONTAINS(server_log(), "10.1.0.1");
    EXPECT_LE(count_of(server_log(), "10.1.0.1"), 3);
    EXPECT_CONTAINS(why(), "10.1.0.1\n    reason: report refused");
}

TEST_F(BadInput, AConnectionThatIsResetChangesNothing)
{
    const int mom = connect_from("n01");
    const linger at_once = {1, 0};

    send_bytes(mom, unfinished_report());
    expect_no_change();
    setsockopt(mom, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
    close(mom);
    EXPECT_SOON_CONTAINS(server_log(), "10.1.0.1");
    expect_no_change();
}

TEST_F(BadInput, AGarbledStringSpoilsTheWholeReport)
{
    const Words faults = {"x3abc", "-3abc", "-0", "0+3abc", "2+1xabc", "210+4294967296", Text("+3a\0c", 5)};

    for (const Text &fault : faults) {
        SCOPED_TRACE(fault);
        expect_refused("n01", unfinished_report() + fault + dis_strings({"END_OF_LINE"}), "10.1.0.1");
    }
}

TEST_F(BadInput, AnotherVersionIsLoggedAndClosed)
{
    expect_refused("n01", replaced(status_message(news), "+4+3+4", "+4+2+4"), "version");
}

TEST_F(BadInput, AnotherCommandIsLoggedAndClosed)
{
    expect_refused("n01", replaced(status_message(news), "+4+3+4", "+4+3+9"), "command");
}

TEST_F(BadInput, APortAbove65535DoesNotWrap)
{
    expect_refused("n01", status_message(news, 65536 + SERVICE_PORT), "port");
}

TEST_F(BadInput, AnotherProtocolIsLoggedAndClosed)
{
    expect_refused("far", "GET / HTTP/1.0\r\n\r\n", "10.2.0.2");
    expect_refused("login", "+7+1+1+1+1", "10.2.0.1");
}

TEST_F(BadInput, AFailedTlsHandshakeIsLoggedAndClosed)
{
    deliver("far", Text("\x16\x03\x01\x00\x08\x01\x00\x00\x04junk", 13));
    EXPECT_SOON_CONTAINS(server_log(), "10.2.0.2");
    expect_no_change();
}

TEST_F(BadInput, AStringThatClaimsToBeTooLongIsRefusedBeforeItsBytesCome)
{
    expect_refused("n01", unfinished_report() + dis_number(MIB + 1), "1 MiB");
}

TEST_F(BadInput, ASectionOverOneMebibyteIsRefusedAndOneJustBelowIsTaken)
{
    const Text half = "site=" + Text(MIB / 2, 'x');

    expect_refused("n01", status_message(news + Words{half, half}), "1 MiB");
    report("n01", {half, half.substr(0, MIB / 2 - 100)});
    EXPECT_GT(status_of("n01").size(), MIB - 100);
}

TEST_F(BadInput, AMessageOver64MebibytesIsRefused)
{
    const Text section = dis_strings({"node=n02", "site=" + Text(MIB - 100, 'x')});
    const int mom = connect_from("n01");

    send_bytes(mom, status_header);
    for (int i = 0; i < 65; i++)
        send_bytes(mom, section);
    send_bytes(mom, dis_strings({"END_OF_LINE"}));
    EXPECT_TEXT(receive_to_end(mom), "");
    expect_no_change();
    EXPECT_SOON_CONTAINS(server_log(), "64 MiB");
}

TEST_F(BadInput, AnUnknownSenderMayNotSendWhatARelayMay)
{
    const Words section = {"node=n02", "site=" + Text(MIB / 2, 'x'), "state=free"};
    const Text message = status_message(section + section + section + section);

    expect_refused("far", message, "10.2.0.2");
    EXPECT_TEXT(deliver("n01", message), ACCEPTED);
    EXPECT_TEXT(state_of("n02"), "free");
}

TEST_F(BadInput, TooManySectionsAreRefused)
{
    expect_refused("n01", status_message(Words(65537, "node=n02")), "65536 sections");
    send_status("n01", Words(65536, "node=n02"));
}

TEST_F(BadInput, TooManyGpusAreRefused)
{
    Words strings = {"node=n01", "<gpu_status>"};

    for (int i = 0; i < 256; i++)
        strings.push_back("gpuid=" + std::to_string(i));
    expect_refused("n01", status_message(strings + Words{"gpuid=last"}), "256 GPUs");
    send_status("n01", strings);
    EXPECT_TEXT(attribute_of("n01", "gpus"), "256");
}

TEST_F(BadInput, StalledSendersHoldUpNobody)
{
    for (int i = 0; i < 100; i++) {
        send_bytes(connect_from("n01"), unfinished_report());
        send_bytes(connect_from("far", ORDINARY_PORT), "+2+22+58+4ro");
        connect_from("far", ORDINARY_PORT);
    }
    expect_no_change();
    report("n02");
    EXPECT_TEXT(states(), "n01=free n02=free");
}

TEST_F(BadInput, AStalledReportIsDroppedAfterTcpTimeout)
{
    qmgr("set server tcp_timeout = 1");
    expect_refused("n01", unfinished_report(), "tcp_timeout");
    EXPECT_CONTAINS(server_log(), "10.1.0.1");
}

TEST_F(BadInput, ATrickleDoesNotExtendTheTimeForAMessage)
{
    qmgr("set server tcp_timeout = 1");
    const int mom = connect_from("n01");

    send_bytes(mom, unfinished_report());
    EXPECT_TRUE(eventually([&] { return !send_bytes(mom, "+1x") || peer_has_news(mom, 50); }));
    EXPECT_TEXT(receive_to_end(mom), "");
    expect_no_change();
}

TEST_F(BadInput, AConnectionThatSaysNothingIsClosedAfterTcpIncomingTimeout)
{
    qmgr("set server tcp_incoming_timeout = 1");
    EXPECT_TEXT(receive_to_end(connect_from("far", ORDINARY_PORT)), "");
}

TEST_F(BadInput, AClientThatDoesNotReadHoldsUpNobodyAndStillGetsItsWholeAnswer)
{
    const Text bulk = "site=" + Text(MIB - 100, 'x');

    report("n01", {bulk});
    report("n02", {bulk});
    const Client slow = local_client();
    send_bytes(slow.fd, slow.encode({STATUS_NODE}));
    ASSERT_TRUE(peer_has_news(slow.fd, PATIENCE_MS));

    report("n01");
    qmgr("delete node n02");
    EXPECT_TEXT(states(), "n01=free");
    EXPECT_EQ(count_of(slow.receive().text, "\tmom_manager_port = 15003\n"), 2);
}

TEST_F(BadInput, AClientMayLeaveBeforeItsAnswer)
{
    report("n02", {"site=" + Text(MIB - 100, 'x')});
    for (const Request &request : {Request{STATUS_NODE}, Request{MANAGER, "n01", {"note=gone"}}}) {
        const Client client = local_client();
        send_bytes(client.fd, client.encode(request));
        close(client.fd);
    }
    EXPECT_SOON_TEXT(attribute_of("n01", "note"), "gone");
}

TEST_F(BadInput, AMomsTextCannotForgeALogLineOrReachTheTerminal)
{
    send_status("n01", {"node=x\nFORGED\x1b[2J%s%n"});
    EXPECT_SOON_CONTAINS(server_log(), "FORGED");
    for (const Text &text : {server_log(), why()}) {
        EXPECT_LACKS(text, "\nFORGED");
        EXPECT_LACKS(text, "\x1b");
        EXPECT_CONTAINS(text, "%s%n");
    }
}

TEST_F(BadInput, ANoisySenderHidesNoOtherFromTheLog)
{
    for (int i = 0; i < 200; i++)
        send_status("far", {"node=name" + std::to_string(i)});
    send_status("login", {"node=login"});
    EXPECT_SOON_CONTAINS(server_log(), "10.2.0.1");
    EXPECT_LE(count_of(server_log(), ";10.2.0.2;"), 2);
}

TEST_F(BadInput, AGarbledBatchRequestIsRefusedAndClosed)
{
    const Client client = local_client();

    send_bytes(client.fd, "+2+2+9+4root+2+3+3n01?");
    EXPECT_EQ(client.receive().code, 15058);
    EXPECT_TEXT(receive_to_end(client.fd), "");
    expect_no_change();
}

TEST_F(BadInput, AnUnknownBatchRequestIsRefusedAndClosed)
{
    const Client client = local_client();

    send_bytes(client.fd, "+2+23+199+4root+0");
    EXPECT_EQ(client.receive().code, 15005);
    EXPECT_TEXT(receive_to_end(client.fd), "");
}

TEST_F(BadInput, ABatchRequestOverOneMebibyteIsRefused)
{
    const Text half(MIB / 2, 'x');

    EXPECT_NE(remote_client("root", "head").ask({STATUS_NODE, "", {"state=" + half, "np=" + half}}).code, 0);
    EXPECT_SOON_CONTAINS(server_log(), "1 MiB");
}

TEST_F(BadInput, TheServerOutlivesRandomDamageToGoodMessages)
{
    const Text alphabet = "0123456789+-=<>{\n";
    const Words messages = {status_message(news), update_message(0x40), local_client().encode({AUTHEN_USER}),
                            local_client().encode({MANAGER, "n01", {"np=4", "state+=offline"}})};
    std::minstd_rand random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage in every run

    for (int round = 0; round < 400; round++) {
        Text message = messages[round % messages.size()];
        const size_t place = random() % message.size();

        message[place] = alphabet[random() % alphabet.size()];
        deliver_cut("n01", message, round % 4 == 0 ? PRIVILEGED_PORT : ORDINARY_PORT);
    }
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
}
