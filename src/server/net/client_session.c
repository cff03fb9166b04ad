/* A client's side of the batch protocol: one request, one reply, in turn. A stock mom's obit comes this way too. */
#include "net/client_session.h"
#include "admin/admin.h"
#include "config/access.h"
#include "log.h"
#include "net/power.h"
#include "nodes/why.h"

enum { LISTING_CHUNK_BYTES = 64 << 10 };

enum step session_finish(struct client_session *session, GString *out, const GError *error)
{
    if (error)
        batch_reply_write_error(out, error);
    batch_request_clear(&session->decoder.request);
    session->decoder = (struct batch_decoder){0};
    session->next = NULL;
    return STEP_AGAIN;
}

enum step session_turn_away(struct client_session *session, GString *out, enum pbs_code code, const char *cause)
{
    g_autoptr(GError) error = NULL;

    connection_complain(session->connection, cause);
    refuse_because(&error, code, "%s", cause);
    batch_reply_write_error(out, error);
    return STEP_CLOSE;
}

struct admin_request *session_prepare_change(struct client_session *session, client_stage *then)
{
    session->next = then;
    session->change = (struct admin_request){.batch = &session->decoder.request,
                                             .user = session->identity.user,
                                             .author = session->identity.author,
                                             .privilege = session->privilege,
                                             .is_local = session->connection->is_local,
                                             .mom.address = session->connection->peer.address,
                                             .reply = g_string_new(NULL),
                                             .done = connection_resume,
                                             .data = session->connection};
    return &session->change;
}

enum step session_finish_change(struct client_session *session, GString *out)
{
    g_autoptr(GString) reply = g_steal_pointer(&session->change.reply);

    if (session->change.hangs_up)
        return STEP_CLOSE;
    span_append(out, (struct span){reply->str, reply->len});
    return session_finish(session, out, NULL);
}

static enum step list_more(struct client_session *session, GString *out)
{
    session->next = list_more;
    if (session->nodes ? listing_continue(session->nodes, out, LISTING_CHUNK_BYTES)
                       : job_listing_continue(session->jobs, out, LISTING_CHUNK_BYTES))
        return STEP_AGAIN;
    g_clear_pointer(&session->nodes, listing_free);
    g_clear_pointer(&session->jobs, job_listing_free);
    return session_finish(session, out, NULL);
}

static enum step show(struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    struct server *server = session_server(session);
    struct config *config = server_config(server);
    g_autoptr(GError) error = NULL;

    if (request->type == BATCH_STATUS_NODE && g_strcmp0(request->extension, BATCH_WHY) == 0)
        why_write(server->cluster, request->name, out, &error);
    else if (request->type == BATCH_STATUS_NODE)
        session->nodes = listing_start(server->cluster, request, out, &error);
    else if (request->type == BATCH_STATUS_SERVER || request->type == BATCH_STATUS_QUEUE)
        config_write_status(config, request, &(struct job_figures){board_add_figures, server->board}, out, &error);
    else if (request->type == BATCH_LOCATE_JOB)
        job_locate(server->board, request->name, out, &error);
    else
        session->jobs =
            job_listing_start(server->board, config, request,
                              (struct reader){session->identity.user, session->privilege}, time(NULL), out, &error);
    config_unref(config);
    return session->nodes || session->jobs ? list_more(session, out) : session_finish(session, out, error);
}

static enum step manage(struct client_session *session, GString *out G_GNUC_UNUSED)
{
    admin_submit(session_server(session)->admin, session_prepare_change(session, session_finish_change));
    return STEP_SUSPEND;
}

static enum step change_power(struct client_session *session, GString *out G_GNUC_UNUSED)
{
    power_change(session_server(session), session_prepare_change(session, session_finish_change));
    return STEP_SUSPEND;
}

static enum step change_job(struct client_session *session, GString *out G_GNUC_UNUSED)
{
    admin_submit_job_request(session_server(session)->admin, session_prepare_change(session, session_finish_change));
    return STEP_SUSPEND;
}

/* Only now has the reply gone out. */
static enum step stop_server(struct client_session *session, GString *out G_GNUC_UNUSED)
{
    server_stop(session_server(session));
    return STEP_CLOSE;
}

static enum step shut_down(struct client_session *session, GString *out)
{
    log_event(LOG_CLASS_SYSTEM | LOG_CLASS_ADMIN, LOG_OBJECT_SERVER, "PBS_Server", "Shutdown request from %s",
              session->identity.author);
    batch_reply_write_success(out);
    session->next = stop_server;
    return STEP_AGAIN;
}

