/* Drives the engine with random submissions, reports, obits, lost messages, restarts and failed commits, against moms
 * that are modelled here, and checks after each step what must always hold. */
#include "admission/admission.h"
#include "engine/engine.h"
#include "error.h"
#include "nodefiles/hierarchy.h"
#include "nodes/watch.h"
#include "reports.h"
#include "sched/placement.h"
#include "unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NODES = 3, SLOTS = 4, GPUS = 2, STEPS = 400, LOST_SECONDS = 600, SEEDS = 12 };

enum mom_job_state { MOM_RUNNING = 1, MOM_ENDED };

struct mom {
    GHashTable *jobs; /* by id, enum mom_job_state */
    bool is_old;
    bool is_silent;
};

static struct {
    GRand *random;
    struct moment now;
    struct options options;
    struct config *config;
    struct engine_world world;
    struct engine *engine;
    struct mom moms[NODES];
    GPtrArray *errands;  /* on their way to a mom */
    GPtrArray *accepted; /* the ids that were acknowledged, members in place of arrays */
    GHashTable *starts;  /* by id, how often a mom has begun it */
} test;

static int roll(int sides)
{
    return g_rand_int_range(test.random, 0, sides);
}

static struct address address_of(int node)
{
    return address_of_ipv4((struct in_addr){htonl(0x0a000001 + node)});
}

static void ignore_effect(void *data G_GNUC_UNUSED, const struct effect *effect G_GNUC_UNUSED)
{
}

static void queue_errand(void *data G_GNUC_UNUSED, struct mom_errand *errand)
{
    g_ptr_array_add(test.errands, errand);
}

static void ignore_scheduler(void *data G_GNUC_UNUSED, enum scheduler_call call G_GNUC_UNUSED)
{
}

static GPtrArray *attributes_of(const char *text)
{
    GPtrArray *attributes = attribute_list_new();
    g_auto(GStrv) pairs = g_strsplit(text, " ", -1);

    for (char **pair = pairs; *pair && **pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        g_auto(GStrv) name = g_strsplit(sides[0], ".", 2);
        attribute_list_add(attributes, name[0], name[1], sides[1], ATTRIBUTE_SET);
    }
    return attributes;
}

static void configure(enum batch_command command, enum batch_object object, const char *name, const char *settings)
{
    g_autofree char *own_name = g_strdup(name);
    g_autoptr(GPtrArray) attributes = attributes_of(settings);
    struct batch_request request = {BATCH_MANAGER, .command = command, .object = object, .name = own_name,
                                    .attributes = attributes};
    struct store_batch *batch = store_batch_new();
    struct config *changed = config_change(test.config, &request, PRIVILEGE_MANAGER, test.now.wall, batch, NULL);

    ck_assert_ptr_nonnull(changed);
    config_unref(test.config);
    test.config = changed;
    store_batch_free(batch);
}

static void make_cluster(void)
{
    g_autoptr(GPtrArray) no_edits = g_ptr_array_new();

    unit_write("nodes", "n[0-2] np=4 gpus=2\n");
    g_autoptr(GArray) entries = node_files_load(unit_path("."), no_edits, NULL);
    g_autoptr(GArray) hierarchy = hierarchy_parse("", "", NULL);
    test.world.cluster = cluster_new(ignore_effect, NULL, test.now);
    cluster_set_policy(test.world.cluster, &(struct cluster_policy){.check_seconds = 150});
    cluster_define_all(test.world.cluster, entries, hierarchy, test.now);
    for (int node = 0; node < NODES; node++)
        cluster_take_lookup(test.world.cluster, unit_keep(g_strdup_printf("n%d", node)),
                            address_list_of(address_of(node)), NULL, test.now);
}

static void start_server(void)
{
    make_cluster();
    test.world.board = board_new();
    test.world.accounting = accounting_open(test.world.store, unit_path("."), unit_path("accounting"), NULL);
    test.engine = engine_open(&test.world, test.config, test.now, NULL);
    ck_assert_ptr_nonnull(test.engine);
}

/* --- The moms --- */

static enum mom_job_state state_on(const struct mom *mom, const char *id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(mom->jobs, id));
}

static void set_state(struct mom *mom, const char *id, enum mom_job_state state)
{
    g_hash_table_insert(mom->jobs, g_strdup(id), GINT_TO_POINTER(state));
}

