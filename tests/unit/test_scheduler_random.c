/* Seeded runs of the allocator and the scheduler, checked against what the jobs themselves say. */
#include "is.h"
#include "site.h"

enum { SEEDS = 20, NODES = 20, STEPS = 250 };

static GRand *dice;

static void set_up(void)
{
    g_setenv("TZ", "UTC", true);
    tzset();
    site_set_up();
    dice = g_rand_new();
}

static void tear_down(void)
{
    g_rand_free(dice);
    site_tear_down();
}

static unsigned roll(unsigned least, unsigned most)
{
    return (unsigned)g_rand_int_range(dice, (int)least, (int)most + 1);
}

#define text_of(...) unit_keep(g_strdup_printf(__VA_ARGS__))

static void define_node(unsigned index, unsigned state)
{
    site_node(text_of("n%u", index), .np = 2 + index % 3 * 6, .gpus = index % 4 ? 0 : 12, .mics = index % 2,
              .properties = index % 3 ? "a" : "b", .memory_bytes = 16 << 20, .state = state);
}

static void define_nodes(void)
{
    for (unsigned i = 0; i < NODES; i++)
        define_node(i, 0);
}

static bool is_in(unsigned number, enum job_phase phase)
{
    return site_job(number) && site_job(number)->phase == phase;
}

/* Adds each "n1/0" or "n1-gpu/0" of a list to `seen`, where it must not be yet. Gives how many there were. */
static unsigned claim(GHashTable *seen, const char *list)
{
    g_autoptr(GString) each = g_string_new(NULL);
    unsigned count = 0;

    placement_show_slots(list, each);
    for (struct span rest = span_of(each->str), item; span_split(&rest, '+', &item); count++)
        if (!g_hash_table_add(seen, span_copy(item)))
            ck_abort_msg("%.*s is given twice", SPAN_ARGS(item));
    return count;
}

static void check_nothing_is_given_twice(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (unsigned number = 1; number < site.jobs->len; number++) {
        const struct job *job = site_job(number);

        if (!is_in(number, PHASE_RUNNING))
            continue;
        if (claim(seen, job_get(job, JOB_EXEC_HOST)) != job_number(job, JOB_ACCOUNT))
            ck_abort_msg("job %u has the wrong number of slots", number);
        claim(seen, job_get(job, JOB_EXEC_GPUS));
        claim(seen, job_get(job, JOB_EXEC_MICS));
    }
    for (unsigned i = 0; i < NODES; i++) {
        char beyond[32];

        g_snprintf(beyond, sizeof(beyond), "n%u/%u", i, 2 + i % 3 * 6);
        if (g_hash_table_contains(seen, beyond))
            ck_abort_msg("%s does not exist", beyond);
    }
}

/* Account_Name holds the number of slots that it should get. */
static const char *random_request(bool may_be_mixed)
{
    unsigned nodes = roll(1, 3) * roll(1, 4), ppn = roll(1, 8), procs = may_be_mixed ? roll(0, 1) * roll(0, 9) : 0;
    unsigned is_mixed = may_be_mixed && roll(0, 1);
    const char *extra = (const char *[]){"", "", ":a", ":b", ":gpus=5", ":mics=1"}[roll(0, 5)];

    return text_of("nodes=%u:ppn=%u%s%s procs=%u Account_Name=%u pmem=%ukb walltime=%u euser=u%u%s", nodes, ppn, extra,
                   is_mixed ? "+1:gpus=1" : "", procs, nodes * ppn + procs + is_mixed, roll(0, 2048), roll(1, 100),
                   roll(1, 3), roll(0, 9) ? "" : " node_exclusive=True");
}

static void take_random_step(void)
{
    unsigned number = site.jobs->len - roll(1, MIN(site.jobs->len, 40)), kind = roll(0, 9);

    if (kind < 4 || !site_job(number))
        site_submit(random_request(true));
    else if (kind < 6)
        site_end(number);
    else if (kind == 6)
        define_node(roll(0, NODES - 1), roll(0, 2) ? 0 : NODE_DOWN);
    else if (is_in(number, PHASE_QUEUED))
        site_run(number, "");
    else
        site_alter(number, kind == 7 ? PHASE_RUNNING : PHASE_QUEUED, "session_id=1");
}

static void check_is_empty(void *count, const char *node, const struct occupancy *occupancy)
{
    ck_assert_msg(!occupancy->jobs && !occupancy->slots_used && !occupancy->has_jobs && !occupancy->is_full &&
                      !occupancy->gpus_used.words[0],
                  "%s is not empty", node);
    ++*(unsigned *)count;
}

