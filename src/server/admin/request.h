/* A client's request to change something. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"
#include "nodes/cluster.h"

/* A job that a client is sending. It is first given its id, and committed once its script is whole. */
struct submission {
    struct job *draft;
    char *destination;
    GByteArray *script;
    bool is_whole;
    enum batch_choice choice; /* of the reply to this step */
    bool was_refused;
};

struct admin_request {
    const struct batch_request *batch;
    const char *user;
    const char *author; /* user@host */
    enum privilege privilege;
    bool is_local;                 /* it came by the Unix socket, so the reply crosses no network */
    struct submission *submission; /* for a step of one; else NULL */
    struct mom_origin mom;         /* for an obit */
    bool hangs_up;                 /* set in place of a reply, so that the mom sends its obit again */
    GString *reply;
    void (*done)(void *data); /* called, on any thread, once the reply has been written */
    void *data;
};

/* Replaces whatever reply has been written. */
void admin_request_write_refusal(struct admin_request *request, const GError *error);

/* Ends a request that could not be carried out, whatever it asked. */
void admin_request_refuse(struct admin_request *request, const GError *error);
