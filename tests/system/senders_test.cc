// Whose reports are believed.
#include "system.h"

enum { DOWN_BIT = 0x02 };

static const char two_levels[] = "<path><level>n01</level><level>n02,n03</level></path>\n";

using Senders = SystemTest;

TEST_F(Senders, AnUnknownAddressIsAcknowledgedIgnoredAndListed)
{
    start_server_with("n01\n");
    send_status("far", {"node=n01", "state=free"});
    EXPECT_TEXT(states(), "n01=down");
    EXPECT_CONTAINS(why(), "Refused senders:\n10.2.0.2\n    reason: report refused: no node has the address 10.2.0.2");
    EXPECT_CONTAINS(server_log(), "10.2.0.2");
}

TEST_F(Senders, MomsOnOneAddressAreToldApartByServicePort)
{
    append_file("/etc/hosts", "10.1.1.1 m1 m2\n");
    start_server_with("m1 mom_service_port=31001 mom_manager_port=31002\n"
                      "m2 mom_service_port=31003 mom_manager_port=31004\n");
    send_status("m1", {"node=m1", "state=free"}, 31005);
    EXPECT_TEXT(states(), "m1=down m2=down");
    send_status("m1", {"node=m1", "state=free"}, 31001);
    send_status("m1", {"state=busy"}, 31003);
    EXPECT_TEXT(states(), "m1=free m2=busy");
    send_update("m1", DOWN_BIT, 31001);
    EXPECT_TEXT(states(), "m1=down m2=busy");
}

TEST_F(Senders, TheManagerPortIsNotChecked)
{
    start_server_with("n01 mom_manager_port=20000\n");
    report("n01");
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Senders, ANodeMayReportFromAnyOfItsAddresses)
{
    append_file("/etc/hosts", "10.1.1.1 n01\n");
    start_server_with("n01\n");
    send_status("10.1.1.1", {"node=n01", "state=busy"});
    EXPECT_TEXT(state_of("n01"), "busy");
    send_status("10.1.0.1", {"node=n01", "state=free"});
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Senders, ANodeThatMovesIsKnownAtItsNewAddressOnly)
{
    start_server_with("n01\n");
    report("n01");
    write_file("/etc/hosts", replaced(read_file("/etc/hosts"), "10.1.0.1 n01", "10.1.1.1 n01"));
    report("n01", {"state=busy"});
    send_status("10.1.0.1", {"node=n01", "state=free"});
    EXPECT_TEXT(state_of("n01"), "busy");
}

TEST_F(Senders, AMomOnTheServersHostMayComeFromLocalhostAsOnDebian)
{
    start_server_with("head\n");
    send_status("127.0.0.1", {"node=head", "state=free"});
    EXPECT_TEXT(state_of("head"), "free");
}

static void report_from_ordinary_port(const Text &node)
{
    EXPECT_TEXT(deliver(node, status_message({"node=" + node, "state=free"}), ORDINARY_PORT), ACCEPTED);
}

TEST_F(Senders, AnOrdinaryPortIsRefusedUntilTheSettingThatIsNamedAllowsIt)
{
    start_server_with("n01\n");
    report_from_ordinary_port("n01");
    EXPECT_TEXT(state_of("n01"), "down");
    EXPECT_CONTAINS(why("n01"), "reason: report refused");
    EXPECT_CONTAINS(why("n01"), "accept_ordinary_ports");

    qmgr("set server accept_ordinary_ports = true");
    report_from_ordinary_port("n01");
    EXPECT_TEXT(state_of("n01"), "free");
    EXPECT_LACKS(why("n01"), "reason:");
}

TEST_F(Senders, AnOptionAllowsOrdinaryPortsToo)
{
    start_server_with("n01\n", {"--accept-ordinary-ports"});
    report_from_ordinary_port("n01");
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Senders, AnUpdateFromAnUnknownAddressOrPortChangesNothing)
{
    start_server_with("n01\n");
    report("n01");
    send_update("far", DOWN_BIT);
    send_update("n01", DOWN_BIT, 31001);
    EXPECT_TEXT(state_of("n01"), "free");
}

TEST_F(Senders, AMomMayReportOverIpv6)
{
    append_file("/etc/hosts", "fd00::11 six\n");
    const FakeMom mom("six");
    start_server_with("six\n");
    const int connection = connect_from("six", PRIVILEGED_PORT, "::1");

    send_bytes(connection, status_message({"node=six", "first_update=true", "state=free"}));
    EXPECT_TEXT(receive_to_end(connection), ACCEPTED);
    EXPECT_TEXT(state_of("six"), "free");
    EXPECT_CONTAINS(mom.next_message(), dis_strings({"six"}));
}

using Relays = SystemTest;

