#include "engine/mom_errand.h"
#include "error.h"

enum {
    MAX_ANSWER_BYTES = 256 << 10,
    PATIENCE_SECONDS = 330, /* a stock mom answers Commit after the prologue, which may take 300 s */
    COPY_PATIENCE_SECONDS = 24 * 3600,
};

static GPtrArray *read_objects(uint32_t count, struct dis_reader *in)
{
    g_autoptr(GPtrArray) first = NULL;

    for (; count > 0 && in->result == DIS_OK; count--) {
        dis_read_unsigned(in);
        dis_read_string(in);
        g_autoptr(GPtrArray) attributes = attribute_list_read(in);
        if (!first)
            first = g_steal_pointer(&attributes);
    }
    return in->result == DIS_OK ? g_steal_pointer(&first) : NULL;
}

enum dis_result mom_answer_read(struct mom_answer *answer, struct dis_reader *in)
{
    const char *start = in->at;
    struct batch_reply reply = batch_reply_read(in);

    if (reply.choice == BATCH_SELECTED || reply.choice == BATCH_RESOURCES)
        dis_reject(in, "a reply to something that was not asked");

    GPtrArray *attributes = reply.choice == BATCH_STATUS ? read_objects(reply.object_count, in) : NULL;
    if (dis_end_group(in, start)) {
        *answer = (struct mom_answer){ABS(reply.code), span_copy(reply.text), attributes};
    } else if (in->result == DIS_SHORT && in->end - start > MAX_ANSWER_BYTES) {
        in->result = DIS_OK;
        dis_reject(in, "a reply larger than 256 KiB");
    }
    return in->result;
}

void mom_answer_clear(struct mom_answer *answer)
{
    g_clear_pointer(&answer->text, g_free);
    g_clear_pointer(&answer->attributes, g_ptr_array_unref);
}

void mom_errand_add(struct mom_errand *errand, struct batch_request request)
{
    GString *text = g_string_new(NULL);

    request.user = "PBS_Server";
    batch_request_write(text, &request);
    if (!errand->requests)
        errand->requests = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(errand->requests, g_string_free_to_bytes(text));
    errand->copies_files |= request.type == BATCH_COPY_FILES;
}

GBytes *mom_errand_take_answer(struct mom_errand *errand, struct mom_answer answer)
{
    /* The first refusal is the one to tell of. */
    if (errand->answer.code == 0) {
        mom_answer_clear(&errand->answer);
        errand->answer = answer;
    } else {
        mom_answer_clear(&answer);
    }
    if (++errand->answered == errand->requests->len || (errand->answer.code != 0 && !errand->ignores_refusals))
        return NULL;
    return errand->requests->pdata[errand->answered];
}

void mom_errand_fail(struct mom_errand *errand, const char *failure, bool may_have_arrived)
{
    errand->failure = g_strdup(failure);
    errand->may_have_arrived = may_have_arrived;
    errand->done(errand);
}

int mom_errand_patience_seconds(const struct mom_errand *errand)
{
    return errand->copies_files ? COPY_PATIENCE_SECONDS : PATIENCE_SECONDS;
}

GError *mom_errand_error(const struct mom_errand *errand, const char *node)
{
    const struct mom_answer *answer = &errand->answer;
    GError *error = NULL;

    if (errand->failure)
        refuse_because(&error, PBSE_NORELYMOM, "%s: %s", node, errand->failure);
    else if (answer->code != 0)
        error = g_error_new(
            PBS_ERROR, answer->code, "%s%s%s", *answer->text ? answer->text : pbs_code_text(answer->code),
            strstr(answer->text, "REJHOST=") ? "" : " REJHOST=", strstr(answer->text, "REJHOST=") ? "" : node);
    return error;
}

void mom_errand_clear(struct mom_errand *errand)
{
    g_clear_pointer(&errand->requests, g_ptr_array_unref);
    g_clear_pointer(&errand->failure, g_free);
    mom_answer_clear(&errand->answer);
}
