#include "batch.h"
#include "error.h"

static bool has_count(enum batch_choice choice)
{
    return choice == BATCH_SELECTED || choice == BATCH_STATUS || choice == BATCH_RESOURCES;
}

void batch_reply_write(GString *out, const struct batch_reply *reply)
{
    dis_write_unsigned(out, DIS_PROTOCOL_BATCH);
    dis_write_unsigned(out, BATCH_VERSION);
    dis_write_signed(out, reply->code);
    dis_write_unsigned(out, reply->choice == BATCH_SELECTED ? reply->object_count : 0); /* the auxiliary code */
    dis_write_unsigned(out, reply->choice);
    if (has_count(reply->choice))
        dis_write_unsigned(out, reply->object_count);
    else if (reply->choice != BATCH_NOTHING)
        dis_write_span(out, reply->text);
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
    if (reply.choice < BATCH_NOTHING || reply.choice > BATCH_RESOURCES)
        dis_reject(in, "an unknown kind of reply");
    else if (has_count(reply.choice))
        reply.object_count = dis_read_unsigned(in);
    else if (reply.choice != BATCH_NOTHING)
        reply.text = dis_read_bytes(in);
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
