#include "batch.h"
#include "error.h"

void batch_reply_write(GString *out, const struct batch_reply *reply)
{
    dis_write_unsigned(out, DIS_PROTOCOL_BATCH);
    dis_write_unsigned(out, BATCH_VERSION);
    dis_write_signed(out, reply->code);
    dis_write_signed(out, 0); /* the auxiliary code */
    dis_write_unsigned(out, reply->choice);
    if (reply->choice == BATCH_TEXT)
        dis_write_span(out, reply->text);
    else if (reply->choice == BATCH_STATUS)
        dis_write_unsigned(out, reply->object_count);
}

void batch_reply_write_success(GString *out)
{
    batch_reply_write(out, &(struct batch_reply){.choice = BATCH_NOTHING});
}

void batch_reply_write_error(GString *out, const GError *error)
{
    int code = error->domain == PBS_ERROR ? error->code : PBSE_SYSTEM;

    batch_reply_write(out, &(struct batch_reply){.code = code, .choice = BATCH_TEXT, .text = span_of(error->message)});
}

struct batch_reply batch_reply_read(struct dis_reader *in)
{
    struct batch_reply reply = {.text = SPAN("")};

    uint32_t protocol = dis_read_unsigned(in);
    if (protocol != DIS_PROTOCOL_BATCH || dis_read_unsigned(in) != BATCH_VERSION)
        dis_reject(in, "not a batch reply");
    reply.code = (int)dis_read_signed(in);
    dis_read_signed(in);
    reply.choice = dis_read_unsigned(in);
    if (reply.choice == BATCH_TEXT)
        reply.text = dis_read_bytes(in);
    else if (reply.choice == BATCH_STATUS)
        reply.object_count = dis_read_unsigned(in);
    else if (reply.choice != BATCH_NOTHING)
        dis_reject(in, "an unexpected kind of reply");
    return reply;
}

void batch_object_write(GString *out, const struct batch_object_head *head)
{
    dis_write_unsigned(out, head->kind);
    dis_write_span(out, head->name);
    dis_write_unsigned(out, head->attribute_count);
}

struct batch_object_head batch_object_read(struct dis_reader *in)
{
    struct batch_object_head head;

    head.kind = dis_read_unsigned(in);
    head.name = dis_read_string(in);
    head.attribute_count = dis_read_unsigned(in);
    return head;
}
