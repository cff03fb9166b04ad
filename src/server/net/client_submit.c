/* The requests that make up a submission. The job stays with the connection, and is lost with it, until its script is
 * whole. A 4.2 client ends with a Commit; for a 6.1 client the last chunk is the commit. */
#include "admin/admin.h"
#include "admission/admission.h"
#include "jobs/job_store.h"
#include "net/client_session.h"
#include "workers.h"

void submit_forget(struct client_session *session)
{
    job_unref(session->submission.draft);
    g_free(session->submission.destination);
    if (session->submission.script)
        g_byte_array_unref(session->submission.script);
    session->submission = (struct submission){0};
    session->connection->held_bytes = 0;
}

static void note_outcome(struct client_session *session)
{
    const struct submission *submission = &session->submission;

    if (submission->is_whole && !submission->was_refused) {
        g_free(session->committed_id);
        session->committed_id = g_strdup(submission->draft->id);
    }
    if (submission->is_whole || submission->was_refused)
        submit_forget(session);
}

static enum step answer_step(struct client_session *session, GString *out)
{
    note_outcome(session);
    return session_finish_change(session, out);
}

static struct admin_request *prepare_step(struct client_session *session, enum batch_choice choice, client_stage *then)
{
    struct admin_request *request = session_prepare_change(session, then);

    session->submission.choice = choice;
    request->submission = &session->submission;
    return request;
}

static enum step commit(struct client_session *session, enum batch_choice choice, client_stage *then)
{
    session->submission.is_whole = true;
    admin_submit_job_request(session_server(session)->admin, prepare_step(session, choice, then));
    return STEP_SUSPEND;
}

/* On a worker, since it looks the user up. */
static void receive_job(void *data)
{
    struct client_session *session = data;
    struct submission *submission = &session->submission;
    struct config *config = server_config(session_server(session));
    struct client_identity client = identity_describe(&session->identity);
    g_autoptr(GError) error = NULL;

    submission->draft =
        admission_receive(config, &client, session->privilege, session->decoder.request.attributes, &error);
    config_unref(config);
    if (error) {
        admin_request_refuse(&session->change, error);
        return;
    }
    submission->is_whole = session->commits_itself && job_get(submission->draft, JOB_INTERACTIVE);
    admin_submit_job_request(session_server(session)->admin, &session->change);
}

enum step submit_begin(struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    g_autoptr(GError) error = NULL;

    submit_forget(session);
    if (*request->name && !refuse_because(&error, PBSE_IVALREQ, "a job gets its id from this server"))
        return session_finish(session, out, error);
    session->commits_itself = request->type == BATCH_QUEUE_JOB_2;
    session->submission.destination = g_strdup(request->text);
    session->submission.script = g_byte_array_new();
    prepare_step(session, BATCH_QUEUED, answer_step);
    workers_submit(session_server(session)->user_identifiers, receive_job, session);
    return STEP_SUSPEND;
}

static bool check_names_submission(const struct client_session *session, GError **error)
{
    const struct job *draft = session->submission.draft;
    const char *name = session->decoder.request.name;

    return (draft && (!*name || strcmp(name, draft->id) == 0)) ||
           refuse_because(error, PBSE_UNKJOBID, "no such job is being submitted on this connection");
}

enum step submit_take_chunk(struct client_session *session, GString *out)
{
    GBytes *chunk = session->decoder.request.data;
    GByteArray *script = session->submission.script;
    g_autoptr(GError) error = NULL;

    if (!check_names_submission(session, &error))
        return session_finish(session, out, error);
    if (script->len + g_bytes_get_size(chunk) > JOB_MAX_SCRIPT) {
        submit_forget(session);
        refuse_because(&error, PBSE_IVALREQ, "a script has at most %d MiB", JOB_MAX_SCRIPT >> 20);
        return session_finish(session, out, error);
    }
    g_byte_array_append(script, g_bytes_get_data(chunk, NULL), (guint)g_bytes_get_size(chunk));
    if (session->commits_itself && g_bytes_get_size(chunk) < BATCH_CHUNK_SIZE)
        return commit(session, BATCH_NOTHING, answer_step);
    batch_reply_write_success(out);
    return session_finish(session, out, NULL);
}

enum step submit_take_commit(struct client_session *session, GString *out)
{
    const struct batch_request *request = &session->decoder.request;
    enum batch_choice choice = request->type == BATCH_READY_TO_COMMIT ? BATCH_READY : BATCH_COMMITTED;
    bool is_committed = g_strcmp0(request->name, session->committed_id) == 0;
    g_autoptr(GError) error = NULL;

    if (!is_committed && !check_names_submission(session, &error))
        return session_finish(session, out, error);
    if (!is_committed && choice == BATCH_COMMITTED)
        return commit(session, choice, answer_step);
    batch_reply_write(out, &(struct batch_reply){.choice = choice, .text = span_of(request->name)});
    return session_finish(session, out, NULL);
}

/* After a full chunk only the next request tells that the script is whole. */
bool submit_is_concluded_by_request(const struct client_session *session)
{
    enum batch_type type = session->decoder.request.type;

    return session->submission.draft && session->submission.script->len > 0 && session->commits_itself &&
           type != BATCH_JOB_SCRIPT_2 && type != BATCH_JOB_SCRIPT && type != BATCH_READY_TO_COMMIT &&
           type != BATCH_COMMIT && type != BATCH_COMMIT_2;
}

static enum step go_on_after_commit(struct client_session *session, GString *out)
{
    bool was_refused = session->submission.was_refused;

    note_outcome(session);
    if (was_refused && session->decoder.request.type != BATCH_DISCONNECT)
        return session_finish_change(session, out);
    g_string_free(g_steal_pointer(&session->change.reply), TRUE);
    return session->decoder.request.type == BATCH_DISCONNECT ? STEP_CLOSE : proof_require(session, out);
}

enum step submit_conclude(struct client_session *session, GString *out G_GNUC_UNUSED)
{
    return commit(session, BATCH_NOTHING, go_on_after_commit);
}
