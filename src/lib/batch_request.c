/* One table gives the fields of each request, for writing and for decoding. */
#include "batch.h"

enum { MAX_FIELDS = 8 };

enum field {
    END,
    HEADER,
    COMMAND,
    OBJECT,
    NAME,
    TEXT,
    NUMBER,
    ZERO, /* a number that nothing uses */
    EXIT_STATUS,
    DATA_LENGTH,
    DATA,
    ATTRIBUTES, /* this and the next three are lists */
    CRITERIA,
    STRINGS,
    FILES,
    EXTENSION,
};

#define MANAGER_FIELDS HEADER, COMMAND, OBJECT, NAME, ATTRIBUTES, EXTENSION
#define STATUS_FIELDS HEADER, NAME, ATTRIBUTES, EXTENSION
#define CHUNK_FIELDS HEADER, NUMBER, ZERO, DATA_LENGTH, NAME, DATA, EXTENSION

static const unsigned char layouts[][MAX_FIELDS] = {
    [BATCH_QUEUE_JOB] = {HEADER, NAME, TEXT, ATTRIBUTES, EXTENSION},
    [BATCH_JOB_SCRIPT] = {CHUNK_FIELDS},
    [BATCH_READY_TO_COMMIT] = {HEADER, NAME, EXTENSION},
    [BATCH_COMMIT] = {HEADER, NAME, EXTENSION},
    [BATCH_DELETE_JOB] = {MANAGER_FIELDS},
    [BATCH_HOLD_JOB] = {MANAGER_FIELDS},
    [BATCH_LOCATE_JOB] = {HEADER, NAME, EXTENSION},
    [BATCH_MANAGER] = {MANAGER_FIELDS},
    [BATCH_MESSAGE_JOB] = {HEADER, NAME, NUMBER, TEXT, EXTENSION},
    [BATCH_MODIFY_JOB] = {MANAGER_FIELDS},
    [BATCH_MOVE_JOB] = {HEADER, NAME, TEXT, EXTENSION},
    [BATCH_RELEASE_JOB] = {MANAGER_FIELDS},
    [BATCH_RERUN_JOB] = {HEADER, NAME, EXTENSION},
    [BATCH_RUN_JOB] = {HEADER, NAME, TEXT, ZERO, EXTENSION},
    [BATCH_SELECT_JOBS] = {HEADER, CRITERIA, EXTENSION},
    [BATCH_SHUTDOWN] = {HEADER, NUMBER, EXTENSION},
    [BATCH_SIGNAL_JOB] = {HEADER, NAME, TEXT, EXTENSION},
    [BATCH_STATUS_JOB] = {STATUS_FIELDS},
    [BATCH_STATUS_QUEUE] = {STATUS_FIELDS},
    [BATCH_STATUS_SERVER] = {STATUS_FIELDS},
    [BATCH_RUN_JOB_ASYNC] = {HEADER, NAME, TEXT, ZERO, EXTENSION},
    [BATCH_RESOURCE_QUERY] = {HEADER, NUMBER, STRINGS, EXTENSION},
    [BATCH_MODIFY_JOB_ASYNC] = {MANAGER_FIELDS},
    [BATCH_QUEUE_JOB_2] = {HEADER, NAME, TEXT, ATTRIBUTES, EXTENSION},
    [BATCH_COMMIT_2] = {HEADER, NAME, EXTENSION},
    [BATCH_JOB_SCRIPT_2] = {CHUNK_FIELDS},
    [BATCH_AUTHEN_USER] = {HEADER, NUMBER, EXTENSION},
    [BATCH_ORDER_JOBS] = {HEADER, NAME, TEXT, EXTENSION},
    [BATCH_SELECT_STATUS] = {HEADER, CRITERIA, EXTENSION},
    [BATCH_COPY_FILES] = {HEADER, NAME, FILES, EXTENSION},
    [BATCH_DELETE_FILES] = {HEADER, NAME, FILES, EXTENSION},
    [BATCH_JOB_OBIT] = {HEADER, NAME, EXIT_STATUS, ATTRIBUTES, EXTENSION},
    [BATCH_STATUS_NODE] = {STATUS_FIELDS},
    [BATCH_DISCONNECT] = {HEADER},
    [BATCH_SIGNAL_JOB_ASYNC] = {HEADER, NAME, TEXT, EXTENSION},
    [BATCH_AUTHEN_MUNGE] = {HEADER, NUMBER, TEXT, EXTENSION},
    [BATCH_SELECT_ATTRIBUTES] = {HEADER, CRITERIA, ATTRIBUTES, EXTENSION},
    [BATCH_CHANGE_POWER_STATE] = {HEADER, NUMBER, EXTENSION},
    [BATCH_MODIFY_NODE] = {MANAGER_FIELDS},
};

static void file_clear(gpointer data)
{
    struct batch_file *file = data;

    g_free(file->local);
    g_free(file->remote);
}

GArray *batch_file_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct batch_file));

    g_array_set_clear_func(list, file_clear);
    return list;
}

static struct span span_of_data(GBytes *data)
{
    return data && g_bytes_get_size(data) ? (struct span){g_bytes_get_data(data, NULL), g_bytes_get_size(data)}
                                          : SPAN("");
}

static void write_strings(GString *out, const GPtrArray *strings)
{
    dis_write_unsigned(out, strings->len);
    for (guint i = 0; i < strings->len; i++)
        dis_write_string(out, strings->pdata[i]);
}

