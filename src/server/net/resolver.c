#include "net/resolver.h"
#include "workers.h"

#include <netdb.h>

enum { THREADS = 8, MIN_NAMES_FOR_ONE_PASS = 16 };

struct resolver {
    struct cluster *cluster;
    struct workers *workers;
    struct workers *hurried_workers; /* apart, so that a waiting report is not stuck behind names that time out */
    pthread_mutex_t lock;
    GPtrArray *gathered;
    bool is_busy; /* not started yet, or at work on earlier names */
};

struct lookup {
    struct name name;
    struct cluster *cluster;
    GArray *addresses;
};

bool resolves_to(const char *name, struct address address)
{
    g_autoptr(GArray) addresses = address_resolve(name, NULL, NULL);

    return address_list_has(addresses, address);
}

char *resolve_confirmed_name(struct address address)
{
    union socket_address socket_address;
    socklen_t size = endpoint_to_socket((struct endpoint){address, 0}, &socket_address);
    char name[NI_MAXHOST];

    if (getnameinfo(&socket_address.any, size, name, sizeof(name), NULL, 0, NI_NAMEREQD) != 0)
        return NULL;
    return resolves_to(name, address) ? g_strdup(name) : NULL;
}

static struct lookup *lookup_new(struct resolver *resolver, const char *host)
{
    return g_memdup2(&(struct lookup){name_of(g_strdup(host)), resolver->cluster, NULL}, sizeof(struct lookup));
}

static void lookup_free(struct lookup *lookup)
{
    g_free((char *)lookup->name.text);
    g_free(lookup);
}

static void look_up_one(void *data)
{
    struct lookup *lookup = data;
    g_autoptr(GError) error = NULL;

    if (cluster_awaits_lookup(lookup->cluster, lookup->name.text)) {
        struct moment started = moment_now();
        GArray *addresses = address_resolve(lookup->name.text, NULL, &error);
        cluster_take_lookup(lookup->cluster, lookup->name.text, addresses, error ? error->message : NULL, started);
    }
    lookup_free(lookup);
}

static void add_address(GHashTable *lookups, const char *host, struct address address)
{
    struct name name = name_of(host);
    struct lookup *lookup = g_hash_table_lookup(lookups, &name);

    if (lookup && !lookup->addresses)
        lookup->addresses = address_list_of(address);
    else if (lookup && !address_list_has(lookup->addresses, address))
        g_array_append_val(lookup->addresses, address);
}

/* getaddrinfo reads all of /etc/hosts for each name, which for a large cluster is minutes. This reads it once, and
 * gives its IPv4 addresses; a report from any other address gets its host a look-up of its own. */
static void read_hosts_database(const GPtrArray *lookups)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(name_hash, name_equal);

    for (guint i = 0; i < lookups->len; i++)
        g_hash_table_add(by_name, lookups->pdata[i]);
    sethostent(false);
    for (const struct hostent *entry; (entry = gethostent());) {
        for (char **each = entry->h_addr_list; entry->h_addrtype == AF_INET && *each; each++) {
            struct in_addr ip;
            memcpy(&ip, *each, sizeof(ip));
            add_address(by_name, entry->h_name, address_of_ipv4(ip));
            for (char **alias = entry->h_aliases; *alias; alias++)
                add_address(by_name, *alias, address_of_ipv4(ip));
        }
    }
    endhostent();
}

static GPtrArray *take_gathered(struct resolver *resolver)
{
    pthread_mutex_lock(&resolver->lock);
    GPtrArray *lookups = g_steal_pointer(&resolver->gathered);
    resolver->is_busy = lookups != NULL;
    pthread_mutex_unlock(&resolver->lock);
    return lookups;
}

static void look_up_gathered(void *data)
{
    struct resolver *resolver = data;

    for (GPtrArray *lookups; (lookups = take_gathered(resolver)); g_ptr_array_unref(lookups)) {
        struct moment started = moment_now();

        if (lookups->len >= MIN_NAMES_FOR_ONE_PASS)
            read_hosts_database(lookups);
        for (guint i = 0; i < lookups->len; i++) {
            struct lookup *lookup = lookups->pdata[i];
            if (lookup->addresses) {
                cluster_take_lookup(resolver->cluster, lookup->name.text, lookup->addresses, NULL, started);
                lookup_free(lookup);
            } else {
                workers_submit(resolver->workers, look_up_one, lookup);
            }
        }
    }
}

struct resolver *resolver_new(struct cluster *cluster)
{
    struct resolver *resolver = g_new0(struct resolver, 1);

    resolver->cluster = cluster;
    resolver->workers = workers_new("node-names", THREADS);
    resolver->hurried_workers = workers_new("node-names", THREADS);
    resolver->is_busy = true;
    pthread_mutex_init(&resolver->lock, NULL);
    return resolver;
}

void resolver_start(struct resolver *resolver)
{
    workers_submit(resolver->hurried_workers, look_up_gathered, resolver);
}

void resolver_look_up(struct resolver *resolver, const char *host)
{
    struct lookup *lookup = lookup_new(resolver, host);

    pthread_mutex_lock(&resolver->lock);
    if (!resolver->gathered)
        resolver->gathered = g_ptr_array_new();
    g_ptr_array_add(resolver->gathered, lookup);
    bool was_busy = resolver->is_busy;
    resolver->is_busy = true;
    pthread_mutex_unlock(&resolver->lock);
    if (!was_busy)
        resolver_start(resolver);
}

void resolver_look_up_now(struct resolver *resolver, const char *host)
{
    workers_submit(resolver->hurried_workers, look_up_one, lookup_new(resolver, host));
}

struct adoption {
    struct cluster *cluster;
    struct effect request;
};

static bool is_usable_name(const char *name)
{
    return name && node_name_check(name, NULL);
}

/* The name that the mom reports under, if it is its own; else that of its address; else whatever it calls itself. */
static char *choose_name(const struct effect *request)
{
    if (is_usable_name(request->name) && resolves_to(request->name, request->endpoint.address))
        return g_strdup(request->name);

    g_autofree char *reverse = resolve_confirmed_name(request->endpoint.address);
    if (is_usable_name(reverse))
        return g_steal_pointer(&reverse);
    return g_strdup(is_usable_name(request->text)   ? request->text
                    : is_usable_name(request->name) ? request->name
                                                    : NULL);
}

static void adopt(void *data)
{
    g_autofree struct adoption *adoption = data;
    g_autofree char *name = choose_name(&adoption->request);

    cluster_adopt(adoption->cluster, &adoption->request, name, moment_now());
    g_free(adoption->request.name);
    g_free(adoption->request.text);
}

void resolver_adopt(struct resolver *resolver, const struct effect *request)
{
    struct adoption *adoption = g_new(struct adoption, 1);

    *adoption = (struct adoption){resolver->cluster, *request};
    adoption->request.name = g_strdup(request->name);
    adoption->request.text = g_strdup(request->text);
    workers_submit(resolver->hurried_workers, adopt, adoption);
}