TEST_F(Relays, WithoutAHierarchyFileAnyNodeMayRelay)
{
    start_server_with("n0[1-3]\n");
    report("n02", {"netload=2", "state=free", "node=n01", "netload=1", "state=busy", "node=n03", "state=free"});
    EXPECT_TEXT(states(), "n01=busy n02=free n03=free");
    EXPECT_TEXT(status_of("n01"), "netload=1,state=busy,rectime=T");
    EXPECT_TEXT(status_of("n02"), "netload=2,state=free,rectime=T");
}

TEST_F(Relays, TheLaterOfTwoSectionsForANodeWins)
{
    start_server_with("n01\nn02\n");
    report("n01", {"state=free", "node=n02", "state=busy", "node=n02", "state=free"});
    EXPECT_TEXT(states(), "n01=free n02=free");
}

TEST_F(Relays, AnUnknownNameSkipsItsOwnSectionOnly)
{
    start_server_with("n01\nn03\n");
    report("n01", {"state=free", "node=n99", "state=busy", "node=n03", "state=free"});
    EXPECT_TEXT(states(), "n01=free n03=free");
    EXPECT_CONTAINS(why(), "n01 relays reports for n99");
}

TEST_F(Relays, TheHierarchyAllowsOnlyLaterLevelsOfTheSamePath)
{
    write_file("server_priv/mom_hierarchy", "<path><level>n01</level><level>n02,n03</level><level>n04</level></path>\n"
                                            "<path><level>n05</level><level>n06</level></path>\n");
    start_server_with("n0[1-7]\n");
    report("n02", {"state=free", "node=n01", "state=free", "node=n03", "state=free", "node=n06", "state=free",
                   "node=n07", "state=free"});
    EXPECT_TEXT(states(), "n01=down n02=free n03=down n04=down n05=down n06=down n07=down");
    EXPECT_CONTAINS(why("n03"), "reason: report refused: n02 relays reports for n03");
    EXPECT_CONTAINS(why("n03"), "accept_unrouted_relays");

    report("n01", {"state=free", "node=n03", "state=free", "node=n04", "state=free", "node=n06", "state=free"});
    EXPECT_TEXT(states(), "n01=free n02=free n03=free n04=free n05=down n06=down n07=down");
}

TEST_F(Relays, ASettingOrAnOptionAllowsUnroutedRelays)
{
    write_file("server_priv/mom_hierarchy", two_levels);
    const pid_t server = start_server_with("n0[1-3]\n", {"--accept-unrouted-relays"});
    report("n02", {"state=free", "node=n03", "state=free"});
    EXPECT_TEXT(state_of("n03"), "free");
    stop(server);

    start_server();
    qmgr("set server accept_unrouted_relays = true");
    report("n02", {"state=free", "node=n03", "state=free"});
    EXPECT_TEXT(state_of("n03"), "free");
}

TEST_F(Relays, ANameThatOnlyTheHierarchyHasIsANodeWithOneSlot)
{
    write_file("server_priv/mom_hierarchy", two_levels);
    start_server_with("n01 np=4\nn02 np=4\n");
    report("n01", {"state=free", "node=n03", "state=free"});
    EXPECT_TEXT(states(), "n01=free n02=down n03=free");
    EXPECT_TEXT(attribute_of("n03", "np"), "1");
}

TEST_F(Relays, AnOlderRelayedReportDoesNotReviveANodeThatShutDown)
{
    write_file("server_priv/mom_hierarchy", two_levels);
    start_server_with("n0[1-3]\n");
    report("n02");
    send_update("n02", DOWN_BIT);
    report("n01", {"state=free", "node=n02", "netload=5", "state=free"});
    EXPECT_TEXT(state_of("n02"), "down");
    EXPECT_TEXT(status_of("n02"), "netload=5,state=free,rectime=T");
    EXPECT_CONTAINS(why("n02"), "reason: shut down");

    report("n02", {"state=busy"});
    report("n01", {"state=free", "node=n02", "state=free"});
    EXPECT_TEXT(state_of("n02"), "free");
}

using AnyMom = SystemTest;

TEST_F(AnyMom, ANewMomIsNamedByItsOwnNameIfThatResolvesToIt)
{
    append_file("/etc/hosts", "10.1.1.1 long.example short\n");
    start_server({"-e"});
    report("short", {"ncpus=8", "state=free"});
    EXPECT_TEXT(states(), "short=free");
    EXPECT_TEXT(attribute_of("short", "np"), "1");
}

TEST_F(AnyMom, OtherwiseByTheNameOfItsAddress)
{
    start_server({"-e"});
    send_status("n03", {"node=c0ffee01", "uname=Linux other 6.1.0 #1 x86_64", "state=free"});
    EXPECT_TEXT(states(), "n03=free");
}

