/* One table gives the fields of each request, for writing and for decoding. */
#include "batch.h"

enum { MAX_FIELDS = 7 };

enum field { END, HEADER, COMMAND, OBJECT, NAME, ATTRIBUTES, NUMBER, EXTENSION };

static const unsigned char layouts[][MAX_FIELDS] = {
    [BATCH_MANAGER] = {HEADER, COMMAND, OBJECT, NAME, ATTRIBUTES, EXTENSION},
    [BATCH_MODIFY_NODE] = {HEADER, COMMAND, OBJECT, NAME, ATTRIBUTES, EXTENSION},
    [BATCH_STATUS_QUEUE] = {HEADER, NAME, ATTRIBUTES, EXTENSION},
    [BATCH_STATUS_SERVER] = {HEADER, NAME, ATTRIBUTES, EXTENSION},
    [BATCH_STATUS_NODE] = {HEADER, NAME, ATTRIBUTES, EXTENSION},
    [BATCH_SHUTDOWN] = {HEADER, NUMBER, EXTENSION},
    [BATCH_AUTHEN_USER] = {HEADER, NUMBER, EXTENSION},
    [BATCH_CHANGE_POWER_STATE] = {HEADER, NUMBER, EXTENSION},
    [BATCH_DISCONNECT] = {HEADER},
};

static void write_field(GString *out, const struct batch_request *request, enum field field)
{
    switch (field) {
    case HEADER:
        dis_write_unsigned(out, DIS_PROTOCOL_BATCH);
        dis_write_unsigned(out, BATCH_VERSION);
        dis_write_unsigned(out, request->type);
        dis_write_string(out, request->user);
        break;
    case COMMAND:
        dis_write_unsigned(out, request->command);
        break;
    case OBJECT:
        dis_write_unsigned(out, request->object);
        break;
    case NAME:
        dis_write_string(out, request->name);
        break;
    case ATTRIBUTES:
        attribute_list_write(out, request->attributes);
        break;
    case NUMBER:
        dis_write_unsigned(out, request->number);
        break;
    case EXTENSION:
        dis_write_unsigned(out, request->extension != NULL);
        if (request->extension)
            dis_write_string(out, request->extension);
        break;
    case END:
        break;
    }
}

void batch_request_write(GString *out, const struct batch_request *request)
{
    for (const unsigned char *field = layouts[request->type]; *field != END; field++)
        write_field(out, request, *field);
}

void batch_request_clear(struct batch_request *request)
{
    g_clear_pointer(&request->user, g_free);
    g_clear_pointer(&request->name, g_free);
    g_clear_pointer(&request->attributes, g_ptr_array_unref);
    g_clear_pointer(&request->extension, g_free);
}

static char *read_copy(struct dis_reader *in)
{
    struct span string = dis_read_string(in);

    return in->result == DIS_OK ? span_copy(string) : NULL;
}

static void read_header(struct batch_decoder *decoder, struct dis_reader *in)
{
    if (dis_read_unsigned(in) != DIS_PROTOCOL_BATCH)
        dis_reject(in, "not a batch request");
    if (dis_read_unsigned(in) != BATCH_VERSION)
        dis_reject(in, "a batch protocol version other than 2");

    uint32_t type = dis_read_unsigned(in);
    decoder->request.type = type;
    decoder->request.user = read_copy(in);
    decoder->unknown_type = in->result == DIS_OK && (type >= G_N_ELEMENTS(layouts) || layouts[type][0] == END);
    if (decoder->unknown_type)
        dis_reject(in, "a request of a type that is not served");
}

static void read_field(struct batch_decoder *decoder, struct dis_reader *in, enum field field)
{
    struct batch_request *request = &decoder->request;

    switch (field) {
    case HEADER:
        read_header(decoder, in);
        break;
    case COMMAND:
        request->command = dis_read_unsigned(in);
        break;
    case OBJECT:
        request->object = dis_read_unsigned(in);
        break;
    case NAME:
        request->name = read_copy(in);
        break;
    case ATTRIBUTES:
        decoder->attributes_left = dis_read_unsigned(in);
        if (decoder->attributes_left > BATCH_MAX_ATTRIBUTES)
            dis_reject(in, "more than 4096 attributes");
        if (in->result == DIS_OK)
            request->attributes = attribute_list_new();
        break;
    case NUMBER:
        request->number = dis_read_unsigned(in);
        break;
    case EXTENSION:
        request->extension = dis_read_unsigned(in) ? read_copy(in) : NULL;
        break;
    case END:
        break;
    }
    decoder->next_field += in->result == DIS_OK;
}

static void read_attribute(struct batch_decoder *decoder, struct dis_reader *in)
{
    struct attribute_view attribute = attribute_read(in);

    if (in->result != DIS_OK)
        return;
    attribute_list_add_view(decoder->request.attributes, &attribute);
    decoder->attributes_left--;
}

static enum field next_field(const struct batch_decoder *decoder)
{
    return decoder->next_field == 0 ? HEADER : layouts[decoder->request.type][decoder->next_field];
}

enum dis_result batch_request_decode(struct batch_decoder *decoder, struct dis_reader *in)
{
    while (in->result == DIS_OK && next_field(decoder) != END) {
        const char *start = in->at;

        if (decoder->attributes_left > 0)
            read_attribute(decoder, in);
        else
            read_field(decoder, in, next_field(decoder));
        if (dis_end_group(in, start))
            decoder->size += (size_t)(in->at - start);
        if (decoder->size > BATCH_MAX_REQUEST)
            dis_reject(in, "a request larger than 1 MiB");
    }
    return in->result;
}
