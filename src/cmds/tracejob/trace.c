#include "trace.h"
#include "client_output.h"

#include <stdlib.h>

enum { MESSAGE_COLUMN = 26 };

struct entry {
    char *date;
    char *job;
    char *message;
    unsigned classes;
    char source;
};

struct trace {
    char *job;
    GArray *entries;
};

static void entry_clear(gpointer data)
{
    struct entry *entry = data;

    g_free(entry->date);
    g_free(entry->job);
    g_free(entry->message);
}

struct trace *trace_new(const char *job)
{
    struct trace *trace = g_new(struct trace, 1);

    *trace = (struct trace){g_strdup(job), g_array_new(FALSE, FALSE, sizeof(struct entry))};
    g_array_set_clear_func(trace->entries, entry_clear);
    return trace;
}

void trace_free(struct trace *trace)
{
    g_array_unref(trace->entries);
    g_free(trace->job);
    g_free(trace);
}

static bool is_about(struct span name, const char *job)
{
    return span_take(&name, span_of(job)) && (name.length == 0 || !g_ascii_isdigit(*name.bytes));
}

/* `date;class;daemon;kind;name;message`, or in the accounting log `date;kind;name;message`. */
static bool take_line(struct trace *trace, struct span rest, char source)
{
    struct span fields[5] = {0};
    size_t count = source == 'A' ? 3 : 5;

    for (size_t i = 0; i < count; i++)
        if (!span_split(&rest, ';', &fields[i]))
            return false;
    if (!is_about(fields[count - 1], trace->job))
        return false;

    struct entry entry = {span_copy(fields[0]), span_copy(fields[count - 1]), span_copy(rest),
                          source == 'A' ? 0 : (unsigned)strtoul(fields[1].bytes, NULL, 16), source};
    entry.message[strcspn(entry.message, "\r\n")] = '\0';
    g_array_append_val(trace->entries, entry);
    return true;
}

bool trace_read(struct trace *trace, FILE *log, char source)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    bool found = false;

    for (ssize_t length; (length = getline(&line, &capacity, log)) >= 0;)
        found |= take_line(trace, (struct span){line, (size_t)length}, source);
    return found;
}

/* Dates are MM/DD/YYYY HH:MM:SS. Some logs add milliseconds, which cannot be compared with the others. Within
 * a second, the account of an event follows the event. */
static int by_time(gconstpointer one, gconstpointer other)
{
    enum { YEAR = 6, YEAR_LENGTH = 4, LENGTH = 19 };
    const char *first = ((const struct entry *)one)->date, *second = ((const struct entry *)other)->date;
    int by_year = strncmp(first + strnlen(first, YEAR), second + strnlen(second, YEAR), YEAR_LENGTH);
    int by_second = by_year ? by_year : strncmp(first, second, LENGTH);

    return by_second ? by_second
                     : (((const struct entry *)one)->source == 'A') - (((const struct entry *)other)->source == 'A');
}

/* Breaks at the last blank that fits, or else at the first. */
static size_t first_line_length(struct span text, size_t room)
{
    if (text.length <= room)
        return text.length;

    const char *blank = memrchr(text.bytes + 1, ' ', room);
    return (size_t)((blank ? blank : strchrnul(text.bytes + room, ' ')) - text.bytes);
}

static void write_entry(const struct entry *entry, unsigned width, GString *out)
{
    size_t room = width > MESSAGE_COLUMN ? width - MESSAGE_COLUMN : G_MAXSIZE;
    struct span rest = span_of(entry->message);

    output_padded(out, span_of(entry->date), 20);
    g_string_append_printf(out, " %-5c", entry->source);
    for (;;) {
        size_t length = first_line_length(rest, room);

        output_text(out, (struct span){rest.bytes, length});
        g_string_append_c(out, '\n');
        if (length == rest.length)
            return;
        rest = (struct span){rest.bytes + length + 1, rest.length - length - 1};
        g_string_append_printf(out, "%*s", MESSAGE_COLUMN, "");
    }
}

static unsigned count_of(GHashTable *counts, const char *message)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, message));
}

void trace_write(struct trace *trace, const struct trace_layout *layout, GString *out)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    guint count = trace->entries->len;

    if (count == 0)
        return;
    g_array_sort(trace->entries, by_time);

    const struct entry *entries = (const void *)trace->entries->data;
    for (guint i = 0; i < count; i++)
        g_hash_table_insert(counts, entries[i].message, GUINT_TO_POINTER(count_of(counts, entries[i].message) + 1));
    g_string_append(out, "\nJob: ");
    output_text(out, span_of(entries->job));
    g_string_append(out, "\n\n");
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        bool is_excessive = layout->excessive && count_of(counts, entry->message) >= layout->excessive;

        if (!(entry->classes & layout->hidden_classes) && (g_hash_table_add(shown, entry->message) || !is_excessive))
            write_entry(entry, layout->width, out);
    }
}
