#include "queue_table.h"
#include "cell.h"
#include "client_output.h"

enum { NAME_WIDTH = 16, COUNT_WIDTH = 5 };

static struct span value_or(const struct client_object *object, const char *name, struct span otherwise)
{
    struct span value = client_object_value(object, span_of(name));

    return value.length > 0 ? value : otherwise;
}

static bool is_on(const struct client_object *object, const char *name)
{
    return strchr("Tt1", value_or(object, name, SPAN("False")).bytes[0]);
}

/* From `Transit:0 Queued:3 ...`. */
static struct span count_of(const struct client_object *object, const char *state)
{
    for (struct span rest = client_object_value(object, SPAN("state_count")), count; span_split(&rest, ' ', &count);)
        if (span_take(&count, span_of(state)) && span_take(&count, SPAN(":")))
            return count;
    return SPAN("0");
}

static void append_name_and_total(GString *out, const struct client_object *object, size_t total_width)
{
    cell_left_whole(out, object->name, NAME_WIDTH);
    cell_right_whole(out, value_or(object, "max_running", SPAN("0")), COUNT_WIDTH);
    cell_right_whole(out, value_or(object, "total_jobs", SPAN("0")), total_width);
}

static void append_unfinished_counts(GString *out, const struct client_object *object)
{
    static const char *const states[] = {"Queued", "Running", "Held", "Waiting", "Transit", "Exiting"};

    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        cell_right_whole(out, count_of(object, states[i]), COUNT_WIDTH);
}

void queue_table_heading(GString *out)
{
    g_string_append(out, "Queue              Max    Tot   Ena   Str   Que   Run   Hld   Wat   Trn   Ext T   Cpt\n"
                         "----------------   ---   ----    --    --   ---   ---   ---   ---   ---   --- -   ---\n");
}

void queue_table_row(GString *out, const struct client_object *queue)
{
    struct span type = client_object_value(queue, SPAN("queue_type"));

    append_name_and_total(out, queue, COUNT_WIDTH + 1);
    cell_right(out, span_of(is_on(queue, "enabled") ? "yes" : "no"), COUNT_WIDTH);
    cell_right(out, span_of(is_on(queue, "started") ? "yes" : "no"), COUNT_WIDTH);
    append_unfinished_counts(out, queue);
    cell_left_whole(out, type.length > 0 ? (struct span){type.bytes, 1} : SPAN("not defined"), 1);
    cell_right_whole(out, count_of(queue, "Complete"), COUNT_WIDTH);
    cell_end_row(out);
}

void server_table_heading(GString *out)
{
    g_string_append(out, "Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext   Com Status    \n"
                         "----------------   ---   ---   ---   ---   ---   ---   ---   ---   --- ----------\n");
}

void server_table_row(GString *out, const struct client_object *server)
{
    append_name_and_total(out, server, COUNT_WIDTH);
    append_unfinished_counts(out, server);
    cell_right_whole(out, count_of(server, "Complete"), COUNT_WIDTH);
    cell_left(out, client_object_value(server, SPAN("server_state")), 10);
    cell_end_row(out);
}

void limits_table_heading(GString *out, const char *server)
{
    g_string_append(out, "\nserver: ");
    output_text(out, span_of(server));
    g_string_append(out, "\n\n"
                         "Queue            Memory CPU Time Walltime Node  Run Que Lm  State\n"
                         "---------------- ------ -------- -------- ----  --- --- --  -----\n");
}

static struct span limit_or(const struct client_object *queue, const char *resource, struct span otherwise)
{
    for (size_t i = 0; i < queue->attribute_count; i++) {
        const struct attribute_view *each = &queue->attributes[i];

        if (span_equal(each->name, SPAN("resources_max")) && span_equal(each->resource, span_of(resource)))
            return each->value;
    }
    return otherwise;
}

/* `letters` are for on and off. */
static char switch_letter(const struct client_object *queue, const char *name, const char *letters)
{
    return letters[!is_on(queue, name)];
}

void limits_table_row(GString *out, const struct client_object *queue, unsigned wide, struct totals *totals)
{
    struct figure figure;
    struct span memory = limit_or(queue, "mem", SPAN(""));
    gint64 running = text_number(count_of(queue, "Running"));
    gint64 queued = text_number(count_of(queue, "Queued")) + text_number(count_of(queue, "Held")) +
                    text_number(count_of(queue, "Waiting"));

    memory = memory.length > 0 ? figure_size(&figure, memory, wide) : SPAN("--  ");
    cell_left_whole(out, queue->name, NAME_WIDTH);
    cell_right(out, (struct span){memory.bytes, MIN(memory.length, 5)}, 6);
    cell_right(out, limit_or(queue, "cput", SPAN("--   ")), 8);
    cell_right(out, limit_or(queue, "walltime", SPAN("--   ")), 8);
    cell_right(out, limit_or(queue, "nodect", SPAN("-- ")), 5);
    g_string_append_printf(out, "%3" G_GINT64_FORMAT " %3" G_GINT64_FORMAT " ", running, queued);
    cell_right(out, value_or(queue, "max_running", SPAN("--")), 2);
    g_string_append_printf(out, "  %c %c\n", switch_letter(queue, "enabled", "ED"),
                           switch_letter(queue, "started", "RS"));
    totals->running += running;
    totals->queued += queued;
}

void limits_table_footing(GString *out, struct totals totals)
{
    g_string_append_printf(out, "%47s----- -----\n%47s%5" G_GINT64_FORMAT " %5" G_GINT64_FORMAT "\n", "", "",
                           totals.running, totals.queued);
}