static int answer_of(struct mom *mom, const struct batch_request *request)
{
    bool has_it = state_on(mom, request->name) != 0;

    switch (request->type) {
    case BATCH_QUEUE_JOB:
        return has_it ? PBSE_JOBEXIST : 0;
    case BATCH_JOB_SCRIPT:
    case BATCH_READY_TO_COMMIT:
    case BATCH_COPY_FILES:
        return 0;
    case BATCH_COMMIT:
        if (has_it)
            return PBSE_JOBEXIST;
        set_state(mom, request->name, MOM_RUNNING);
        g_hash_table_insert(test.starts, g_strdup(request->name),
                            (char *)g_hash_table_lookup(test.starts, request->name) + 1);
        return 0;
    case BATCH_DELETE_JOB:
        g_hash_table_remove(mom->jobs, request->name);
        break;
    case BATCH_SIGNAL_JOB:
        if (has_it && g_str_has_prefix(request->text, "SIG"))
            set_state(mom, request->name, MOM_ENDED);
        break;
    default:
        break;
    }
    return has_it ? 0 : PBSE_UNKJOBID;
}

static int deliver_request(struct mom *mom, GBytes *bytes)
{
    struct dis_reader in = dis_reader_of((struct span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)});
    struct batch_decoder decoder = {0};

    ck_assert_int_eq(batch_request_decode(&decoder, &in), DIS_OK);
    int code = answer_of(mom, &decoder.request);
    batch_request_clear(&decoder.request);
    return code;
}

/* With `loses`, a request or a reply may be lost. */
static void carry(struct mom_errand *errand, bool loses)
{
    struct mom *mom = &test.moms[errand->endpoint.address.ip.s6_addr[15] - 1];

    for (GBytes *request = errand->failure ? NULL : errand->requests->pdata[0]; request;) {
        int luck = loses ? roll(20) : 2;
        int code = luck == 0 || mom->is_silent ? 0 : deliver_request(mom, request);
        if (luck < 2 || mom->is_silent) {
            errand->failure = g_strdup("lost");
            errand->may_have_arrived = luck == 1 || roll(2);
            return;
        }
        request = mom_errand_take_answer(errand, (struct mom_answer){code, g_strdup("1"), NULL});
    }
}

static void report(int node)
{
    const struct mom *mom = &test.moms[node];
    g_autofree char **ids = (char **)g_hash_table_get_keys_as_array(mom->jobs, NULL);
    g_autofree char *list = g_strjoinv(" ", ids);
    g_autofree char *strings =
        g_strdup_printf("node=n%d|state=free|jobs=%s%s", node, list, mom->is_old ? "" : "|version=6.1.3");
    struct sender sender = {.endpoint = {address_of(node), 1023}};
    struct message message = status_message(strings);

    if (!mom->is_silent)
        cluster_take_message(test.world.cluster, &sender, &message, test.now);
    message_clear(&message);
}

/* --- Requests, which may be answered in a later round --- */

struct asked {
    struct admin_request request;
    struct batch_request batch;
    struct submission submission;
    struct mom *mom; /* that sent it, if it is an obit whose reply arrives */
    int members;
};

static void take_reply(void *data)
{
    g_autofree struct asked *asked = data;
    g_autoptr(GString) text = asked->request.reply;
    struct dis_reader in = dis_reader_of((struct span){text->str, text->len});
    int code = asked->request.hangs_up ? -1 : batch_reply_read(&in).code;

    if (asked->mom && code != -1 && (code != 0 || !asked->mom->is_old) &&
        state_on(asked->mom, asked->batch.name) == MOM_ENDED)
        g_hash_table_remove(asked->mom->jobs, asked->batch.name);
    if (asked->submission.draft && code == 0 && !asked->members)
        g_ptr_array_add(test.accepted, g_strdup(asked->submission.draft->id));
    for (int i = 0; asked->submission.draft && code == 0 && i < asked->members; i++)
        g_ptr_array_add(test.accepted, g_strdup_printf("%u[%d].head", asked->submission.draft->key.number, i));
    job_unref(asked->submission.draft);
    if (asked->submission.script)
        g_byte_array_unref(asked->submission.script);
    batch_request_clear(&asked->batch);
}

static struct asked *ask(enum batch_type type, const char *id, const char *text, const char *attributes)
{
    struct asked *asked = g_new0(struct asked, 1);

