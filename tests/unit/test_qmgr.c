#include "../../src/cmds/qmgr/command.h"
#include "../../src/cmds/qmgr/script.h"
#include "../../src/cmds/qmgr/show.h"
#include "unit.h"

/* The commands of an input, each followed by `|`, and then any error. */
static const char *split_bytes(struct span input)
{
    FILE *in = fmemopen((void *)input.bytes, input.length, "r");
    struct script *script = script_new(in, NULL);
    GString *out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (const char *command; (command = script_next(script, &error));)
        g_string_append_printf(out, "%s|", command);
    g_string_append(out, error ? error->message : "");
    script_free(script);
    fclose(in);
    return unit_keep(g_string_free(out, FALSE));
}

static const char *split(const char *input)
{
    return split_bytes(span_of(input));
}

static void describe(GString *out, const struct command *command)
{
    static const char *const verbs[] = {"create", "delete", "set",  "unset", "list",
                                        "print",  "active", "help", "quit",  "none"};

    g_string_append(out, verbs[command->verb]);
    if (command->verb <= VERB_ACTIVE)
        g_string_append_printf(out, " %s", object_word(command->object));
    for (guint i = 0; i < command->targets->len; i++) {
        const struct target *target = command->targets->pdata[i];
        g_string_append_printf(out, " (%s@%s)", target->name, target->server ? target->server : "*");
    }
    for (guint i = 0; i < command->attributes->len; i++) {
        const struct attribute *each = command->attributes->pdata[i];
        g_string_append_printf(out, " [%s%s%s %d %s]", each->name, each->resource ? "." : "",
                               each->resource ? each->resource : "", each->op, each->value);
    }
}

/* What was understood, or the error. */
static const char *parse(const char *text)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct command command;

    if (command_parse(text, &command, &error))
        describe(out, &command);
    else
        g_string_append(out, error->message);
    command_clear(&command);
    return unit_keep(g_string_free(out, FALSE));
}

static const char *show(client_visitor *visit, enum batch_object kind, const char *name, const char *value)
{
    struct attribute_view attribute = {span_of(name), SPAN(""), span_of(value), ATTRIBUTE_SET};
    struct display display = {.out = g_string_new(NULL), .has_heading = true};

    visit(&(struct client_object){kind, SPAN("x"), &attribute, 1}, &display);
    return unit_keep(g_string_free(display.out, FALSE));
}

START_TEST(commands_end_at_semicolons_comments_and_line_ends)
{
    ck_assert_str_eq(split("a; b ;; c # d; e\n\n  # f\ng"), "a|b |c|g|");
    ck_assert_str_eq(split("a \"b;#'\" 'c\";' ; d\n"), "a \"b;#'\" 'c\";' |d|");
    ck_assert_str_eq(split("a \"open; still\nb\n"), "a \"open; still|b|");
}
END_TEST

START_TEST(a_backslash_continues_a_line_but_not_a_comment)
{
    ck_assert_str_eq(split("a\\\nb\\ \n\n# c\nd\n"), "a b d|");
    ck_assert_str_eq(split("# a \\\nb\n"), "b|");
    ck_assert_str_eq(split("a # see C:\\\nb\n"), "a|b|");
    ck_assert_str_eq(split("a\nb \\\n"), "a|stdin:2: the input ends in a continued line");
}
END_TEST

START_TEST(other_systems_files_read_like_clean_ones)
{
    ck_assert_str_eq(split("\xef\xbb\xbf# a\r\nb\\\r\nc\t\r\n\r\nd\re"), "b c|d|e|");
    ck_assert_str_eq(split_bytes(SPAN("a\r\n\xff\xfep\0 \0s\0")),
                     "a|stdin:2: a NUL byte; if this is UTF-16, save it as UTF-8");
}
END_TEST

START_TEST(lines_are_read_whole_up_to_the_limit)
{
    const char *line = unit_keep(g_strnfill(SCRIPT_MAX_LINE + 1, 'a'));

    ck_assert_uint_eq(strlen(split(line + 1)), SCRIPT_MAX_LINE + strlen("|"));
    ck_assert_str_eq(split(line), "stdin:1: the line is longer than 16 MiB");
}
END_TEST

