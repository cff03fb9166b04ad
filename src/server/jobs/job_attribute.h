/* The attributes that a job can have: Torque 6.1.3's, in its listing order, and then our own. */
#pragma once

#include "catalog.h"

enum job_attribute_flag {
    JOB_AT_SUBMIT = 1 << 0,     /* its owner may give it at submission */
    JOB_AT_ALTER = 1 << 1,      /* and change it until the job starts */
    JOB_AT_ALTER_RUN = 1 << 2,  /* and after that */
    JOB_BY_OPERATOR = 1 << 3,   /* the three above hold only for operators */
    JOB_FROM_MOM = 1 << 4,      /* the job's mom may set it */
    JOB_TO_MOM = 1 << 5,        /* it is sent to the mom */
    JOB_TO_NEW_MOM = 1 << 6,    /* the same, but a mom before 6.1 may refuse the job for it */
    JOB_FOR_OPERATORS = 1 << 7, /* only they see it */
    JOB_PRIVATE = 1 << 8,       /* only they and its owner see it */
    JOB_INTERNAL = 1 << 9,      /* nobody sees it */
    JOB_DERIVED = 1 << 10,      /* worked out for each listing, and never set */
};

#define JOB_USER (JOB_AT_SUBMIT | JOB_AT_ALTER)
#define JOB_USER_ALWAYS (JOB_USER | JOB_AT_ALTER_RUN)

