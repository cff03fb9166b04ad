#include "output.h"
#include "environment.h"
#include "error.h"
#include "transfer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAMS = 2, DEFAULT_UMASK = 077, LINE_SECONDS = 5 };

struct stream {
    const struct output *output;
    const char *suffix;
    char *path;        /* where it is written; NULL if it is joined to the other */
    char *destination; /* NULL unless `path` is in the spool */
};

struct output {
    const struct order *order;
    const struct account *account;
    struct stream streams[STREAMS];
};

struct line {
    const char *path, *text;
};

/* NAME.o7 in the user's home, as Torque names it. */
static char *kept_path(const struct output *output, char letter)
{
    const char *id = output->order->id;
    g_autofree char *name = g_path_get_basename(order_attribute(output->order, "Job_Name"));

    return g_strdup_printf("%s/%s.%c%.*s", output->account->home, name, letter, (int)strspn(id, G_CSET_DIGITS), id);
}

static struct stream plan_stream(const struct output *output, char letter, const char *attribute, const char *suffix,
                                 GStrv environment)
{
    const char *join = order_attribute(output->order, "Join_Path");
    g_autofree char *destination = environment_expand(environment, order_attribute(output->order, attribute));
    struct stream stream = {.output = output, .suffix = suffix};

    if (g_str_equal(join, letter == 'o' ? "eo" : "oe"))
        return stream;
    if (strchr(order_attribute(output->order, "Keep_Files"), letter) || !*destination) {
        stream.path = kept_path(output, letter);
    } else if (g_str_equal(destination, "/dev/null") || g_str_has_suffix(destination, ":/dev/null")) {
        stream.path = g_strdup("/dev/null");
    } else {
        stream.path = order_path(output->order, "spool", suffix);
        stream.destination = g_steal_pointer(&destination);
    }
    return stream;
}

struct output *output_new(const struct order *order, const struct account *account, GStrv environment)
{
    struct output *output = g_new(struct output, 1);

    *output = (struct output){.order = order, .account = account};
    output->streams[0] = plan_stream(output, 'o', "Output_Path", ".OU", environment);
    output->streams[1] = plan_stream(output, 'e', "Error_Path", ".ER", environment);
    return output;
}

void output_free(struct output *output)
{
    for (int i = 0; i < STREAMS; i++) {
        g_free(output->streams[i].path);
        g_free(output->streams[i].destination);
    }
    g_free(output);
}

mode_t output_umask(const struct order *order)
{
    const char *text = order_attribute(order, "umask");

    return *text ? (mode_t)strtoul(text, NULL, 0) & ACCESSPERMS : DEFAULT_UMASK;
}

/* Anyone can write to the spool of a home that Torque made, so nothing that is found there is opened. */
static bool create_spool_file(const struct output *output, const char *path, GError **error)
{
    unlink(path);

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool made = (fd >= 0 && fchmod(fd, 0600 | (DEFFILEMODE & ~output_umask(output->order))) == 0 &&
                 (geteuid() != 0 || fchown(fd, output->account->uid, output->account->gid) == 0)) ||
                fail_errno(error, "cannot make %s", path);

    close(fd);
    return made;
}

bool output_create(const struct output *output, GError **error)
{
    for (int i = 0; i < STREAMS; i++)
        if (output->streams[i].destination && !create_spool_file(output, output->streams[i].path, error))
            return false;
    return true;
}

static const char *path_of(const struct output *output, int stream)
{
    int index = stream == STDERR_FILENO;

    return output->streams[index].path ? output->streams[index].path : output->streams[!index].path;
}

bool output_attach(const struct output *output, GError **error)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        int fd = open(path_of(output, stream), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, DEFFILEMODE);
        if (fd < 0 || dup2(fd, stream) < 0)
            return fail_errno(error, "cannot open %s", path_of(output, stream));
    }
    return true;
}

/* The alarm keeps a hung file system from holding up the shepherd. */
static void write_line(const void *data, GString *trouble G_GNUC_UNUSED)
{
    const struct line *line = data;

    alarm(LINE_SECONDS);
    dprintf(open(line->path, O_WRONLY | O_APPEND | O_NOCTTY), "%s%s", line->text,
            g_str_has_suffix(line->text, "\n") ? "" : "\n");
}

void output_add_line(const struct output *output, int stream, const char *line)
{
    g_autoptr(GString) ignored = g_string_new(NULL);

    account_run(output->account, write_line, &(struct line){path_of(output, stream), line}, ignored);
}

static void copy_stream(const void *data, GString *trouble)
{
    const struct stream *stream = data;
    g_autoptr(GError) error = NULL;

    if (!transfer_copy(stream->output->order, stream->output->account, stream->path, stream->destination, true, &error))
        account_add_trouble(trouble, error->message);
}

static void keep_undelivered(const struct stream *stream, GString *trouble)
{
    g_autofree char *path = order_path(stream->output->order, "undelivered", stream->suffix);

    g_string_append_printf(trouble, " (it is kept as %s on %s)", rename(stream->path, path) == 0 ? path : stream->path,
                           order_setting(stream->output->order, "node"));
}

void output_deliver(const struct output *output, GString *trouble)
{
    for (const struct stream *stream = output->streams; stream < output->streams + STREAMS; stream++) {
        if (!stream->destination || lstat(stream->path, &(struct stat){0}) < 0)
            continue;
        if (account_run(output->account, copy_stream, stream, trouble))
            unlink(stream->path);
        else
            keep_undelivered(stream, trouble);
    }
}

void output_discard(const struct output *output)
{
    for (int i = 0; i < STREAMS; i++)
        if (output->streams[i].destination)
            unlink(output->streams[i].path);
}