    asked->batch = (struct batch_request){type, .name = g_strdup(id), .text = g_strdup(text),
                                          .attributes = attributes_of(attributes)};
    asked->request = (struct admin_request){.batch = &asked->batch,
                                            .user = g_get_user_name(),
                                            .author = "me@head",
                                            .privilege = PRIVILEGE_MANAGER,
                                            .reply = g_string_new(NULL),
                                            .done = take_reply,
                                            .data = asked};
    return asked;
}

static const char *any_job(void)
{
    guint count = test.accepted->len;

    return count ? test.accepted->pdata[count - 1 - roll((int)MIN(count, 12))] : "0.head";
}

static void submit(void)
{
    static const char *const shapes[] = {"1", "1:ppn=3", "2:ppn=2", "1:gpus=1", "1:ppn=2:gpus=2", "3"};
    static const char *const events[] = {"", "ok", "notok", "any"};
    g_autoptr(GString) text = g_string_new(NULL);
    int members = roll(6) ? 0 : 3;

    g_string_printf(text, "Job_Name=j Resource_List.nodes=%s Rerunable=%s", shapes[roll(G_N_ELEMENTS(shapes))],
                    roll(2) ? "True" : "False");
    if (members)
        g_string_append(text, " job_array_request=0-2%2");
    if (roll(5) == 0)
        g_string_append_printf(text, " depend=after%s:%s", events[roll(G_N_ELEMENTS(events))], any_job());

    struct asked *asked = ask(BATCH_QUEUE_JOB_2, "", "", text->str);
    struct client_identity client = {g_get_user_name(), (const char *[]){"head", NULL}, true, true, false, NULL};
    asked->members = members;
    asked->submission =
        (struct submission){admission_receive(test.config, &client, PRIVILEGE_MANAGER, asked->batch.attributes, NULL),
                            "",
                            g_byte_array_new(),
                            true,
                            BATCH_QUEUED,
                            false};
    ck_assert_ptr_nonnull(asked->submission.draft);
    asked->request.submission = &asked->submission;
    engine_serve(test.engine, &asked->request);
}

static void send_obits(int node, bool loses)
{
    struct mom *mom = &test.moms[node];
    g_autofree char **ids = (char **)g_hash_table_get_keys_as_array(mom->jobs, NULL);

    for (char **id = ids; *id && !mom->is_silent; id++) {
        if (state_on(mom, *id) != MOM_ENDED)
            continue;
        struct asked *asked = ask(BATCH_JOB_OBIT, *id, NULL, "resources_used.cput=00:00:01");
        asked->batch.exit_status = loses ? (int[]){0, 0, 0, 1, -3}[roll(5)] : 0;
        asked->request.mom.address = address_of(node);
        asked->mom = loses && roll(5) == 0 ? NULL : mom;
        engine_serve(test.engine, &asked->request);
    }
}

/* `chance` is one in so many. */
static void end_jobs(int node, int chance, bool forgets)
{
    GHashTableIter each;

    for (g_hash_table_iter_init(&each, test.moms[node].jobs); g_hash_table_iter_next(&each, NULL, NULL);) {
        if (roll(chance) != 0)
            continue;
        if (forgets)
            g_hash_table_iter_remove(&each);
        else
            g_hash_table_iter_replace(&each, GINT_TO_POINTER(MOM_ENDED));
    }
}

static void carry_errands(bool loses)
{
    g_autoptr(GPtrArray) errands = g_steal_pointer(&test.errands);

    test.errands = g_ptr_array_new();
    for (guint i = 0; i < errands->len; i++) {
        if (loses && roll(3) == 0) {
            g_ptr_array_add(test.errands, errands->pdata[i]);
            continue;
        }
        carry(errands->pdata[i], loses);
        engine_take_errand(test.engine, errands->pdata[i]);
    }
}

/* As by SIGKILL: what was on its way may or may not arrive, and is never answered. */
static void stop_server(void)
{
    for (guint i = 0; i < test.errands->len; i++) {
        if (roll(2))
            carry(test.errands->pdata[i], true);
        engine_drop_errand(test.errands->pdata[i]);
    }
    g_ptr_array_set_size(test.errands, 0);
    engine_close(test.engine, false);
    accounting_close(test.world.accounting);
    board_free(test.world.board);
    cluster_free(test.world.cluster);
}

