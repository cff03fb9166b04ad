#include "resource_query.h"
#include "machine.h"

#include <math.h>
#include <unistd.h>

#define UNKNOWN_RESOURCE "? 15201"

enum { VERSION = 2, CLOSE = 1, REQUEST = 2, SUCCESS = 100, MAX_QUERIES = 64, MAX_NAME = 256 };

static char *reading_of(const struct mom_config *config, const char *name)
{
    const char *configured = mom_config_resource(config, name);

    if (configured)
        return g_strdup(configured);
    if (g_str_equal(name, "arch"))
        return g_strdup("linux");
    if (g_str_equal(name, "ncpus"))
        return g_strdup_printf("%ld", sysconf(_SC_NPROCESSORS_ONLN));
    if (g_str_equal(name, "physmem"))
        return g_strdup_printf("%" G_GUINT64_FORMAT "kb", machine_memory().physical);
    if (g_str_equal(name, "loadave"))
        return g_strdup_printf("%.2f", machine_load());
    if (g_str_equal(name, "max_load") && isfinite(config->max_load))
        return g_strdup_printf("%g", config->max_load);
    if (g_str_equal(name, "ideal_load") && isfinite(config->ideal_load))
        return g_strdup_printf("%g", config->ideal_load);
    return g_strdup(UNKNOWN_RESOURCE);
}

bool resource_query_answer(const struct mom_config *config, struct dis_reader *in, GString *out)
{
    uint32_t protocol = dis_read_unsigned(in), version = dis_read_unsigned(in);
    uint32_t count = dis_read_unsigned(in), command = dis_read_unsigned(in);
    struct span names[MAX_QUERIES];

    if (in->result == DIS_OK && command == CLOSE)
        return false;
    if (protocol != RESOURCE_QUERY_PROTOCOL || version != VERSION || command != REQUEST || count > MAX_QUERIES)
        dis_reject(in, "it is not a resource query that this mom answers");
    for (uint32_t i = 0; i < count && in->result == DIS_OK; i++)
        if ((names[i] = dis_read_string(in)).length > MAX_NAME)
            dis_reject(in, "it asks for a resource whose name is too long");
    if (in->result != DIS_OK)
        return true;
    dis_write_unsigned(out, SUCCESS);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *name = span_copy(names[i]), *reading = reading_of(config, name);
        g_autofree char *answer = g_strconcat(name, "=", reading, NULL);
        dis_write_string(out, answer);
    }
    return true;
}
