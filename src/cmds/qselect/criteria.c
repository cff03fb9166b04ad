#include "criteria.h"
#include "job_options.h"

/* Takes `.ge.` or its like from the front of `*text`. */
static bool take_comparison(const char **text, enum attribute_op *op)
{
    static const char *const names[] = {".eq.", ".ne.", ".ge.", ".gt.", ".le.", ".lt."};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_has_prefix(*text, names[i])) {
            *op = (enum attribute_op)(ATTRIBUTE_EQUAL + i);
            *text += strlen(names[i]);
            return true;
        }
    }
    return false;
}

static bool is_made_of(const char *text, const char *letters)
{
    return *text && !text[strspn(text, letters)];
}

static bool is_checkpoint(const char *value, enum attribute_op op)
{
    if (strcmp(value, "u") == 0)
        return op == ATTRIBUTE_EQUAL || op == ATTRIBUTE_NOT_EQUAL;
    if (g_str_has_prefix(value, "c="))
        return is_made_of(value + 2, "0123456789");
    return is_made_of(value, "nsc") && !value[1];
}

/* `name.op.value`, with commas between. */
static bool add_resources(GPtrArray *criteria, const char *list)
{
    g_auto(GStrv) tests = g_strsplit(list, ",", 0);

    for (char **test = tests; *test; test++) {
        const char *value = strchrnul(*test, '.');
        g_autofree char *name = g_strndup(*test, (size_t)(value - *test));
        enum attribute_op op;

        if (!*name || !take_comparison(&value, &op) || !*value)
            return false;
        attribute_list_add(criteria, "Resource_List", name, value, op);
    }
    return *tests != NULL;
}

static bool add_date(GPtrArray *criteria, const char *value, enum attribute_op op, time_t now)
{
    time_t date;

    if (!job_date_parse(value, now, &date))
        return false;

    g_autofree char *seconds = g_strdup_printf("%ld", (long)date);
    attribute_list_add(criteria, "Execution_Time", NULL, seconds, op);
    return true;
}

/* The attribute that `option` tests, or NULL if it cannot have that value. */
static const char *attribute_for(int option, const char *value, enum attribute_op op)
{
    switch (option) {
    case 'A':
        return "Account_Name";
    case 'c':
        return is_checkpoint(value, op) ? "Checkpoint" : NULL;
    case 'h':
        return is_made_of(value, "uos") || is_made_of(value, "n") ? "Hold_Types" : NULL;
    case 'N':
        return "Job_Name";
    case 'p':
        return "Priority";
    case 'q':
        return "destination";
    case 'r':
        return is_made_of(value, "yn") && !value[1] ? "Rerunable" : NULL;
    case 's':
        return is_made_of(value, "CEHQRSTW") ? "job_state" : NULL;
    default: /* an empty list, as from an unset shell variable, would select everybody's jobs */
        return *value && !strpbrk(value, " \t#") ? "User_List" : NULL;
    }
}

bool criteria_add(GPtrArray *criteria, int option, const char *value, time_t now)
{
    enum attribute_op op = ATTRIBUTE_EQUAL;

    if (option == 'l')
        return add_resources(criteria, value);
    if (strchr("achpqs", option) && *value == '.' && !take_comparison(&value, &op))
        return false;
    if (option == 'a')
        return add_date(criteria, value, op, now);

    const char *name = attribute_for(option, value, op);
    if (name)
        attribute_list_add(criteria, name, NULL, value, op);
    return name != NULL;
}
