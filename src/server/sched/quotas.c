#include "sched/quotas.h"

#include "config/settings.h"
#include "config/value.h"

#define AVAILABLE "resources_available"

static const char *const names[QUOTAS] = {
    "max_running",       "max_user_run",     "max_group_run",  AVAILABLE ".nodect", AVAILABLE ".ncpus",
    AVAILABLE ".procct", AVAILABLE ".procs", AVAILABLE ".mem", AVAILABLE ".gpus",   AVAILABLE ".mics",
};

/* Whose jobs a meter counts within its scope. Each has the quota of the same number. */
enum party { PARTY_ALL, PARTY_USER, PARTY_GROUP, PARTIES };

struct meter {
    unsigned references;
    int64_t used[QUOTAS];
    int64_t most[QUOTAS];     /* of PARTY_ALL only */
    struct queue_rules rules; /* the same */
    char key[];               /* a digit for the scope, one for the party, the queue's name, a blank, the party's */
};

struct account {
    struct meter *meters[SCOPES][PARTIES];
    unsigned references;
    char key[];
};

struct quotas {
    struct config *config;
    GHashTable *meters;
    GHashTable *accounts;
};

const char *quota_name(enum quota quota)
{
    return names[quota];
}

struct quotas *quotas_new(void)
{
    struct quotas *quotas = g_new0(struct quotas, 1);

    quotas->meters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    quotas->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return quotas;
}

void quotas_free(struct quotas *quotas)
{
    g_hash_table_unref(quotas->accounts);
    g_hash_table_unref(quotas->meters);
    config_unref(quotas->config);
    g_free(quotas);
}

static int64_t read_quota(const struct settings *settings, enum quota quota)
{
    const char *resource = strchr(names[quota], '.');
    const char *value =
        resource ? settings_get(settings, AVAILABLE, resource + 1) : settings_get(settings, names[quota], NULL);
    long amount;

    if (!value || !value_parse(quota == QUOTA_MEM ? CATALOG_SIZE : CATALOG_NUMBER, value, &amount) || amount < 0)
        return INT64_MAX;
    return quota == QUOTA_MEM ? amount / 1024 : amount;
}

static void read_settings(struct meter *meter, const struct config *config)
{
    if (!config || meter->key[1] != '0' + PARTY_ALL)
        return;

    const struct settings *settings =
        meter->key[0] == '0' + SCOPE_QUEUE ? config_queue(config, meter->key + 2) : config_server(config);
    meter->rules = (struct queue_rules){0};
    if (!settings)
        return;

    const char *type = settings_get(settings, "queue_type", NULL);
    meter->rules = (struct queue_rules){.is_execution = type && g_ascii_tolower(*type) == 'e',
                                        .is_started = value_flag(settings_get(settings, "started", NULL)),
                                        .priority = value_number(settings_get(settings, "Priority", NULL))};
    for (enum quota quota = 0; quota < QUOTAS; quota++)
        meter->most[quota] = read_quota(settings, quota);
}

bool quotas_set_config(struct quotas *quotas, const struct config *config)
{
    GHashTableIter all;

    if (config == quotas->config)
        return false;
    config_unref(quotas->config);
    quotas->config = config_ref((struct config *)config);
    g_hash_table_iter_init(&all, quotas->meters);
    for (struct meter *meter; g_hash_table_iter_next(&all, NULL, (gpointer *)&meter);)
        read_settings(meter, config);
    return true;
}

static struct meter *meter_open(struct quotas *quotas, enum scope scope, enum party party, const char *queue,
                                const char *name)
{
    g_autofree char *key =
        g_strdup_printf("%d%d%s%s%s", scope, party, scope == SCOPE_QUEUE ? queue : "", *name ? " " : "", name);
    struct meter *meter = g_hash_table_lookup(quotas->meters, key);

    if (!meter) {
        meter = g_malloc0(sizeof(*meter) + strlen(key) + 1);
        memcpy(meter->key, key, strlen(key) + 1);
        read_settings(meter, quotas->config);
        g_hash_table_insert(quotas->meters, meter->key, meter);
    }
    meter->references++;
    return meter;
}

struct account *account_open(struct quotas *quotas, const struct job *job)
{
    const char *queue = span_of(job_get(job, JOB_QUEUE)).bytes;
    const char *parties[PARTIES] = {"", span_of(job_get(job, JOB_EUSER)).bytes,
                                    span_of(job_get(job, JOB_EGROUP)).bytes};
    g_autofree char *key = g_strjoin("\n", queue, parties[PARTY_USER], parties[PARTY_GROUP], NULL);
    struct account *account = g_hash_table_lookup(quotas->accounts, key);

    if (!account) {
        account = g_malloc0(sizeof(*account) + strlen(key) + 1);
        memcpy(account->key, key, strlen(key) + 1);
        for (enum scope scope = 0; scope < SCOPES; scope++)
            for (enum party party = 0; party < PARTIES; party++)
                account->meters[scope][party] = meter_open(quotas, scope, party, queue, parties[party]);
        g_hash_table_insert(quotas->accounts, account->key, account);
    }
    account->references++;
    return account;
}

void account_close(struct quotas *quotas, struct account *account)
{
    if (--account->references > 0)
        return;
    for (enum scope scope = 0; scope < SCOPES; scope++)
        for (enum party party = 0; party < PARTIES; party++)
            if (--account->meters[scope][party]->references == 0)
                g_hash_table_remove(quotas->meters, account->meters[scope][party]->key);
    g_hash_table_remove(quotas->accounts, account->key);
}

const struct queue_rules *account_queue(const struct account *account)
{
    return &account->meters[SCOPE_QUEUE][PARTY_ALL]->rules;
}

static int64_t amount_of(const struct load *load, enum quota quota)
{
    const int64_t amounts[QUOTAS] = {
        1, 1, 1, load->nodes, load->slots, load->slots, load->slots, load->memory_kb, load->gpus, load->mics};

    return amounts[quota];
}

static int64_t *use_of(const struct account *account, enum scope scope, enum quota quota)
{
    return &account->meters[scope][(unsigned)quota < PARTIES ? (unsigned)quota : PARTY_ALL]->used[quota];
}

void account_charge(struct account *account, const struct load *load, int times)
{
    for (enum scope scope = 0; scope < SCOPES; scope++)
        for (enum quota quota = 0; quota < QUOTAS; quota++)
            *use_of(account, scope, quota) += amount_of(load, quota) * times;
}

bool account_allows(const struct account *account, const struct load *load, struct breach *breach)
{
    for (enum scope scope = 0; scope < SCOPES; scope++) {
        for (enum quota quota = 0; quota < QUOTAS; quota++) {
            int64_t most = account->meters[scope][PARTY_ALL]->most[quota];

            if (most != INT64_MAX && amount_of(load, quota) > MAX(most - *use_of(account, scope, quota), 0)) {
                *breach = (struct breach){scope, quota};
                return false;
            }
        }
    }
    return true;
}
