/* Keeps the machines in step with the cluster, and the cluster's nodes with what the jobs occupy. */
#include "engine/engine_private.h"

/* Takes over the selection. */
static void update_machines(struct engine *engine, struct selection *nodes)
{
    for (const struct node_view *view; (view = selection_next(nodes, VIEW_REPORTS));) {
        struct node_facts facts = node_view_facts(view);
        machines_update(engine->machines, &facts);
        engine->may_start_more = true;
        if (facts.state == 0)
            engine->scheduler_call = SCHEDULE_NEW_JOB;
    }
    selection_free(nodes);
}

static void call_roll(struct engine *engine)
{
    machines_begin_roll(engine->machines);
    update_machines(engine, selection_new(engine->world.cluster, ""));
    machines_end_roll(engine->machines);
    registry_review_early(engine);
    engine->roll_is_due = false;
    engine->last_roll = engine->now.wall;
}

void node_link_follow(struct engine *engine)
{
    if (engine->follows_nodes)
        return;
    engine->follows_nodes = true;
    cluster_watch(engine->world.cluster);
    cluster_take_loss_of_hosts(engine->world.cluster);
    call_roll(engine);
}

void node_link_refresh(struct engine *engine)
{
    if (!engine->follows_nodes)
        return;
    update_machines(engine, selection_of_news(engine->world.cluster, NEWS_OF_FACTS));
    /* Dropped nodes are down already, so the roll can wait and serve for many. */
    engine->roll_is_due |= cluster_take_loss_of_hosts(engine->world.cluster);
    if (engine->roll_is_due && engine->now.wall != engine->last_roll)
        call_roll(engine);
}

static void publish_occupancy(void *data, const char *node, const struct occupancy *occupancy)
{
    const struct engine *engine = data;

    cluster_set_occupancy(engine->world.cluster, node, occupancy, engine->now.wall);
}

void node_link_publish(struct engine *engine)
{
    machines_take_changes(engine->machines, engine->policy.list_each_slot, publish_occupancy, engine);
}
