// The harness, in strings and vectors.
#include "system.h"

[[noreturn]] static void end_test(const Text &cause)
{
    harness_fail_test(cause.c_str());
}

static std::vector<const char *> null_terminated(const Words &words)
{
    std::vector<const char *> pointers(words.size() + 1);

    for (size_t i = 0; i < words.size(); i++)
        pointers[i] = words[i].c_str();
    return pointers;
}

// --- Files ---

void write_file(const Text &path, const Text &text)
{
    file_write(path.c_str(), text.c_str());
}

void append_file(const Text &path, const Text &text)
{
    write_file(path, read_file(path) + text);
}

Text read_file(const Text &pattern)
{
    return file_read(pattern.c_str());
}

bool file_exists(const Text &path)
{
    return access(path.c_str(), F_OK) == 0;
}

Text server_log()
{
    return read_file("server_logs/*");
}

Text numbered_hosts(int count)
{
    Text lines;

    for (int i = 1; i <= count; i++)
        lines +=
            "10.3." + std::to_string(i / 200) + "." + std::to_string(i % 200 + 1) + " c" + std::to_string(i) + "\n";
    return lines;
}

// --- Programs ---

pid_t start(const Words &command, const Text &input)
{
    return process_start(null_terminated(command).data(), input.c_str());
}

Outcome wait_for(pid_t pid)
{
    const process_outcome outcome = process_wait(pid);

    return {outcome.status, outcome.out, outcome.err};
}

Outcome run(const Words &command, const Text &input)
{
    return wait_for(start(command, input));
}

void stop(pid_t pid)
{
    process_stop(pid);
}

void crash(pid_t pid)
{
    kill(pid, SIGKILL);
    process_wait(pid);
}

Words as_alice(const Words &command)
{
    return Words{"unshare", "--map-user=alice", "--map-group=alice"} + command;
}

Text output_of(const Words &command, const Text &input)
{
    const Outcome outcome = run(command, input);

    if (outcome.status != 0)
        end_test(testing::PrintToString(command) + " ended with " + std::to_string(outcome.status) + ": " +
                 outcome.err);
    return outcome.out;
}

Text pbsnodes(const Words &arguments)
{
    return output_of(Words{"pbsnodes"} + arguments);
}

Text qmgr(const Text &command)
{
    return output_of({"qmgr", "-c", command});
}

Reply ask_once(const Client &client, const Request &request)
{
    Reply reply = client.ask(request);

    close(client.fd);
    return reply;
}

pid_t await_server(pid_t server, int port)
{
    const bool answers = eventually([&] {
        if (!process_is_running(server))
            end_test("the server did not start: " + wait_for(server).err);

        const int fd = process_is_idle(server) ? batch_connect_in_home(port) : -1;
        return fd >= 0 && ask_once({fd, "root"}, {STATUS_SERVER}).code == 0;
    });

    if (!answers)
        end_test("the server does not answer");
    return server;
}

pid_t start_server(const Words &options)
{
    return await_server(start(Words{"pbs_server", "-D", "-d", SANDBOX_HOME} + options));
}

pid_t start_server_with(const Text &nodes_file, const Words &options)
{
    write_file("server_priv/nodes", nodes_file);
    return start_server(options);
}

// --- Connections ---

int connect_from(const Text &host, port_kind kind, const Text &to)
{
    const int fd = peer_connect(host.c_str(), kind, to.c_str(), SERVER_PORT);

    if (fd < 0)
        end_test("no server listens at " + to);
    return fd;
}

bool send_bytes(int fd, const Text &bytes)
{
    return peer_send(fd, bytes.data(), bytes.size());
}

Text receive_some(int fd)
{
    char buffer[1 << 16];

    return {buffer, peer_receive(fd, buffer, sizeof(buffer))};
}

Text receive_to_end(int fd)
{
    Text all;

    for (Text some; !(some = receive_some(fd)).empty();)
        all += some;
    close(fd);
    return all;
}

// --- Moms. Messages are encoded here, so that the server's own codec is not its only witness. ---

Text dis_number(size_t number)
{
    Text digits = std::to_string(number);
    Text encoded = "+" + digits;

    while (digits.size() > 1) {
        digits = std::to_string(digits.size());
        encoded.insert(0, digits);
    }
    return encoded;
}

Text dis_strings(const Words &strings)
{
    Text encoded;

    for (const Text &string : strings)
        encoded += dis_number(string.size()) + string;
    return encoded;
}

Text status_message(const Words &strings, int service_port)
{
    return "+4+3+4" + dis_number(service_port) + dis_number(service_port + 1) + dis_strings(strings) +
           dis_strings({"END_OF_LINE"});
}

