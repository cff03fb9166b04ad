#include "accounting/mail.h"
#include "accounting/letter.h"
#include "accounting/sendmail.h"
#include "log.h"
#include "throttle.h"
#include "workers.h"

enum { SENDERS = 2, MAX_WAITING = 10000, SENDMAIL_LIMIT_MS = 60000 };

struct mailer {
    struct workers *senders;
    atomic_uint waiting;
    struct throttle *arrays;
};

struct order {
    struct mailer *mailer;
    struct config *config;
    struct job *job;
    enum mail_event event;
    char *text;
};

struct mailer *mailer_new(void)
{
    struct mailer *mailer = g_new0(struct mailer, 1);

    mailer->senders = workers_new("mail", SENDERS);
    mailer->arrays = throttle_new();
    return mailer;
}

static void complain(const char *cause, const struct job *job, const char *message)
{
    log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "Mail", cause, "no mail was sent for job %s: %s", job->id,
                  message);
}

static const char *setting_or(const struct config *config, const char *name, const char *otherwise)
{
    const char *value = config_text(config, name);

    return value ? value : otherwise;
}

static void send_letter(void *data)
{
    g_autofree struct order *order = data;
    g_auto(GStrv) recipients = letter_recipients(order->config, order->job);
    g_autofree char *letter = letter_compose(order->config, order->job, order->event, order->text);
    g_autoptr(GError) error = NULL;

    if (!recipients[0])
        complain("address", order->job, "it has no plain address");
    else if (!sendmail_run(setting_or(order->config, "sendmail_path", "/usr/sbin/sendmail"),
                           setting_or(order->config, "mail_from", "adm"), recipients, letter, SENDMAIL_LIMIT_MS,
                           &error))
        complain("sendmail", order->job, error->message);
    order->mailer->waiting--;
    config_unref(order->config);
    job_unref(order->job);
    g_free(order->text);
}

/* One command or failure can hit every member of an array. Nobody asked for that mail, and one tells it all. */
static bool repeats_for_array(struct mailer *mailer, const struct job *job, enum mail_event event)
{
    char number[16], cause[] = {(char)('0' + event), '\0'};

    if (job->key.index == JOB_PLAIN || event == MAIL_BEGUN || event == MAIL_ENDED)
        return false;
    g_snprintf(number, sizeof(number), "%u", job->key.number);
    return !throttle_judge(mailer->arrays, number, cause, g_get_monotonic_time() / G_USEC_PER_SEC).write;
}

void mailer_notify(struct mailer *mailer, const struct config *config, const struct job *job, enum mail_event event,
                   const char *text)
{
    if (!letter_is_wanted(config, job, event) || repeats_for_array(mailer, job, event))
        return;
    if (mailer->waiting >= MAX_WAITING) {
        complain("queue", job, "too many are waiting for sendmail");
        return;
    }

    struct order order = {mailer, config_ref((struct config *)config), job_ref(job), event, g_strdup(text)};
    mailer->waiting++;
    workers_submit(mailer->senders, send_letter, g_memdup2(&order, sizeof(order)));
}
