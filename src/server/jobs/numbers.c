#include "jobs/numbers.h"
#include "error.h"
#include "jobs/job_id.h"

#include <stdio.h>

#define KIND "numbers"

enum { RESERVED_AHEAD = 64 };

struct range {
    uint32_t first;
    uint32_t last;
};

struct numbers {
    uint32_t next;
    uint32_t stored_next;
    bool is_stale;
    char *setting;
    GArray *issued; /* in order, and not touching */
};

static bool load(void *data, const char *name G_GNUC_UNUSED, const GPtrArray *attributes, GError **error)
{
    struct numbers *numbers = data;

    for (guint i = 0; i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        char *end;
        guint64 first = g_ascii_strtoull(each->value, &end, 10);
        guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, &end, 10) : first;

        if (*end || first > last || last > UINT32_MAX)
            return fail(error, "the store's record of job numbers is damaged");
        if (strcmp(each->name, "issued") == 0)
            numbers_issue(numbers, (uint32_t)first, (uint32_t)last);
        else if (strcmp(each->name, "next") == 0)
            numbers->next = numbers->stored_next = (uint32_t)first;
    }
    numbers->setting = g_strdup(attribute_list_find(attributes, "setting"));
    return true;
}

struct numbers *numbers_load(struct store *store, GError **error)
{
    struct numbers *numbers = g_new0(struct numbers, 1);

    numbers->issued = g_array_new(FALSE, FALSE, sizeof(struct range));
    if (!store_load(store, KIND, load, numbers, error))
        g_clear_pointer(&numbers, numbers_free);
    return numbers;
}

void numbers_free(struct numbers *numbers)
{
    if (!numbers)
        return;
    g_array_unref(numbers->issued);
    g_free(numbers->setting);
    g_free(numbers);
}

uint32_t numbers_next(const struct numbers *numbers)
{
    return numbers->next;
}

void numbers_set_next(struct numbers *numbers, uint32_t next)
{
    next %= JOB_MAX_NUMBER + 1;
    numbers->is_stale |= next < numbers->next;
    numbers->next = next;
}

void numbers_follow_setting(struct numbers *numbers, const char *setting)
{
    if (g_strcmp0(setting, numbers->setting) == 0)
        return;
    g_free(numbers->setting);
    numbers->setting = g_strdup(setting);
    numbers->is_stale = true;
    if (setting)
        numbers_set_next(numbers, (uint32_t)g_ascii_strtoull(setting, NULL, 10));
}

void numbers_issue(struct numbers *numbers, uint32_t first, uint32_t last)
{
    GArray *issued = numbers->issued;
    guint place = issued->len;

    while (place > 0 && g_array_index(issued, struct range, place - 1).first > last + 1)
        place--;
    for (; place > 0 && g_array_index(issued, struct range, place - 1).last + 1 >= first; place--) {
        first = MIN(first, g_array_index(issued, struct range, place - 1).first);
        last = MAX(last, g_array_index(issued, struct range, place - 1).last);
        g_array_remove_index(issued, place - 1);
    }
    g_array_insert_vals(issued, place, &(struct range){first, last}, 1);
}

bool numbers_were_issued(const struct numbers *numbers, uint32_t number)
{
    for (guint i = numbers->issued->len; i-- > 0;)
        if (number >= g_array_index(numbers->issued, struct range, i).first)
            return number <= g_array_index(numbers->issued, struct range, i).last;
    return false;
}

bool numbers_must_be_stored(const struct numbers *numbers)
{
    return numbers->is_stale || numbers->next > numbers->stored_next;
}

void numbers_store(struct numbers *numbers, struct store_batch *batch, bool exactly)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    char text[32];

    numbers->stored_next = exactly ? numbers->next : MIN(numbers->next + RESERVED_AHEAD, JOB_MAX_NUMBER);
    numbers->is_stale = false;
    snprintf(text, sizeof(text), "%u", numbers->stored_next);
    attribute_list_add(attributes, "next", NULL, text, ATTRIBUTE_SET);
    if (numbers->setting)
        attribute_list_add(attributes, "setting", NULL, numbers->setting, ATTRIBUTE_SET);
    for (guint i = 0; i < numbers->issued->len; i++) {
        const struct range *range = &g_array_index(numbers->issued, struct range, i);
        snprintf(text, sizeof(text), "%u-%u", range->first, range->last);
        attribute_list_add(attributes, "issued", NULL, text, ATTRIBUTE_SET);
    }
    store_batch_put(batch, KIND, "jobs", attributes);
}

void numbers_not_stored(struct numbers *numbers)
{
    numbers->stored_next = 0;
}
