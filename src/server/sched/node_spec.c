#include "sched/node_spec.h"

#include "error.h"
#include "nodefiles/definition.h"

enum { GPU_SHARED = 0, GPU_EXCLUSIVE_THREAD = 1, GPU_EXCLUSIVE_PROCESS = 3, GPU_RESET_ERRORS = 1000 };
enum { MAX_QUOTED = 64 };

static bool reject(GError **error, struct span text, const char *fault)
{
    g_autofree char *start = g_strndup(text.bytes, MIN(text.length, MAX_QUOTED));
    g_autofree char *quoted = g_strescape(start, NULL);

    return refuse_because(error, PBSE_BADATVAL, "'%s%s' in the node request %s", quoted,
                          text.length > MAX_QUOTED ? "..." : "", fault);
}

static bool is_keyword(struct span text, const char *keyword)
{
    return text.length == strlen(keyword) && g_ascii_strncasecmp(text.bytes, keyword, text.length) == 0;
}

static bool is_made_of(struct span text, const char *characters)
{
    for (size_t i = 0; i < text.length; i++)
        if (!strchr(characters, text.bytes[i]))
            return false;
    return text.length > 0;
}

static bool is_number(struct span text)
{
    return is_made_of(text, "0123456789");
}

static bool is_word(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!g_ascii_isalnum(text.bytes[i]) && !strchr("-._[]", text.bytes[i]))
            return false;
    return text.length > 0 && text.length <= NODE_MAX_NAME;
}

static bool read_count(struct span item, struct span digits, unsigned least, unsigned most, unsigned *count,
                       GError **error)
{
    guint64 value = is_number(digits) ? g_ascii_strtoull(digits.bytes, NULL, 10) : G_MAXUINT64;

    if (value < least || value > most) {
        g_autofree char *fault = g_strdup_printf("needs a whole number from %u to %u", least, most);
        return reject(error, item, fault);
    }
    *count = (unsigned)value;
    return true;
}

static bool read_setting(struct span item, struct spec_part *part, GError **error)
{
    struct span value = item, key = {0};

    span_split(&value, '=', &key);
    if (is_keyword(key, "ppn"))
        return read_count(item, value, 1, NODE_MAX_SLOTS, &part->ppn, error);
    if (is_keyword(key, "gpus"))
        return read_count(item, value, 0, NODE_MAX_CARDS, &part->gpus, error);
    if (is_keyword(key, "mics"))
        return read_count(item, value, 0, NODE_MAX_CARDS, &part->mics, error);
    return reject(error, item, "is not ppn=, gpus= or mics=");
}

static int gpu_mode_of(struct span word)
{
    if (is_keyword(word, "exclusive_thread") || is_keyword(word, "exclusive"))
        return GPU_EXCLUSIVE_THREAD;
    if (is_keyword(word, "exclusive_process"))
        return GPU_EXCLUSIVE_PROCESS;
    return is_keyword(word, "default") || is_keyword(word, "shared") ? GPU_SHARED : -1;
}

static bool read_word(struct span item, struct node_spec *spec, struct spec_part *part, GError **error)
{
    struct span slots = item, word = {0};

    /* As in Torque, the slot numbers of n1/0-3 are passed over. */
    span_split(&slots, '/', &word);
    if (!is_word(word) || (slots.length > 0 && !is_made_of(slots, "0123456789-,")))
        return reject(error, item, "is not a node name or a property");
    if (++part->word_count > NODE_SPEC_MAX_WORDS)
        return reject(error, item, "is one property too many");
    g_ptr_array_add(spec->words, span_copy(word));
    return true;
}

/* The words about GPUs mean that only after gpus=. Before it they are properties. */
static bool read_item(struct span item, struct node_spec *spec, struct spec_part *part, GError **error)
{
    if (memchr(item.bytes, '=', item.length))
        return read_setting(item, part, error);
    if (part->gpus && is_keyword(item, "prohibited"))
        return reject(error, item, "is a GPU mode in which no job can run");
    if (part->gpus && is_keyword(item, "reseterr"))
        spec->resets_gpu_errors = true;
    else if (part->gpus && gpu_mode_of(item) >= 0)
        spec->gpu_mode = gpu_mode_of(item);
    else
        return read_word(item, spec, part, error);
    return true;
}

static bool has_empty_piece(struct span text, char separator)
{
    return text.length == 0 || text.bytes[0] == separator || text.bytes[text.length - 1] == separator ||
           memmem(text.bytes, text.length, (char[]){separator, separator}, 2);
}

