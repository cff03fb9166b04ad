/* How a client proves who it is: by the Unix socket, by trqauthd's word, or by MUNGE. */
#include "munge_credential.h"
#include "net/client_session.h"
#include "workers.h"

enum {
    MAX_USER_BYTES = 256,
    /* The client's connection may be on another loop, or not accepted yet. The pauses add up to about 1.3 s. */
    MAX_VOUCHER_RETRIES = 25,
};

enum step proof_take_voucher(struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    struct connection *connection = session->connection;
    struct endpoint client = {connection->peer.address, (uint16_t)request->number};
    g_autoptr(GError) error = NULL;

    if (connection->is_local || !endpoint_is_privileged(connection->peer))
        return session_turn_away(session, out, PBSE_BADCRED, "only a port below 1024 may vouch for a user");
    if (request->number > UINT16_MAX || !*request->user || strlen(request->user) > MAX_USER_BYTES)
        return session_turn_away(session, out, PBSE_BADCRED, "a voucher needs a user and a port");
    if (vouchers_grant(session_server(session)->vouchers, connection->transport.fd, client, request->user))
        batch_reply_write_success(out);
    else if (connection->retries < MAX_VOUCHER_RETRIES)
        return STEP_RETRY;
    else
        refuse(&error, PBSE_CLIENT_CONN_NOT_FOUND);
    return session_finish(session, out, error);
}

static void check_credential(void *data)
{
    struct client_session *session = data;
    struct endpoint own = {socket_own_address(session->connection->transport.fd),
                           session_server(session)->options->port};
    uid_t uid;

    if (munge_credential_check(session->decoder.request.text, own, &uid, &session->error))
        session->identity.user = user_name_of(uid);
    connection_resume(session->connection);
}

static enum step answer_munge(struct client_session *session, GString *out)
{
    if (session->error)
        return session_turn_away(session, out, PBSE_BADCRED, session->error->message);
    batch_reply_write_success(out);
    return session_finish(session, out, NULL);
}

enum step proof_take_munge(struct client_session *session, GString *out)
{
    if (session->connection->is_local || session->identity.user)
        return session_turn_away(session, out, PBSE_BADCRED, "the connection has its user already");
    session->next = answer_munge;
    workers_submit(session_server(session)->host_identifiers, check_credential, session);
    return STEP_SUSPEND;
}

enum step proof_require(struct client_session *session, GString *out)
{
    switch (identity_establish(&session->identity, session->connection)) {
    case IDENTITY_PENDING:
        return STEP_SUSPEND;
    case IDENTITY_UNPROVEN:
        return session_turn_away(session, out, PBSE_BADCRED, "trqauthd has not vouched for this connection");
    case IDENTITY_KNOWN:
        break;
    }
    if (!session->connection->is_local && strcmp(session->decoder.request.user, session->identity.user) != 0)
        return session_turn_away(session, out, PBSE_BADCRED, "the connection was vouched for as another user's");
    return session_serve(session, out);
}
