#include "job_table.h"
#include "cell.h"
#include "client_output.h"

#define ABSENT SPAN(" -- ")

enum { NAME_WIDTH = 16, NODES_WIDTH = 77 };

enum field {
    NAME,
    OWNER,
    STATE,
    QUEUE,
    SESSION,
    HOSTS,
    COMMENT,
    CPU_USED,
    REMAINING,
    NODE_COUNT,
    WALLTIME,
    CPU_LIMIT,
    MPP_WIDTH,
    MPP_PER_NODE,
    BIG_DISK,
    FAST_DISK,
    PARALLEL_DISK,
    TASKS,
    MEMORY, /* each of these two can come from several resources */
    FIELD_COUNT
};

#define KEY(literal)                                                                                                   \
    {                                                                                                                  \
        literal, sizeof(literal) - 1                                                                                   \
    }

/* An attribute's name, and from NODE_COUNT on that of a resource in Resource_List. */
static const struct span keys[TASKS] = {
    [NAME] = KEY("Job_Name"),       [OWNER] = KEY("Job_Owner"),         [STATE] = KEY("job_state"),
    [QUEUE] = KEY("queue"),         [SESSION] = KEY("session_id"),      [HOSTS] = KEY("exec_host"),
    [COMMENT] = KEY("comment"),     [CPU_USED] = KEY("resources_used"), [REMAINING] = KEY("Walltime"),
    [NODE_COUNT] = KEY("nodect"),   [WALLTIME] = KEY("walltime"),       [CPU_LIMIT] = KEY("cput"),
    [MPP_WIDTH] = KEY("mppwidth"),  [MPP_PER_NODE] = KEY("mppnppn"),    [BIG_DISK] = KEY("srfs_big"),
    [FAST_DISK] = KEY("srfs_fast"), [PARALLEL_DISK] = KEY("piofs"),
};

struct row {
    struct span fields[FIELD_COUNT]; /* `bytes` is NULL for one that the job lacks */
    int memory_rank;
    struct figure tasks, node_count;
};

void job_table_want(GPtrArray *wanted, const struct options *options)
{
    const char *names[] = {"Job_Name",
                           "Job_Owner",
                           "resources_used",
                           "job_state",
                           "queue",
                           options->wide ? "session_id" : NULL,
                           options->wide ? "Resource_List" : NULL,
                           options->wide & WIDE_NODES ? "exec_host" : NULL,
                           options->wide & WIDE_COMMENT ? "comment" : NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i])
            attribute_list_add(wanted, names[i], NULL, "", ATTRIBUTE_SET);
}

/* 1 for a host's name, or anything else that is no count. */
static gint64 count_in(struct span text)
{
    gint64 count = text_take_number(&text);

    return text.length == 0 && count > 0 && count < INT_MAX ? count : 1;
}

/* The slots that `2:ppn=4+n7` asks for. */
static gint64 count_tasks(struct span nodes)
{
    gint64 total = 0;

    for (struct span part, piece; total < INT_MAX && span_split(&nodes, '+', &part);) {
        gint64 count = span_split(&part, ':', &piece) ? count_in(piece) : 1;

        while (span_split(&part, ':', &piece)) {
            if (span_take(&piece, SPAN("ppn="))) {
                count *= count_in(piece);
                break;
            }
        }
        total += count;
    }
    return total;
}

static void take_tasks(struct row *row, struct span resource, struct span value)
{
    bool overrides = span_equal(resource, SPAN("mppe")) || span_equal(resource, SPAN("size"));
    bool fills_in = span_equal(resource, SPAN("procs")) || span_equal(resource, SPAN("ncpus"));

    if (span_equal(resource, SPAN("nodes")) && value.length > 0)
        row->fields[TASKS] = figure_printf(&row->tasks, "%" G_GINT64_FORMAT, count_tasks(value));
    else if ((overrides || (fills_in && !row->fields[TASKS].bytes)) && !span_equal(value, SPAN("0")))
        row->fields[TASKS] = value;
}

