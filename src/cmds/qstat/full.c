#include "full.h"
#include "cell.h"
#include "client_output.h"

enum { FOLD_COLUMN = 77, TAB_WIDTH = 8, MINUTES_KEPT = 256, SECONDS_OFFSET = 17 };

/* Working out local time costs more than all else about a line, and a listing's times fall in few minutes. */
struct minute {
    time_t start;
    char text[40]; /* as from ctime(), or empty */
};

struct full {
    GString *out;
    GString *scratch;
    size_t fold_column;
    struct minute minutes[MINUTES_KEPT];
};

struct full *full_new(GString *out, bool unfolded)
{
    struct full *full = g_new0(struct full, 1);

    full->out = out;
    full->scratch = g_string_new(NULL);
    full->fold_column = unfolded ? G_MAXSSIZE : FOLD_COLUMN;
    return full;
}

void full_free(struct full *full)
{
    g_string_free(full->scratch, TRUE);
    g_free(full);
}

static struct span local_time(struct full *full, struct span epoch)
{
    time_t time = text_number(epoch);
    struct minute *minute = &full->minutes[(size_t)(time / 60) % MINUTES_KEPT];
    struct tm parts;

    if (!minute->text[0] || time < minute->start || time >= minute->start + 60) {
        if (!localtime_r(&time, &parts))
            return epoch;
        strftime(minute->text, sizeof(minute->text), "%a %b %e %H:%M:%S %Y", &parts);
        minute->start = time - parts.tm_sec;
    }
    minute->text[SECONDS_OFFSET] = (char)('0' + (time - minute->start) / 10);
    minute->text[SECONDS_OFFSET + 1] = (char)('0' + (time - minute->start) % 10);
    return span_of(minute->text);
}

