#include "jobs.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

static void require_success(const Reply &reply, const Text &what)
{
    if (reply.code != 0)
        harness_fail_test((what + " was answered with " + std::to_string(reply.code) + " " + reply.text).c_str());
}

void JobTest::start_cluster(const Text &nodes_file, const Text &settings)
{
    server = start_server_with(nodes_file);
    output_of({"qmgr", "-a"}, "create queue batch queue_type=execution, enabled=true, started=true\n"
                              "set server default_queue=batch\n" +
                                  replaced(settings, ";", "\n") + "\n");
}

void JobTest::crash_and_restart()
{
    crash(server);
    server = start_server();
}

// --- Clients ---

Request job_request(RequestType type, const Text &job, const Text &text, const Words &attributes)
{
    return {type, job, attributes, type == DELETE_JOB ? DELETE : SET, JOB, 0, text};
}

Request extended(Request request, const Text &extension)
{
    request.extension = extension;
    return request;
}

static Client client_of(const Text &user)
{
    return user == "root" ? local_client() : remote_client(user, "head");
}

Reply ask_as(const Text &user, const Request &request)
{
    return ask_once(client_of(user), request);
}

Client begin_request(const Request &request)
{
    Client client = local_client();

    send_bytes(client.fd, client.encode(request));
    return client;
}

Request submission(RequestType type, const Words &attributes, const Text &queue)
{
    Words all = attributes;

    for (const Text usual :
         {"Job_Name=work", "Checkpoint=u", "Hold_Types=n", "Join_Path=n", "Keep_Files=n", "Priority=0", "Mail_Points=a",
          "Rerunable=TRUE", "Variable_List=PBS_O_HOST=head,PBS_O_WORKDIR=/tmp"}) {
        const Text name = usual.substr(0, usual.find('=') + 1);
        if (std::none_of(all.begin(), all.end(), [&](const Text &given) { return given.rfind(name, 0) == 0; }))
            all.push_back(usual);
    }
    return job_request(type, "", queue, all);
}

Reply try_submit(const Words &attributes, const Text &queue, const Text &user)
{
    const Client client = client_of(user);
    Reply reply = client.ask(submission(QUEUE_JOB_2, attributes, queue));

    if (reply.code == 0)
        reply.code = client.ask(job_request(JOB_SCRIPT_2, reply.text, "true\n")).code;
    close(client.fd);
    return reply;
}

Text submit(const Words &attributes, const Text &queue, const Text &user)
{
    const Reply reply = try_submit(attributes, queue, user);

    require_success(reply, "a submission");
    return reply.text;
}

Text job_attribute(const Text &job, const Text &name)
{
    return value_in(ask_as("root", {STATUS_JOB, job}).text, name);
}

Text job_state(const Text &job)
{
    return job_attribute(job, "job_state");
}

// The letter that follows `label` on each line that has it.
static Text letters_after(const Text &label, const Text &text)
{
    Text letters;

    for (size_t at = text.find(label); at != Text::npos; at = text.find(label, at + 1))
        letters += text[at + label.size()];
    return letters;
}

Text job_states()
{
    return letters_after("\tjob_state = ", ask_as("root", {STATUS_JOB, "", {"job_state"}}).text);
}

Text accounting()
{
    return read_file("server_priv/accounting/*");
}

Text records_of(const Text &job)
{
    std::istringstream lines(accounting());
    Text letters;

    for (Text line; std::getline(lines, line);)
        if (contains(line, ";" + job + ";"))
            letters += line[line.find(';') + 1];
    return letters;
}

// --- Moms ---

Text Call::summary() const
{
    return steps + " " + details.substr(0, details.find('\n'));
}

void Call::resume(RequestType stalled) const
{
    batch_answer_order(fd, stalled, 0, SESSION);
}

ScriptedMom::ScriptedMom(Text name, const Text &version, const Words &hardware) : host(std::move(name))
{
    // Moms before 6.1 do not give their version.
    status = (version == OLD_VERSION ? Words{"state=free"} : Words{"state=free", "version=" + version}) + hardware;
    peer_listen(host.c_str(), MANAGER_PORT, SOCK_STREAM);
    listen();
    report();
}

void ScriptedMom::report(const Text &jobs, const Words &more) const
{
    ::report(host, Words{"jobs=" + jobs} + more + status);
}

Reply ScriptedMom::send_obit(const Text &job, int exit_status, const Words &attributes) const
{
    Request obit = job_request(JOB_OBIT, job, "", attributes);

    obit.exit_status = exit_status;
    return ask_once({connect_from(host), "pbs_mom"}, obit);
}

void ScriptedMom::finish(const Text &job, int exit_status) const
{
    require_success(send_obit(job, exit_status), "the obit of " + job);
}

static Text name_of_step(int type)
{
    static const std::map<int, Text> names = {{QUEUE_JOB, "QueueJob"},          {JOB_SCRIPT, "JobScript"},
                                              {READY_TO_COMMIT, "RdyToCommit"}, {COMMIT, "Commit"},
                                              {DELETE_JOB, "DeleteJob"},        {MODIFY_JOB, "ModifyJob"},
                                              {SIGNAL_JOB, "SignalJob"},        {STATUS_JOB, "StatusJob"},
                                              {COPY_FILES, "CopyFiles"},        {DELETE_FILES, "DeleteFiles"}};

    return names.count(type) ? names.at(type) : std::to_string(type);
}

Call ScriptedMom::take_call(RequestType exception, int code) const
{
    Call call{"", "", "", peer_accept(listener)};

    EXPECT_LT(peer_other_port(call.fd), 1024) << "a stock mom takes requests only from a privileged port";
    for (server_order order; (order = batch_take_order(call.fd)).type != DISCONNECT;) {
        const bool is_refused = order.type == exception;

        call.steps += (call.steps.empty() ? "" : " ") + name_of_step(order.type);
        call.details += order.type == JOB_SCRIPT ? "" : order.text;
        call.script += order.chunk;
        if (is_refused && code == NO_REPLY)
            return call;
        batch_answer_order(call.fd, order.type, is_refused ? code : 0, is_refused ? "the mom says no" : SESSION);
    }
    close(std::exchange(call.fd, -1));
    return call;
}

Call ScriptedMom::serve() const
{
    return take_call(DISCONNECT, 0);
}

Call ScriptedMom::refuse(RequestType type, int code) const
{
    return take_call(type, code);
}

Call ScriptedMom::stall_at(RequestType type) const
{
    return take_call(type, NO_REPLY);
}

Call ScriptedMom::start(const Text &job, const Text &where) const
{
    const Client qrun = begin_request(job_request(RUN_JOB, job, where));

    eventually([&] { return is_called_within(1) || peer_has_news(qrun.fd, 0); });

    Call call = is_called_within(0) ? serve() : Call{};
    require_success(qrun.receive(), "qrun " + job);
    close(qrun.fd);
    return call;
}

bool ScriptedMom::is_called_within(int milliseconds) const
{
    return peer_has_news(listener, milliseconds);
}

bool ScriptedMom::is_left_alone() const
{
    return !is_called_within(400);
}

void ScriptedMom::stop_listening()
{
    close(std::exchange(listener, -1));
}

void ScriptedMom::listen()
{
    listener = peer_listen(host.c_str(), SERVICE_PORT, SOCK_STREAM);
}
