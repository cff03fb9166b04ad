#include "why.h"
#include "client_output.h"
#include "listing.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static void append_age(GString *out, long seconds)
{
    if (seconds < MINUTE)
        g_string_append_printf(out, "%ld s", MAX(seconds, 0)); /* the server's clock may be ahead */
    else if (seconds < HOUR)
        g_string_append_printf(out, "%ld min", seconds / MINUTE);
    else if (seconds < DAY)
        g_string_append_printf(out, "%ld h %ld min", seconds / HOUR, seconds % HOUR / MINUTE);
    else
        g_string_append_printf(out, "%ld d %ld h", seconds / DAY, seconds % DAY / HOUR);
}

static void append_time(GString *out, struct span epoch_seconds, time_t now)
{
    g_autofree char *digits = span_copy(epoch_seconds);
    guint64 since;
    struct tm local;
    char text[64];

    if (!g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT64, &since, NULL) ||
        !localtime_r(&(time_t){(time_t)since}, &local)) {
        output_text(out, epoch_seconds);
        return;
    }
    strftime(text, sizeof(text), "%F %T %Z", &local);
    g_string_append_printf(out, "%s (", text);
    append_age(out, now - (time_t)since);
    g_string_append(out, " ago)");
}

static void append_line(GString *out, const char *label, struct span text)
{
    g_string_append(out, label);
    output_text(out, text);
    g_string_append_c(out, '\n');
}

/* Returns how many there were. */
static size_t append_reasons(GString *out, const struct client_object *object, time_t now)
{
    size_t count = 0;

    for (size_t i = 0; i < object->attribute_count; i++) {
        const struct attribute_view *attribute = &object->attributes[i];

        if (span_equal(attribute->name, SPAN("reason"))) {
            append_line(out, "    reason: ", attribute->value);
            count++;
        } else if (span_equal(attribute->name, SPAN("since"))) {
            g_string_append(out, "      since: ");
            append_time(out, attribute->value, now);
            g_string_append_c(out, '\n');
        } else if (span_equal(attribute->name, SPAN("remedy"))) {
            append_line(out, "      remedy: ", attribute->value);
        }
    }
    return count;
}

static void show_node(struct why *why, const struct client_object *node)
{
    struct span state = client_object_value(node, SPAN("state"));
    struct span note = client_object_value(node, SPAN("note"));
    bool usable = !state_filter_takes(NULL, state);

    if (usable && !why->server_keeps_reasons && !why->nodes_named) /* Torque sends every node */
        return;
    output_text(why->out, node->name);
    append_line(why->out, ": ", state);
    if (note.length)
        append_line(why->out, "    note: ", note);
    if (append_reasons(why->out, node, why->now) == 0 && usable)
        g_string_append(why->out, "    Nothing is wrong with this node.\n");
    why->nodes_shown++;
    output_flush_if_full(why->out);
}

static void keep_sender(struct why *why, const struct client_object *sender)
{
    if (!why->senders) {
        why->senders = g_string_new("\nRefused senders:\n");
        why->senders_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    if (!g_hash_table_add(why->senders_seen, span_copy(sender->name)))
        return;
    append_line(why->senders, "", sender->name);
    append_reasons(why->senders, sender, why->now);
}

void why_visit(const struct client_object *object, void *context)
{
    struct why *why = context;

    if (object->kind == BATCH_SERVER)
        why->server_keeps_reasons = true;
    else if (object->kind == BATCH_REFUSED_SENDER)
        keep_sender(why, object);
    else
        show_node(why, object);
}

void why_conclude(struct why *why)
{
    if (why->nodes_shown == 0 && why->nodes_named)
        g_string_append(why->out, "No node matches.\n");
    else if (why->nodes_shown == 0 && (why->senders || !why->server_keeps_reasons))
        g_string_append(why->out, "No node is out of use.\n");
    else if (why->nodes_shown == 0)
        g_string_append(why->out, "Nothing is wrong: no node is out of use, and no sender was refused.\n");
    if (!why->server_keeps_reasons)
        g_string_append(why->out, "\nThis server keeps no reasons, so only states and notes are shown.\n");
    if (why->senders)
        g_string_append(why->out, why->senders->str);
}

void why_clear(struct why *why)
{
    if (!why->senders)
        return;
    g_string_free(why->senders, TRUE);
    g_hash_table_unref(why->senders_seen);
}
