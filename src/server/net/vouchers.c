#include "net/vouchers.h"

#include <pthread.h>
#include <string.h>

/* The destination is part of the key: another user could connect from the same port to another of our addresses. */
struct voucher {
    struct endpoint peer;
    struct address destination;
    char *user;
};

struct vouchers {
    pthread_mutex_t lock;
    GHashTable *waiting;
};

static guint voucher_hash(gconstpointer key)
{
    const struct voucher *voucher = key;

    return address_key_hash(&voucher->peer.address) + voucher->peer.port;
}

static gboolean voucher_equal(gconstpointer one, gconstpointer other)
{
    const struct voucher *a = one, *b = other;

    return a->peer.port == b->peer.port && address_equal(a->peer.address, b->peer.address) &&
           address_equal(a->destination, b->destination);
}

struct vouchers *vouchers_new(void)
{
    struct vouchers *vouchers = g_new(struct vouchers, 1);

    pthread_mutex_init(&vouchers->lock, NULL);
    vouchers->waiting = g_hash_table_new(voucher_hash, voucher_equal);
    return vouchers;
}

static struct voucher key_of(int fd, struct endpoint peer)
{
    return (struct voucher){peer, socket_own_address(fd), NULL};
}

struct voucher *vouchers_enter(struct vouchers *vouchers, int fd, struct endpoint peer)
{
    struct voucher *voucher = g_new(struct voucher, 1);

    *voucher = key_of(fd, peer);
    pthread_mutex_lock(&vouchers->lock);
    g_hash_table_add(vouchers->waiting, voucher);
    pthread_mutex_unlock(&vouchers->lock);
    return voucher;
}

void vouchers_leave(struct vouchers *vouchers, struct voucher *voucher)
{
    if (!voucher)
        return;
    pthread_mutex_lock(&vouchers->lock);
    /* After a reset, a new connection from that port may have taken its place. */
    if (g_hash_table_lookup(vouchers->waiting, voucher) == voucher)
        g_hash_table_remove(vouchers->waiting, voucher);
    pthread_mutex_unlock(&vouchers->lock);
    g_free(voucher->user);
    g_free(voucher);
}

bool vouchers_grant(struct vouchers *vouchers, int fd, struct endpoint client, const char *user)
{
    struct voucher key = key_of(fd, client);

    pthread_mutex_lock(&vouchers->lock);
    struct voucher *voucher = g_hash_table_lookup(vouchers->waiting, &key);
    /* trqauthd vouches for any port that its caller names, so the first word stands. */
    bool granted = voucher && (!voucher->user || strcmp(voucher->user, user) == 0);
    if (granted && !voucher->user)
        voucher->user = g_strdup(user);
    pthread_mutex_unlock(&vouchers->lock);
    return granted;
}

char *vouchers_user(struct vouchers *vouchers, const struct voucher *voucher)
{
    pthread_mutex_lock(&vouchers->lock);
    char *user = voucher ? g_strdup(voucher->user) : NULL;
    pthread_mutex_unlock(&vouchers->lock);
    return user;
}
