/* Requests and replies of the batch protocol, which clients speak to the server and the server to moms. No I/O. */
#pragma once

#include "attribute.h"

enum { BATCH_VERSION = 2, BATCH_SERVER_PORT = 15001, BATCH_MAX_REQUEST = 1 << 20, BATCH_MAX_ATTRIBUTES = 4096 };

/* A script is sent in chunks of this size; a shorter one is the last. */
enum { BATCH_CHUNK_SIZE = 65536 };

/* Beside each is what it puts in the fields of struct batch_request. All but BATCH_DISCONNECT may have an extension. */
enum batch_type {
    BATCH_QUEUE_JOB = 1,         /* name (empty from a client), text (the destination), attributes */
    BATCH_JOB_SCRIPT = 3,        /* number (of the chunk), name, data */
    BATCH_READY_TO_COMMIT = 4,   /* name */
    BATCH_COMMIT = 5,            /* name */
    BATCH_DELETE_JOB = 6,        /* as BATCH_MANAGER */
    BATCH_HOLD_JOB = 7,          /* as BATCH_MANAGER */
    BATCH_LOCATE_JOB = 8,        /* name */
    BATCH_MANAGER = 9,           /* command, object, name, attributes */
    BATCH_MESSAGE_JOB = 10,      /* name, number (1 stdout, 2 stderr), text */
    BATCH_MODIFY_JOB = 11,       /* as BATCH_MANAGER */
    BATCH_MOVE_JOB = 12,         /* name, text (the destination) */
    BATCH_RELEASE_JOB = 13,      /* as BATCH_MANAGER */
    BATCH_RERUN_JOB = 14,        /* name */
    BATCH_RUN_JOB = 15,          /* name, text (where) */
    BATCH_SELECT_JOBS = 16,      /* criteria */
    BATCH_SHUTDOWN = 17,         /* number (the manner) */
    BATCH_SIGNAL_JOB = 18,       /* name, text (the signal) */
    BATCH_STATUS_JOB = 19,       /* name, attributes (those wanted; none means all) */
    BATCH_STATUS_QUEUE = 20,     /* the same */
    BATCH_STATUS_SERVER = 21,    /* the same */
    BATCH_RUN_JOB_ASYNC = 23,    /* as BATCH_RUN_JOB */
    BATCH_RESOURCE_QUERY = 24,   /* number (a handle), strings */
    BATCH_MODIFY_JOB_ASYNC = 28, /* as BATCH_MANAGER */
    BATCH_QUEUE_JOB_2 = 29,      /* as BATCH_QUEUE_JOB, but no commit follows */
    BATCH_COMMIT_2 = 30,         /* name */
    BATCH_JOB_SCRIPT_2 = 31,     /* as BATCH_JOB_SCRIPT */
    BATCH_AUTHEN_USER = 49,      /* number (the port to vouch for) */
    BATCH_ORDER_JOBS = 50,       /* name, text (the other job) */
    BATCH_SELECT_STATUS = 51,    /* criteria */
    BATCH_COPY_FILES = 54,       /* name, files */
    BATCH_DELETE_FILES = 55,     /* name, files */
    BATCH_JOB_OBIT = 56,         /* name, exit_status, attributes */
    BATCH_STATUS_NODE = 58,      /* as BATCH_STATUS_JOB */
    BATCH_DISCONNECT = 59,
    BATCH_SIGNAL_JOB_ASYNC = 60,   /* as BATCH_SIGNAL_JOB */
    BATCH_AUTHEN_MUNGE = 61,       /* number (the client's port), text (the credential) */
    BATCH_SELECT_ATTRIBUTES = 64,  /* criteria, attributes (those wanted) */
    BATCH_CHANGE_POWER_STATE = 65, /* number */
    BATCH_MODIFY_NODE = 66,        /* as BATCH_MANAGER */
};

enum batch_command { BATCH_CREATE, BATCH_DELETE, BATCH_SET, BATCH_UNSET };

enum batch_object {
    BATCH_SERVER = 0,
    BATCH_QUEUE = 1,
    BATCH_JOB = 2,
    BATCH_NODE = 3,
    BATCH_REFUSED_SENDER = 100, /* ours, only in the answer to BATCH_WHY */
};

/* The extension that makes BATCH_STATUS_NODE ask why nodes are out of use. The answer starts with a BATCH_SERVER
 * object, which Torque's lacks. Then come the nodes that have reasons, or all that were named, with `state` and `note`;
 * then the refused senders. A reason is the attributes `reason`, `since` and perhaps `remedy`, in that order, with its
 * kind as their resource. */
#define BATCH_WHY "why"

/* Setting this node attribute to "issue" is answered with the text of a new key file; "revoke" forgets the key. */
#define BATCH_MOM_KEY "mom_key"

enum batch_file_kind { BATCH_FILE_OUTPUT = 1, BATCH_FILE_STAGED = 3 };

struct batch_file {
    enum batch_file_kind kind;
    char *local;
    char *remote; /* host:path */
};

struct batch_files {
    char *owner;
    char *user;
    char *group; /* empty for the user's own */
    bool is_outward;
    GArray *list; /* of struct batch_file */
};

/* An empty list, which owns the strings of what is put in it. */
GArray *batch_file_list_new(void);

/* A request uses the fields that its type has. */
struct batch_request {
    enum batch_type type;
    char *user;
    enum batch_command command;
    enum batch_object object;
    char *name;
    char *text;
    GPtrArray *attributes;
    GPtrArray *criteria;
    GPtrArray *strings;
    GBytes *data;
    struct batch_files files;
    uint32_t number;
    int exit_status;
    char *extension; /* or NULL */
};

void batch_request_write(GString *out, const struct batch_request *request);

/* Frees the fields of a decoded request. */
void batch_request_clear(struct batch_request *request);

/* Decodes one request as its bytes arrive. Start with a zeroed struct. */
struct batch_decoder {
    struct batch_request request;
    bool unknown_type; /* why it was DIS_BAD: the end of such a request cannot be found */
    unsigned next_field;
    uint32_t items_left; /* of the list that is being read */
    size_t size;
};

/* On DIS_SHORT, call again with the bytes from `in->at` on. Whatever the result, the caller clears `request`. */
enum dis_result batch_request_decode(struct batch_decoder *decoder, struct dis_reader *in);

enum batch_choice {
    BATCH_NOTHING = 1,
    BATCH_QUEUED = 2, /* this and the next two have the job's id as their text */
    BATCH_READY = 3,
    BATCH_COMMITTED = 4,
    BATCH_SELECTED = 5, /* `object_count` job ids follow, a string each */
    BATCH_STATUS = 6,   /* `object_count` objects follow */
    BATCH_TEXT = 7,
    BATCH_LOCATED = 8,   /* the text is the server's name */
    BATCH_RESOURCES = 9, /* four runs of `object_count` integers follow: available, allocated, reserved, down */
};

struct batch_reply {
    int code;
    enum batch_choice choice;
    struct span text;
    uint32_t object_count;
};

void batch_reply_write(GString *out, const struct batch_reply *reply);
void batch_reply_write_success(GString *out);
void batch_reply_write_error(GString *out, const GError *error);
struct batch_reply batch_reply_read(struct dis_reader *in);

/* The head of an object in a status reply. Its attributes follow. */
struct batch_object_head {
    enum batch_object kind;
    struct span name;
    uint32_t attribute_count;
};

void batch_object_write(GString *out, const struct batch_object_head *head);
struct batch_object_head batch_object_read(struct dis_reader *in);
