#include "catalog.h"
#include "unit.h"

START_TEST(every_attribute_is_found_under_its_own_name)
{
    static const enum batch_object objects[] = {BATCH_SERVER, BATCH_QUEUE, BATCH_NODE};
    struct catalog catalog = catalog_of(objects[_i]);

    ck_assert_uint_gt(catalog.count, 0);
    for (const struct catalog_entry *entry = catalog.entries; entry < catalog.entries + catalog.count; entry++) {
        ck_assert_ptr_nonnull(memchr(entry->name, '\0', sizeof entry->name));
        ck_assert_ptr_eq(catalog_attribute(objects[_i], entry->name), entry);
    }
}
END_TEST

START_TEST(letter_case_matters_only_for_resources)
{
    ck_assert_str_eq(catalog_attribute(BATCH_QUEUE, "priority")->name, "Priority");
    ck_assert_int_eq(catalog_resource("mem")->type, CATALOG_SIZE);
    ck_assert_ptr_null(catalog_resource("Mem"));
}
END_TEST

START_TEST(an_attribute_belongs_to_its_kind_of_object)
{
    ck_assert_ptr_null(catalog_attribute(BATCH_QUEUE, "managers"));
    ck_assert_ptr_null(catalog_attribute(BATCH_JOB, "comment"));
    ck_assert(catalog_is_list(catalog_attribute(BATCH_SERVER, "managers")));
    ck_assert(!catalog_is_list(catalog_attribute(BATCH_SERVER, "comment")));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_attribute_is_found_under_its_own_name, 0, 3);
    tcase_add_test(tests, letter_case_matters_only_for_resources);
    tcase_add_test(tests, an_attribute_belongs_to_its_kind_of_object);
}
