#include "nodes/message.h"
#include "nodefiles/definition.h"
#include "nodes/name.h"
#include "nodes/plugin.h"

static uint16_t read_port(struct dis_reader *in)
{
    uint32_t port = dis_read_unsigned(in);

    if (port > UINT16_MAX)
        dis_reject(in, "a port above 65535");
    return (uint16_t)port;
}

static bool read_header(struct message *message, struct dis_reader *in)
{
    const char *start = in->at;

    if (dis_read_unsigned(in) != DIS_PROTOCOL_IS)
        dis_reject(in, "not an IS message");
    if (dis_read_unsigned(in) != IS_VERSION)
        dis_reject(in, "an IS protocol version other than 3");
    message->command = dis_read_unsigned(in);
    if (message->command != IS_STATUS && message->command != IS_UPDATE && message->command != IS_NULL)
        dis_reject(in, "an IS command that is not meant for a server");
    message->service_port = read_port(in);
    message->manager_port = read_port(in);
    if (message->command == IS_UPDATE)
        message->state = dis_read_unsigned(in);
    return dis_end_group(in, start);
}

static enum reported_state parse_state(struct span word)
{
    if (span_equal(word, SPAN("free")))
        return REPORTED_FREE;
    if (span_equal(word, SPAN("busy")))
        return REPORTED_BUSY;
    return span_equal(word, SPAN("down")) ? REPORTED_DOWN : REPORTED_UNKNOWN;
}

static uint32_t parse_ncpus(struct span text)
{
    uint32_t ncpus = span_is_number(text) ? span_number(text) : 0;

    return ncpus <= NODE_MAX_SLOTS ? ncpus : 0;
}

/* FNV-1a. At the 54 bits that are kept, two ids on one node will not collide. */
static uint64_t hash_card_id(struct span id)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < id.length; i++)
        hash = (hash ^ (unsigned char)id.bytes[i]) * 0x100000001b3;
    return hash;
}

static enum gpu_mode parse_gpu_mode(struct span mode)
{
    if (mode.length && mode.bytes[mode.length - 1] == '\n')
        mode.length--;
    if (span_equal(mode, SPAN("Default")) || span_equal(mode, SPAN("Normal")))
        return GPU_SHARED;
    if (span_equal(mode, SPAN("Exclusive_Process")) || span_equal(mode, SPAN("Exclusive_Thread")) ||
        span_equal(mode, SPAN("Exclusive")))
        return GPU_EXCLUSIVE;
    return GPU_PROHIBITED;
}

static void add_card(struct section *section, struct span id, struct dis_reader *in)
{
    uint16_t *count = section->block == BLOCK_GPU ? &section->facts.gpu_count : &section->facts.mic_count;

    if (*count == NODE_MAX_CARDS) {
        dis_reject(in, "more than 256 GPUs or MICs on a node");
        return;
    }
    if (section->block == BLOCK_GPU) {
        if (!section->gpus)
            section->gpus = g_array_new(FALSE, TRUE, sizeof(struct gpu_card));
        if (section->gpus->len <= *count)
            g_array_set_size(section->gpus, *count + 1);
        g_array_index(section->gpus, struct gpu_card, *count) = (struct gpu_card){.id_hash = hash_card_id(id)};
    }
    ++*count;
}

/* `start` is the section's first byte. */
static void note_item(struct section *section, enum item_kind kind, struct span value, const char *start,
                      struct dis_reader *in)
{
    struct report_facts *facts = &section->facts;
    struct extent extent = {(uint32_t)(value.bytes - start), (uint32_t)value.length};

