/* The criteria of qselect and qstat. Matching runs for every job of a listing, so the usual ones allocate nothing. */
#include "admission/admission.h"
#include "admission/holds.h"
#include "admission/resources.h"
#include "config/acl.h"
#include "config/list.h"
#include "config/value.h"
#include "error.h"

enum { MAX_CRITERIA = 64, MAX_CRITERION_BYTES = 4096 };

static bool is_destination(const struct attribute *criterion)
{
    return strcmp(criterion->name, "destination") == 0;
}

static enum catalog_type type_of(enum job_attribute attribute, const struct attribute *criterion)
{
    enum catalog_type type = job_attributes[attribute].type;

    return type == CATALOG_RESOURCES ? resource_type(criterion->resource) : type;
}

static bool is_ordered(enum job_attribute attribute)
{
    enum catalog_type type = job_attributes[attribute].type;

    return type == CATALOG_NUMBER || type == CATALOG_RESOURCES || attribute == JOB_CHECKPOINT;
}

static bool is_readable(enum job_attribute attribute, const struct attribute *criterion)
{
    enum catalog_type type = type_of(attribute, criterion);
    unsigned holds;
    long amount;

    if (!*criterion->value || strlen(criterion->value) > MAX_CRITERION_BYTES)
        return false;
    if (attribute == JOB_HOLD_TYPES)
        return holds_parse(criterion->value, &holds);
    return type == CATALOG_TEXT || type == CATALOG_LIST || value_parse(type, criterion->value, &amount);
}

static bool check_criterion(const struct config *config, const struct attribute *criterion, GError **error)
{
    enum job_attribute attribute;

    if (is_destination(criterion)) {
        g_autofree char *name = g_strndup(criterion->value, strcspn(criterion->value, "@"));
        return !*name || config_queue(config, name) || refuse_attribute(error, PBSE_UNKQUE, criterion->name, NULL);
    }
    if (!job_attribute_find(span_of(criterion->name), &attribute) || job_attributes[attribute].flags & JOB_INTERNAL)
        return refuse_attribute(error, PBSE_NOATTR, criterion->name, criterion->resource);
    /* Which jobs match would tell what the listing hides. */
    if (job_attributes[attribute].flags & (JOB_PRIVATE | JOB_FOR_OPERATORS))
        return refuse_because(error, PBSE_PERM, "jobs cannot be selected by %s", criterion->name);
    if (job_attributes[attribute].type == CATALOG_RESOURCES && !resource_exists(config, criterion->resource))
        return refuse_attribute(error, PBSE_UNKRESC, criterion->name, criterion->resource);
    if (criterion->op < ATTRIBUTE_EQUAL ||
        criterion->op > (is_ordered(attribute) ? ATTRIBUTE_BELOW : ATTRIBUTE_NOT_EQUAL))
        return refuse_because(error, PBSE_IVALREQ, "%s cannot be compared in that way", criterion->name);
    return is_readable(attribute, criterion) ||
           refuse_attribute(error, PBSE_BADATVAL, criterion->name, criterion->resource);
}

bool admission_check_criteria(const struct config *config, const GPtrArray *criteria, GError **error)
{
    if (criteria && criteria->len > MAX_CRITERIA)
        return refuse_because(error, PBSE_IVALREQ, "a selection has at most %d criteria", MAX_CRITERIA);
    for (guint i = 0; criteria && i < criteria->len; i++)
        if (!check_criterion(config, criteria->pdata[i], error))
            return false;
    return true;
}

static bool is_owned_by(const struct job *job, const char *users)
{
    struct span name = job_owner_name(job), rest = span_of(users), user;

    if (!strpbrk(users, "@ \\") && *users != '-' && *users != '+') {
        while (span_split(&rest, ',', &user))
            if (span_equal(user, name))
                return true;
        return false;
    }

    g_autoptr(GPtrArray) entries = list_split(users);
    g_autofree char *owner = span_copy(name);
    const char *host = name.bytes + name.length;
    return acl_judge_user(entries, owner, (const char *[]){host + (*host == '@'), NULL}) == ACL_ALLOWED;
}

static bool has_holds(const struct job *job, const char *letters)
{
    for (const char *letter = "soul"; *letter; letter++)
        if (job_has_hold(job, *letter) != (strchr(letters, *letter) != NULL))
            return false;
    return true;
}

/* As qselect orders them: n > s > c=minutes > c > u. */
static int checkpoint_rank(const char *value)
{
    static const char order[] = "uc=sn";
    const char *place = value && *value ? strchr(order, value[0] == 'c' && value[1] == '=' ? '=' : value[0]) : NULL;

    return place ? (int)(place - order) : -1;
}

/* How the job's value compares with the criterion's. One that is unset is less than any. */
static int compare(const struct job *job, enum job_attribute attribute, const struct attribute *criterion)
{
    const char *wanted = criterion->value;

    switch (attribute) {
    case JOB_STATE:
        return !strchr(wanted, phases[job->phase].letter);
    case JOB_USER_LIST:
        return !is_owned_by(job, wanted);
    case JOB_HOLD_TYPES:
        return !has_holds(job, wanted);
    case JOB_CHECKPOINT:
        return checkpoint_rank(job_get(job, attribute)) - checkpoint_rank(wanted);
    default:
        break;
    }

    bool has_resources = job_attributes[attribute].type == CATALOG_RESOURCES;
    const struct job_field *field = job_find(job, attribute, has_resources ? criterion->resource : NULL);
    return field ? value_compare(type_of(attribute, criterion), field->value, wanted) : -1;
}

static bool meets(const struct job *job, const struct attribute *criterion)
{
    enum job_attribute attribute;

    if (is_destination(criterion)) {
        struct span queue = {criterion->value, strcspn(criterion->value, "@")};
        return queue.length == 0 || span_equal(queue, span_of(job_get(job, JOB_QUEUE)));
    }
    if (!job_attribute_find(span_of(criterion->name), &attribute))
        return false;

    int order = compare(job, attribute, criterion);
    enum attribute_op op = criterion->op;
    if (order == 0)
        return op == ATTRIBUTE_EQUAL || op == ATTRIBUTE_AT_LEAST || op == ATTRIBUTE_AT_MOST;
    if (order < 0)
        return op == ATTRIBUTE_NOT_EQUAL || op == ATTRIBUTE_BELOW || op == ATTRIBUTE_AT_MOST;
    return op == ATTRIBUTE_NOT_EQUAL || op == ATTRIBUTE_ABOVE || op == ATTRIBUTE_AT_LEAST;
}

bool admission_matches(const struct job *job, const GPtrArray *criteria)
{
    for (guint i = 0; criteria && i < criteria->len; i++)
        if (!meets(job, criteria->pdata[i]))
            return false;
    return true;
}