/* X(identifier, name, type, flags). The names are the stored form too, so they never change. */
#define JOB_ATTRIBUTES(X)                                                                                              \
    X(NAME, "Job_Name", TEXT, JOB_USER_ALWAYS | JOB_TO_MOM)                                                            \
    X(OWNER, "Job_Owner", TEXT, JOB_TO_MOM)                                                                            \
    X(RESOURCES_USED, "resources_used", RESOURCES, JOB_FROM_MOM)                                                       \
    X(STATE, "job_state", TEXT, JOB_DERIVED)                                                                           \
    X(QUEUE, "queue", TEXT, JOB_TO_MOM)                                                                                \
    X(SERVER, "server", TEXT, JOB_TO_MOM)                                                                              \
    X(ACCOUNT, "Account_Name", TEXT, JOB_USER | JOB_TO_MOM)                                                            \
    X(CHECKPOINT, "Checkpoint", TEXT, JOB_USER_ALWAYS | JOB_TO_MOM)                                                    \
    X(CTIME, "ctime", NUMBER, 0)                                                                                       \
    X(DEPEND, "depend", TEXT, JOB_USER)                                                                                \
    X(ERROR_PATH, "Error_Path", TEXT, JOB_USER_ALWAYS | JOB_TO_MOM)                                                    \
    X(EXEC_HOST, "exec_host", TEXT, JOB_TO_MOM)                                                                        \
    X(EXEC_PORT, "exec_port", TEXT, JOB_TO_MOM)                                                                        \
    X(EXEC_GPUS, "exec_gpus", TEXT, JOB_TO_MOM)                                                                        \
    X(EXECUTION_TIME, "Execution_Time", NUMBER, JOB_USER)                                                              \
    X(GROUP_LIST, "group_list", LIST, JOB_USER)                                                                        \
    X(HOLD_TYPES, "Hold_Types", TEXT, JOB_USER_ALWAYS)                                                                 \
    X(INTERACTIVE, "interactive", NUMBER, JOB_AT_SUBMIT | JOB_TO_MOM)                                                  \
    X(JOIN_PATH, "Join_Path", TEXT, JOB_USER | JOB_TO_MOM)                                                             \
    X(KEEP_FILES, "Keep_Files", TEXT, JOB_USER | JOB_TO_MOM)                                                           \
    X(MAIL_POINTS, "Mail_Points", TEXT, JOB_USER_ALWAYS)                                                               \
    X(MAIL_USERS, "Mail_Users", LIST, JOB_USER_ALWAYS)                                                                 \
    X(MTIME, "mtime", NUMBER, 0)                                                                                       \
    X(OUTPUT_PATH, "Output_Path", TEXT, JOB_USER_ALWAYS | JOB_TO_MOM)                                                  \
    X(PRIORITY, "Priority", NUMBER, JOB_USER_ALWAYS)                                                                   \
    X(QTIME, "qtime", NUMBER, 0)                                                                                       \
    X(RERUNABLE, "Rerunable", FLAG, JOB_USER_ALWAYS)                                                                   \
    X(RESOURCES, "Resource_List", RESOURCES, JOB_USER_ALWAYS | JOB_TO_MOM)                                             \
    X(SESSION_ID, "session_id", NUMBER, JOB_FROM_MOM)                                                                  \
    X(SHELL_PATH_LIST, "Shell_Path_List", LIST, JOB_USER_ALWAYS | JOB_TO_MOM)                                          \
    X(STAGE_IN, "stagein", LIST, JOB_USER | JOB_TO_MOM)                                                                \
    X(STAGE_OUT, "stageout", LIST, JOB_USER | JOB_TO_MOM)                                                              \
    X(SUBSTATE, "substate", NUMBER, JOB_DERIVED | JOB_FOR_OPERATORS)                                                   \
    X(USER_LIST, "User_List", LIST, JOB_USER)                                                                          \
    X(VARIABLES, "Variable_List", LIST, JOB_USER_ALWAYS | JOB_TO_MOM | JOB_PRIVATE)                                    \
    X(EUSER, "euser", TEXT, JOB_TO_MOM)                                                                                \
    X(EGROUP, "egroup", TEXT, JOB_TO_MOM)                                                                              \
    X(HASHNAME, "hashname", TEXT, JOB_TO_MOM | JOB_FOR_OPERATORS)                                                      \
    X(HOP_COUNT, "hop_count", NUMBER, JOB_INTERNAL)                                                                    \
    X(QUEUE_RANK, "queue_rank", NUMBER, JOB_FOR_OPERATORS)                                                             \
    X(QUEUE_TYPE, "queue_type", TEXT, 0)                                                                               \
    X(SCHED_HINT, "sched_hint", TEXT, JOB_USER_ALWAYS | JOB_BY_OPERATOR | JOB_FROM_MOM)                                \
    X(COMMENT, "comment", TEXT, JOB_USER_ALWAYS | JOB_BY_OPERATOR | JOB_FROM_MOM)                                      \
    X(ALT_ID, "alt_id", TEXT, JOB_FROM_MOM)                                                                            \
    X(ETIME, "etime", NUMBER, 0)                                                                                       \
    X(EXIT_STATUS, "exit_status", NUMBER, 0)                                                                           \
    X(FORWARD_X11, "forward_x11", TEXT, JOB_USER | JOB_TO_MOM | JOB_FOR_OPERATORS)                                     \
    X(SUBMIT_ARGS, "submit_args", TEXT, JOB_AT_SUBMIT)                                                                 \
    X(ARRAY_ID, "job_array_id", NUMBER, 0)                                                                             \
    X(ARRAY_REQUEST, "job_array_request", TEXT, JOB_AT_SUBMIT)                                                         \
    X(UMASK, "umask", NUMBER, JOB_USER | JOB_TO_MOM)                                                                   \
    X(START_TIME, "start_time", NUMBER, JOB_TO_MOM)                                                                    \
    X(WALLTIME_REMAINING, "Walltime", RESOURCES, JOB_DERIVED)                                                          \
    X(START_COUNT, "start_count", NUMBER, 0)                                                                           \
    X(CHECKPOINT_DIR, "checkpoint_dir", TEXT, JOB_USER | JOB_TO_MOM)                                                   \
    X(CHECKPOINT_NAME, "checkpoint_name", TEXT, JOB_USER_ALWAYS | JOB_TO_MOM)                                          \
    X(FAULT_TOLERANT, "fault_tolerant", FLAG, JOB_USER_ALWAYS | JOB_TO_MOM)                                            \
    X(COMP_TIME, "comp_time", NUMBER, 0)                                                                               \
    X(JOB_TYPE, "jobtype", TEXT, JOB_USER | JOB_TO_MOM)                                                                \
    X(INTERACTIVE_COMMAND, "inter_cmd", TEXT, JOB_USER | JOB_TO_MOM)                                                   \
    X(RADIX, "job_radix", NUMBER, JOB_USER | JOB_TO_MOM)                                                               \
    X(TOTAL_RUNTIME, "total_runtime", TEXT, 0)                                                                         \
    X(PROXY_USER, "proxy_user", TEXT, JOB_AT_SUBMIT)                                                                   \
    X(NODE_EXCLUSIVE, "node_exclusive", FLAG, JOB_USER | JOB_TO_MOM)                                                   \
    X(SUBMIT_HOST, "submit_host", TEXT, JOB_AT_SUBMIT)                                                                 \
    X(INIT_WORK_DIR, "init_work_dir", TEXT, JOB_AT_SUBMIT)                                                             \
    X(GPU_FLAGS, "gpu_flags", NUMBER, JOB_TO_MOM)                                                                      \
    X(ARGUMENTS, "job_arguments", TEXT, JOB_USER | JOB_TO_MOM)                                                         \
    X(RESERVATION_ID, "reservation_id", TEXT, JOB_USER)                                                                \
    X(EXEC_MICS, "exec_mics", TEXT, JOB_TO_MOM)                                                                        \
    X(REQUEST_VERSION, "request_version", NUMBER, JOB_AT_SUBMIT | JOB_TO_NEW_MOM)                                      \
    X(TASK_REQUEST, "req_information", TEXT, JOB_AT_SUBMIT)                                                            \
    X(COPY_ON_RERUN, "copy_on_rerun", NUMBER, JOB_USER | JOB_TO_NEW_MOM)                                               \
    X(USER_KILL_DELAY, "user_kill_delay", NUMBER, JOB_USER | JOB_TO_NEW_MOM)                                           \
    X(IDLE_SLOT_LIMIT, "idle_slot_limit", NUMBER, JOB_USER)                                                            \
    X(L_REQUEST, "L_Request", TEXT, JOB_AT_SUBMIT)                                                                     \
    X(EXTENSION, "x", TEXT, JOB_USER)                                                                                  \
    /* All that its euser belongs to, for queue ACLs. */                                                               \
    X(GROUPS, "muster_groups", LIST, JOB_INTERNAL)                                                                     \
    /* The names of the host that it came from, for the same. */                                                       \
    X(HOST_NAMES, "muster_host_names", LIST, JOB_INTERNAL)                                                             \
    /* Its first mom's address, and whether that mom is from before 6.1. */                                            \
    X(MOM_ADDRESS, "muster_mom_address", TEXT, JOB_INTERNAL)                                                           \
    X(MOM_IS_OLD, "muster_mom_is_old", FLAG, JOB_INTERNAL)                                                             \
    /* A node may have had it, even if none is known to. */                                                            \
    X(WAS_SENT, "muster_was_sent", FLAG, JOB_INTERNAL)                                                                 \
    /* "delete" or "rerun", once that has been asked of a job on a node; and when SIGKILL is due. */                   \
    X(STOP, "muster_stop", TEXT, JOB_INTERNAL)                                                                         \
    X(KILL_AT, "muster_kill_at", NUMBER, JOB_INTERNAL)                                                                 \
    /* After a start that failed: the node to avoid if there is another, and when our scheduler may try again. */      \
    X(FAILED_NODE, "muster_failed_node", TEXT, JOB_INTERNAL)                                                           \
    X(FAILED_STARTS, "muster_failed_starts", NUMBER, JOB_INTERNAL)                                                     \
    X(RETRY_AT, "muster_retry_at", NUMBER, JOB_INTERNAL)                                                               \
    /* A member that waits for its array's slot limit. */                                                              \
    X(SLOT_HELD, "muster_slot_held", FLAG, JOB_INTERNAL)                                                               \
    /* Of an array: its members, and how many of them have started, ended with 0, and ended otherwise. */              \
    X(ARRAY_SIZE, "muster_array_size", NUMBER, JOB_INTERNAL)                                                           \
    X(ARRAY_STARTED, "muster_array_started", NUMBER, JOB_INTERNAL)                                                     \
    X(ARRAY_SUCCEEDED, "muster_array_succeeded", NUMBER, JOB_INTERNAL)                                                 \
    X(ARRAY_FAILED, "muster_array_failed", NUMBER, JOB_INTERNAL)                                                       \
    X(ARRAY_SLOT_LIMIT, "muster_array_slot_limit", NUMBER, JOB_INTERNAL)

enum job_attribute {
#define X(identifier, name, type, flags) JOB_##identifier,
    JOB_ATTRIBUTES(X)
#undef X
        JOB_ATTRIBUTE_COUNT
};

struct job_attribute_info {
    struct span name;
    enum catalog_type type;
    unsigned flags;
};

extern const struct job_attribute_info job_attributes[JOB_ATTRIBUTE_COUNT];

/* Ignores letter case, as Torque does. */
bool job_attribute_find(struct span name, enum job_attribute *attribute);
