/* A client's side of the batch protocol: one request, one reply, in turn. */
#include "admin/admin.h"
#include "config/access.h"
#include "error.h"
#include "log.h"
#include "net/identity.h"
#include "net/power.h"
#include "nodes/listing.h"
#include "nodes/why.h"

enum {
    LISTING_CHUNK_BYTES = 64 << 10,
    MAX_USER_BYTES = 256,
    /* The client's connection may be on another loop, or not accepted yet. The pauses add up to about 1.3 s. */
    MAX_VOUCHER_RETRIES = 25,
};

struct client_session {
    struct batch_decoder decoder;
    bool has_request;
    struct identity identity;
    struct listing *listing;
    struct admin_request change; /* under way while it has a reply */
    bool stops_server;
};

static enum step finish_request(struct client_session *session)
{
    batch_request_clear(&session->decoder.request);
    session->decoder = (struct batch_decoder){0};
    session->has_request = false;
    return STEP_AGAIN;
}

static enum step reply(struct client_session *session, GString *out, const GError *error)
{
    if (error)
        batch_reply_write_error(out, error);
    return finish_request(session);
}

static enum step turn_away(struct connection *connection, GString *out, enum pbs_code code, const char *cause)
{
    g_autoptr(GError) error = NULL;

    connection_complain(connection, cause);
    refuse_because(&error, code, "%s", cause);
    batch_reply_write_error(out, error);
    return STEP_CLOSE;
}

static enum step vouch(struct connection *connection, struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    struct endpoint client = {connection->peer.address, (uint16_t)request->number};
    g_autoptr(GError) error = NULL;

    if (connection->is_local || !endpoint_is_privileged(connection->peer))
        return turn_away(connection, out, PBSE_BADCRED, "only a port below 1024 may vouch for a user");
    if (request->number > UINT16_MAX || !*request->user || strlen(request->user) > MAX_USER_BYTES)
        return turn_away(connection, out, PBSE_BADCRED, "a voucher needs a user and a port");
    if (vouchers_grant(connection->loop->server->vouchers, connection->transport.fd, client, request->user))
        batch_reply_write_success(out);
    else if (connection->retries < MAX_VOUCHER_RETRIES)
        return STEP_RETRY;
    else
        refuse(&error, PBSE_CLIENT_CONN_NOT_FOUND);
    return reply(session, out, error);
}

static enum step list_nodes(struct client_session *session, GString *out)
{
    if (listing_continue(session->listing, out, LISTING_CHUNK_BYTES))
        return STEP_AGAIN;
    g_clear_pointer(&session->listing, listing_free);
    return finish_request(session);
}

static enum step show_nodes(struct cluster *cluster, struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    g_autoptr(GError) error = NULL;

    if (g_strcmp0(request->extension, BATCH_WHY) == 0)
        why_write(cluster, request->name, out, &error);
    else
        session->listing = listing_start(cluster, request, out, &error);
    return session->listing ? list_nodes(session, out) : reply(session, out, error);
}

static enum step submit_change(struct connection *connection, struct client_session *session, enum privilege privilege)
{
    session->change = (struct admin_request){.batch = &session->decoder.request,
                                             .author = session->identity.author,
                                             .privilege = privilege,
                                             .is_local = connection->is_local,
                                             .reply = g_string_new(NULL),
                                             .done = connection_resume,
                                             .data = connection};
    if (session->decoder.request.type == BATCH_MODIFY_NODE)
        power_change(connection->loop, &session->change);
    else
        admin_submit(connection->loop->server->admin, &session->change);
    return STEP_SUSPEND;
}

static enum step finish_change(struct client_session *session, GString *out)
{
    g_autoptr(GString) answer = g_steal_pointer(&session->change.reply);

    span_append(out, (struct span){answer->str, answer->len});
    return finish_request(session);
}

static enum step shut_down(struct client_session *session, GString *out)
{
    log_event(LOG_CLASS_SYSTEM | LOG_CLASS_ADMIN, LOG_OBJECT_SERVER, "PBS_Server", "Shutdown request from %s",
              session->identity.author);
    batch_reply_write_success(out);
    session->stops_server = true;
    return finish_request(session);
}

static enum step serve_known_client(struct connection *connection, struct client_session *session,
                                    const struct config *config, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    enum privilege privilege = identity_privilege(&session->identity, config);
    g_autoptr(GError) error = NULL;

    if (!access_require(privilege, request->type == BATCH_SHUTDOWN ? PRIVILEGE_OPERATOR : PRIVILEGE_GUEST, &error)) {
        log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, session->identity.author, "access", "request refused: %s",
                      error->message);
        return reply(session, out, error);
    }
    switch (request->type) {
    case BATCH_STATUS_NODE:
        return show_nodes(connection->loop->server->cluster, session, out);
    case BATCH_STATUS_SERVER:
    case BATCH_STATUS_QUEUE:
        config_write_status(config, request, NULL, out, &error);
        return reply(session, out, error);
    case BATCH_MANAGER:
    case BATCH_MODIFY_NODE:
        return submit_change(connection, session, privilege);
    case BATCH_SHUTDOWN:
        return shut_down(session, out);
    default:
        return turn_away(connection, out, PBSE_UNKREQ, "a request that is meant for a mom");
    }
}

static enum step serve(struct connection *connection, struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;

    if (request->type == BATCH_DISCONNECT)
        return STEP_CLOSE;
    if (request->type == BATCH_AUTHEN_USER)
        return vouch(connection, session, out);
    switch (identity_establish(&session->identity, connection)) {
    case IDENTITY_PENDING:
        return STEP_SUSPEND;
    case IDENTITY_UNPROVEN:
        return turn_away(connection, out, PBSE_BADCRED, "trqauthd has not vouched for this connection");
    case IDENTITY_KNOWN:
        break;
    }
    if (!connection->is_local && strcmp(request->user, session->identity.user) != 0)
        return turn_away(connection, out, PBSE_BADCRED, "trqauthd vouched for another user");

    struct config *config = server_config(connection->loop->server);
    enum step step = serve_known_client(connection, session, config, out);
    config_unref(config);
    return step;
}

static enum step read_request(struct connection *connection, struct client_session *session, struct dis_reader *in,
                              GString *out)
{
    struct batch_decoder *decoder = &session->decoder;

    if (in->at == in->end && decoder->size == 0)
        return STEP_IDLE;

    enum dis_result result = batch_request_decode(decoder, in);
    connection->held_bytes = result == DIS_SHORT ? decoder->size : 0;
    if (result == DIS_SHORT)
        return STEP_READ;
    if (result == DIS_BAD)
        return turn_away(connection, out, decoder->unknown_type ? PBSE_UNKREQ : PBSE_DISPROTO, in->fault);
    session->has_request = true;
    return serve(connection, session, out);
}

static enum step advance(struct connection *connection, struct dis_reader *in, GString *out)
{
    struct client_session *session = connection->session;

    if (session->stops_server)
        return STEP_CLOSE;
    if (session->listing)
        return list_nodes(session, out);
    if (session->change.reply)
        return finish_change(session, out);
    return session->has_request ? serve(connection, session, out) : read_request(connection, session, in, out);
}

static void end(struct connection *connection, const char *cause G_GNUC_UNUSED)
{
    struct client_session *session = connection->session;

    /* Only now has the reply gone out. */
    if (session->stops_server)
        server_stop(connection->loop->server);
    listing_free(session->listing);
    identity_clear(&session->identity);
    batch_request_clear(&session->decoder.request);
}

const struct protocol client_protocol = {sizeof(struct client_session), advance, end};
