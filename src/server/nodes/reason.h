/* Why a node is out of use, or a report was refused. */
#pragma once

#include <glib.h>
#include <time.h>

/* In the order in which they are shown. */
enum reason_kind {
    REASON_OFFLINE,
    REASON_POWER,
    REASON_SILENT,
    REASON_DISCONNECTED,
    REASON_SHUT_DOWN,
    REASON_HEALTH,
    REASON_REPORTED_DOWN,
    REASON_MARKED_DOWN,
    REASON_CALLS_FAIL,
    REASON_CALL_FAILED,
    REASON_FOREIGN_JOBS,
    REASON_UNKNOWN_STATE,
    REASON_BUSY,
    REASON_UNRESOLVED,
    REASON_MISNAMED,
    REASON_BOARDS,
    REASON_GPUS_MISSING,
    REASON_UNREACHABLE,
    REASON_UNKNOWN_SENDER,
    REASON_UNKNOWN_NODE,
    REASON_ORDINARY_PORT,
    REASON_KEY_REQUIRED,
    REASON_BAD_KEY,
    REASON_UNROUTED,
    REASON_BAD_MESSAGE,
};

#define REASON_BIT(kind) (1U << (kind))

/* A peer chooses much of the detail, so it is cut to this length. */
enum { REASON_MAX_DETAIL = 1024 };

struct reason {
    enum reason_kind kind;
    time_t since;
    char *detail;
};

struct reason_wording {
    const char *keyword;
    const char *title;
    const char *remedy; /* or NULL */
};

const struct reason_wording *reason_wording(enum reason_kind kind);

/* An empty GArray of struct reason, which owns their details. */
GArray *reason_list_new(void);

/* Keeps the list in order of kind. If it has that kind already, only the detail changes. Takes over `detail`. */
void reason_list_set(GArray *reasons, enum reason_kind kind, time_t since, char *detail);

char *reason_format_detail(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
