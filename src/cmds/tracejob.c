/* tracejob: shows what the logs say about jobs. */
#include "client_job.h"
#include "client_output.h"
#include "error.h"
#include "home.h"
#include "tracejob/trace.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUIET, USUAL, VERBOSE };
enum { EXCESSIVE_COUNT = 15, MAX_DAYS = 36500, NOON = 12 };

static const struct synopsis synopsis = {
    .name = "tracejob",
    .usage = "USAGE: tracejob [-a|s|l|m|q|v|z] [-c count] [-w size] [-p path] [-n days] [-f filter_type] <JOBID>\n",
    .help = "Show what the logs on this host say about jobs.\n"
            "\n"
            "  -n DAYS   how many days to search, counting today; 1 by default\n"
            "  -p DIR    the home that holds the logs\n"
            "  -a -s     leave out the accounting log; the server's\n"
            "  -m -l     leave out the mom's log; the scheduler's\n"
            "  -f CLASS  leave out error, system, admin, job, job_usage, security, sched,\n"
            "            debug or debug2 events, or those in a hexadecimal mask\n"
            "  -c COUNT  show a message once if it comes this often; 15 by default\n"
            "  -z        show every message\n"
            "  -w WIDTH  fold lines at this width\n"
            "  -q, -v    say less, or more, about the files searched\n",
    .is_for_operators = true,
};

static const struct {
    char option, source;
    const char *folder;
} logs[] = {
    {'a', 'A', "server_priv/accounting"}, {'s', 'S', "server_logs"}, {'m', 'M', "mom_logs"}, {'l', 'L', "sched_logs"}};

struct options {
    const char *home;
    unsigned days;
    int verbosity;
    bool skips[G_N_ELEMENTS(logs)];
    struct trace_layout layout;
};

static unsigned number_in(const char *text, unsigned base, unsigned most, int option)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(text, base, 0, most, &number, NULL))
        synopsis_illegal_value(&synopsis, option);
    return (unsigned)number;
}

static unsigned classes_in(const char *text)
{
    static const char *const names[] = {"error",    "system", "admin", "job",   "job_usage",
                                        "security", "sched",  "debug", "debug2"};

    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        if (strcmp(text, names[bit]) == 0)
            return 1U << bit;
    return number_in(g_str_has_prefix(text, "0x") ? text + 2 : text, 16, G_MAXUINT, 'f');
}

static struct options read_options(int argc, char **argv)
{
    struct winsize window = {0};
    bool shows_all = false;

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);

    struct options options = {home_choose(NULL), 1, USUAL, .layout = {window.ws_col, 0, EXCESSIVE_COUNT}};
    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "qzvamslw:p:n:f:c:")) != -1;) {
        for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
            options.skips[i] |= option == logs[i].option;
        if (option == 'q' || option == 'v')
            options.verbosity = option == 'q' ? QUIET : VERBOSE;
        else if (option == 'z')
            shows_all = !shows_all;
        else if (option == 'p')
            options.home = optarg;
        else if (option == 'n')
            options.days = number_in(optarg, 10, MAX_DAYS, option);
        else if (option == 'w')
            options.layout.width = number_in(optarg, 10, G_MAXINT, option);
        else if (option == 'c')
            options.layout.excessive = number_in(optarg, 10, G_MAXINT, option);
        else if (option == 'f')
            options.layout.hidden_classes |= classes_in(optarg);
    }
    if (optind == argc)
        synopsis_misused(&synopsis);
    if (shows_all)
        options.layout.excessive = 0;
    return options;
}

static bool read_packed(struct trace *trace, FILE *file, char source, bool *found, GError **error)
{
    const char *const command[] = {"gzip", "-dc", NULL};
    int output, status = 0;
    GPid child;

    if (!g_spawn_async_with_pipes_and_fds(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                          NULL, fileno(file), -1, -1, NULL, NULL, 0, &child, NULL, &output, NULL,
                                          error))
        return false;

    FILE *unpacked = fdopen(output, "r");
    *found = trace_read(trace, unpacked, source);
    fclose(unpacked);
    waitpid(child, &status, 0);
    return status == 0 || fail(error, "gzip could not read all of it");
}

static void search_file(struct trace *trace, const char *path, char source, int verbosity)
{
    g_autoptr(GError) error = NULL;
    FILE *file = fopen(path, "re");
    bool found = false;

    if (file && g_str_has_suffix(path, ".gz"))
        read_packed(trace, file, source, &found, &error);
    else if (file)
        found = trace_read(trace, file, source);
    if (!file || ferror(file))
        fail(&error, "%s", strerror(errno));
    if (file)
        fclose(file);
    if (verbosity == VERBOSE || (verbosity == USUAL && (error || !found)))
        output_error("%s: %s\n", path,
                     error   ? error->message
                     : found ? "Successfully located matching job records"
                             : "No matching job records located");
}

/* A log that was rolled has older parts beside it, the oldest with the highest number. */
static void search_day(struct trace *trace, const char *path, char source, int verbosity)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    glob_t parts = {0};

    for (const char *at = path; *at; at++)
        g_string_append_printf(pattern, *at == '/' ? "%c" : "\\%c", *at);
    glob(g_string_append(pattern, ".*")->str, 0, NULL, &parts);
    for (size_t i = parts.gl_pathc; i-- > 0;)
        search_file(trace, parts.gl_pathv[i], source, verbosity);
    globfree(&parts);
    search_file(trace, path, source, verbosity);
}

static void show_job(const char *job, const struct options *options)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct trace *trace = trace_new(job);
    struct tm day;

    localtime_r(&(time_t){time(NULL)}, &day);
    for (unsigned age = 0; age < options->days; age++, day.tm_mday--) {
        day.tm_hour = NOON; /* so that a change of summer time skips no day */
        mktime(&day);
        for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
            g_autofree char *path = g_strdup_printf("%s/%s/%04d%02d%02d", options->home, logs[i].folder,
                                                    day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
            if (!options->skips[i])
                search_day(trace, path, logs[i].source, options->verbosity);
        }
    }
    trace_write(trace, &options->layout, out);
    output_flush(out);
    trace_free(trace);
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);

    for (int i = optind; i < argc; i++)
        show_job(argv[i], &options);
    return EXIT_SUCCESS;
}
