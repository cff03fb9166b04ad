// Many jobs, reports and queries at once.
#include "jobs.h"

using JobLoad = JobTest;

static Text node_name(int number)
{
    return "c" + std::to_string(number);
}

TEST_F(JobLoad, ClientsThatPollStarveNeitherEachOtherNorTheNodes)
{
    constexpr int client_count = 20, job_count = 300, node_count = 100;
    std::vector<Client> clients;

    append_file("/etc/hosts", numbered_hosts(node_count));
    start_cluster("c[1-" + std::to_string(node_count) + "]\n");
    submit({"job_array_request=1-" + std::to_string(job_count)});
    for (int round = 0; round < 3; round++) {
        // Nobody reads a reply before all have asked and every node has been answered.
        for (int i = 0; i < client_count; i++)
            clients.push_back(begin_request({STATUS_JOB}));
        for (int i = 1; i <= node_count; i++)
            report(node_name(i));
        EXPECT_EQ(count_of(states(), "=free"), node_count);
        for (; !clients.empty(); clients.pop_back())
            EXPECT_EQ(count_of(clients.back().receive().text, "job_state = Q"), job_count);
    }
}

static long resident_kib(pid_t pid)
{
    const Text status = read_file("/proc/" + std::to_string(pid) + "/status"), label = "RssAnon:";

    return std::stol(status.substr(status.find(label) + label.size()));
}

TEST_F(JobLoad, MemoryStaysLevelWhileReportsFlow)
{
    constexpr int running = 160, reports = 300;
    start_cluster("n01 np=" + std::to_string(running) + "\n", "set server scheduler=builtin, scheduling=true");
    if (contains(read_file("/proc/" + std::to_string(server) + "/maps"), "san.so"))
        GTEST_SKIP() << "a sanitizer keeps what is freed";

    const ScriptedMom n01("n01");
    submit({"job_array_request=1-200"});
    for (int i = 0; i < running; i++)
        n01.serve();

    int serial = 0;
    const auto after_reports = [&] {
        for (int i = 0; i < reports; i++) {
            const Text memory = std::to_string(++serial) + "kb";
            Text list;
            for (int member = 1; member <= running; member++)
                list += ",\"0[" + std::to_string(member) + R"(].head":{"cput":"1","mem":")" + memory + "\"}";
            n01.report("{" + list.substr(1) + "}");
            // A request makes the server take the report now, not together with the next ones.
            ask_as("root", job_request(RUN_JOB, "99.head"));
        }
        EXPECT_SOON_TEXT(job_attribute("0[1].head", "resources_used.mem"), std::to_string(serial) + "kb");
        return resident_kib(server);
    };

    // Losing the smallest block for each job in each report would cost 1,500 KiB.
    const long warm = after_reports();
    EXPECT_LT(after_reports() - warm, 1000);
    EXPECT_LT(warm, 32 * 1024);
}
