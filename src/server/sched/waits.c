#include "sched/waits.h"

#include "sched/backlog.h"
#include "sched/shortage.h"

enum { SHARDS = 256, MAX_COMMENT = 1024 };

struct record {
    uint64_t hash;
    struct verdict verdict;
};

struct shard {
    atomic_uint references;
    unsigned count;
    struct record records[]; /* by hash */
};

struct waits {
    atomic_uint references;
    struct outlook outlook; /* owns its id */
    char expected[80];      /* its start, in words */
    struct shard *shards[SHARDS];
};

struct waits *waits_new(void)
{
    struct waits *waits = g_new0(struct waits, 1);

    atomic_init(&waits->references, 1);
    return waits;
}

struct waits *waits_ref(struct waits *waits)
{
    if (waits)
        atomic_fetch_add(&waits->references, 1);
    return waits;
}

static void shard_unref(struct shard *shard)
{
    if (shard && atomic_fetch_sub(&shard->references, 1) == 1)
        g_free(shard);
}

void waits_unref(struct waits *waits)
{
    if (!waits || atomic_fetch_sub(&waits->references, 1) > 1)
        return;
    for (unsigned i = 0; i < SHARDS; i++)
        shard_unref(waits->shards[i]);
    g_free((char *)waits->outlook.reserved_id);
    g_free(waits);
}

static struct waits *for_writing(struct waits **waits)
{
    struct waits *old = *waits;

    if (atomic_load(&old->references) == 1)
        return old;

    struct waits *copy = *waits = waits_new();
    copy->outlook = old->outlook;
    copy->outlook.reserved_id = g_strdup(old->outlook.reserved_id);
    memcpy(copy->expected, old->expected, sizeof(copy->expected));
    for (unsigned i = 0; i < SHARDS; i++)
        if ((copy->shards[i] = old->shards[i]))
            atomic_fetch_add(&copy->shards[i]->references, 1);
    waits_unref(old);
    return copy;
}

