#include "nodes/state_text.h"
#include "error.h"
#include "is.h"

/* In Torque's order. */
static const struct {
    unsigned bit;
    const char *word;
} words[] = {
    {NODE_UNKNOWN, "state-unknown"},       {NODE_DOWN, "down"}, {NODE_OFFLINE, "offline"}, {NODE_RESERVE, "reserve"},
    {NODE_JOB_EXCLUSIVE, "job-exclusive"}, {NODE_BUSY, "busy"},
};

void state_show(unsigned state, GString *out)
{
    if (state == 0)
        span_append(out, SPAN("free"));
    for (size_t i = 0; state && i < G_N_ELEMENTS(words); i++) {
        if (!(state & words[i].bit))
            continue;
        g_string_append(out, words[i].word);
        state &= ~words[i].bit;
        if (state)
            g_string_append_c(out, ',');
    }
}

static unsigned bit_of(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(word, words[i].word) == 0)
            return words[i].bit;
    return 0;
}

bool state_parse(const char *text, unsigned *state, GError **error)
{
    g_auto(GStrv) list = g_strsplit(text, ",", -1);
    bool has_free = false;

    *state = 0;
    for (char **word = list; *word; word++) {
        unsigned bit = bit_of(g_strstrip(*word));
        if (g_ascii_strcasecmp(*word, "free") == 0)
            has_free = true;
        else if (!bit)
            return refuse_attribute(error, PBSE_BADNDATVAL, "state", NULL);
        *state |= bit;
    }
    if (has_free == (*state != 0))
        return refuse_attribute(error, has_free ? PBSE_MUTUALEX : PBSE_BADNDATVAL, "state", NULL);
    return true;
}
