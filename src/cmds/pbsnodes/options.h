/* The command line of pbsnodes. */
#pragma once

#include "listing.h"

/* The last one given counts. */
enum action {
    SHOW_ALL,
    SHOW_STATES,
    SHOW_WHY,
    SET_OFFLINE,
    CLEAR_OFFLINE,
    RESET,
    SET_POWER_STATE,
    ISSUE_KEY,
    REVOKE_KEY,
    NO_ACTION, /* though a note may still be set */
};

enum note_use { NOTE_UNUSED, NOTE_SHOW, NOTE_SET, NOTE_APPEND };

struct options {
    enum action action;
    enum note_use note_use;
    bool xml;
    bool quiet;
    const char *server; /* or NULL */
    const char *note;
    const char *power_state;
    const char *key_node;
    const struct state_filter *filter;
    char **nodes; /* ends with NULL */
};

/* Exits after --help, --version, --about or a mistake. */
struct options options_parse(int argc, char **argv);
