/* An IS message from a mom, decoded as its bytes arrive. No I/O, no locks. */
#pragma once

#include "nodes/item.h"
#include "nodes/report.h"

enum { MESSAGE_MAX_SIZE = 64 << 20, MESSAGE_MAX_SECTION = 1 << 20, MESSAGE_MAX_SECTIONS = 65536 };

/* The section that is being read. Its bytes stay with the caller until it is whole. */
struct section {
    struct report_facts facts;
    uint32_t length;
    enum item_block block;
    struct extent plugin;
    GArray *gpus;
};

/* Start with a zeroed struct. */
struct message {
    enum is_command command;
    uint16_t service_port;
    uint16_t manager_port;
    uint32_t state;     /* IS_UPDATE */
    GPtrArray *reports; /* IS_STATUS: a struct report for each section */
    size_t size;        /* the memory that they take */
    struct section section;
};

/* On DIS_SHORT, call again with the bytes from `in->at` on; those already looked at are not read twice. */
enum dis_result message_decode(struct message *message, struct dis_reader *in);

/* Frees what the message holds, and makes it ready for the next. */
void message_clear(struct message *message);