/* --- What must hold --- */

/* `entries` is exec_host a slot at a time, or exec_gpus. */
static void claim(GHashTable *taken, const char *entries, int *count_by_node)
{
    g_auto(GStrv) each = g_strsplit(entries ? entries : "", "+", -1);

    for (char **entry = each; *entry; entry++) {
        ck_assert_msg(g_hash_table_add(taken, g_strdup(*entry)), "%s is given twice", *entry);
        count_by_node[(*entry)[1] - '0']++;
    }
}

static void check_slots(void)
{
    g_autoptr(GArray) postings = board_copy_all(test.world.board, BOARD_MEMBERS);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int slots[NODES] = {0}, gpus[NODES] = {0}, node = 0;

    for (guint i = 0; i < postings->len; i++) {
        const struct job *job = g_array_index(postings, struct posting, i).job;
        g_autoptr(GString) each_slot = g_string_new(NULL);
        ck_assert(!phase_is_pending(job->phase) || !job_get(job, JOB_EXEC_HOST));
        if (!phase_is_placed(job->phase))
            continue;
        if (job->phase == PHASE_STARTING || job->phase == PHASE_RUNNING)
            placement_show_slots(job_get(job, JOB_EXEC_HOST), each_slot);
        claim(taken, each_slot->str, slots);
        claim(taken, job_get(job, JOB_EXEC_GPUS), gpus);
    }

    struct selection *nodes = selection_new(test.world.cluster, "");
    for (const struct node_view *view; (view = selection_next(nodes, 0)); node++) {
        ck_assert_int_le(slots[node], SLOTS);
        ck_assert_int_le(gpus[node], GPUS);
        ck_assert_int_eq(view->occupancy ? view->occupancy->slots_used : 0, slots[node]);
        ck_assert_int_eq(view->occupancy ? __builtin_popcountll(view->occupancy->gpus_used.words[0]) : 0, gpus[node]);
        ck_assert(!view->occupancy || !view->occupancy->foreign_jobs);
    }
    selection_free(nodes);
}

static int count_records(const char *log, char type, const char *id)
{
    g_autofree char *mark = g_strdup_printf(";%c;%s;", type, id);
    int count = 0;

    for (const char *at = log; (at = strstr(at, mark)); at++)
        count++;
    return count;
}

static const struct job *posted(GArray *postings)
{
    ck_assert_msg(postings != NULL, "an acknowledged job is lost");
    return g_array_index(postings, struct posting, 0).job;
}

static void check_ends(bool all_have_ended)
{
    const char *log = span_of(unit_read("accounting")).bytes;

    for (guint i = 0; i < test.accepted->len; i++) {
        const char *id = test.accepted->pdata[i];
        g_autoptr(GArray) postings = board_copy(test.world.board, id, BOARD_MEMBERS);
        const struct job *job = posted(postings);
        bool is_over = phase_is_over(job->phase);

        ck_assert_msg(is_over || !all_have_ended, "%s is still %s", id, phases[job->phase].name);
        ck_assert_int_eq(count_records(log, 'Q', id), 1);
        ck_assert_int_eq(count_records(log, 'E', id), is_over && job_get(job, JOB_START_TIME));
        ck_assert_msg(GPOINTER_TO_INT(g_hash_table_lookup(test.starts, id)) <=
                          1 + count_records(log, 'R', id) + job_number(job, JOB_FAILED_STARTS),
                      "%s ran again without being requeued", id);
    }
}

/* --- The steps --- */

static void control_a_job(void)
{
    static const struct {
        enum batch_type type;
        const char *text, *attributes, *extension;
    } requests[] = {
        {BATCH_DELETE_JOB, NULL, "", NULL},
        {BATCH_RERUN_JOB, NULL, "", NULL},
        {BATCH_RERUN_JOB, NULL, "", "force"},
        {BATCH_SIGNAL_JOB, "suspend", "", NULL},
        {BATCH_SIGNAL_JOB, "resume", "", NULL},
        {BATCH_HOLD_JOB, NULL, "Hold_Types=u", NULL},
        {BATCH_RELEASE_JOB, NULL, "Hold_Types=u", NULL},
        {BATCH_RUN_JOB, "n1", "", NULL},
        {BATCH_MODIFY_JOB, NULL, "Resource_List.walltime=100", NULL},
    };
    int which = roll(G_N_ELEMENTS(requests));
    struct asked *asked = ask(requests[which].type, any_job(), requests[which].text, requests[which].attributes);

    asked->batch.extension = g_strdup(requests[which].extension);
    engine_serve(test.engine, &asked->request);
}