static void write_files(GString *out, const struct batch_files *files)
{
    dis_write_string(out, files->owner);
    dis_write_string(out, files->user);
    dis_write_string(out, files->group);
    dis_write_unsigned(out, files->is_outward);
    dis_write_unsigned(out, files->list->len);
    for (guint i = 0; i < files->list->len; i++) {
        const struct batch_file *file = &g_array_index(files->list, struct batch_file, i);
        dis_write_unsigned(out, file->kind);
        dis_write_string(out, file->local);
        dis_write_string(out, file->remote);
    }
}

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
    case TEXT:
        dis_write_string(out, request->text);
        break;
    case NUMBER:
        dis_write_unsigned(out, request->number);
        break;
    case ZERO:
        dis_write_unsigned(out, 0);
        break;
    case EXIT_STATUS:
        dis_write_signed(out, request->exit_status);
        break;
    case DATA_LENGTH:
        dis_write_unsigned(out, span_of_data(request->data).length);
        break;
    case DATA:
        dis_write_span(out, span_of_data(request->data));
        break;
    case ATTRIBUTES:
        attribute_list_write(out, request->attributes);
        break;
    case CRITERIA:
        attribute_list_write(out, request->criteria);
        break;
    case STRINGS:
        write_strings(out, request->strings);
        break;
    case FILES:
        write_files(out, &request->files);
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
    g_free(request->user);
    g_free(request->name);
    g_free(request->text);
    g_clear_pointer(&request->attributes, g_ptr_array_unref);
    g_clear_pointer(&request->criteria, g_ptr_array_unref);
    g_clear_pointer(&request->strings, g_ptr_array_unref);
    g_clear_pointer(&request->data, g_bytes_unref);
    g_free(request->files.owner);
    g_free(request->files.user);
    g_free(request->files.group);
    g_clear_pointer(&request->files.list, g_array_unref);
    g_free(request->extension);
    *request = (struct batch_request){0};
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

static bool read_count(struct batch_decoder *decoder, struct dis_reader *in)
{
    decoder->items_left = dis_read_unsigned(in);
    if (decoder->items_left > BATCH_MAX_ATTRIBUTES)
        dis_reject(in, "a list of more than 4096 attributes or files");
    return in->result == DIS_OK;
}

static void read_files_head(struct batch_decoder *decoder, struct dis_reader *in)
{
    struct span owner = dis_read_string(in);
    struct span user = dis_read_string(in);
    struct span group = dis_read_string(in);
    bool is_outward = dis_read_unsigned(in);

    if (read_count(decoder, in))
        decoder->request.files = (struct batch_files){span_copy(owner), span_copy(user), span_copy(group), is_outward,
                                                      batch_file_list_new()};
}

static GBytes *read_data(struct dis_reader *in)
{
    struct span data = dis_read_bytes(in);

    return in->result == DIS_OK ? g_bytes_new(data.bytes, data.length) : NULL;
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
    case TEXT:
        request->text = read_copy(in);
        break;
    case NUMBER:
        request->number = dis_read_unsigned(in);
        break;
    case ZERO:
    case DATA_LENGTH:
        dis_read_unsigned(in);
        break;
    case EXIT_STATUS:
        request->exit_status = (int)dis_read_signed(in);
        break;
    case DATA:
        request->data = read_data(in);
        break;
    case ATTRIBUTES:
        request->attributes = read_count(decoder, in) ? attribute_list_new() : NULL;
        break;
    case CRITERIA:
        request->criteria = read_count(decoder, in) ? attribute_list_new() : NULL;
        break;
    case STRINGS:
        request->strings = read_count(decoder, in) ? g_ptr_array_new_with_free_func(g_free) : NULL;
        break;
    case FILES:
        read_files_head(decoder, in);
        break;
    case EXTENSION:
        request->extension = dis_read_unsigned(in) ? read_copy(in) : NULL;
        break;
    case END:
        break;
    }
    decoder->next_field += in->result == DIS_OK;
}

static void read_attribute(GPtrArray *list, struct dis_reader *in)
{
    struct attribute_view attribute = attribute_read(in);

    if (in->result == DIS_OK)
        attribute_list_add_view(list, &attribute);
}

static void read_file(GArray *list, struct dis_reader *in)
{
    uint32_t kind = dis_read_unsigned(in);
    struct span local = dis_read_string(in);
    struct span remote = dis_read_string(in);

    if (in->result == DIS_OK)
        g_array_append_vals(list, &(struct batch_file){kind, span_copy(local), span_copy(remote)}, 1);
}

static void read_item(struct batch_decoder *decoder, struct dis_reader *in)
{
    struct batch_request *request = &decoder->request;
    enum field list = layouts[request->type][decoder->next_field - 1];
    char *string;

    if (list == ATTRIBUTES || list == CRITERIA)
        read_attribute(list == ATTRIBUTES ? request->attributes : request->criteria, in);
    else if (list == FILES)
        read_file(request->files.list, in);
    else if ((string = read_copy(in)))
        g_ptr_array_add(request->strings, string);
    decoder->items_left -= in->result == DIS_OK;
}

static enum field next_field(const struct batch_decoder *decoder)
{
    return decoder->next_field == 0 ? HEADER : layouts[decoder->request.type][decoder->next_field];
}

enum dis_result batch_request_decode(struct batch_decoder *decoder, struct dis_reader *in)
{
    while (in->result == DIS_OK && next_field(decoder) != END) {
        const char *start = in->at;

        if (decoder->items_left > 0)
            read_item(decoder, in);
        else
            read_field(decoder, in, next_field(decoder));
        if (dis_end_group(in, start))
            decoder->size += (size_t)(in->at - start);
        if (decoder->size > BATCH_MAX_REQUEST)
            dis_reject(in, "a request larger than 1 MiB");
    }
    return in->result;
}
