#include "engine/job_listing.h"
#include "admission/admission.h"
#include "engine/job_view.h"
#include "error.h"

struct job_listing {
    GArray *postings;
    guint next;
    bool ids_only;
    char *user;
    struct job_view view;
};

static bool choose_attributes(struct job_view *view, const GPtrArray *asked, GError **error)
{
    bool wants_all = !asked || asked->len == 0;
    /* `qstat -a` counts on it without asking. */
    bool is_wanted[JOB_ATTRIBUTE_COUNT] = {[JOB_WALLTIME_REMAINING] = true};
    unsigned hidden = view->is_operator ? JOB_INTERNAL : JOB_INTERNAL | JOB_FOR_OPERATORS;

    for (guint i = 0; !wants_all && i < asked->len; i++) {
        const struct attribute *each = asked->pdata[i];
        enum job_attribute attribute;
        if (!job_attribute_find(span_of(each->name), &attribute) || job_attributes[attribute].flags & JOB_INTERNAL)
            return refuse_attribute(error, PBSE_NOATTR, each->name, NULL);
        is_wanted[attribute] = true;
    }
    for (int i = 0; i < JOB_ATTRIBUTE_COUNT; i++)
        if ((wants_all || is_wanted[i]) && !(job_attributes[i].flags & hidden))
            view->wanted[view->wanted_count++] = i;
    return true;
}

struct filter {
    const char *owner; /* each is NULL for any */
    const char *queue;
    const GPtrArray *criteria;
    bool in_execution_queues;
};

static bool passes(const struct job *job, const struct filter *filter)
{
    return (!filter->owner || span_equal(job_owner_name(job), span_of(filter->owner))) &&
           (!filter->queue || g_strcmp0(job_get(job, JOB_QUEUE), filter->queue) == 0) &&
           (!filter->in_execution_queues || !job_is_in_routing_queue(job)) &&
           (!filter->criteria || admission_matches(job, filter->criteria));
}

/* A selection judges an array by the state that it shows. */
static bool posting_passes(const struct posting *posting, const struct filter *filter)
{
    if (!filter->criteria || posting->letter == phases[posting->job->phase].letter)
        return passes(posting->job, filter);

    auto_job *as_shown = job_edit(posting->job);
    as_shown->phase = posting->letter == 'R' ? PHASE_RUNNING : posting->letter == 'W' ? PHASE_WAITING : PHASE_HELD;
    return passes(as_shown, filter);
}

static void apply_filter(GArray *postings, const struct filter *filter)
{
    struct posting *all = &g_array_index(postings, struct posting, 0);
    guint kept = 0;

    for (guint i = 0; i < postings->len; i++) {
        if (!posting_passes(&all[i], filter))
            continue;
        struct posting passed = all[i];
        all[i] = all[kept];
        all[kept++] = passed;
    }
    g_array_set_size(postings, kept);
}

static GArray *find_one(struct board *board, const char *id, enum board_arrays arrays, const char *owner,
                        GError **error)
{
    g_autoptr(GArray) postings = board_copy(board, id, arrays);

    if (!postings)
        refuse(error, PBSE_UNKJOBID);
    else if (postings->len && !passes(g_array_index(postings, struct posting, 0).job, &(struct filter){.owner = owner}))
        refuse_because(error, PBSE_PERM, "it is another user's job, and query_other_jobs is off");
    else
        return g_steal_pointer(&postings);
    return NULL;
}

static GArray *find_jobs(struct board *board, const struct config *config, const struct batch_request *request,
                         struct reader reader, GError **error)
{
    const char *id = request->name ? request->name : "", *extension = span_of(request->extension).bytes;
    enum board_arrays arrays = strstr(extension, "summarize_arrays") ? BOARD_SUMMARIES : BOARD_MEMBERS;
    g_autofree char *queue = g_ascii_isalpha(*id) ? g_strndup(id, strcspn(id, "@")) : NULL;
    bool sees_all = reader.privilege >= PRIVILEGE_OPERATOR || config_flag(config, "query_other_jobs");
    struct filter filter = {sees_all ? NULL : reader.user, queue, request->criteria,
                            strstr(extension, "exec_queue_only") != NULL};

    if (*id && *id != '@' && !queue)
        return find_one(board, id, arrays, filter.owner, error);
    if (queue && !config_queue(config, queue)) {
        refuse_attribute(error, PBSE_UNKQUE, "destination", NULL);
        return NULL;
    }
    if (filter.criteria && !admission_check_criteria(config, filter.criteria, error))
        return NULL;

    GArray *postings = board_copy_all(board, arrays);
    if (postings->len && (filter.owner || filter.queue || filter.criteria || filter.in_execution_queues))
        apply_filter(postings, &filter);
    return postings;
}

struct job_listing *job_listing_start(struct board *board, const struct config *config,
                                      const struct batch_request *request, struct reader reader, time_t now,
                                      GString *out, GError **error)
{
    struct job_listing *listing = g_new0(struct job_listing, 1);

    listing->ids_only = request->type == BATCH_SELECT_JOBS;
    listing->user = g_strdup(reader.user);
    job_view_init(&listing->view, board_notes(board), now);
    listing->view.user = span_of(listing->user);
    listing->view.is_operator = reader.privilege >= PRIVILEGE_OPERATOR;
    if (!choose_attributes(&listing->view, request->attributes, error) ||
        !(listing->postings = find_jobs(board, config, request, reader, error))) {
        job_listing_free(listing);
        return NULL;
    }
    batch_reply_write(out, &(struct batch_reply){.choice = listing->ids_only ? BATCH_SELECTED : BATCH_STATUS,
                                                 .object_count = listing->postings->len});
    return listing;
}

bool job_listing_continue(struct job_listing *listing, GString *out, size_t size)
{
    while (listing->next < listing->postings->len && out->len < size) {
        const struct posting *posting = &g_array_index(listing->postings, struct posting, listing->next++);
        if (listing->next + 1 < listing->postings->len)
            job_prefetch(posting[2].job);
        if (listing->ids_only)
            dis_write_string(out, posting->job->id);
        else
            job_view_write(&listing->view, posting, out);
    }
    return listing->next < listing->postings->len;
}

void job_listing_free(struct job_listing *listing)
{
    if (!listing)
        return;
    if (listing->postings)
        g_array_unref(listing->postings);
    job_view_clear(&listing->view);
    g_free(listing->user);
    g_free(listing);
}

bool job_locate(struct board *board, const char *id, GString *out, GError **error)
{
    g_autoptr(GArray) postings = board_copy(board, id, BOARD_SUMMARIES);

    if (!postings)
        return refuse(error, PBSE_UNKJOBID);

    const struct job *job = g_array_index(postings, struct posting, 0).job;
    batch_reply_write(out, &(struct batch_reply){.choice = BATCH_LOCATED, .text = span_of(job_get(job, JOB_SERVER))});
    return true;
}