static void act(void)
{
    int node = roll(NODES), choice = roll(100);

    if (choice < 12)
        submit();
    else if (choice < 40)
        carry_errands(true);
    else if (choice < 58)
        report(node);
    else if (choice < 70)
        end_jobs(node, 2, false);
    else if (choice < 85)
        send_obits(node, true);
    else if (choice < 96)
        control_a_job();
    else if (choice < 98)
        end_jobs(node, 2, true);
    else
        test.moms[node].is_silent = !test.moms[node].is_silent;
}

static void begin_round(int seconds)
{
    test.now.wall += seconds;
    test.now.steady_ms += seconds * MS_PER_SECOND;
    cluster_tick(test.world.cluster, test.now);
    engine_begin_round(test.engine, test.config, test.now);
}

/* A full disk is a limit of 0 on the size of files. */
static void end_round(bool is_disk_full)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){is_disk_full ? 0 : RLIM_INFINITY, RLIM_INFINITY});
    engine_end_round(test.engine);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
}

static void step(void)
{
    bool is_disk_full = roll(25) == 0;

    begin_round(roll(60) ? roll(4) : LOST_SECONDS / 2);
    for (int acts = 1 + roll(3); acts > 0; acts--)
        act();
    end_round(is_disk_full);
    if (roll(50) == 0) {
        stop_server();
        start_server();
    }
    check_slots();
}

/* With nothing lost any more, everything must come to its end. */
static void drain(void)
{
    for (int round = 0; round < 300; round++) {
        begin_round(10);
        carry_errands(false);
        for (guint i = 0; round == 0 && i < test.accepted->len; i++)
            engine_serve(test.engine, &ask(BATCH_RELEASE_JOB, test.accepted->pdata[i], NULL, "Hold_Types=u")->request);
        for (int node = 0; node < NODES; node++) {
            test.moms[node].is_silent = false;
            report(node);
            end_jobs(node, 1, false);
            send_obits(node, false);
        }
        end_round(false);
        check_slots();
    }
}

static void set_up(guint32 seed)
{
    static struct mailer *mailer;

    signal(SIGXFSZ, SIG_IGN);
    mailer = mailer ? mailer : mailer_new();
    test.random = g_rand_new_with_seed(seed);
    test.now = (struct moment){1800000000, MS_PER_SECOND};
    test.errands = g_ptr_array_new();
    test.accepted = g_ptr_array_new_with_free_func(g_free);
    test.starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int node = 0; node < NODES; node++)
        test.moms[node] = (struct mom){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), node == 2, false};
    test.options = (struct options){.builtin_scheduler = true, .job_lost_timeout = LOST_SECONDS};
    test.world = (struct engine_world){.store = store_open(unit_path("store"), STORE_READ_WRITE, NULL),
                                       .mailer = mailer,
                                       .options = &test.options,
                                       .server_name = "head",
                                       .call_mom = queue_errand,
                                       .call_scheduler = ignore_scheduler};
    test.config = config_load(test.world.store, "head", NULL);
    configure(BATCH_CREATE, BATCH_QUEUE, "batch", "queue_type=Execution enabled=True started=True");
    configure(
        BATCH_SET, BATCH_SERVER, "",
        "default_queue=batch scheduling=True keep_completed=10000000 mail_domain=never acl_roots=root log_events=0");
    start_server();
}

START_TEST(no_slot_is_given_twice_or_leaked_and_every_job_ends_once)
{
    set_up((guint32)_i);
    for (int i = 0; i < STEPS; i++) {
        step();
        if (i % 10 == 0)
            check_ends(false);
    }
    drain();
    check_ends(true);
    ck_assert_uint_gt(g_hash_table_size(test.starts), STEPS / 20);
    for (int node = 0; node < NODES; node++)
        ck_assert_uint_eq(g_hash_table_size(test.moms[node].jobs), 0);
    stop_server();
    store_close(test.world.store);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_slot_is_given_twice_or_leaked_and_every_job_ends_once, 0, SEEDS);
}
