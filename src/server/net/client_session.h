/* What the files that serve a client's connection share. */
#pragma once

#include "admin/request.h"
#include "engine/job_listing.h"
#include "error.h"
#include "net/identity.h"
#include "nodes/listing.h"

struct client_session;

/* Goes on with the request in hand, writing to `out`. */
typedef enum step client_stage(struct client_session *session, GString *out);

struct client_session {
    struct connection *connection;
    struct batch_decoder decoder;
    client_stage *next; /* NULL between requests */
    struct identity identity;
    enum privilege privilege;
    struct listing *nodes;
    struct job_listing *jobs;
    struct admin_request change;
    GError *error; /* from a worker */

    struct submission submission;
    bool commits_itself; /* it began with BATCH_QUEUE_JOB_2 */
    char *committed_id;  /* of the last one */
};

static inline struct server *session_server(const struct client_session *session)
{
    return session->connection->loop->server;
}

/* Ends the request, first writing `error` as its reply unless that is NULL. */
enum step session_finish(struct client_session *session, GString *out, const GError *error);

/* Logs the cause, answers with it, and closes. */
enum step session_turn_away(struct client_session *session, GString *out, enum pbs_code code, const char *cause);

/* Serves the request of a known client. */
enum step session_serve(struct client_session *session, GString *out);

/* Fills `change` for the request in hand. Once it has been handed on and is done, `then` is called. */
struct admin_request *session_prepare_change(struct client_session *session, client_stage *then);

/* Ends the request with the reply in `change`. */
enum step session_finish_change(struct client_session *session, GString *out);

/* client_proof.c: how a client proves who it is. The last calls session_serve if it has. */
client_stage proof_take_voucher, proof_take_munge, proof_require;

/* client_submit.c */
client_stage submit_begin, submit_take_chunk, submit_take_commit;

/* Whether a job must be committed before the request in hand is served; submit_conclude then does both. */
bool submit_is_concluded_by_request(const struct client_session *session);
client_stage submit_conclude;
void submit_forget(struct client_session *session);