START_TEST(a_continued_line_has_its_own_prompt)
{
    char input[] = "a\\\nb; c\n", prompts[64] = "";
    FILE *in = fmemopen(input, strlen(input), "r"), *out = fmemopen(prompts, sizeof(prompts), "w");
    struct script *script = script_new(in, out);

    ck_assert_str_eq(script_next(script, NULL), "a b");
    ck_assert_str_eq(script_next(script, NULL), "c");
    ck_assert_str_eq(prompts, "Qmgr: Qmgr< ");
    script_free(script);
    fclose(in);
    fclose(out);
}
END_TEST

START_TEST(verbs_and_objects_can_be_cut_short)
{
    ck_assert_str_eq(parse("p s"), "print server");
    ck_assert_str_eq(parse("\tL\tNo  n1 "), "list node (n1@*)");
    ck_assert_str_eq(parse("act q"), "active queue");
    ck_assert_str_eq(parse("e"), "quit");
    ck_assert_str_eq(parse(" "), "none");
    ck_assert_str_eq(parse("prints s"), "Illegal operation: prints\nTry 'help' if you are having trouble.");
    ck_assert_str_eq(parse("p"), "No object type given");
    ck_assert_str_eq(parse("p job"), "Illegal object type: job.");
}
END_TEST

START_TEST(names_carry_their_server)
{
    ck_assert_str_eq(parse("d n a,1b@head:15,@default,c@active,:big,d@a"),
                     "delete node (a@*) (1b@head:15) (@) (c@*) (:big@*) (d@a)");
    ck_assert_str_eq(parse("l s head,default,10.0.0.1"), "list server (head@head) (@) (10.0.0.1@10.0.0.1)");
}
END_TEST

START_TEST(the_third_word_is_a_name_unless_it_is_an_attribute)
{
    ck_assert_str_eq(parse("s s Scheduling=t"), "set server [Scheduling 0 t]");
    ck_assert_str_eq(parse("u s comment,log_level"), "unset server [log_level 0 ] [comment 0 ]");
    ck_assert_str_eq(parse("u q resources_max.mem"), "unset queue [resources_max.mem 0 ]");
    ck_assert_str_eq(parse("s s loglevel = 3"), "set server [log_level 0 3]");
    ck_assert_str_eq(parse("l q priority"), "list queue (priority@*)");
    ck_assert_str_eq(parse("l n gpus.example.org"), "list node (gpus.example.org@*)");
    ck_assert_str_eq(parse("d n gpus"), "delete node (gpus@*)");
    ck_assert_str_eq(parse("s n gpus np=2"), "set node (gpus@*) [np 0 2]");
}
END_TEST

START_TEST(values_follow_an_operator_and_may_be_quoted)
{
    ck_assert_str_eq(parse("s q b resources_default.nodes=1:ppn=2"),
                     "set queue (b@*) [resources_default.nodes 0 1:ppn=2]");
    ck_assert_str_eq(parse("s n a-1 properties-=x"), "set node (a-1@*) [properties 3 x]");
    ck_assert_str_eq(parse("s s managers += 'a, \"b\"'"), "set server [managers 12 a, \"b\"]");
    ck_assert_str_eq(parse("s s comment = 'it''s'"), "set server [comment 0 it's]");
    ck_assert_str_eq(parse("s s comment = \"\""), "set server [comment 0 ]");
}
END_TEST

START_TEST(attributes_go_last_first_unless_one_is_repeated)
{
    ck_assert_str_eq(parse("c n a np=1 , note=x"), "create node (a@*) [note 0 x] [np 0 1]");
    ck_assert_str_eq(parse("s n a acl=x,acl+=y"), "set node (a@*) [acl 0 x] [acl 12 y]");
}
END_TEST