Text update_message(unsigned state_bits, int service_port)
{
    return "+4+3+3" + dis_number(service_port) + dis_number(service_port + 1) + dis_number(state_bits);
}

Text deliver(const Text &from, const Text &bytes, port_kind kind)
{
    const int fd = connect_from(from, kind);

    send_bytes(fd, bytes);
    return receive_to_end(fd);
}

Text deliver_cut(const Text &from, const Text &bytes, port_kind kind)
{
    const int fd = connect_from(from, kind);

    send_bytes(fd, bytes);
    shutdown(fd, SHUT_WR);
    return receive_to_end(fd);
}

void send_status(const Text &from, const Words &strings, int service_port)
{
    const Text reply = deliver(from, status_message(strings, service_port));

    if (reply != ACCEPTED)
        end_test("a report from " + from + " was answered with \"" + reply + '"');
}

void report(const Text &host, const Words &strings)
{
    send_status(host, Words{"node=" + host} + strings);
}

void send_update(const Text &from, unsigned state_bits, int service_port)
{
    const Text reply = deliver_cut(from, update_message(state_bits, service_port), ORDINARY_PORT);

    if (!reply.empty())
        end_test("IS_UPDATE was answered with " + reply);
}

FakeMom::FakeMom(const Text &host, int port) : listener(peer_listen(host.c_str(), port, SOCK_STREAM))
{
}

int FakeMom::next_connection() const
{
    return peer_accept(listener);
}

Text FakeMom::next_message() const
{
    return receive_to_end(next_connection());
}

bool FakeMom::is_called_within(int milliseconds) const
{
    return peer_has_news(listener, milliseconds);
}

// --- Batch clients ---

Text Client::encode(const Request &request) const
{
    const std::vector<const char *> attributes = null_terminated(request.attributes);
    const client_request plain = {request.type,         user.c_str(),
                                  request.command,      request.object,
                                  request.name.c_str(), attributes.data(),
                                  request.number,       request.extension.empty() ? nullptr : request.extension.c_str(),
                                  request.text.c_str(), request.exit_status};

    return batch_encode(&plain);
}

Reply Client::ask(const Request &request) const
{
    send_bytes(fd, encode(request));
    return receive();
}

Reply Client::receive() const
{
    const client_reply reply = batch_receive(fd);

    return {reply.code, reply.text};
}

Client local_client()
{
    const int fd = batch_connect_in_home(SERVER_PORT);

    if (fd < 0)
        end_test("no server listens in the home");
    return {fd, "root"};
}

Reply vouch(const Text &user, const Text &host, int port, const Text &to)
{
    Request request{AUTHEN_USER};

    request.number = port;
    return ask_once({connect_from(host, PRIVILEGED_PORT, to), user}, request);
}

Client remote_client(const Text &user, const Text &host, const Text &to)
{
    const int fd = connect_from(host, ORDINARY_PORT, to);

    vouch(user, host, peer_own_port(fd), to);
    return {fd, user};
}

static Text listing(const Request &request)
{
    const Reply reply = ask_once(local_client(), request);

    if (reply.code != 0)
        end_test("the status of \"" + request.name + "\" was refused: " + reply.text);
    return reply.text;
}

Text value_in(const Text &object, const Text &name)
{
    const Text label = "\n\t" + name + " = ";
    const size_t found = object.find(label);

    if (found == Text::npos)
        return "";

    const size_t begin = found + label.size();
    return object.substr(begin, std::min(object.find("\n\t", begin), object.size() - 1) - begin);
}

Text attribute_of(const Text &node, const Text &name)
{
    return value_in(listing({STATUS_NODE, node}), name);
}

Text state_of(const Text &node)
{
    return attribute_of(node, "state");
}

Text status_of(const Text &node)
{
    const Text label = "rectime=";
    Text status = attribute_of(node, "status");
    const size_t found = status.find(label);

    if (found == Text::npos)
        return status;

    const size_t begin = found + label.size();
    return status.replace(begin, status.find(',', begin) - begin, "T");
}

Text server_attribute(const Text &name)
{
    return value_in(listing({STATUS_SERVER}), name);
}

Text states()
{
    const Text all = replaced(replaced(listing({STATUS_NODE, "", {"state"}}), "\n\tstate = ", "="), "\n", " ");

    return all.substr(0, all.size() - 1);
}

Text why(const Text &node)
{
    return node.empty() ? pbsnodes({"--why"}) : pbsnodes({"--why", node});
}
