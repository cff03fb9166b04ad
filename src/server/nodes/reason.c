#include "nodes/reason.h"

#define REFUSED "report refused"

static const struct reason_wording wordings[] = {
    [REASON_OFFLINE] = {"offline", "offline", "pbsnodes -c returns it to service"},
    [REASON_POWER] = {"power", "powered down", "pbsnodes -m running wakes it"},
    [REASON_SILENT] = {"silent", "silent", "check that pbs_mom runs there and that its $pbsserver names this server"},
    [REASON_DISCONNECTED] = {"disconnected", "connection lost", "check that the node is up and pbs_mom runs there"},
    [REASON_SHUT_DOWN] = {"shut_down", "shut down", "start pbs_mom there"},
    [REASON_HEALTH] = {"health", "health error", "mend the fault; the first report without it brings the node back"},
    [REASON_REPORTED_DOWN] = {"reported_down", "reported down", "see the mom's log and its health script"},
    [REASON_MARKED_DOWN] = {"marked_down", "marked down", "its next report brings it back"},
    [REASON_CALLS_FAIL] = {"calls_fail", "calls to its mom keep failing", "it is tried again when it next reports"},
    [REASON_CALL_FAILED] = {"call_failed", "mom cannot be reached", "check mom_service_port and the node's firewall"},
    [REASON_FOREIGN_JOBS] = {"foreign_jobs", "runs jobs that this server did not issue",
                             "if this is the wrong home, start on the right one; else wait for them, or use qdel -p"},
    [REASON_UNKNOWN_STATE] = {"unknown_state", "unknown state", NULL},
    [REASON_BUSY] = {"busy", "busy", NULL},
    [REASON_UNRESOLVED] = {"unresolved", "name does not resolve",
                           "add it to DNS or /etc/hosts, or correct it in the nodes file"},
    [REASON_MISNAMED] = {"misnamed", "reports under another name",
                         "use that name in the nodes file, or start pbs_mom with -A and the node's name"},
    [REASON_BOARDS] = {"boards", "boards not declared",
                       "make num_node_boards in the nodes file match the boards that the mom reports"},
    [REASON_GPUS_MISSING] = {"gpus_missing", "GPUs missing",
                             "check the cards and their driver, or lower gpus with qmgr if they are gone for good"},
    [REASON_UNREACHABLE] = {"unreachable", "mom cannot be reached",
                            "check mom_manager_port and the node's firewall; multi-node jobs need the list"},
    [REASON_UNKNOWN_SENDER] = {"unknown_sender", REFUSED,
                               "define a node whose name resolves to that address, with that mom_service_port"},
    [REASON_UNKNOWN_NODE] = {"unknown_node", REFUSED, "add that node to the nodes file, or stop its mom"},
    [REASON_ORDINARY_PORT] = {"ordinary_port", REFUSED,
                              "run the mom as root or give it a key; for moms built with --disable-privports, set "
                              "accept_ordinary_ports or start pbs_server with --accept-ordinary-ports"},
    [REASON_KEY_REQUIRED] = {"key_required", REFUSED,
                             "put its key back in mom_priv/key, or let it do without by pbsnodes --revoke-key"},
    [REASON_BAD_KEY] = {"bad_key", REFUSED, "give the mom a new key from pbsnodes --issue-key"},
    [REASON_UNROUTED] = {"unrouted", REFUSED,
                         "add the route to server_priv/mom_hierarchy, or set accept_unrouted_relays or start "
                         "pbs_server with --accept-unrouted-relays"},
    [REASON_BAD_MESSAGE] = {"bad_message", REFUSED, NULL},
};

const struct reason_wording *reason_wording(enum reason_kind kind)
{
    return &wordings[kind];
}

static void reason_clear(gpointer reason)
{
    g_free(((struct reason *)reason)->detail);
}

GArray *reason_list_new(void)
{
    GArray *reasons = g_array_new(FALSE, FALSE, sizeof(struct reason));

    g_array_set_clear_func(reasons, reason_clear);
    return reasons;
}

void reason_list_set(GArray *reasons, enum reason_kind kind, time_t since, char *detail)
{
    guint place = 0;

    while (place < reasons->len && g_array_index(reasons, struct reason, place).kind < kind)
        place++;
    if (place == reasons->len || g_array_index(reasons, struct reason, place).kind != kind)
        g_array_insert_vals(reasons, place, &(struct reason){kind, since, NULL}, 1);

    struct reason *reason = &g_array_index(reasons, struct reason, place);
    g_free(reason->detail);
    reason->detail = detail;
}

char *reason_format_detail(const char *format, va_list arguments)
{
    char detail[REASON_MAX_DETAIL];

    g_vsnprintf(detail, sizeof(detail), format, arguments);
    return g_strdup(detail);
}
