/* Batch requests from text, and replies as text. */
#include "batch.h"
#include "home.h"
#include "support.h"

int batch_connect_in_home(int port)
{
    return home_socket_connect(SANDBOX_HOME, (uint16_t)port);
}

static void add_attribute(GPtrArray *list, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *value = text + length + (text[length] == '=');
    enum attribute_op op = ATTRIBUTE_SET;

    if (length > 0 && strchr("+-", text[length - 1]))
        op = text[--length] == '+' ? ATTRIBUTE_INCREASE : ATTRIBUTE_DECREASE;

    g_autofree char *name = g_strndup(text, length);
    char *resource = strchr(name, '.');
    if (resource)
        *resource++ = '\0';
    attribute_list_add(list, name, resource, value, op);
}

const char *batch_encode(const struct client_request *request)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    g_autoptr(GBytes) chunk = g_bytes_new(request->text, span_of(request->text).length);
    GString *bytes = g_string_new(NULL);

    for (const char *const *each = request->attributes; *each; each++)
        add_attribute(attributes, *each);
    batch_request_write(bytes, &(struct batch_request){
                                   .type = request->type,
                                   .user = (char *)request->user,
                                   .command = request->command,
                                   .object = request->object,
                                   .name = (char *)request->name,
                                   .text = (char *)request->text,
                                   .attributes = attributes,
                                   .criteria = attributes,
                                   .data = chunk,
                                   .exit_status = request->exit_status,
                                   .number = request->number,
                                   .extension = (char *)request->extension,
                               });
    return keep(g_string_free(bytes, FALSE));
}

static void show_object(struct dis_reader *in, GString *text)
{
    struct batch_object_head head = batch_object_read(in);

    span_append(text, head.name);
    for (uint32_t i = 0; i < head.attribute_count && in->result == DIS_OK; i++) {
        struct attribute_view attribute = attribute_read(in);
        g_string_append_printf(text, "\n\t%.*s%s%.*s = %.*s", SPAN_ARGS(attribute.name),
                               attribute.resource.length ? "." : "", SPAN_ARGS(attribute.resource),
                               SPAN_ARGS(attribute.value));
    }
    g_string_append_c(text, '\n');
}

static int show_reply(struct dis_reader *in, GString *text)
{
    struct batch_reply reply = batch_reply_read(in);

    if (reply.text.length > 0)
        span_append(text, reply.text);
    for (uint32_t i = 0; reply.choice == BATCH_STATUS && i < reply.object_count && in->result == DIS_OK; i++)
        show_object(in, text);
    return reply.code;
}

bool receive_more(int fd, GString *bytes)
{
    char buffer[1 << 16];
    size_t before = bytes->len, count;

    do {
        count = peer_receive(fd, buffer, sizeof(buffer));
        g_string_append_len(bytes, buffer, (gssize)count);
    } while (count > 0 && peer_has_news(fd, 0));
    return bytes->len > before;
}

struct client_reply batch_receive(int fd)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);

    while (receive_more(fd, bytes)) {
        struct dis_reader in = dis_reader_of((struct span){bytes->str, bytes->len});
        int code = show_reply(&in, g_string_truncate(text, 0));

        if (in.result == DIS_BAD || (in.result == DIS_OK && in.at != in.end))
            give_up("not a batch reply: %.200s", bytes->str);
        if (in.result == DIS_OK)
            return (struct client_reply){code, keep(g_strdup(text->str))};
    }
    return (struct client_reply){-1, ""};
}
