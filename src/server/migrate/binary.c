/* The memory images in which Torque 4 saves jobs and arrays on x86-64. */
#include "error.h"
#include "migrate/formats.h"

struct place {
    const char *name;
    unsigned offset;
    unsigned text_size; /* 0 for a 32-bit number */
};

static const struct place job_places[] = {
    {"state", 4, 0},          {"substate", 8, 0},  {"server_flags", 12, 0},  {"jobid", 40, 1047},
    {"fileprefix", 1087, 62}, {"queue", 1149, 16}, {"mom_address", 2216, 0}, {"exit_status", 2228, 0},
};

static const struct place array_places[] = {
    {"number_jobs", 8, 0},     {"slot_limit", 12, 0},        {"number_cloned", 24, 0},
    {"number_started", 28, 0}, {"number_successful", 36, 0},
};

enum { JOB_VERSION = 0x20302, JOB_HEAD_SIZE = 2240, ARRAY_VERSION = 4, ARRAY_HEAD_SIZE = 3264 };

/* The head of an attribute. The lengths count the NULs. */
enum { TOTAL_SIZE = 64, NAME_SIZE = 68, RESOURCE_SIZE = 72, VALUE_SIZE = 76, FLAGS = 80, ATTRIBUTE_HEAD_SIZE = 88 };

enum { END_OF_ATTRIBUTES = -711 };

static int32_t number_at(struct span bytes, size_t offset)
{
    int32_t number;

    memcpy(&number, bytes.bytes + offset, sizeof(number));
    return GINT32_FROM_LE(number);
}

static struct span text_at(struct span bytes, size_t offset, size_t size)
{
    return (struct span){bytes.bytes + offset, strnlen(bytes.bytes + offset, size)};
}

static bool check_head(struct span bytes, size_t size, int32_t version, GError **error)
{
    if (bytes.length < size)
        return fail(error, "the file is cut short");
    return number_at(bytes, 0) == version || fail(error, "it is neither XML nor in the format of Torque 4.2");
}

static void read_fields(struct torque_file *file, struct span bytes, const struct place *places, size_t count)
{
    for (const struct place *place = places; place < places + count; place++) {
        g_autofree char *value = place->text_size ? span_copy(text_at(bytes, place->offset, place->text_size))
                                                  : g_strdup_printf("%d", number_at(bytes, place->offset));
        attribute_list_add(file->fields, place->name, NULL, value, ATTRIBUTE_SET);
    }
}

/* Takes one attribute off the front of `rest`, which holds at least its head. */
static bool read_attribute(struct torque_file *file, struct span *rest)
{
    size_t total = (uint32_t)number_at(*rest, TOTAL_SIZE), name = (uint32_t)number_at(*rest, NAME_SIZE);
    size_t resource = (uint32_t)number_at(*rest, RESOURCE_SIZE), value = (uint32_t)number_at(*rest, VALUE_SIZE);

    if (total > rest->length || ATTRIBUTE_HEAD_SIZE + name + resource + value > total)
        return false;
    attribute_list_add_view(file->attributes,
                            &(struct attribute_view){
                                text_at(*rest, ATTRIBUTE_HEAD_SIZE, name),
                                text_at(*rest, ATTRIBUTE_HEAD_SIZE + name, resource),
                                text_at(*rest, ATTRIBUTE_HEAD_SIZE + name + resource, value),
                                number_at(*rest, FLAGS) & TORQUE_FLAG_DEFAULT ? ATTRIBUTE_DEFAULT : ATTRIBUTE_SET,
                            });
    *rest = (struct span){rest->bytes + total, rest->length - total};
    return true;
}

bool binary_read_job(struct torque_file *file, struct span bytes, GError **error)
{
    if (!check_head(bytes, JOB_HEAD_SIZE, JOB_VERSION, error))
        return false;
    read_fields(file, bytes, job_places, G_N_ELEMENTS(job_places));

    struct span rest = {bytes.bytes + JOB_HEAD_SIZE, bytes.length - JOB_HEAD_SIZE};
    while (rest.length >= ATTRIBUTE_HEAD_SIZE) {
        if (number_at(rest, TOTAL_SIZE) == END_OF_ATTRIBUTES)
            return true;
        if (!read_attribute(file, &rest))
            break;
    }
    return fail(error, "the file is cut short or damaged at byte %zu", bytes.length - rest.length);
}

bool binary_read_array(struct torque_file *file, struct span bytes, GError **error)
{
    if (!check_head(bytes, ARRAY_HEAD_SIZE, ARRAY_VERSION, error))
        return false;
    read_fields(file, bytes, array_places, G_N_ELEMENTS(array_places));
    return true;
}
