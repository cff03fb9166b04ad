/* Requests and replies of the batch protocol, which clients speak to the server and the server to moms. No I/O. */
#pragma once

#include "attribute.h"

enum { BATCH_VERSION = 2, BATCH_SERVER_PORT = 15001, BATCH_MAX_REQUEST = 1 << 20, BATCH_MAX_ATTRIBUTES = 4096 };

enum batch_type {
    BATCH_MANAGER = 9,
    BATCH_SHUTDOWN = 17,
    BATCH_STATUS_QUEUE = 20,
    BATCH_STATUS_SERVER = 21,
    BATCH_AUTHEN_USER = 49,
    BATCH_STATUS_NODE = 58,
    BATCH_DISCONNECT = 59,
    BATCH_CHANGE_POWER_STATE = 65,
    BATCH_MODIFY_NODE = 66,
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

/* A request uses the fields that its type has. */
struct batch_request {
    enum batch_type type;
    char *user;
    enum batch_command command;
    enum batch_object object;
    char *name;
    GPtrArray *attributes; /* those to change, or those wanted; none means all */
    uint32_t number;       /* the port to vouch for, the manner of shutdown, or the power state */
    char *extension;       /* or NULL */
};

void batch_request_write(GString *out, const struct batch_request *request);

/* Frees the fields of a decoded request. */
void batch_request_clear(struct batch_request *request);

/* Decodes one request as its bytes arrive. Start with a zeroed struct. */
struct batch_decoder {
    struct batch_request request;
    bool unknown_type; /* why it was DIS_BAD: the end of such a request cannot be found */
    unsigned next_field;
    uint32_t attributes_left;
    size_t size;
};

/* On DIS_SHORT, call again with the bytes from `in->at` on. Whatever the result, the caller clears `request`. */
enum dis_result batch_request_decode(struct batch_decoder *decoder, struct dis_reader *in);

enum batch_choice { BATCH_NOTHING = 1, BATCH_STATUS = 6, BATCH_TEXT = 7 };

struct batch_reply {
    int code;
    enum batch_choice choice;
    struct span text;      /* BATCH_TEXT */
    uint32_t object_count; /* BATCH_STATUS: that many objects follow */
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
