#include "admission/holds.h"

#include "admission/admission.h"
#include "error.h"

static const char hold_letters[] = "sou";

enum { HOLD_SYSTEM = 1 << 0, HOLD_OPERATOR = 1 << 1 };

bool holds_parse(const char *letters, unsigned *holds)
{
    for (*holds = 0; letters && *letters; letters++) {
        const char *known = strchr(hold_letters, *letters);

        if (known)
            *holds |= 1U << (known - hold_letters);
        else if (*letters != 'n')
            return false;
    }
    return true;
}

static void set_holds(struct job *draft, unsigned holds)
{
    char letters[sizeof(hold_letters)] = "n", *end = letters;

    for (unsigned i = 0; hold_letters[i]; i++)
        if (holds & 1U << i)
            *end++ = hold_letters[i];
    job_set(draft, JOB_HOLD_TYPES, letters);
}

bool holds_change(struct job *draft, const char *letters, enum attribute_op op, enum privilege privilege,
                  GError **error)
{
    unsigned old, given;

    if (!holds_parse(letters, &given))
        return refuse_attribute(error, PBSE_BADATVAL, "Hold_Types", NULL);
    holds_parse(job_get(draft, JOB_HOLD_TYPES), &old);

    unsigned touched = op == ATTRIBUTE_SET ? old ^ given : given;
    if (touched & HOLD_SYSTEM && privilege < PRIVILEGE_MANAGER)
        return refuse_because(error, PBSE_PERM, "only a manager may set or release a system hold");
    if (touched & HOLD_OPERATOR && privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "only an operator may set or release an operator hold");
    set_holds(draft, op == ATTRIBUTE_SET ? given : op == ATTRIBUTE_DECREASE ? old & ~given : old | given);
    return true;
}

bool admission_hold(struct job *draft, const char *holds, bool is_release, enum privilege privilege, GError **error)
{
    return holds_change(draft, holds, is_release ? ATTRIBUTE_DECREASE : ATTRIBUTE_INCREASE, privilege, error);
}