static bool is_time(struct span name)
{
    static const char *const names[] = {"ctime",      "mtime",     "qtime",           "etime",
                                        "start_time", "comp_time", "checkpoint_time", "Execution_Time"};

    if (name.length < 5 || memcmp(name.bytes + name.length - 3, "ime", 3) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (span_equal(name, span_of(names[i])))
            return true;
    return false;
}

/* Breaks `piece` wherever the line is full. Returns the column after it. */
static size_t append_broken(const struct full *full, struct span piece, size_t column)
{
    while (piece.length > 0) {
        size_t room = column > full->fold_column ? 1 : full->fold_column + 1 - column;
        struct span part = {piece.bytes, MIN(piece.length, room)};

        span_append(full->out, part);
        piece = (struct span){piece.bytes + part.length, piece.length - part.length};
        column += part.length;
        if (column > full->fold_column) {
            span_append(full->out, SPAN("\n\t"));
            column = TAB_WIDTH;
        }
    }
    return column;
}

/* Torque's folding, to the byte: commas take no room, and nothing stands for an empty piece. */
static void append_folded(const struct full *full, struct span value, size_t column)
{
    bool is_first = true;

    for (struct span piece; span_split(&value, ',', &piece);) {
        if (piece.length == 0)
            continue;
        if (!is_first)
            span_append(full->out, SPAN(","));
        if (!is_first && column + piece.length >= full->fold_column) {
            span_append(full->out, SPAN("\n\t"));
            column = TAB_WIDTH + 1;
        }
        column = append_broken(full, piece, column);
        is_first = false;
    }
}

static void append_line(struct full *full, struct span name, struct span resource, struct span value)
{
    GString *out = full->out;
    size_t start = out->len;

    span_append(out, SPAN("    "));
    output_text(out, name);
    if (resource.length > 0) {
        span_append(out, SPAN("."));
        output_text(out, resource);
    }
    span_append(out, SPAN(" = "));
    full->scratch->len = 0;
    output_text(full->scratch, value);
    append_folded(full, (struct span){full->scratch->str, full->scratch->len}, out->len - start);
    span_append(out, SPAN("\n"));
}

/* Torque 6 tells what each task of a `qsub -L` job got and used as a flat JSON object, which is shown by member. */
static bool is_task_usage(const struct attribute_view *attribute)
{
    return span_starts_with(attribute->resource, SPAN("task_usage"));
}

static const char *const task_members[] = {"cpu_list", "mem_list", "cpu_time_used", "memory_used",
                                           "cores",    "threads",  "host"};

/* `bytes` is NULL if there is no such member. */
static struct span task_member(struct figure *figure, struct span json, const char *member)
{
    struct span key = figure_printf(figure, "\"%s\":", member);
    const char *found = memmem(json.bytes, json.length, key.bytes, key.length);

    if (!found)
        return (struct span){0};

    struct span rest = {found + key.length, json.length - key.length - (size_t)(found - json.bytes)};
    if (span_take(&rest, SPAN("\"")))
        return text_before(rest, '"');
    if (strcmp(member, "memory_used") == 0)
        return figure_printf(figure, "%" G_GINT64_FORMAT "kb", text_number(rest) / 1024);
    return figure_printf(figure, "%" G_GINT64_FORMAT, text_number(rest));
}

static void append_task(struct full *full, const struct attribute_view *task, bool xml)
{
    g_autofree char *name = g_strdup_printf("%.*s.%.*s", SPAN_ARGS(task->name), SPAN_ARGS(task->resource));

    for (size_t i = 0; i < G_N_ELEMENTS(task_members); i++) {
        struct figure figure;
        struct span value = task_member(&figure, task->value, task_members[i]);

        if (value.bytes && xml)
            output_element(full->out, span_of(task_members[i]), value);
        else if (value.bytes)
            append_line(full, span_of(name), span_of(task_members[i]), value);
    }
}

static bool is_hidden(const struct attribute_view *attribute)
{
    return span_equal(attribute->name, SPAN("exec_port"));
}

static void append_job_attribute(struct full *full, const struct attribute_view *each)
{
    if (is_task_usage(each))
        append_task(full, each, false);
    else if (is_time(each->name))
        append_line(full, each->name, each->resource, local_time(full, each->value));
    else if (span_equal(each->name, SPAN("Walltime")) && span_starts_with(each->value, SPAN("-")))
        append_line(full, each->name, SPAN("Exceeded"), each->value);
    else if (!is_hidden(each))
        append_line(full, each->name, each->resource, each->value);
}

void full_text(struct full *full, const struct client_object *object)
{
    bool is_job = object->kind == BATCH_JOB;

    g_string_append(full->out, is_job ? "Job Id: " : object->kind == BATCH_QUEUE ? "Queue: " : "Server: ");
    output_text(full->out, object->name);
    span_append(full->out, SPAN("\n"));
    for (size_t i = 0; i < object->attribute_count; i++) {
        const struct attribute_view *each = &object->attributes[i];

        if (is_job)
            append_job_attribute(full, each);
        else
            append_line(full, each->name, each->resource, each->value);
    }
    span_append(full->out, SPAN("\n"));
}

/* Appends the resources that share the name of `first` as one element. Returns the last of them. */
static const struct attribute_view *append_resources(struct full *full, const struct attribute_view *first,
                                                     const struct attribute_view *end)
{
    const struct attribute_view *each = first;

    output_start_tag(full->out, first->name);
    for (; each < end && each->resource.length > 0 && span_equal(each->name, first->name); each++) {
        if (is_task_usage(each)) {
            output_start_tag(full->out, each->resource);
            append_task(full, each, true);
            output_end_tag(full->out, each->resource);
        } else {
            output_element(full->out, each->resource, each->value);
        }
    }
    output_end_tag(full->out, first->name);
    return each - 1;
}

/* Some programs read the document line by line. */
static void escape_newlines(struct full *full, size_t start)
{
    GString *out = full->out;

    if (!memchr(out->str + start, '\n', out->len - start))
        return;
    g_string_assign(full->scratch, out->str + start);
    g_string_truncate(out, start);
    for (struct span rest = span_of(full->scratch->str), line; span_split(&rest, '\n', &line);) {
        span_append(out, line);
        span_append(out, rest.length > 0 ? SPAN("&#10;") : SPAN(""));
    }
}

void full_xml(struct full *full, const struct client_object *job)
{
    size_t start = full->out->len;

    span_append(full->out, SPAN("<Job>"));
    output_element(full->out, SPAN("Job_Id"), job->name);
    for (size_t i = 0; i < job->attribute_count; i++) {
        const struct attribute_view *each = &job->attributes[i];

        if (each->resource.length > 0)
            i += (size_t)(append_resources(full, each, job->attributes + job->attribute_count) - each);
        else if (!is_hidden(each))
            output_element(full->out, each->name, each->value);
    }
    span_append(full->out, SPAN("</Job>"));
    escape_newlines(full, start);
}
