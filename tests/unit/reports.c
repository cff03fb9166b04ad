#include "reports.h"
#include "unit.h"

GString *status_bytes(const char *strings)
{
    GString *bytes = g_string_new(NULL);
    struct span rest = span_of(strings), string;

    is_write_mom_header(bytes, IS_STATUS, IS_SERVICE_PORT, IS_MANAGER_PORT);
    while (span_split(&rest, '|', &string))
        dis_write_span(bytes, string);
    dis_write_string(bytes, IS_END);
    return bytes;
}

struct message status_message(const char *strings)
{
    g_autoptr(GString) bytes = status_bytes(strings);
    struct dis_reader in = dis_reader_of((struct span){bytes->str, bytes->len});
    struct message message = {0};

    ck_assert_int_eq(message_decode(&message, &in), DIS_OK);
    return message;
}