/* The least privilege that each request takes; what serves it may ask for more. */
static const struct service {
    client_stage *serve;
    enum privilege privilege;
} services[] = {
    [BATCH_STATUS_NODE] = {show, PRIVILEGE_GUEST},
    [BATCH_STATUS_SERVER] = {show, PRIVILEGE_GUEST},
    [BATCH_STATUS_QUEUE] = {show, PRIVILEGE_GUEST},
    [BATCH_STATUS_JOB] = {show, PRIVILEGE_USER},
    [BATCH_SELECT_JOBS] = {show, PRIVILEGE_USER},
    [BATCH_SELECT_STATUS] = {show, PRIVILEGE_USER},
    [BATCH_SELECT_ATTRIBUTES] = {show, PRIVILEGE_USER},
    [BATCH_LOCATE_JOB] = {show, PRIVILEGE_USER},
    [BATCH_MANAGER] = {manage, PRIVILEGE_GUEST},
    [BATCH_MODIFY_NODE] = {change_power, PRIVILEGE_OPERATOR},
    [BATCH_SHUTDOWN] = {shut_down, PRIVILEGE_OPERATOR},
    [BATCH_QUEUE_JOB] = {submit_begin, PRIVILEGE_USER},
    [BATCH_QUEUE_JOB_2] = {submit_begin, PRIVILEGE_USER},
    [BATCH_JOB_SCRIPT] = {submit_take_chunk, PRIVILEGE_USER},
    [BATCH_JOB_SCRIPT_2] = {submit_take_chunk, PRIVILEGE_USER},
    [BATCH_READY_TO_COMMIT] = {submit_take_commit, PRIVILEGE_USER},
    [BATCH_COMMIT] = {submit_take_commit, PRIVILEGE_USER},
    [BATCH_COMMIT_2] = {submit_take_commit, PRIVILEGE_USER},
    [BATCH_DELETE_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_HOLD_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_RELEASE_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_MODIFY_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_MODIFY_JOB_ASYNC] = {change_job, PRIVILEGE_USER},
    [BATCH_MOVE_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_ORDER_JOBS] = {change_job, PRIVILEGE_USER},
    [BATCH_SIGNAL_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_SIGNAL_JOB_ASYNC] = {change_job, PRIVILEGE_USER},
    [BATCH_RERUN_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_MESSAGE_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_RUN_JOB] = {change_job, PRIVILEGE_USER},
    [BATCH_RUN_JOB_ASYNC] = {change_job, PRIVILEGE_USER},
    [BATCH_RESOURCE_QUERY] = {change_job, PRIVILEGE_USER},
};

enum step session_serve(struct client_session *session, GString *out)
{
    enum batch_type type = session->decoder.request.type;
    const struct service *service = type < G_N_ELEMENTS(services) ? &services[type] : NULL;
    struct client_identity client = identity_describe(&session->identity);
    g_autoptr(GError) error = NULL;

    if (!service || !service->serve)
        return session_turn_away(session, out, PBSE_UNKREQ, "a request that is meant for a mom");

    struct config *config = server_config(session_server(session));
    session->privilege = access_privilege(config, &client);
    config_unref(config);
    session->connection->is_trusted = session->privilege >= PRIVILEGE_USER;
    if (access_require(session->privilege, service->privilege, &error))
        return service->serve(session, out);
    log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, session->identity.author, "access", "request refused: %s",
                  error->message);
    return session_finish(session, out, error);
}

/* It is for the engine to judge whether the address is the job's mom's. */
static enum step take_obit(struct client_session *session, GString *out)
{
    const struct connection *connection = session->connection;

    if (connection->is_local ||
        !(endpoint_is_privileged(connection->peer) || session_server(session)->accepts_ordinary_ports))
        return session_turn_away(session, out, PBSE_BADCRED, "an obit comes from a port below 1024");
    return change_job(session, out);
}

static enum step hang_up(struct client_session *session G_GNUC_UNUSED, GString *out G_GNUC_UNUSED)
{
    return STEP_CLOSE;
}

static client_stage *first_stage(const struct client_session *session)
{
    if (submit_is_concluded_by_request(session))
        return submit_conclude;
    switch (session->decoder.request.type) {
    case BATCH_DISCONNECT:
        return hang_up;
    case BATCH_AUTHEN_USER:
        return proof_take_voucher;
    case BATCH_AUTHEN_MUNGE:
        return proof_take_munge;
    case BATCH_JOB_OBIT:
        return take_obit;
    default:
        return proof_require;
    }
}

static enum step read_request(struct client_session *session, struct dis_reader *in, GString *out)
{
    struct batch_decoder *decoder = &session->decoder;
    size_t script_bytes = session->submission.script ? session->submission.script->len : 0;

    session->connection->held_bytes = script_bytes;
    if (in->at == in->end && decoder->size == 0)
        return STEP_IDLE;

    enum dis_result result = batch_request_decode(decoder, in);
    if (result == DIS_BAD)
        return session_turn_away(session, out, decoder->unknown_type ? PBSE_UNKREQ : PBSE_DISPROTO, in->fault);
    if (result == DIS_SHORT) {
        session->connection->held_bytes += decoder->size;
        return STEP_READ;
    }
    session->next = first_stage(session);
    return session->next(session, out);
}

static enum step advance(struct connection *connection, struct dis_reader *in, GString *out)
{
    struct client_session *session = connection->session;

    session->connection = connection;
    return session->next ? session->next(session, out) : read_request(session, in, out);
}

static void end(struct connection *connection, const char *cause G_GNUC_UNUSED)
{
    struct client_session *session = connection->session;

    if (session->next == stop_server)
        server_stop(connection->loop->server);
    listing_free(session->nodes);
    job_listing_free(session->jobs);
    submit_forget(session);
    g_free(session->committed_id);
    g_clear_error(&session->error);
    identity_clear(&session->identity);
    batch_request_clear(&session->decoder.request);
}

const struct protocol client_protocol = {sizeof(struct client_session), advance, end};
