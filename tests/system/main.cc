// The frame around each test, and expectations.
#include "system.h"

#include <filesystem>
#include <iostream>

void harness_fail_test(const char *message)
{
    throw std::runtime_error(message);
}

int main(int argc, char **argv)
try {
    testing::InitGoogleTest(&argc, argv);
    sandbox_enter((std::filesystem::canonical("/proc/self/exe").parent_path() / "../bin").c_str());
    return RUN_ALL_TESTS();
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
}

void SystemTest::SetUp()
{
    sandbox_begin_test();
}

void SystemTest::TearDown()
{
    constexpr size_t log_tail = 4000;

    while (const pid_t pid = process_latest()) {
        try {
            process_stop(pid);
        } catch (const std::runtime_error &failure) {
            ADD_FAILURE() << failure.what();
        }
    }
    if (HasFailure()) {
        const Text logs = read_file(SANDBOX_HOME "/*_logs/*");
        std::cout << "The logs end:\n" << logs.substr(logs.size() - std::min(logs.size(), log_tail));
    }
    sandbox_end_test();
}

bool eventually(const std::function<bool()> &condition)
{
    return harness_poll([](const void *context) { return (*static_cast<const std::function<bool()> *>(context))(); },
                        &condition);
}

bool contains(const Text &text, const Text &part)
{
    return text.find(part) != Text::npos;
}

int count_of(const Text &text, const Text &part)
{
    int count = 0;

    for (size_t at = text.find(part); at != Text::npos; at = text.find(part, at + part.size()))
        count++;
    return count;
}

Text replaced(Text text, const Text &part, const Text &replacement)
{
    for (size_t at = text.find(part); at != Text::npos; at = text.find(part, at + replacement.size()))
        text.replace(at, part.size(), replacement);
    return text;
}

Words operator+(Words first, const Words &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

static bool matches(const Text &text, Match match, const Text &wanted)
{
    return match == Match::equals ? text == wanted : contains(text, wanted) == (match == Match::contains);
}

void expect_text(const Text &text, Match match, const Text &wanted, const char *expression, const char *file, int line)
{
    constexpr size_t most_shown = 4000;
    static const char *const verbs[] = {"be", "contain", "lack"};

    if (!matches(text, match, wanted))
        ADD_FAILURE_AT(file, line) << expression << " should " << verbs[static_cast<int>(match)] << "\n  \""
                                   << wanted.substr(0, most_shown) << "\"\nbut is\n  \"" << text.substr(0, most_shown)
                                   << '"';
}

Text settled(const std::function<Text()> &read, Match match, const Text &wanted)
{
    Text text;

    eventually([&] { return matches(text = read(), match, wanted); });
    return text;
}
