#include "sched/placement.h"

#include "nodefiles/definition.h"
#include "nodefiles/name_table.h"

#define DEFAULT_MANAGER_PORT "15003"

void placement_clear(struct placement *placement)
{
    g_free(placement->exec_host);
    g_free(placement->exec_port);
    g_free(placement->exec_gpus);
    g_free(placement->exec_mics);
    *placement = (struct placement){0};
}

/* An entry without numbers stands for slot 0. */
static bool next_entry(struct span *rest, struct span *node, struct span *numbers)
{
    while (span_split(rest, '+', numbers)) {
        if (span_split(numbers, '/', node) && node->length > 0) {
            *numbers = numbers->length > 0 ? *numbers : SPAN("0");
            return true;
        }
    }
    return false;
}

static unsigned read_index(struct span text)
{
    unsigned index = 0;

    for (size_t i = 0; i < text.length && g_ascii_isdigit(text.bytes[i]); i++)
        index = MIN(index * 10 + (unsigned)(text.bytes[i] - '0'), NODE_MAX_SLOTS - 1U);
    return index;
}

static bool next_run(struct span *numbers, struct index_run *run)
{
    struct span text, first = {0};

    if (!span_split(numbers, ',', &text))
        return false;
    span_split(&text, '-', &first);
    run->first = read_index(first);
    run->last = MAX(run->first, read_index(text));
    return true;
}

static unsigned count_numbers(struct span numbers)
{
    unsigned count = 0;

    for (struct index_run run; next_run(&numbers, &run);)
        count += run.last - run.first + 1;
    return count;
}

static int compare_runs(gconstpointer one, gconstpointer other)
{
    return (int)((const struct index_run *)one)->first - (int)((const struct index_run *)other)->first;
}

void index_runs_tidy(GArray *runs)
{
    if (runs->len < 2)
        return;
    g_array_sort(runs, compare_runs);

    struct index_run *all = &g_array_index(runs, struct index_run, 0), *kept = all;
    for (unsigned i = 1; i < runs->len; i++) {
        if (all[i].first <= kept->last + 1)
            kept->last = MAX(kept->last, all[i].last);
        else
            *++kept = all[i];
    }
    g_array_set_size(runs, (unsigned)(kept - all) + 1);
}

unsigned index_runs_count(const GArray *runs)
{
    unsigned count = 0;

    for (unsigned i = 0; i < runs->len; i++)
        count += g_array_index(runs, struct index_run, i).last - g_array_index(runs, struct index_run, i).first + 1;
    return count;
}

void index_runs_show(const GArray *runs, GString *out)
{
    for (unsigned i = 0; i < runs->len; i++) {
        struct index_run run = g_array_index(runs, struct index_run, i);

        if (i > 0)
            g_string_append_c(out, ',');
        span_append_number(out, run.first);
        if (run.last > run.first) {
            g_string_append_c(out, '-');
            span_append_number(out, run.last);
        }
    }
}

static void share_clear(gpointer data)
{
    struct node_share *share = data;

    g_free(share->node);
    g_array_unref(share->runs);
}

/* `seen` maps names to their runs. It is NULL for a list of one entry, which most are. */
static GArray *runs_of_node(GArray *shares, GHashTable *seen, struct span node, unsigned entry)
{
    g_autofree char *name = span_copy(node);
    GArray *runs = seen ? g_hash_table_lookup(seen, name) : NULL;

    if (runs)
        return runs;

    struct node_share share = {g_steal_pointer(&name), entry, g_array_new(false, false, sizeof(struct index_run))};
    g_array_append_val(shares, share);
    if (seen)
        g_hash_table_insert(seen, share.node, share.runs);
    return share.runs;
}

GArray *placement_shares(const char *list)
{
    GArray *shares = g_array_new(false, false, sizeof(struct node_share));
    g_autoptr(GHashTable) seen = list && strchr(list, '+') ? name_table_new(NULL) : NULL;
    struct span rest = span_of(list), node, numbers;

    g_array_set_clear_func(shares, share_clear);
    for (unsigned entry = 0; next_entry(&rest, &node, &numbers); entry++) {
        GArray *runs = runs_of_node(shares, seen, node, entry);

        for (struct index_run run; next_run(&numbers, &run);)
            g_array_append_val(runs, run);
    }
    for (unsigned i = 0; i < shares->len; i++)
        index_runs_tidy(g_array_index(shares, struct node_share, i).runs);
    return shares;
}

bool placement_next_node(struct span *rest, struct span *node)
{
    struct span numbers;

    return next_entry(rest, node, &numbers);
}

char *placement_first_node(const char *exec_host)
{
    struct span rest = span_of(exec_host), node;

    return placement_next_node(&rest, &node) ? span_copy(node) : g_strdup("");
}

bool placement_has_node(const char *exec_host, const char *node)
{
    size_t length = strlen(node);

    for (struct span rest = span_of(exec_host), name; placement_next_node(&rest, &name);)
        if (name.length == length && g_ascii_strncasecmp(name.bytes, node, length) == 0)
            return true;
    return false;
}

unsigned placement_slot_count(const char *exec_host)
{
    unsigned count = 0;

    for (struct span rest = span_of(exec_host), node, numbers; next_entry(&rest, &node, &numbers);)
        count += count_numbers(numbers);
    return count;
}

unsigned placement_node_count(const char *exec_host)
{
    g_autoptr(GArray) shares = placement_shares(exec_host);

    return shares->len;
}

/* Adds an entry to the list that began at `start`. */
static void append_entry(GString *out, size_t start, struct span text)
{
    if (out->len > start)
        g_string_append_c(out, '+');
    span_append(out, text);
}

void placement_show_slots(const char *exec_host, GString *out)
{
    size_t start = out->len;

    for (struct span rest = span_of(exec_host), node, numbers; next_entry(&rest, &node, &numbers);) {
        for (struct index_run run; next_run(&numbers, &run);) {
            for (unsigned slot = run.first; slot <= run.last; slot++) {
                append_entry(out, start, node);
                g_string_append_c(out, '/');
                span_append_number(out, slot);
            }
        }
    }
}

/* A mom crashes on a job that lacks a port. */
static struct span next_port(struct span *ports)
{
    struct span port;

    return span_split(ports, '+', &port) && port.length > 0 ? port : SPAN(DEFAULT_MANAGER_PORT);
}

void placement_show_ports(const char *exec_host, const char *exec_port, GString *out)
{
    struct span ports = span_of(exec_port);
    size_t start = out->len;

    for (struct span rest = span_of(exec_host), node, numbers; next_entry(&rest, &node, &numbers);) {
        struct span port = next_port(&ports);

        for (unsigned left = count_numbers(numbers); left > 0; left--)
            append_entry(out, start, port);
    }
}

void placement_gather(struct placement *placement)
{
    if (!placement->exec_host)
        return;

    g_autoptr(GArray) shares = placement_shares(placement->exec_host);
    GString *hosts = g_string_new(NULL), *ports = g_string_new(NULL);
    struct span old_ports = span_of(placement->exec_port), port = {0};

    for (unsigned i = 0, entry = 0; i < shares->len; i++) {
        const struct node_share *share = &g_array_index(shares, struct node_share, i);

        for (; entry <= share->entry; entry++)
            port = next_port(&old_ports);
        append_entry(ports, 0, port);
        append_entry(hosts, 0, span_of(share->node));
        g_string_append_c(hosts, '/');
        index_runs_show(share->runs, hosts);
    }
    g_free(placement->exec_host);
    g_free(placement->exec_port);
    placement->exec_host = g_string_free(hosts, false);
    placement->exec_port = g_string_free(ports, false);
}
