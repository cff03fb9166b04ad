/* A reply and its objects read alike at once and in pieces, and again after they have been written. */
#include "batch.h"
#include "fuzz.h"

struct copier {
    GString *out;
    bool has_head;
    uint32_t objects_left;
    uint32_t attributes_left;
};

static void copy_next(struct copier *copier, struct dis_reader *in)
{
    const char *start = in->at;

    if (!copier->has_head) {
        struct batch_reply reply = batch_reply_read(in);
        if (!dis_end_group(in, start))
            return;
        batch_reply_write(copier->out, &reply);
        copier->has_head = true;
        copier->objects_left = reply.object_count;
    } else if (copier->attributes_left > 0) {
        struct attribute_view attribute = attribute_read(in);
        if (!dis_end_group(in, start))
            return;
        attribute_write(copier->out, &attribute);
        copier->attributes_left--;
    } else {
        struct batch_object_head head = batch_object_read(in);
        if (!dis_end_group(in, start))
            return;
        batch_object_write(copier->out, &head);
        copier->objects_left--;
        copier->attributes_left = head.attribute_count;
    }
}

static enum dis_result copy_reply(void *state, struct dis_reader *in)
{
    struct copier *copier = state;

    while (in->result == DIS_OK && (!copier->has_head || copier->objects_left > 0 || copier->attributes_left > 0))
        copy_next(copier, in);
    return in->result;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    g_autoptr(GString) pieces = g_string_new(NULL);
    g_autoptr(GString) again = g_string_new(NULL);

    fuzz_decode_twice((struct span){data, size}, copy_reply, &(struct copier){.out = whole},
                      &(struct copier){.out = pieces});
    g_assert_true(g_string_equal(whole, pieces));

    struct dis_reader in = dis_reader_of((struct span){whole->str, whole->len});
    copy_reply(&(struct copier){.out = again}, &in);
    g_assert_true(g_string_equal(whole, again));
    return 0;
}