START_TEST(nothing_is_given_twice_and_all_comes_back)
{
    unsigned empty = 0;

    g_rand_set_seed(dice, (guint32)_i);
    define_nodes();
    for (unsigned step = 0; step < STEPS; step++) {
        take_random_step();
        site.now += roll(0, 5);
        if (roll(0, 1))
            site_schedule();
        check_nothing_is_given_twice();
    }
    for (unsigned number = 1; number < site.jobs->len; number++)
        site_end(number);
    machines_take_changes(site.machines, false, check_is_empty, &empty);
    ck_assert_uint_eq(empty, NODES);
    define_nodes();
    assert_contains(site_try("nodes=7:ppn=2:b+7:ppn=8:a+6:ppn=14 node_exclusive=True", ""), "n19/0-7");
}
END_TEST

/* The start that the job's comment promises, or 0. */
static time_t promised_start(unsigned number)
{
    const char *lead = "it is next, and is expected to start by ", *at = strstr(site_comment(number), lead);
    struct tm time = {0};

    return at && strptime(at + strlen(lead), "%a %b %e %H:%M:%S %Y", &time) ? timegm(&time) : 0;
}

/* Jobs end by their walltime, and some before it. */
static void end_jobs(void)
{
    for (unsigned number = 1; number < site.jobs->len; number++) {
        const struct job *job = site_job(number);

        if (is_in(number, PHASE_RUNNING) &&
            (job_number(job, JOB_START_TIME) + job_resource_seconds(job, "walltime") <= site.now || !roll(0, 99)))
            site_end(number);
    }
}

START_TEST(backfill_never_delays_the_reserved_job)
{
    time_t promises[STEPS + 1] = {0};
    unsigned kept = 0, backfilled = 0;

    g_rand_set_seed(dice, (guint32)_i);
    define_nodes();
    for (unsigned step = 0; step < 2 * STEPS; step++, site.now++) {
        end_jobs();
        if (step % 4 == 0)
            site_submit(random_request(true));
        site_schedule();

        bool is_behind = false;
        for (unsigned number = 1; number < site.jobs->len; number++) {
            backfilled += is_behind && is_in(number, PHASE_RUNNING);
            kept += promises[number] && is_in(number, PHASE_RUNNING);
            if (!is_in(number, PHASE_QUEUED))
                continue;
            promises[number] = promises[number] ? promises[number] : promised_start(number);
            is_behind |= promises[number] != 0;
            if (promises[number] && promises[number] <= site.now)
                ck_abort_msg("job %u has not started by %ld", number, (long)promises[number]);
        }
    }
    ck_assert_uint_gt(kept, 0);
    ck_assert_uint_gt(backfilled, 0);
}
END_TEST

/* A change of the config makes the scheduler forget what it has seen, and look at every job again. */
static const char *schedule_afresh(void)
{
    admit_configure("batch", "max_user_run = 4");
    return site_schedule();
}

START_TEST(looking_only_at_what_changed_misses_no_start)
{
    g_rand_set_seed(dice, (guint32)_i);
    define_nodes();
    schedule_afresh();
    for (unsigned step = 0; step < STEPS / 4; step++) {
        take_random_step();
        if (!*site_schedule())
            ck_assert_str_eq(schedule_afresh(), "");
        /* After a start the reservation may be laid on other nodes, and leave room for more. */
        while (*schedule_afresh())
            check_nothing_is_given_twice();
    }
}
END_TEST

enum { SMALL = 6 };

/* By Hall's theorem: any group of parts must have as many nodes to choose from as it has members. */
static bool can_be_matched(const unsigned choices[SMALL])
{
    for (unsigned group = 1; group < 1 << SMALL; group++) {
        unsigned nodes = 0;

        for (unsigned part = 0; part < SMALL; part++)
            nodes |= group >> part & 1 ? choices[part] : 0;
        if (__builtin_popcount(nodes) < __builtin_popcount(group))
            return false;
    }
    return true;
}

START_TEST(parts_that_each_need_a_whole_node_are_placed_whenever_that_can_be_done)
{
    g_rand_set_seed(dice, (guint32)_i);
    for (unsigned round = 0; round < 50; round++) {
        unsigned choices[SMALL] = {0};

        for (unsigned node = 0; node < SMALL; node++) {
            g_autoptr(GString) properties = g_string_new("any");

            for (unsigned part = 0; part < SMALL; part++) {
                if (roll(0, 9) < 4) {
                    choices[part] |= 1U << node;
                    g_string_append_printf(properties, ",p%u", part);
                }
            }
            site_node(text_of("n%u", node), .np = 1, .properties = properties->str);
        }

        unsigned number = site_submit("nodes=1:p0+1:p1+1:p2+1:p3+1:p4+1:p5");
        ck_assert_int_eq(site_run(number, "")[0] == 'n', can_be_matched(choices));
        site_end(number);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, nothing_is_given_twice_and_all_comes_back, 0, SEEDS);
    tcase_add_loop_test(tests, backfill_never_delays_the_reserved_job, 0, SEEDS);
    tcase_add_loop_test(tests, looking_only_at_what_changed_misses_no_start, 0, SEEDS);
    tcase_add_loop_test(tests, parts_that_each_need_a_whole_node_are_placed_whenever_that_can_be_done, 0, SEEDS);
}