START_TEST(a_caret_shows_the_mistake)
{
    static const struct {
        const char *text, *caret, *message;
    } cases[] = {
        {"s s bogus = 1", "          ^", "Syntax error - cannot locate attribute"},
        {"s s comment = a b", "                ^", "Syntax error - cannot locate attribute"},
        {"s s comment = 'a", "               ^", "Syntax error - cannot locate attribute"},
        {"s n a np +5", "         ^", "Syntax error - cannot locate attribute"},
        {"u s log_level = 5", "               ^", "Syntax error - cannot locate attribute"},
        {"s n a", "     ^", "Syntax error - attribute required for operation"},
        {"d n a b", "     ^", "Syntax error - operation does not allow attribute"},
        {"d n a, b", "     ^", "syntax error - checklist failed"},
        {"d n a@", "     ^", "syntax error - checklist failed"},
        {"s q b resources_max.nodes=1:ppn=2", "                          ^",
         "Syntax error - attribute value for resources_max.nodes must be a number"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(parse(cases[i].text),
                         unit_keep(g_strjoin("\n", cases[i].message, cases[i].text, cases[i].caret, NULL)));
}
END_TEST

START_TEST(a_listing_folds_long_values_at_commas)
{
    ck_assert_str_eq(show(show_listed, BATCH_NODE, "status",
                          "opsys=linux,uname=Linux n1 5.10 #1 SMP x86_64,sessions=? 15201,ncpus=2,state=free"),
                     "Node x\n\tstatus = opsys=linux,uname=Linux n1 5.10 #1 SMP x86_64,\n"
                     "                 sessions=? 15201,ncpus=2,state=free\n\n");
}
END_TEST

START_TEST(print_gives_a_line_for_each_item_and_none_for_what_cannot_be_set)
{
    ck_assert_str_eq(show(show_printed, BATCH_SERVER, "managers", "a@h,b@h"),
                     "set server managers = a@h\nset server managers += b@h\n");
    ck_assert_str_eq(show(show_printed, BATCH_SERVER, "total_jobs", "3"), "");
}
END_TEST

START_TEST(any_printed_text_loads_back)
{
    static const char alphabet[] = "ab \t,;#\"'\\=+";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        char value[9] = "";
        for (int i = g_rand_int_range(random, 0, sizeof(value)); i-- > 0;)
            value[i] = alphabet[g_rand_int_range(random, 0, sizeof(alphabet) - 1)];

        g_auto(GStrv) commands = g_strsplit(split(show(show_printed, BATCH_SERVER, "comment", value)), "|", 0);
        ck_assert_uint_eq(g_strv_length(commands), 2);
        ck_assert_str_eq(parse(commands[0]), unit_keep(g_strdup_printf("set server [comment 0 %s]", value)));
    }
}
END_TEST

START_TEST(a_moms_text_never_becomes_a_command)
{
    ck_assert_str_eq(split(show(show_printed, BATCH_NODE, "status", "a=1; d q b,c=2\nd q b,uname=x y")),
                     "create node x|set node x status = \"a=1; d q b\"|set node x status += c=2\\x0ad q b|"
                     "set node x status += uname=x y|");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, commands_end_at_semicolons_comments_and_line_ends);
    tcase_add_test(tests, a_backslash_continues_a_line_but_not_a_comment);
    tcase_add_test(tests, other_systems_files_read_like_clean_ones);
    tcase_add_test(tests, lines_are_read_whole_up_to_the_limit);
    tcase_add_test(tests, a_continued_line_has_its_own_prompt);
    tcase_add_test(tests, verbs_and_objects_can_be_cut_short);
    tcase_add_test(tests, names_carry_their_server);
    tcase_add_test(tests, the_third_word_is_a_name_unless_it_is_an_attribute);
    tcase_add_test(tests, values_follow_an_operator_and_may_be_quoted);
    tcase_add_test(tests, attributes_go_last_first_unless_one_is_repeated);
    tcase_add_test(tests, a_caret_shows_the_mistake);
    tcase_add_test(tests, a_listing_folds_long_values_at_commas);
    tcase_add_test(tests, print_gives_a_line_for_each_item_and_none_for_what_cannot_be_set);
    tcase_add_test(tests, any_printed_text_loads_back);
    tcase_add_test(tests, a_moms_text_never_becomes_a_command);
}