    switch (kind) {
    case ITEM_NODE:
        facts->has_name = true;
        facts->name = extent;
        facts->name_hash = name_hash_of(value);
        return;
    case ITEM_BOARD:
        facts->has_board = true;
        facts->board = span_number(value);
        return;
    case ITEM_FIRST_UPDATE:
        facts->first_update = span_equal(value, SPAN("true"));
        return;
    case ITEM_BLOCK_EDGE:
        if (section->block != BLOCK_NONE)
            facts->parts |= 1U << (section->block == BLOCK_GPU ? PART_GPUS : PART_MICS);
        break;
    case ITEM_CARD:
        add_card(section, value, in);
        break;
    case ITEM_GPU_MODE:
        if (facts->gpu_count > 0)
            g_array_index(section->gpus, struct gpu_card, facts->gpu_count - 1).mode = parse_gpu_mode(value);
        break;
    case ITEM_JOBS:
    case ITEM_JOB_DATA:
        facts->lists_jobs |= value.length > 1 || (value.length == 1 && *value.bytes != ' ');
        break;
    case ITEM_STATE:
        facts->state = parse_state(value);
        break;
    case ITEM_NCPUS:
        facts->ncpus = parse_ncpus(value);
        break;
    case ITEM_MESSAGE:
        if (span_starts_with(value, SPAN("ERROR")))
            facts->health_error = extent;
        break;
    case ITEM_PLUGIN:
        section->plugin = extent;
        break;
    case ITEM_LAYOUT:
        if (layout_parse(value, &facts->layout))
            facts->parts |= 1U << PART_LAYOUT;
        break;
    default:
        break;
    }
    facts->parts |= 1U << PART_STATUS;
}

static void check_limits(const struct message *message, size_t section_length, struct dis_reader *in)
{
    const char *fault = NULL;

    if (section_length > MESSAGE_MAX_SECTION)
        fault = "more than 1 MiB for one node";
    else if (message->size + section_length > MESSAGE_MAX_SIZE)
        fault = "a message larger than 64 MiB";
    else if (message->reports->len > MESSAGE_MAX_SECTIONS)
        fault = "more than 65536 sections in a message";
    if (fault && in->result != DIS_BAD) {
        in->result = DIS_OK; /* a limit outranks missing bytes */
        dis_reject(in, fault);
    }
}

static void finish_section(struct message *message, struct span bytes, struct dis_reader *in)
{
    struct section *section = &message->section;

    if (bytes.length == 0)
        return;
    if (memchr(bytes.bytes, '\0', bytes.length))
        dis_reject(in, "a NUL in a string");

    const struct gpu_card *gpus = section->gpus ? &g_array_index(section->gpus, struct gpu_card, 0) : NULL;
    struct report *report = report_new(&section->facts, gpus, bytes);
    if (section->plugin.length)
        report->plugin_values = plugin_values_parse(report_extent(report, section->plugin));
    if (report->plugin_values)
        report->facts.parts |= 1U << PART_PLUGIN;
    g_ptr_array_add(message->reports, report);
    check_limits(message, bytes.length, in);
    message->size += sizeof(*report) + bytes.length + (report->plugin_values ? PLUGIN_MAX_BYTES : 0);
    *section = (struct section){.gpus = section->gpus};
}

static bool starts_section(const struct section *section, enum item_kind kind)
{
    /* "node=HOST" and the "numaN" after it open one section together. */
    if (kind == ITEM_BOARD)
        return section->facts.has_board || section->facts.parts;
    return kind == ITEM_NODE || kind == ITEM_END;
}

static void read_sections(struct message *message, struct dis_reader *in)
{
    struct section *section = &message->section;
    const char *start = in->at, *at = start + section->length;
    struct span item, value;

    for (const char *before = at; item_read(in, &at, &item); before = at) {
        enum item_kind kind = item_classify(item, &section->block, &value);

        if (kind == ITEM_PLAIN) {
            section->facts.parts |= 1U << PART_STATUS;
            continue;
        }
        if (starts_section(section, kind)) {
            finish_section(message, (struct span){start, (size_t)(before - start)}, in);
            start = before;
        }
        if (kind == ITEM_END) {
            in->at = at;
            return;
        }
        note_item(section, kind, value, start, in);
        if (in->result != DIS_OK)
            return;
    }
    check_limits(message, (size_t)(at - start), in);
    section->length = (uint32_t)(at - start);
    in->at = start;
}

enum dis_result message_decode(struct message *message, struct dis_reader *in)
{
    if (!message->reports) {
        if (!read_header(message, in) || message->command != IS_STATUS)
            return in->result;
        message->reports = g_ptr_array_new_with_free_func((GDestroyNotify)report_unref);
    }
    read_sections(message, in);
    return in->result;
}

void message_clear(struct message *message)
{
    if (message->reports)
        g_ptr_array_unref(message->reports);
    if (message->section.gpus)
        g_array_unref(message->section.gpus);
    *message = (struct message){0};
}
