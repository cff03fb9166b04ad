#include "client_output.h"
#include "unit.h"

static const char *as_text(const char *text)
{
    GString *out = g_string_new(NULL);

    output_text(out, span_of(text));
    return unit_keep(g_string_free(out, FALSE));
}

static const char *as_element(struct span name, struct span text)
{
    GString *out = g_string_new(NULL);

    output_element(out, name, text);
    return unit_keep(g_string_free(out, FALSE));
}

START_TEST(ordinary_text_is_unchanged)
{
    const char *text = "a <b> & \"c\" 'd'\t\\ caf\xc3\xa9, and in Latin-1 caf\xe9.";

    ck_assert_str_eq(as_text(text), text);
}
END_TEST

START_TEST(control_characters_are_spelled_out)
{
    ck_assert_str_eq(as_text("a\nb\r\x1b[2J\x7f\xc2\x9b"), "a\\x0ab\\x0d\\x1b[2J\\x7f\\xc2\\x9b");
}
END_TEST

START_TEST(xml_has_torques_entities)
{
    ck_assert_str_eq(as_element(SPAN("note"), SPAN("<a> & \"b\" 'c'\n\xc3\xa9")),
                     "<note>&lt;a&gt; &amp; &quot;b&quot; &apos;c&apos;\n\xc3\xa9</note>");
    ck_assert_str_eq(as_element(SPAN("1 a>"), SPAN("\x01\xe9\xef\xbf\xbf")),
                     "<_1_a_>\\x01\\xe9\\xef\\xbf\\xbf</_1_a_>");
}
END_TEST

START_TEST(every_byte_is_treated_alike_wherever_it_stands)
{
    for (int byte = 1; byte < 256; byte++)
        for (size_t place = 0; place < 40; place++) {
            g_autofree char *text = g_strnfill(40, 'z');
            const char *alone = as_element(SPAN("a"), (struct span){&(char){(char)byte}, 1});
            const char *expected = unit_keep(g_strdup_printf("<a>%.*s%.*s%s</a>", (int)place, text,
                                                             (int)strlen(alone) - 7, alone + 3, text + place + 1));

            text[place] = (char)byte;
            ck_assert_str_eq(as_element(SPAN("a"), span_of(text)), expected);
        }
}
END_TEST

START_TEST(any_bytes_make_well_formed_xml)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        char bytes[48];
        for (size_t i = 0; i < sizeof(bytes); i++)
            bytes[i] = (char)g_rand_int_range(random, 1, 256);

        const char *xml = as_element((struct span){bytes, 3}, (struct span){bytes, sizeof(bytes)});
        g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
        ck_assert(g_utf8_validate(xml, -1, NULL));
        ck_assert(g_markup_parse_context_parse(parser, xml, -1, NULL) &&
                  g_markup_parse_context_end_parse(parser, NULL));
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, ordinary_text_is_unchanged);
    tcase_add_test(tests, control_characters_are_spelled_out);
    tcase_add_test(tests, xml_has_torques_entities);
    tcase_add_test(tests, every_byte_is_treated_alike_wherever_it_stands);
    tcase_add_test(tests, any_bytes_make_well_formed_xml);
}
