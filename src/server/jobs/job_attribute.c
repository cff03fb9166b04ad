#include "jobs/job_attribute.h"

const struct job_attribute_info job_attributes[JOB_ATTRIBUTE_COUNT] = {
#define X(identifier, name, type, flags) {{name, sizeof(name) - 1}, CATALOG_##type, flags},
    JOB_ATTRIBUTES(X)
#undef X
};

bool job_attribute_find(struct span name, enum job_attribute *attribute)
{
    for (int i = 0; i < JOB_ATTRIBUTE_COUNT; i++) {
        struct span known = job_attributes[i].name;
        if (known.length == name.length && g_ascii_strncasecmp(known.bytes, name.bytes, name.length) == 0) {
            *attribute = i;
            return true;
        }
    }
    return false;
}
