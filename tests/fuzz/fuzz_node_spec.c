/* A node spec is refused with a cause, or gets just the slots that it counts. What is read as an exec_host can be
 * gathered without losing a node. */
#include "error.h"
#include "fuzz.h"
#include "sched/allocator.h"
#include "sched/node_spec.h"

static struct machines *some_machines(void)
{
    struct machines *machines = machines_new();

    machines_update(machines, &(struct node_facts){.name = "n1", .host = "n1", .np = 4, .properties = "a,b"});
    machines_update(
        machines,
        &(struct node_facts){
            .name = "n2", .host = "n2", .np = 8, .properties = "a", .gpus = 2, .usable_gpus = {{3}}, .mics = 1});
    machines_update(machines, &(struct node_facts){.name = "uv-0", .host = "uv", .np = 2});
    machines_update(machines, &(struct node_facts){.name = "uv-1", .host = "uv", .np = 2, .properties = "b"});
    return machines;
}

static void place(const char *spec, unsigned nodes, unsigned slots)
{
    struct machines *machines = some_machines();
    struct placement placement = {0};
    g_autoptr(GError) error = NULL;
    auto_job *job = job_new();

    job_set_field(job, JOB_RESOURCES, "nodes", spec, false);
    if (allocator_place(machines, job, "", &placement, &error)) {
        g_assert_cmpuint(placement_slot_count(placement.exec_host), ==, slots);
        g_assert_cmpuint(placement_node_count(placement.exec_host), <=, nodes);
    } else {
        /* Since every node is up and empty. */
        g_assert_true(error->code == PBSE_UNKNODE || error->code == PBSE_EXCQRESC);
    }
    placement_clear(&placement);
    machines_free(machines);
}

static void gather(const char *exec_host)
{
    struct placement placement = {.exec_host = g_strdup(exec_host)};

    placement_gather(&placement);
    g_assert_cmpuint(placement_node_count(placement.exec_host), ==, placement_node_count(exec_host));
    placement_clear(&placement);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? data : "", size);
    g_autoptr(GError) error = NULL;
    unsigned nodes, slots;

    if (node_spec_count(text, &nodes, &slots, &error))
        place(text, nodes, slots);
    else
        g_assert_true(error->code == PBSE_BADATVAL && !strchr(error->message, '\n'));
    gather(text);
    return 0;
}
