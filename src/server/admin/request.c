#include "admin/request.h"

void admin_request_write_refusal(struct admin_request *request, const GError *error)
{
    batch_reply_write_error(g_string_truncate(request->reply, 0), error);
    if (request->submission)
        request->submission->was_refused = true;
}

void admin_request_refuse(struct admin_request *request, const GError *error)
{
    admin_request_write_refusal(request, error);
    /* Any refusal would make a mom forget the job. */
    request->hangs_up |= request->batch->type == BATCH_JOB_OBIT;
    request->done(request->data);
}
