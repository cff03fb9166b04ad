/* The server's requests to a mom as text, and their answers. */
#include "batch.h"
#include "support.h"

static const char *show_order(const struct batch_request *order)
{
    GString *text = g_string_new(order->name);

    if (order->text && *order->text)
        g_string_append_printf(text, " %s", order->text);
    if (order->extension)
        g_string_append_printf(text, " (%s)", order->extension);
    for (guint i = 0; order->attributes && i < order->attributes->len; i++) {
        const struct attribute *each = order->attributes->pdata[i];
        g_string_append_printf(text, "\n\t%s%s%s = %s", each->name, each->resource ? "." : "",
                               each->resource ? each->resource : "", each->value);
    }
    for (guint i = 0; order->files.list && i < order->files.list->len; i++) {
        const struct batch_file *file = &g_array_index(order->files.list, struct batch_file, i);
        g_string_append_printf(text, "\n\t%s %c %s", file->local, order->files.is_outward ? '>' : '<', file->remote);
    }
    return keep(g_string_free(g_string_append_c(text, '\n'), FALSE));
}

static const char *show_chunk(GBytes *chunk)
{
    return chunk && g_bytes_get_size(chunk) ? keep(g_strndup(g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk)))
                                            : "";
}

struct server_order batch_take_order(int fd)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    struct server_order order = {BATCH_DISCONNECT, "", ""};

    for (enum dis_result result = DIS_SHORT; result == DIS_SHORT && receive_more(fd, bytes);) {
        struct dis_reader in = dis_reader_of((struct span){bytes->str, bytes->len});
        struct batch_decoder decoder = {0};

        result = batch_request_decode(&decoder, &in);
        if (result == DIS_OK)
            order = (struct server_order){decoder.request.type, show_order(&decoder.request),
                                          show_chunk(decoder.request.data)};
        batch_request_clear(&decoder.request);
        /* A stock mom throws away whatever follows a request. */
        if (result == DIS_BAD || (result == DIS_OK && in.at != in.end))
            give_up("not one batch request: %.200s", bytes->str);
    }
    return order;
}

static enum batch_choice choice_for(enum batch_type type)
{
    switch (type) {
    case BATCH_QUEUE_JOB:
        return BATCH_QUEUED;
    case BATCH_READY_TO_COMMIT:
        return BATCH_READY;
    case BATCH_COMMIT:
        return BATCH_TEXT;
    case BATCH_STATUS_JOB:
        return BATCH_STATUS;
    default:
        return BATCH_NOTHING;
    }
}

void batch_answer_order(int fd, int type, int code, const char *text)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    batch_reply_write(bytes, &(struct batch_reply){code, code ? BATCH_TEXT : choice_for(type), span_of(text), 0});
    peer_send(fd, bytes->str, bytes->len);
}
