/* A server's connection, as the requests that come on it see it. */
#pragma once

#include "batch.h"
#include "mom.h"

typedef void caller_sender(void *connection, uint32_t tag, const GString *reply);

struct caller {
    struct mom *mom;
    struct link *link;    /* to that server */
    GHashTable *arriving; /* id to struct arrival: the jobs that it has not committed yet */
    caller_sender *send;
    void *connection; /* NULL once it has ended */
    unsigned references;
};

struct arrival {
    struct order *order;
    GString *script;
};

struct caller *caller_new(struct mom *mom, struct link *link, caller_sender *send, void *connection);

/* The connection has ended. The arriving jobs are dropped, and so are the replies that are still owed. */
void caller_end(struct caller *caller);

/* A reply that is owed. Each of the calls that answer it frees it. */
struct ticket;

struct ticket *ticket_new(struct caller *caller, uint32_t tag);
void ticket_answer_bytes(struct ticket *ticket, const GString *reply);
void ticket_answer(struct ticket *ticket, enum batch_choice choice, const char *text);
void ticket_refuse(struct ticket *ticket, const GError *error);
