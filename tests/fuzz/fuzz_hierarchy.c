/* A hierarchy either gives usable names on levels that are numbered without gaps, or names a line. */
#include "fuzz.h"
#include "nodefiles/definition.h"
#include "nodefiles/hierarchy.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autofree char *text = g_strndup(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) places = hierarchy_parse("file", text, &error);

    if (!places) {
        g_assert_true(g_str_has_prefix(error->message, "file:") && !g_str_has_prefix(error->message, "file:0"));
        return 0;
    }
    for (unsigned i = 0; i < places->len; i++) {
        const struct hierarchy_place *place = &g_array_index(places, struct hierarchy_place, i);

        g_assert_true(node_name_check(place->name, NULL));
        if (i > 0 && place->path == place[-1].path)
            g_assert_cmpuint(place->level - place[-1].level, <=, 1);
        else
            g_assert_true(place->level == 0 && place->path == (i > 0 ? place[-1].path + 1 : 0));
    }
    return 0;
}