static void take_memory(struct row *row, struct span resource, struct span value)
{
    static const struct span by_rank[] = {KEY("dmem"), KEY("mem"), KEY("pmem"), KEY("pvmem"), KEY("vmem")};

    for (int i = row->memory_rank; i < (int)G_N_ELEMENTS(by_rank); i++) {
        if (span_equal(resource, by_rank[i])) {
            row->fields[MEMORY] = value;
            row->memory_rank = i;
        }
    }
}

static void take_field(struct row *row, enum field first, enum field end, struct span key, struct span value)
{
    for (enum field field = first; field < end; field++) {
        if (span_equal(key, keys[field])) {
            row->fields[field] = value;
            return;
        }
    }
}

static void read_row(struct row *row, const struct client_object *job)
{
    for (size_t i = 0; i < job->attribute_count; i++) {
        const struct attribute_view *each = &job->attributes[i];

        if (span_equal(each->name, SPAN("Resource_List"))) {
            take_field(row, NODE_COUNT, TASKS, each->resource, each->value);
            take_tasks(row, each->resource, each->value);
            take_memory(row, each->resource, each->value);
        } else if (!span_equal(each->name, keys[CPU_USED]) || span_equal(each->resource, SPAN("cput"))) {
            take_field(row, NAME, NODE_COUNT, each->name, each->value);
        }
    }
}

static struct span field_or(const struct row *row, enum field field, struct span otherwise)
{
    return row->fields[field].bytes ? row->fields[field] : otherwise;
}

void job_table_heading(GString *out)
{
    g_string_append(out, "Job ID                    Name             User            Time Use S Queue\n"
                         "------------------------- ---------------- --------------- -------- - -----\n");
}

/* A long name keeps its end, from a slash on if it has one there. */
static void cell_name(GString *out, struct span name)
{
    const struct span dots = SPAN("...");
    size_t width = NAME_WIDTH;

    if (name.length > width) {
        const char *end = name.bytes + name.length, *start = end - (width -= dots.length);
        const char *slash = memchr(start, '/', width);

        start = slash ? slash : start;
        name = (struct span){start, (size_t)(end - start)};
        span_append(out, dots);
    }
    cell_left(out, name, width);
}

void job_table_row(GString *out, const struct client_object *job)
{
    struct row row = {0};

    read_row(&row, job);
    cell_left_whole(out, job->name, 26);
    cell_name(out, field_or(&row, NAME, SPAN("")));
    cell_left_whole(out, text_before(row.fields[OWNER], '@'), 15);
    cell_right(out, field_or(&row, CPU_USED, SPAN("0")), 8);
    cell_right(out, field_or(&row, STATE, SPAN("")), 1);
    cell_left_whole(out, text_before(row.fields[QUEUE], '@'), 15);
    cell_end_row(out);
}

void wide_table_heading(GString *out, const struct client_object *server, const struct options *options)
{
    static const char usual[] = "\n                                                                                  "
                                "Req'd       Req'd       Elap"
                                "\nJob ID                  Username    Queue    Jobname          SessID  NDS   TSK   "
                                "Memory      Time    S   Time"
                                "\n----------------------- ----------- -------- ---------------- ------ ----- ------ "
                                "--------- --------- - ---------\n";
    static const char with_disks[] =
        "\n                                                          Req'd     Req'd       Elap"
        "\nJob ID                  Username    Queue    NDS   TSK    Memory    Time      S Time       BIG  FAST   PFS"
        "\n----   ---------------- ----------- -------- ----- ------ --------- --------- - --------- ----- ----- "
        "-----\n";

    g_string_append_c(out, '\n');
    output_text(out, server->name);
    g_string_append(out, ": ");
    output_text(out, client_object_value(server, SPAN("comment")));
    g_string_append(out, options->wide & WIDE_DISKS ? with_disks : usual);
}

/* A Cray job gives its tasks, and how many go on a node. */
static void apply_mpp_width(struct row *row)
{
    gint64 width = text_number(row->fields[MPP_WIDTH]), per_node = text_number(row->fields[MPP_PER_NODE]);

    if (width > 0)
        row->fields[TASKS] = row->fields[MPP_WIDTH];
    if (width > 0 && per_node > 0)
        row->fields[NODE_COUNT] =
            figure_printf(&row->node_count, "%" G_GINT64_FORMAT, (width + per_node - 1) / per_node);
}

