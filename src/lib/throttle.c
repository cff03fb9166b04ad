#include "throttle.h"

#include <glib.h>

enum { MAX_NAME = 255 };

struct cause {
    guint hash;
    time_t quiet_until;
    unsigned long left_out;
};

struct peer {
    struct cause causes[THROTTLE_MAX_CAUSES];
    time_t quiet_until; /* the latest of its causes' */
};

struct throttle {
    GHashTable *peers;
    time_t swept_at;
    unsigned long others;
};

struct throttle *throttle_new(void)
{
    struct throttle *throttle = g_new0(struct throttle, 1);

    throttle->peers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return throttle;
}

void throttle_free(struct throttle *throttle)
{
    if (!throttle)
        return;
    g_hash_table_unref(throttle->peers);
    g_free(throttle);
}

static gboolean forget_if_idle(gpointer name G_GNUC_UNUSED, gpointer value, gpointer data)
{
    struct throttle *throttle = data;
    const struct peer *peer = value;

    if (peer->quiet_until > throttle->swept_at)
        return false;
    for (size_t i = 0; i < THROTTLE_MAX_CAUSES; i++)
        throttle->others += peer->causes[i].left_out;
    return true;
}

/* A full table is swept at most once a second, so that a flood of new names stays cheap. */
static bool make_room(struct throttle *throttle, time_t now)
{
    if (g_hash_table_size(throttle->peers) == THROTTLE_MAX_PEERS && now != throttle->swept_at) {
        throttle->swept_at = now;
        g_hash_table_foreach_remove(throttle->peers, forget_if_idle, throttle);
    }
    return g_hash_table_size(throttle->peers) < THROTTLE_MAX_PEERS;
}

static struct peer *peer_named(struct throttle *throttle, const char *name, time_t now)
{
    char key[MAX_NAME + 1];

    g_strlcpy(key, name, sizeof key);
    struct peer *peer = g_hash_table_lookup(throttle->peers, key);
    if (!peer && make_room(throttle, now)) {
        peer = g_new0(struct peer, 1);
        g_hash_table_insert(throttle->peers, g_strdup(key), peer);
    }
    return peer;
}

/* The peer's record of that cause, which takes the place of its oldest if that has run out. */
static struct cause *cause_of(struct throttle *throttle, struct peer *peer, guint hash, time_t now)
{
    struct cause *oldest = peer->causes;

    for (struct cause *cause = peer->causes; cause < peer->causes + THROTTLE_MAX_CAUSES; cause++) {
        if (cause->hash == hash)
            return cause;
        if (cause->quiet_until < oldest->quiet_until)
            oldest = cause;
    }
    if (oldest->quiet_until > now)
        return NULL;
    throttle->others += oldest->left_out;
    *oldest = (struct cause){.hash = hash};
    return oldest;
}

struct throttle_verdict throttle_judge(struct throttle *throttle, const char *peer, const char *cause, time_t now)
{
    struct peer *source = peer_named(throttle, peer, now);
    struct cause *record = source ? cause_of(throttle, source, g_str_hash(cause), now) : NULL;

    if (!record || record->quiet_until > now) {
        ++*(record ? &record->left_out : &throttle->others);
        return (struct throttle_verdict){.write = false};
    }

    struct throttle_verdict verdict = {true, record->left_out, throttle->others};
    record->left_out = throttle->others = 0;
    record->quiet_until = source->quiet_until = now + THROTTLE_SECONDS;
    return verdict;
}
