#include "nodefiles/rewrite.h"

#include "hostrange.h"
#include "nodefiles/line_edit.h"
#include "text_file.h"

struct rewriter {
    const struct edit_plan *plan;
    unsigned next_node; /* in the survey: the first on a line not yet passed */
    struct node_line line;
    GString *out;
    struct span newline; /* for added lines */
};

static bool alike(const struct node_definition *one, const struct node_definition *other)
{
    return one && other ? node_definition_equal(one, other) : one == other;
}

static struct span ending_of(struct span line, const struct text_lines *lines)
{
    const char *end = line.bytes + line.length;

    return (struct span){end, (size_t)(lines->next - end)};
}

static struct span newline_of(const char *text)
{
    struct text_lines lines = text_lines_of(text);
    struct span line;

    return text_lines_next(&lines, &line) && line.bytes[line.length] ? ending_of(line, &lines) : SPAN("\n");
}

/* Passes the nodes of a line. True if the plan changes any of them. */
static bool pass_nodes(struct rewriter *rewriter, unsigned file, unsigned line)
{
    const struct survey *survey = rewriter->plan->survey;
    bool changed = false;

    for (; rewriter->next_node < survey->nodes->len; rewriter->next_node++) {
        const struct surveyed_node *node = survey_node(survey, rewriter->next_node);
        if (node->file != file || node->line != line)
            break;
        changed = changed || !alike(node->definition, rewriter->plan->definitions[rewriter->next_node]);
    }
    return changed;
}

/* What a line says. One of its nodes may lack it, by being repeated elsewhere, but the one that changes does not. */
static const struct node_definition *definition_from(const struct survey *survey, unsigned node)
{
    while (!survey_node(survey, node)->definition)
        node++;
    return survey_node(survey, node)->definition;
}

/* What the line is to say of one of its nodes; NULL if it is to lose it. */
static const struct node_definition *wanted(const struct edit_plan *plan, unsigned node,
                                            const struct node_definition *before)
{
    return survey_node(plan->survey, node)->definition ? plan->definitions[node] : before;
}

/* Writes a line for each run of nodes that end up alike; the comment stays on the first. False if there are none. */
static bool write_runs(struct rewriter *rewriter, unsigned first_node)
{
    const struct node_line *line = &rewriter->line;
    const struct node_definition *before = definition_from(rewriter->plan->survey, first_node);
    bool written = false;
    struct hostrange range;

    hostrange_parse(&range, line->names, NULL);
    for (unsigned start = 0, end = 0; start < range.count; start = end) {
        const struct node_definition *after = wanted(rewriter->plan, first_node + start, before);

        while (end < range.count && alike(after, wanted(rewriter->plan, first_node + end, before)))
            end++;
        for (; after && start < end; written = true) {
            span_append(rewriter->out, written ? rewriter->newline : SPAN(""));
            span_append(rewriter->out, line->indent);
            if (end - start == range.count) {
                span_append(rewriter->out, line->names);
                start = end;
            } else {
                start += hostrange_slice(&range, start, end - start, rewriter->out);
            }
            span_append(rewriter->out, line->suffix);
            line_edit_settings(rewriter->out, line, before, after);
            span_append(rewriter->out, written ? SPAN("") : line->tail);
        }
    }
    return written;
}

/* For a line that has lost all its nodes. False if it has no comment. */
static bool write_comment(GString *out, const struct node_line *line)
{
    const char *comment = memchr(line->tail.bytes, '#', line->tail.length);

    if (comment) {
        span_append(out, line->indent);
        span_append(out, (struct span){comment, line->tail.length - (size_t)(comment - line->tail.bytes)});
    }
    return comment != NULL;
}

/* False if nothing is left of it. */
static bool write_line(struct rewriter *rewriter, struct span text, unsigned file, unsigned number)
{
    unsigned first_node = rewriter->next_node;

    if (!pass_nodes(rewriter, file, number)) {
        span_append(rewriter->out, text);
        return true;
    }
    node_line_split(&rewriter->line, text, NULL);
    return write_runs(rewriter, first_node) || write_comment(rewriter->out, &rewriter->line);
}

/* A file whose last line has no ending stays that way. */
static void write_added_nodes(struct rewriter *rewriter, bool mid_line)
{
    const GArray *added = rewriter->plan->added;
    struct node_definition *nothing = node_definition_new();

    node_line_split(&rewriter->line, SPAN(""), NULL);
    for (unsigned i = 0; i < added->len; i++) {
        const struct node_entry *entry = &g_array_index(added, struct node_entry, i);

        span_append(rewriter->out, mid_line ? rewriter->newline : SPAN(""));
        g_string_append(rewriter->out, entry->name);
        line_edit_settings(rewriter->out, &rewriter->line, nothing, entry->definition);
        span_append(rewriter->out, mid_line ? SPAN("") : rewriter->newline);
    }
    node_definition_unref(nothing);
}

static char *rewrite_file(struct rewriter *rewriter, unsigned file)
{
    const char *text = survey_file(rewriter->plan->survey, file)->text;
    struct text_lines lines = text_lines_of(text);
    bool mid_line = false;

    rewriter->out = g_string_new_len(text, lines.next - text); /* the BOM */
    rewriter->newline = newline_of(text);
    for (struct span line; text_lines_next(&lines, &line);)
        if (write_line(rewriter, line, file, lines.number)) {
            span_append(rewriter->out, ending_of(line, &lines));
            mid_line = ending_of(line, &lines).length == 0;
        }
    if (file == 0)
        write_added_nodes(rewriter, mid_line);
    return g_string_free(rewriter->out, FALSE);
}

GPtrArray *rewrite_files(const struct edit_plan *plan)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    struct rewriter rewriter = {.plan = plan, .line = node_line_new()};

    for (unsigned file = 0; file < plan->survey->files->len; file++)
        g_ptr_array_add(texts, rewrite_file(&rewriter, file));
    node_line_clear(&rewriter.line);
    return texts;
}
