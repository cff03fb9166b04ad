/* A connection that the server opens to a stock mom, to send one message. */
#pragma once

#include "address.h"

#include <event2/event.h>

/* `error` is NULL on success. A mom's refusal has the mom's code. */
typedef void mom_call_done(void *data, const GError *error);

enum mom_call_kind { MOM_CALL_ONE_WAY, MOM_CALL_BATCH_REQUEST };

/* Calls `done` once, on `base`, perhaps before it returns. */
void mom_call(struct event_base *base, struct endpoint mom, enum mom_call_kind kind, GBytes *message,
              mom_call_done *done, void *data);