TEST_F(AnyMom, OtherwiseByItsUname)
{
    start_server({"-e"});
    send_status("10.1.1.9", {"node=cloud7.internal", "uname=Linux cloud7 6.1.0 #1 x86_64", "state=free"});
    EXPECT_TEXT(states(), "cloud7=free");
    send_status("10.1.1.9", {"node=cloud7.internal", "state=busy"});
    EXPECT_TEXT(states(), "cloud7=busy");
}

TEST_F(AnyMom, ANewMomCannotTakeOverAnotherNodesName)
{
    start_server_with("n01\n", {"-e"});
    send_status("10.1.1.9", {"node=n01", "uname=Linux n01 6.1.0 #1 x86_64", "state=free"});
    EXPECT_TEXT(state_of("n01"), "down");
}

TEST_F(AnyMom, AnOrdinaryPortMakesNoNode)
{
    start_server_with("n01\n", {"-e"});
    report_from_ordinary_port("n02");
    EXPECT_TEXT(states(), "n01=down");
}

TEST_F(AnyMom, ANewNodeLivesInMemoryUntilItIsEdited)
{
    const pid_t server = start_server_with("n01\n", {"-e"});
    report("n02");
    report("n03");
    qmgr("set node n03 np = 4");
    stop(server);
    EXPECT_TEXT(read_file("server_priv/nodes"), "n01\nn03 np=4\n");
    start_server();
    EXPECT_TEXT(states(), "n01=down n03=down");
}

TEST_F(AnyMom, ANameThatAMomChoseGivesItsClientsNoRights)
{
    start_server_with("n01\n", {"-e"});
    qmgr("set server managers = root@*.adm.example");
    send_status("10.9.9.9", {"node=x", "uname=Linux zz.adm.example 6.1.0 #1 x86_64", "state=free"});
    EXPECT_TEXT(state_of("zz.adm.example"), "free");
    EXPECT_EQ(ask_once(remote_client("root", "10.9.9.9"), {MANAGER, "n01", {}, DELETE}).code, 15007);
}

TEST_F(AnyMom, ABoardTakesItsNameBackFromAnAdoptedMom)
{
    const pid_t server = start_server({"-e"});

    send_status("10.9.9.9", {"node=n01-0", "uname=Linux n01-0 6.1.0 #1 x86_64", "state=free"});
    write_file("server_priv/nodes", "n01 np=2 num_node_boards=2\n");
    kill(server, SIGHUP);
    EXPECT_SOON_TEXT(states(), "n01-0=down n01-1=down");
}

TEST_F(Senders, NodesThatSwapAddressesAreNotTakenForEachOther)
{
    start_server_with("n01\nn02\n");
    report("n01");
    report("n02");
    write_file("/etc/hosts", replaced(replaced(read_file("/etc/hosts"), "10.1.0.1 n01", "10.1.0.2 n01"), "10.1.0.2 n02",
                                      "10.1.0.1 n02"));
    report("n01");
    report("n02");
    send_update("n01", DOWN_BIT);
    EXPECT_TEXT(states(), "n01=down n02=free");
}

TEST_F(Senders, ARefusalIsAReasonOnlyOfANodeThatIsDown)
{
    start_server_with("n01\nn02\n");
    report("n02");
    deliver("n01", status_message({"node=n01"}).substr(0, 24) + "garbage");
    send_status("10.9.9.9", {"node=n02", "state=down"});
    EXPECT_CONTAINS(why("n01"), "report refused");
    EXPECT_LACKS(why("n02"), "report refused");
}

TEST_F(Senders, StalledStrangersLeaveRoomForAMomsLargeReport)
{
    const Text stalled = status_message({"node=x", "a=" + Text(1000000, 'x')});
    const Text large = status_message({"node=n01", "a=" + Text(400000, 'x'), "state=free"});

    start_server_with("n01\n");
    report("n01", {"state=busy"});
    for (int i = 0; i < 280; i++)
        send_bytes(connect_from("10.9.9.9", ORDINARY_PORT), stalled.substr(0, stalled.size() - 100));
    EXPECT_SOON_CONTAINS(server_log(), "too many unfinished messages");

    const int mom = connect_from("n01");
    send_bytes(mom, large.substr(0, 300000));
    EXPECT_TEXT(state_of("n01"), "busy");
    send_bytes(mom, large.substr(300000));
    EXPECT_TEXT(receive_to_end(mom), ACCEPTED);
}

TEST_F(Senders, ANoteThatRepeatsTheHealthErrorIsKeptWhole)
{
    start_server_with("n01\n");
    report("n01", {"message=ERROR: disk", "state=free"});
    pbsnodes({"-o", "-N", "ERROR: disk sdb, ticket 42", "n01"});
    report("n01");
    EXPECT_TEXT(attribute_of("n01", "note"), "ERROR: disk sdb, ticket 42");
}
