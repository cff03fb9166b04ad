/* What a round has to say to the world, held until its commit. */
#include "engine/engine_private.h"
#include "log.h"

/* A line for the log or, with `job`, a mail. */
struct notice {
    char *id;
    struct job *job;
    enum mail_event event;
    char *text;
};

static void notice_clear(gpointer data)
{
    struct notice *notice = data;

    g_free(notice->id);
    job_unref(notice->job);
    g_free(notice->text);
}

void outbox_init(struct engine *engine)
{
    engine->answered = g_ptr_array_new();
    engine->errands = g_ptr_array_new();
    engine->notices = g_array_new(FALSE, FALSE, sizeof(struct notice));
    g_array_set_clear_func(engine->notices, notice_clear);
}

void outbox_clear(struct engine *engine)
{
    g_ptr_array_unref(engine->answered);
    g_ptr_array_unref(engine->errands);
    g_array_unref(engine->notices);
}

void outbox_reply(struct engine *engine, struct admin_request *request, struct batch_reply reply)
{
    batch_reply_write(request->reply, &reply);
    g_ptr_array_add(engine->answered, request);
}

void outbox_answer(struct engine *engine, struct admin_request *request, const GError *error)
{
    if (error)
        admin_request_write_refusal(request, error);
    else
        batch_reply_write_success(request->reply);
    g_ptr_array_add(engine->answered, request);
}

void outbox_account(struct engine *engine, enum accounting_type type, const struct job *job, const char *text)
{
    if (job->key.index != JOB_WHOLE_ARRAY)
        accounting_add(engine->world.accounting, engine->batch, type, job, text, engine->policy.list_each_slot,
                       engine->now.wall);
}

void outbox_mail(struct engine *engine, const struct entry *entry, enum mail_event event, const char *text)
{
    g_array_append_vals(engine->notices, &(struct notice){NULL, job_ref(entry->job), event, g_strdup(text)}, 1);
}

void outbox_log(struct engine *engine, const char *id, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_array_append_vals(engine->notices,
                        &(struct notice){.id = g_strdup(id), .text = g_strdup_vprintf(format, arguments)}, 1);
    va_end(arguments);
}

static void give_notices(struct engine *engine)
{
    for (guint i = 0; i < engine->notices->len; i++) {
        const struct notice *notice = &g_array_index(engine->notices, struct notice, i);
        if (notice->job)
            mailer_notify(engine->world.mailer, engine->config, notice->job, notice->event, notice->text);
        else
            log_event(LOG_CLASS_JOB, LOG_OBJECT_JOB, notice->id, "%s", notice->text);
    }
}

void outbox_empty(struct engine *engine, const GError *failure)
{
    for (guint i = 0; i < engine->errands->len; i++) {
        if (failure)
            errand_cancel(engine, engine->errands->pdata[i], failure);
        else
            errand_send(engine, engine->errands->pdata[i]);
    }
    for (guint i = 0; i < engine->answered->len; i++) {
        struct admin_request *request = engine->answered->pdata[i];
        if (failure)
            admin_request_refuse(request, failure);
        else
            request->done(request->data);
    }
    if (!failure)
        give_notices(engine);
    g_ptr_array_set_size(engine->errands, 0);
    g_ptr_array_set_size(engine->answered, 0);
    g_array_set_size(engine->notices, 0);
}
