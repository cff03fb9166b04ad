#include "log.h"

#include "error.h"
#include "throttle.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME = 255, MAX_MESSAGE = 4096, SECONDS_A_DAY = 24 * 60 * 60, DATE_LENGTH = 8 };

static const char *const object_names[] = {[LOG_OBJECT_SERVER] = "Svr",
                                           [LOG_OBJECT_QUEUE] = "Que",
                                           [LOG_OBJECT_REQUEST] = "Req",
                                           [LOG_OBJECT_NODE] = "node",
                                           [LOG_OBJECT_JOB] = "Job"};

/* Apart from the rest, so that a line which is not wanted takes no lock. */
static atomic_uint wanted_classes = UINT_MAX;

static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char *daemon;
    char *folder; /* NULL unless there is a file a day */
    char *path;   /* NULL while lines go to stderr */
    char date[DATE_LENGTH + 1];
    int fd;
    bool failing;
    struct log_policy policy;
} output = {.fd = STDERR_FILENO};

/* A lock of its own, so that a line which is left out never waits for the disk. */
static pthread_mutex_t throttle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct throttle *throttle;

struct moment {
    struct tm local;
    int milliseconds;
    char date[DATE_LENGTH + 1];
};

static struct moment moment_now(void)
{
    gint64 microseconds = g_get_real_time();
    time_t seconds = microseconds / G_USEC_PER_SEC;
    struct moment now = {.milliseconds = (int)(microseconds / 1000 % 1000)};

    localtime_r(&seconds, &now.local);
    strftime(now.date, sizeof now.date, "%Y%m%d", &now.local);
    return now;
}

/* If this fails, the file in use stays. */
static bool switch_to(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0644);

    if (fd < 0)
        return false;
    if (output.path)
        close(output.fd);
    output.fd = fd;

    char *copy = g_strdup(path);
    g_free(output.path);
    output.path = copy;
    return true;
}

/* Only YYYYMMDD and YYYYMMDD.N are ours to delete. */
static bool is_log_name(const char *name)
{
    static const char digits[] = "0123456789";

    if (strspn(name, digits) != DATE_LENGTH)
        return false;
    name += DATE_LENGTH;
    return !name[0] || (name[0] == '.' && name[1] && !name[1 + strspn(name + 1, digits)]);
}

static void remove_old_files(void)
{
    g_autoptr(GDir) folder = output.folder && output.policy.keep_days ? g_dir_open(output.folder, 0, NULL) : NULL;
    time_t oldest_kept = time(NULL) - (time_t)output.policy.keep_days * SECONDS_A_DAY;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(output.folder, name, NULL);
        struct stat status;

        if (is_log_name(name) && strcmp(path, output.path) != 0 && lstat(path, &status) == 0 &&
            status.st_mtime < oldest_kept)
            unlink(path);
    }
}

static bool switch_to_day(const struct moment *now)
{
    g_autofree char *path = g_build_filename(output.folder, now->date, NULL);

    if (!switch_to(path))
        return false;
    g_strlcpy(output.date, now->date, sizeof output.date);
    remove_old_files();
    return true;
}

static char *rolled_path(unsigned age)
{
    return age ? g_strdup_printf("%s.%u", output.path, age) : g_strdup(output.path);
}

static bool has_rolled_file(unsigned age)
{
    g_autofree char *path = rolled_path(age);

    return access(path, F_OK) == 0;
}

/* FILE becomes FILE.1, FILE.1 becomes FILE.2, and so on up to the first gap or the depth. */
static void roll(void)
{
    unsigned last = 1;

    while (last < output.policy.roll_depth && has_rolled_file(last))
        last++;
    for (unsigned age = has_rolled_file(0) ? last : 0; age > 0; age--) {
        g_autofree char *from = rolled_path(age - 1), *to = rolled_path(age);
        rename(from, to);
    }
    switch_to(output.path);
}

