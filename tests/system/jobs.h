// The words that tests of jobs are written in: a real server, and moms that do only what the test tells them to.
//
//     start_cluster("n01 np=4\n");
//     const ScriptedMom n01("n01");
//     const Text job = submit();
//     n01.start(job);
//     n01.finish(job, 3);
//     EXPECT_TEXT(job_attribute(job, "exit_status"), "3");
#pragma once

#include "system.h"

enum ErrorCode {
    UNKNOWN_JOB = 15001,
    UNAUTHORIZED = 15007,
    JOB_EXISTS = 15011,
    UNKNOWN_SIGNAL = 15015,
    BAD_STATE = 15018,
    UNKNOWN_QUEUE = 15020,
    QUEUE_DISABLED = 15023,
    BAD_USER = 15025,
    QUEUE_BUSY = 15029,
    UNKNOWN_RESOURCE = 15037,
    OVER_LIMIT = 15038,
    NOT_RERUNNABLE = 15040,
    NO_ROUTE = 15041,
    UNAVAILABLE = 15046,
    QUEUE_FULL = 15048,
    COPY_FAILED = 15053,
    BAD_DEPENDENCY = 15056,
    UNKNOWN_NODE = 15064,
    NO_MOM = 15072,
    BAD_ARRAY = 15083,
    NO_REPLY = -1,
};

class JobTest : public SystemTest
{
protected:
    // The server has a default queue, `batch`. `settings` are more commands for qmgr, with ";" between them.
    void start_cluster(const Text &nodes_file, const Text &settings = "");
    void crash_and_restart();

    pid_t server = 0;
};

// --- Clients. Jobs are alice's, and root on the server's host is the manager. ---

Request job_request(RequestType type, const Text &job, const Text &text = "", const Words &attributes = {});
Request extended(Request request, const Text &extension);
Reply ask_as(const Text &user, const Request &request);

// A manager's request that waits for a mom. The reply is the result's to `receive`.
Client begin_request(const Request &request);

// The first request of a submission, with what qsub always sends.
Request submission(RequestType type, const Words &attributes = {}, const Text &queue = "");

// As a 6.1 client does. The reply's text is the job's id.
Reply try_submit(const Words &attributes = {}, const Text &queue = "", const Text &user = "alice");
Text submit(const Words &attributes = {}, const Text &queue = "", const Text &user = "alice"); // must succeed

// What the server says now. An attribute that is not shown is empty, as is all of an unknown job.
Text job_attribute(const Text &job, const Text &name);
Text job_state(const Text &job);
Text job_states(); // a letter for each job and member of an array, such as "RQC"

Text accounting();
Text records_of(const Text &job); // their letters, such as "QSE"

// --- Moms ---

// What the server asked on one connection.
struct Call {
    Text steps;   // "QueueJob JobScript Commit"
    Text details; // of each but the script's chunks, as in struct server_order
    Text script;
    int fd; // still open if the mom stalled

    Text summary() const; // the steps and the first line of the details
    void resume(RequestType stalled) const;
};

constexpr char OLD_VERSION[] = "4.2.10";
constexpr char SESSION[] = "4242";

class ScriptedMom
{
public:
    // It listens, and has sent its first report. `hardware` is in each of its reports.
    explicit ScriptedMom(Text host, const Text &version = "6.1.3", const Words &hardware = {});

    void report(const Text &jobs = "", const Words &more = {}) const;
    Reply send_obit(const Text &job, int exit_status, const Words &attributes = {}) const;
    void finish(const Text &job, int exit_status = 0) const; // the obit must be acknowledged

    // Each takes the next connection, and agrees to every request but the one named.
    Call serve() const;
    Call refuse(RequestType type, int code) const;
    Call stall_at(RequestType type) const;

    // qrun, which must succeed. Unless `where` says otherwise, the server chooses the nodes.
    Call start(const Text &job, const Text &where = "") const;

    bool is_called_within(int milliseconds) const;
    bool is_left_alone() const; // for long enough that a call would have come
    void stop_listening();
    void listen();

private:
    Call take_call(RequestType exception, int code) const;

    Text host;
    Words status;
    int listener = -1;
};