/* What follows a # holds for every part. */
static bool read_suffixes(struct span suffixes, struct node_spec *spec, struct spec_part *common, GError **error)
{
    for (struct span suffix; span_split(&suffixes, '#', &suffix);) {
        for (struct span item; span_split(&suffix, ':', &item);) {
            if (is_keyword(item, "excl"))
                spec->is_exclusive = true;
            else if (!is_keyword(item, "shared") && !read_item(item, spec, common, error))
                return false;
        }
    }
    spec->common_words = spec->words->len;
    return true;
}

static bool read_part(struct span text, const struct spec_part *common, struct node_spec *spec, GError **error)
{
    struct spec_part part = {1, common->ppn, common->gpus, common->mics, .first_word = spec->words->len};
    struct span item = {0};

    if (spec->parts->len > 0)
        span_take(&text, SPAN("nodes="));
    if (has_empty_piece(text, ':'))
        return reject(error, text, "has nothing on one side of a colon");
    if (spec->parts->len == NODE_MAX_COUNT)
        return reject(error, text, "is one part too many");

    span_split(&text, ':', &item);
    if (is_number(item) ? !read_count(item, item, 1, NODE_MAX_COUNT, &part.nodes, error)
                        : !read_item(item, spec, &part, error))
        return false;
    part.starts_with_word = part.word_count > 0;
    while (span_split(&text, ':', &item))
        if (!read_item(item, spec, &part, error))
            return false;
    g_array_append_val(spec->parts, part);
    return true;
}

bool node_spec_parse(const char *text, struct node_spec *spec, GError **error)
{
    struct span whole = span_of(text), suffixes = whole, parts = {0};
    struct spec_part common = {0};

    *spec = (struct node_spec){.parts = g_array_new(false, false, sizeof(struct spec_part)),
                               .words = g_ptr_array_new_with_free_func(g_free),
                               .gpu_mode = -1};
    if (whole.length > NODE_SPEC_MAX_LENGTH)
        return refuse_because(error, PBSE_BADATVAL, "the node request is longer than %d bytes", NODE_SPEC_MAX_LENGTH);
    span_split(&suffixes, '#', &parts);
    if (has_empty_piece(parts, '+'))
        return reject(error, whole, "has an empty part");
    if (!read_suffixes(suffixes, spec, &common, error))
        return false;
    for (struct span part; span_split(&parts, '+', &part);)
        if (!read_part(part, &common, spec, error))
            return false;
    return true;
}

void node_spec_clear(struct node_spec *spec)
{
    g_clear_pointer(&spec->parts, g_array_unref);
    g_clear_pointer(&spec->words, g_ptr_array_unref);
}

bool node_spec_total(const struct node_spec *spec, unsigned *nodes, unsigned *slots, GError **error)
{
    uint64_t all_nodes = 0, all_slots = 0;

    for (unsigned i = 0; i < spec->parts->len; i++) {
        const struct spec_part *part = node_spec_part(spec, i);

        all_nodes += part->nodes;
        all_slots += (uint64_t)part->nodes * spec_part_slots(part);
    }
    if (all_nodes > NODE_MAX_COUNT || all_slots > NODE_SPEC_MAX_SLOTS)
        return refuse_because(error, PBSE_BADATVAL, "the node request is for more than %d nodes or %d slots",
                              NODE_MAX_COUNT, NODE_SPEC_MAX_SLOTS);
    *nodes = (unsigned)all_nodes;
    *slots = (unsigned)all_slots;
    return true;
}

bool node_spec_count(const char *spec, unsigned *nodes, unsigned *slots, GError **error)
{
    auto_node_spec parsed = {0};

    return node_spec_parse(spec, &parsed, error) && node_spec_total(&parsed, nodes, slots, error);
}

int node_spec_gpu_flags(const struct job *job, const char *default_mode)
{
    auto_node_spec spec = {0};

    /* From `nodes`, since schedulers drop these words when they rewrite neednodes. */
    node_spec_parse(job_resource(job, "nodes"), &spec, NULL);

    int mode = spec.gpu_mode >= 0 ? spec.gpu_mode : gpu_mode_of(span_of(default_mode));
    return (mode >= 0 ? mode : GPU_EXCLUSIVE_THREAD) + (spec.resets_gpu_errors ? GPU_RESET_ERRORS : 0);
}