static struct span elapsed(struct figure *figure, const struct row *row)
{
    struct span state = field_or(row, STATE, ABSENT), rest = row->fields[WALLTIME], piece;
    gint64 seconds = 0;

    if (state.length > 0 && strchr("QCH", state.bytes[0]))
        return ABSENT;
    for (int i = 0; i < 3 && span_split(&rest, ':', &piece); i++)
        seconds = seconds * 60 + text_number(piece);
    seconds -= text_number(row->fields[REMAINING]);
    return figure_printf(figure, "%.2" G_GINT64_FORMAT ":%.2d:%.2d", seconds / 3600, (int)(seconds / 60 % 60),
                         (int)(seconds % 60));
}

static void cell_size(GString *out, const struct row *row, enum field field, unsigned wide, size_t width)
{
    struct figure figure;

    cell_right(out, row->fields[field].bytes ? figure_size(&figure, row->fields[field], wide) : ABSENT, width);
}

/* Lines are broken before a `+`. Torque drops all from a dot to the next `+`, so the slots go with the domain. */
static void append_hosts(GString *out, struct span hosts, bool unfolded)
{
    size_t used = 0;

    span_append(out, SPAN("   "));
    for (struct span rest = hosts, entry; span_split(&rest, '+', &entry);) {
        size_t plus = entry.bytes > hosts.bytes;
        struct span host = {entry.bytes - plus, text_before(entry, '.').length + plus};

        if (!unfolded && used + host.length >= NODES_WIDTH) {
            span_append(out, SPAN("\n   "));
            used = 0;
        }
        output_text(out, host);
        used += host.length;
    }
    span_append(out, SPAN("\n"));
}

static void append_cells(GString *out, const struct row *row, unsigned wide)
{
    bool by_cpu = row->fields[CPU_LIMIT].bytes != NULL;
    struct figure figure;

    cell_left_whole(out, text_before(row->fields[OWNER], '@'), 11);
    cell_left_whole(out, field_or(row, QUEUE, SPAN("")), 8);
    if (!(wide & WIDE_DISKS)) {
        cell_left(out, field_or(row, NAME, SPAN("")), NAME_WIDTH);
        cell_right(out, field_or(row, SESSION, ABSENT), 6);
    }
    cell_right(out, field_or(row, NODE_COUNT, ABSENT), 5);
    cell_right(out, field_or(row, TASKS, ABSENT), 6);
    cell_size(out, row, MEMORY, wide, 9);
    cell_right(out, field_or(row, by_cpu ? CPU_LIMIT : WALLTIME, ABSENT), 9);
    cell_right(out, field_or(row, STATE, ABSENT), 1);
    cell_right(out, by_cpu ? field_or(row, CPU_USED, ABSENT) : elapsed(&figure, row), 9);
    for (enum field disk = BIG_DISK; (wide & WIDE_DISKS) && disk <= PARALLEL_DISK; disk++)
        cell_size(out, row, disk, wide, 5);
}

void wide_table_row(GString *out, const struct client_object *job, const struct options *options)
{
    struct row row = {0};

    read_row(&row, job);
    apply_mpp_width(&row);
    cell_left_whole(out, job->name, 23);
    append_cells(out, &row, options->wide);
    cell_end_row(out);

    struct span hosts = field_or(&row, HOSTS, ABSENT), comment = field_or(&row, COMMENT, ABSENT);
    if ((options->wide & WIDE_NODES) && hosts.length > 0) {
        g_string_truncate(out, out->len - options->unfolded); /* -1 keeps them on the row */
        append_hosts(out, hosts, options->unfolded);
    }
    if ((options->wide & WIDE_COMMENT) && comment.length > 0) {
        span_append(out, SPAN("   "));
        output_text(out, comment);
        span_append(out, SPAN("\n"));
    }
}
