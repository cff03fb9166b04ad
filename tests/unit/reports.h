/* Status messages for tests, from their strings joined by "|". */
#pragma once

#include "nodes/message.h"

GString *status_bytes(const char *strings);

/* The caller clears it. */
struct message status_message(const char *strings);
