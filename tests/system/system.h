// The words that system tests are written in. harness/harness.h describes the machine that they run on.
//
//     using Reports = SystemTest;
//
//     TEST_F(Reports, AReportBringsItsNodeUp)
//     {
//         start_server_with("n01 np=4\n");
//         report("n01");
//         EXPECT_EQ(state_of("n01"), "free");
//     }
#pragma once

#include "harness/harness.h"

#include <csignal>
#include <functional>
#include <gtest/gtest.h>
#include <string>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

using Text = std::string;
using Words = std::vector<Text>;

// Each test has a machine of its own. At its end, what still runs is stopped and must exit with 0.
class SystemTest : public testing::Test
{
protected:
    void SetUp() override;
    void TearDown() override;
};

// --- Expectations ---

// Polls `condition`; false if it does not come to hold.
bool eventually(const std::function<bool()> &condition);

bool contains(const Text &text, const Text &part);
int count_of(const Text &text, const Text &part);
Text replaced(Text text, const Text &part, const Text &replacement);
Words operator+(Words first, const Words &second);

enum class Match { equals, contains, lacks };
void expect_text(const Text &text, Match match, const Text &wanted, const char *expression, const char *file, int line);
Text settled(const std::function<Text()> &read, Match match, const Text &wanted);

#define EXPECT_MATCH(text, match, wanted) expect_text(text, match, wanted, #text, __FILE__, __LINE__)
#define EXPECT_SOON_MATCH(text, match, wanted)                                                                         \
    expect_text(settled([&] { return Text(text); }, match, wanted), match, wanted, #text, __FILE__, __LINE__)

#define EXPECT_TEXT(text, wanted) EXPECT_MATCH(text, Match::equals, wanted)
#define EXPECT_CONTAINS(text, part) EXPECT_MATCH(text, Match::contains, part)
#define EXPECT_LACKS(text, part) EXPECT_MATCH(text, Match::lacks, part)

// These evaluate `text` again and again, until it matches or patience runs out.
#define EXPECT_SOON_TEXT(text, wanted) EXPECT_SOON_MATCH(text, Match::equals, wanted)
#define EXPECT_SOON_CONTAINS(text, part) EXPECT_SOON_MATCH(text, Match::contains, part)
#define EXPECT_SOON_LACKS(text, part) EXPECT_SOON_MATCH(text, Match::lacks, part)

// --- Files. A relative path is in the home. ---

void write_file(const Text &path, const Text &text);
void append_file(const Text &path, const Text &text);
Text read_file(const Text &pattern); // empty if there is none
bool file_exists(const Text &path);
Text server_log();

// Lines for /etc/hosts that give c1 to cCOUNT an address each.
Text numbered_hosts(int count);

// --- Programs ---

struct Outcome {
    int status;
    Text out;
    Text err;
};

// For the environment, begin with {"env", "NAME=VALUE"}.
pid_t start(const Words &command, const Text &input = "");
Outcome wait_for(pid_t pid);
Outcome run(const Words &command, const Text &input = "");
void stop(pid_t pid);  // SIGTERM, and it must exit with 0
void crash(pid_t pid); // SIGKILL

// The command as alice would run it: not root, and without privileged ports. The kernel still sees one user, so she
// owns every file, and passes for the server's own user on its Unix socket.
Words as_alice(const Words &command);

// Each returns the output, and ends the test unless the status is 0.
Text output_of(const Words &command, const Text &input = "");
Text pbsnodes(const Words &arguments);
Text qmgr(const Text &command);

// Each returns once the server answers.
constexpr int SERVER_PORT = 15001;
pid_t await_server(pid_t server, int port = SERVER_PORT);
pid_t start_server(const Words &options = {});
pid_t start_server_with(const Text &nodes_file, const Words &options = {});

// --- Connections ---

int connect_from(const Text &host, port_kind kind = PRIVILEGED_PORT, const Text &to = "head");
bool send_bytes(int fd, const Text &bytes);
Text receive_some(int fd);
Text receive_to_end(int fd); // and closes

// --- Moms ---

constexpr int SERVICE_PORT = 15002;
constexpr int MANAGER_PORT = 15003;
constexpr char ACCEPTED[] = "+4+3+4+0";

Text dis_number(size_t number);
Text dis_strings(const Words &strings);
Text status_message(const Words &strings, int service_port = SERVICE_PORT); // the manager port is the next one
Text update_message(unsigned state_bits, int service_port = SERVICE_PORT);

// Sends bytes on a connection of their own, and returns all that the server writes before it closes.
Text deliver(const Text &from, const Text &bytes, port_kind kind = PRIVILEGED_PORT);

// The same, but the sender then closes its side, as one that dies does.
Text deliver_cut(const Text &from, const Text &bytes, port_kind kind = PRIVILEGED_PORT);

// Each ends the test unless the server acknowledges. `report` sends node=HOST and then `strings`, from HOST.
void send_status(const Text &from, const Words &strings, int service_port = SERVICE_PORT);
void report(const Text &host, const Words &strings = {"state=free"});
void send_update(const Text &from, unsigned state_bits, int service_port = SERVICE_PORT);

// A port of a mom that is not there. Connections wait until the test takes them.
class FakeMom
{
public:
    explicit FakeMom(const Text &host, int port = MANAGER_PORT);
    int next_connection() const;
    Text next_message() const; // all that comes on the next connection
    bool is_called_within(int milliseconds) const;

private:
    int listener;
};

// --- Batch clients ---

enum RequestType {
    QUEUE_JOB = 1,
    JOB_SCRIPT = 3,
    READY_TO_COMMIT = 4,
    COMMIT = 5,
    DELETE_JOB = 6,
    HOLD_JOB = 7,
    MANAGER = 9,
    MODIFY_JOB = 11,
    MOVE_JOB = 12,
    RELEASE_JOB = 13,
    RERUN_JOB = 14,
    RUN_JOB = 15,
    SHUTDOWN = 17,
    SIGNAL_JOB = 18,
    STATUS_JOB = 19,
    STATUS_QUEUE = 20,
    STATUS_SERVER = 21,
    QUEUE_JOB_2 = 29,
    JOB_SCRIPT_2 = 31,
    AUTHEN_USER = 49,
    COPY_FILES = 54,
    DELETE_FILES = 55,
    JOB_OBIT = 56,
    STATUS_NODE = 58,
    DISCONNECT = 59,
    MODIFY_NODE = 66,
};
enum Command { CREATE, DELETE, SET, UNSET };
enum Object { SERVER = 0, QUEUE = 1, JOB = 2, NODE = 3 };

struct Request {
    RequestType type;
    Text name;
    Words attributes; // NAME[.RESOURCE], and perhaps =, += or -= and a value
    Command command = SET;
    Object object = NODE;
    unsigned number = 0;
    Text text; // a destination, a signal, or a chunk of a script
    Text extension;
    int exit_status = 0;
};

struct Reply {
    int code;  // -1 if the connection was closed instead
    Text text; // see struct client_reply
};

struct Client {
    int fd;
    Text user;

    Text encode(const Request &request) const;
    Reply ask(const Request &request) const;
    Reply receive() const;
};

Client local_client(); // root, on the Unix socket

// As trqauthd does: tells the server, from a privileged port of `host`, whose connection comes from `port`.
Reply vouch(const Text &user, const Text &host, int port, const Text &to = "head");

// Over TCP, and vouched for. The server need not have believed it.
Client remote_client(const Text &user, const Text &host, const Text &to = "head");

Reply ask_once(const Client &client, const Request &request); // and closes
Text value_in(const Text &object, const Text &name);          // of a reply's text

// What the server says now. An attribute that is not shown is empty.
Text attribute_of(const Text &node, const Text &name);
Text state_of(const Text &node);
Text status_of(const Text &node); // with rectime=T
Text server_attribute(const Text &name);
Text states(); // "n01=free n02=down"
Text why(const Text &node = "");