/* The index at which the hash is, or would be. */
static unsigned position_in(const struct shard *shard, uint64_t hash)
{
    unsigned low = 0, high = shard ? shard->count : 0;

    while (low < high) {
        unsigned middle = low + (high - low) / 2;

        if (shard->records[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct verdict verdict_on(const struct waits *waits, uint64_t hash)
{
    const struct shard *shard = waits->shards[hash % SHARDS];
    unsigned at = position_in(shard, hash);

    return shard && at < shard->count && shard->records[at].hash == hash ? shard->records[at].verdict
                                                                         : (struct verdict){WAIT_UNSEEN};
}

/* A copy with the record put in, or for WAIT_UNSEEN taken out. NULL if it would be empty. */
static struct shard *shard_with(const struct shard *old, struct record record, bool replaces)
{
    unsigned at = position_in(old, record.hash), added = record.verdict.reason != WAIT_UNSEEN;
    unsigned after = old ? old->count - at - replaces : 0;

    if (at + added + after == 0)
        return NULL;

    struct shard *shard = g_malloc(sizeof(*shard) + (at + added + after) * sizeof(record));
    atomic_init(&shard->references, 1);
    shard->count = at + added + after;
    if (added)
        shard->records[at] = record;
    if (old) {
        memcpy(shard->records, old->records, at * sizeof(record));
        memcpy(shard->records + at + added, old->records + at + replaces, after * sizeof(record));
    }
    return shard;
}

void waits_set_verdict(struct waits **waits, uint64_t class_hash, struct verdict verdict)
{
    struct verdict before = verdict_on(*waits, class_hash);

    if (memcmp(&before, &verdict, sizeof(verdict)) == 0)
        return;

    struct shard **shard = &for_writing(waits)->shards[class_hash % SHARDS], *old = *shard;
    *shard = shard_with(old, (struct record){class_hash, verdict}, before.reason != WAIT_UNSEEN);
    shard_unref(old);
}

static void describe_start(struct waits *waits)
{
    time_t start = waits->outlook.start;
    struct tm local;

    if (start == NEVER || !localtime_r(&start, &local))
        g_strlcpy(waits->expected, "starts when jobs that have no walltime end", sizeof(waits->expected));
    else
        strftime(waits->expected, sizeof(waits->expected), "is expected to start by %a %b %e %H:%M:%S %Y", &local);
}

void waits_set_outlook(struct waits **waits, const struct outlook *outlook)
{
    const struct outlook *before = &(*waits)->outlook;

    if (g_strcmp0(before->reserved_id, outlook->reserved_id) == 0 && before->start == outlook->start &&
        before->shortage == outlook->shortage && before->is_full == outlook->is_full)
        return;

    struct waits *own = for_writing(waits);
    g_free((char *)own->outlook.reserved_id);
    own->outlook = *outlook;
    own->outlook.reserved_id = g_strdup(outlook->reserved_id);
    describe_start(own);
}

/* Joins the pieces, which end with NULL. */
G_GNUC_NULL_TERMINATED static const char *comment(const char *piece, ...)
{
    static _Thread_local char text[MAX_COMMENT];
    char *end = stpcpy(text, "Not Running: ");
    va_list pieces;

    va_start(pieces, piece);
    for (; piece; piece = va_arg(pieces, const char *))
        end = mempcpy(end, piece, strnlen(piece, (size_t)(text + MAX_COMMENT - 1 - end)));
    va_end(pieces);
    *end = '\0';
    return text;
}

static const char *explain_quota(const struct job *job, struct verdict verdict)
{
    const char *whose = verdict.quota == QUOTA_USER_RUN ? "user " : verdict.quota == QUOTA_GROUP_RUN ? "group " : "";
    const char *who =
        *whose ? span_of(job_get(job, verdict.quota == QUOTA_USER_RUN ? JOB_EUSER : JOB_EGROUP)).bytes : "it";
    bool is_queue = verdict.scope == SCOPE_QUEUE;

    return comment(whose, who, " would go over the limit ", quota_name(verdict.quota), " of ",
                   is_queue ? "queue " : "the server", is_queue ? job_get(job, JOB_QUEUE) : "", NULL);
}

static const char *explain_room(const struct waits *waits, enum room_kind shortage)
{
    const char *first = waits->outlook.reserved_id;

    if (!first)
        return comment("waiting for ", shortage_text(shortage), NULL);
    return comment("waiting for ", shortage_text(shortage), ", behind job ", first, ", which ", waits->expected, NULL);
}

static const char *explain(const struct waits *waits, const struct job *job, struct verdict verdict)
{
    switch (verdict.reason) {
    case WAIT_ROUTING:
        return NULL;
    case WAIT_STOPPED:
        return comment("queue ", job_get(job, JOB_QUEUE), " is not started", NULL);
    case WAIT_INVALID:
        return comment("its request for nodes cannot be understood", NULL);
    case WAIT_NO_SUCH_NODES:
        return comment("the nodes that are defined could not hold it even if they were empty", NULL);
    case WAIT_NODES_DOWN:
        return comment("nodes or cards that it needs are down, offline, busy or otherwise out of service", NULL);
    case WAIT_QUOTA:
        return explain_quota(job, verdict);
    case WAIT_ROOM:
        return explain_room(waits, verdict.shortage);
    case WAIT_RESERVED:
    case WAIT_RESERVED_OR_MEMORY:
        if (!waits->outlook.reserved_id)
            return explain_room(waits, ROOM_MEMORY_KB);
        return comment(verdict.reason == WAIT_RESERVED ? "" : "memory is short, or ", "it could delay job ",
                       waits->outlook.reserved_id, ", which is ahead of it and ", waits->expected, NULL);
    default:
        return comment("the scheduler has yet to look at it", NULL);
    }
}

const char *waits_explain(const struct waits *waits, const struct job *job)
{
    if (!waits || !job_is_ready(job))
        return NULL;

    const struct outlook *outlook = &waits->outlook;
    if (outlook->reserved_id && g_strcmp0(outlook->reserved_id, job->id) == 0)
        return comment("waiting for ", shortage_text(outlook->shortage), "; it is next, and ", waits->expected, NULL);

    struct verdict verdict = verdict_on(waits, class_hash_of(job));
    if (outlook->is_full && verdict.reason >= WAIT_QUOTA)
        return explain_room(waits, ROOM_SLOTS);
    return explain(waits, job, verdict);
}