static bool is_full(void)
{
    struct stat status;

    return output.path && output.policy.max_size_kb && fstat(output.fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size >= (off_t)output.policy.max_size_kb * 1024;
}

static void append_escaped(GString *line, const char *text, size_t limit, char separator)
{
    for (; *text && limit > 0; text++, limit--)
        if (g_ascii_iscntrl(*text) || *text == separator)
            g_string_append_printf(line, "\\x%02x", (unsigned)*text);
        else
            g_string_append_c(line, *text);
    if (*text)
        g_string_append(line, "...");
}

/* A line that cannot be written is lost, and the daemon goes on. Stderr hears once of each spell of failure. */
static void put(const GString *line)
{
    errno = ENOSPC; /* what a short write means */
    bool failed = write(output.fd, line->str, line->len) != (ssize_t)line->len;

    if (failed && !output.failing && output.path)
        fprintf(stderr, "%s: cannot write to the log: %s\n", output.path, g_strerror(errno));
    output.failing = failed;
}

static void write_line(enum log_class event, enum log_object object, const char *name, const char *message,
                       const char *remark)
{
    int saved_errno = errno;
    char time_text[sizeof "MM/DD/YYYY HH:MM:SS"];

    pthread_mutex_lock(&output_lock);
    struct moment now = moment_now();
    GString *line = g_string_new(NULL);

    strftime(time_text, sizeof time_text, "%m/%d/%Y %H:%M:%S", &now.local);
    g_string_printf(line, "%s.%03d;%02d;%10.10s.%d;%s;", time_text, now.milliseconds, event,
                    output.daemon ? output.daemon : program_invocation_short_name, gettid(), object_names[object]);
    append_escaped(line, name, MAX_NAME, ';');
    g_string_append_c(line, ';');
    append_escaped(line, message, MAX_MESSAGE, '\n');
    g_string_append_printf(line, "%s\n", remark);

    if (output.folder && strcmp(now.date, output.date) != 0)
        switch_to_day(&now);
    if (is_full())
        roll();
    put(line);
    g_string_free(line, true);
    pthread_mutex_unlock(&output_lock);
    errno = saved_errno;
}

bool log_open(const char *daemon, const char *folder, const char *file, GError **error)
{
    g_autofree char *place = g_canonicalize_filename(file ? file : folder, NULL);
    struct moment now = moment_now();

    pthread_mutex_lock(&output_lock);
    output.folder = file ? NULL : g_strdup(place);
    bool opened =
        (file ? switch_to(place) : switch_to_day(&now)) || fail_errno(error, "%s: cannot open the log", place);
    if (opened)
        output.daemon = g_strdup(daemon);
    else
        g_clear_pointer(&output.folder, g_free);
    pthread_mutex_unlock(&output_lock);

    if (opened)
        write_line(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "Log", "Log opened", "");
    return opened;
}

void log_close(void)
{
    if (output.daemon)
        write_line(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "Log", "Log closed", "");

    pthread_mutex_lock(&output_lock);
    if (output.path)
        close(output.fd);
    output.fd = STDERR_FILENO;
    g_clear_pointer(&output.daemon, g_free);
    g_clear_pointer(&output.folder, g_free);
    g_clear_pointer(&output.path, g_free);
    pthread_mutex_unlock(&output_lock);

    pthread_mutex_lock(&throttle_lock);
    g_clear_pointer(&throttle, throttle_free);
    pthread_mutex_unlock(&throttle_lock);
}

void log_reopen(void)
{
    pthread_mutex_lock(&output_lock);
    int failure = output.path && !switch_to(output.path) ? errno : 0;
    pthread_mutex_unlock(&output_lock);

    if (failure)
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "Log", "cannot open the log again: %s", g_strerror(failure));
}

void log_set_policy(struct log_policy policy)
{
    wanted_classes = policy.classes | LOG_CLASS_ERROR;

    pthread_mutex_lock(&output_lock);
    bool expiry_changed = policy.keep_days != output.policy.keep_days;
    output.policy = policy;
    if (expiry_changed)
        remove_old_files();
    pthread_mutex_unlock(&output_lock);
}

void log_event(enum log_class event, enum log_object object, const char *name, const char *format, ...)
{
    va_list arguments;

    if (!(event & wanted_classes))
        return;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_line(event, object, name, message, "");
}

static struct throttle_verdict judge(const char *name, const char *cause)
{
    pthread_mutex_lock(&throttle_lock);
    if (!throttle)
        throttle = throttle_new();
    struct throttle_verdict verdict = throttle_judge(throttle, name, cause, g_get_monotonic_time() / G_USEC_PER_SEC);
    pthread_mutex_unlock(&throttle_lock);
    return verdict;
}

void log_throttled(enum log_class event, enum log_object object, const char *name, const char *cause,
                   const char *format, ...)
{
    va_list arguments;

    if (!(event & wanted_classes))
        return;
    struct throttle_verdict verdict = judge(name, cause);
    if (!verdict.write)
        return;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *remark = verdict.repeats ? g_strdup_printf(" (%lu more like it left out)", verdict.repeats) : NULL;
    write_line(event, object, name, message, remark ? remark : "");
    if (verdict.others)
        log_event(event, LOG_OBJECT_SERVER, "Log", "%lu other lines about peers were left out", verdict.others);
}
