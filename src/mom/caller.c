#include "caller.h"
#include "order.h"

struct ticket {
    struct caller *caller;
    uint32_t tag;
};

static void arrival_free(void *data)
{
    struct arrival *arrival = data;

    g_clear_pointer(&arrival->order, order_free);
    g_string_free(arrival->script, TRUE);
    g_free(arrival);
}

struct caller *caller_new(struct mom *mom, struct link *link, caller_sender *send, void *connection)
{
    struct caller caller = {mom,  link,       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, arrival_free),
                            send, connection, 1};

    return g_memdup2(&caller, sizeof(caller));
}

static void release(struct caller *caller)
{
    if (--caller->references == 0)
        g_free(caller);
}

void caller_end(struct caller *caller)
{
    g_clear_pointer(&caller->arriving, g_hash_table_unref);
    caller->connection = NULL;
    release(caller);
}

struct ticket *ticket_new(struct caller *caller, uint32_t tag)
{
    caller->references++;
    return g_memdup2(&(struct ticket){caller, tag}, sizeof(struct ticket));
}

void ticket_answer_bytes(struct ticket *ticket, const GString *reply)
{
    struct caller *caller = ticket->caller;

    if (caller->connection)
        caller->send(caller->connection, ticket->tag, reply);
    release(caller);
    g_free(ticket);
}

void ticket_answer(struct ticket *ticket, enum batch_choice choice, const char *text)
{
    g_autoptr(GString) reply = g_string_new(NULL);

    batch_reply_write(reply, &(struct batch_reply){.choice = choice, .text = span_of(text)});
    ticket_answer_bytes(ticket, reply);
}

void ticket_refuse(struct ticket *ticket, const GError *error)
{
    g_autoptr(GString) reply = g_string_new(NULL);

    batch_reply_write_error(reply, error);
    ticket_answer_bytes(ticket, reply);
}
