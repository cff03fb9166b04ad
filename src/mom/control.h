/* What the mom and a job's shepherd share: the job's folder, and the packets on the socket in it.
 *
 * ID.SC           the script
 * ID.run/order    what to run
 * ID.run/control  the shepherd listens here, so that a mom which has restarted can find it
 * ID.run/result   the shepherd's last news, written before it is sent */
#pragma once

#include "mom_usage.h"

#define CONTROL_FOLDER_SUFFIX ".run"
#define CONTROL_SCRIPT_SUFFIX ".SC"

/* Torque's exit statuses. */
enum job_exit {
    JOB_NOT_STARTED = -1,
    JOB_FAILED_AFTER_FILES = -2,
    JOB_LOST = -4,
    JOB_EXEC_FAILED = -8,
    JOB_OUTPUT_FAILED = -9,
    JOB_OVER_WALLTIME = -11,
    JOB_SIGNALLED = 256, /* plus the signal */
};

enum command_kind {
    COMMAND_SIGNAL, /* number */
    COMMAND_SUSPEND,
    COMMAND_RESUME,
    COMMAND_WALLTIME, /* number, in seconds */
    COMMAND_MESSAGE,  /* number (1 stdout, 2 stderr), text */
    COMMAND_DISCARD,  /* kill the job and deliver nothing */
};

enum { CONTROL_MAX_TEXT = 4096 };

struct command {
    enum command_kind kind;
    uint64_t number;
    char text[CONTROL_MAX_TEXT];
};

/* Each piece of news is the whole state, so any but the last may be lost. */
struct news {
    struct mom_usage usage;
    bool clock_runs; /* walltime is growing */
    bool ended;
    int exit_status; /* JOB_NOT_STARTED until the job's shell has exited */
    int refusal;     /* the error code for the Commit reply, if the job did not start */
    char terminal[CONTROL_MAX_TEXT / 64];
    char trouble[CONTROL_MAX_TEXT];
};

/* Each returns a non-blocking socket, or -1 with errno set. */
int control_listen(const char *folder);
int control_connect(const char *folder);

bool control_send_command(int fd, const struct command *command);
bool control_send_news(int fd, const struct news *news);

/* False at the end of the connection. */
bool control_receive_command(int fd, struct command *command);
bool control_receive_news(int fd, struct news *news);

void control_save_result(const char *folder, const struct news *news);
bool control_load_result(const char *folder, struct news *news);
