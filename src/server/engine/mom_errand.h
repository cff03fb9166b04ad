/* Batch requests for one mom, each sent when the one before has been answered. No I/O: a transport carries them. */
#pragma once

#include "address.h"
#include "batch.h"

/* A mom's reply. */
struct mom_answer {
    int code;
    char *text;
    GPtrArray *attributes; /* of the first object of a status reply; else NULL */
};

/* Reads a whole reply or, on DIS_SHORT, nothing. */
enum dis_result mom_answer_read(struct mom_answer *answer, struct dis_reader *in);
void mom_answer_clear(struct mom_answer *answer);

struct mom_errand {
    uint64_t link; /* the keyed connection to use; with 0, connect to `endpoint` */
    struct endpoint endpoint;
    GPtrArray *requests;   /* of GBytes */
    bool copies_files;     /* so a reply may take very long */
    bool ignores_refusals; /* and goes on with the next request */

    guint answered;           /* how many replies have been taken */
    struct mom_answer answer; /* the last of them */
    char *failure;            /* why the rest were not answered, unless the mom refused one */
    bool may_have_arrived;    /* the request that was not answered */

    void (*done)(struct mom_errand *errand); /* called once, on any thread */
    void *data;
};

void mom_errand_add(struct mom_errand *errand, struct batch_request request);

/* Takes over the answer. Returns the next request to send, or NULL if the errand is over. */
GBytes *mom_errand_take_answer(struct mom_errand *errand, struct mom_answer answer);

/* Notes the failure, and calls `done`. */
void mom_errand_fail(struct mom_errand *errand, const char *failure, bool may_have_arrived);

/* How long to wait for a reply. */
int mom_errand_patience_seconds(const struct mom_errand *errand);

/* The error for a client, or NULL if every request succeeded. */
GError *mom_errand_error(const struct mom_errand *errand, const char *node);

void mom_errand_clear(struct mom_errand *errand);
