#include "sched/selector.h"

/* The node of that name or the boards of that host, in a new array; or NULL. */
static GPtrArray *machines_named(const struct machines *machines, const char *name)
{
    const struct boards *boards = g_hash_table_lookup(machines->boards, name);
    struct machine *machine = g_hash_table_lookup(machines->by_name, name);

    if (boards)
        return g_ptr_array_copy(boards->machines, NULL, NULL);
    if (!machine || !machine->is_defined)
        return NULL;

    GPtrArray *one = g_ptr_array_sized_new(1);
    g_ptr_array_add(one, machine);
    return one;
}

/* Takes over `named`. */
static void add_name(struct selector *selector, GPtrArray *named)
{
    if (selector->named) {
        for (unsigned i = named->len; i-- > 0;)
            if (!g_ptr_array_find(selector->named, named->pdata[i], NULL))
                g_ptr_array_remove_index(named, i);
        g_ptr_array_unref(selector->named);
    }
    selector->named = named;
    selector->most = MIN(selector->most, named->len);
}

static void add_property(struct selector *selector, const char *word, unsigned count)
{
    if (!selector->properties)
        selector->properties = g_ptr_array_new();
    g_ptr_array_add(selector->properties, (gpointer)word);
    selector->mask |= property_mask(word);
    selector->most = MIN(selector->most, count);
    if (count == 0 && !selector->unknown)
        selector->unknown = word;
}

/* A word that is both is a name where it leads a part, and a property elsewhere. */
static void add_word(struct selector *selector, const struct machines *machines, const char *word, bool leads)
{
    unsigned count = properties_count(machines->properties, word);
    GPtrArray *named = leads || count == 0 ? machines_named(machines, word) : NULL;

    if (named)
        add_name(selector, named);
    else
        add_property(selector, word, count);
}

struct selector selector_of(const struct machines *machines, const struct node_spec *spec, const struct spec_part *part)
{
    struct selector selector = {.most = machines->order->len};

    for (unsigned i = 0; part && i < part->word_count; i++)
        add_word(&selector, machines, spec->words->pdata[part->first_word + i], i == 0 && part->starts_with_word);
    for (unsigned i = 0; i < spec->common_words; i++)
        add_word(&selector, machines, spec->words->pdata[i], false);
    return selector;
}

void selector_clear(struct selector *selector)
{
    g_clear_pointer(&selector->named, g_ptr_array_unref);
    g_clear_pointer(&selector->properties, g_ptr_array_unref);
}

bool selector_has_properties(const struct selector *selector, const struct machine *machine)
{
    const struct property_set *set = machine->traits.properties;

    for (unsigned i = 0; selector->properties && i < selector->properties->len; i++)
        if (!set || !g_strv_contains((const char *const *)set->words, selector->properties->pdata[i]))
            return false;
    return true;
}

bool selector_matches(const struct selector *selector, const struct machine *machine)
{
    return (!selector->named || g_ptr_array_find(selector->named, machine, NULL)) &&
           selector_has_properties(selector, machine);
}

bool selector_is_as_strict(const struct selector *selector, const struct selector *other)
{
    for (unsigned i = 0; other->properties && i < other->properties->len; i++)
        if (!selector->properties ||
            !g_ptr_array_find_with_equal_func(selector->properties, other->properties->pdata[i], g_str_equal, NULL))
            return false;
    return true;
}
