/* pbsnodes --why: the answers to BATCH_WHY, in words. */
#pragma once

#include "client.h"

#include <time.h>

/* Set the first three, and zero the rest. */
struct why {
    GString *out;
    time_t now;
    bool nodes_named; /* then those in good order are shown too */
    bool server_keeps_reasons;
    size_t nodes_shown;
    GString *senders;         /* held back, so that they follow the nodes of every answer */
    GHashTable *senders_seen; /* each answer repeats them */
};

/* The context is a struct why. */
client_visitor why_visit;

/* Appends what follows the last answer. */
void why_conclude(struct why *why);

/* Frees what the visits kept. */
void why_clear(struct why *why);
