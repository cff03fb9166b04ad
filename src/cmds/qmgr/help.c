#include "help.h"
#include "catalog.h"

static const char overview[] = "VERB OBJECT [NAME[@SERVER],...] [ATTRIBUTE[.RESOURCE] OPERATOR VALUE,...]\n"
                               "Verbs: active, create, delete, list, print, set, unset, help, quit.\n"
                               "Objects: server, queue, node. A verb or an object can be cut to its first letter.\n"
                               "Type help and a verb, or: names, attributes, operators, values.\n";

static const struct {
    const char *topic;
    const char *text;
} pages[] = {
    {"active", "active OBJECT [NAME,...]\n"
               "Chooses the objects of later commands that name none. Without names, shows that choice.\n"
               "    active node n01,n02\n"},
    {"create", "create queue|node NAME,... [ATTRIBUTE = VALUE,...]\n"
               "    create node n01,n02 np = 64, properties = \"fast,big\"\n"},
    {"delete", "delete queue|node NAME,...\n"
               "    delete node n01,n02\n"},
    {"set", "set OBJECT [NAME,...] ATTRIBUTE OPERATOR VALUE,...\n"
            "    set server managers += alice@head\n"
            "    set queue batch resources_max.walltime = 24:00:00\n"},
    {"unset", "unset OBJECT [NAME,...] ATTRIBUTE,...\n"
              "Removes a value, or brings back the default.\n"
              "    unset server node_check_rate\n"},
    {"list", "list OBJECT [NAME,...] [ATTRIBUTE,...]\n"
             "Shows attributes, also those that cannot be set.\n"
             "    list node n01\n"},
    {"print", "print OBJECT [NAME,...] [ATTRIBUTE,...]\n"
              "Shows settings as commands that qmgr can read back. \"print server\" includes the queues.\n"},
    {"quit", "Ends qmgr, as do exit and the end of the input.\n"},
    {"exit", "Ends qmgr, as do quit and the end of the input.\n"},
    {"operator", "=   replaces the value\n"
                 "+=  adds to a number or a list\n"
                 "-=  takes from a number or a list\n"},
    {"value", "Flags are true or false, durations [[HH:]MM:]SS, and sizes a number with b, kb, mb, gb or tb.\n"
              "Quote a value that holds a blank, a comma, ; or #. Between quotes, write that quote twice.\n"},
    {"name", "Names are joined by commas, without blanks.\n"
             "    n01        on each active server\n"
             "    n01@head   on that server\n"
             "    @head      every one on that server; @default and @active work too\n"
             "    :fast      the nodes with that property\n"},
    {"attribute", "Type help and one of these for a list:\n"
                  "    serverpublic, serverro, queuepublic, queueexec, queueroute, queuero, nodeattr\n"},
};

static const struct attribute_page {
    const char *topic;
    enum batch_object object;
    enum catalog_scope scope;
    bool read_only;
} attribute_pages[] = {
    {"serverpublic", BATCH_SERVER, CATALOG_ANYWHERE, false}, {"serverro", BATCH_SERVER, CATALOG_ANYWHERE, true},
    {"queuepublic", BATCH_QUEUE, CATALOG_ANYWHERE, false},   {"queueexec", BATCH_QUEUE, CATALOG_EXECUTION, false},
    {"queueroute", BATCH_QUEUE, CATALOG_ROUTE, false},       {"queuero", BATCH_QUEUE, CATALOG_ANYWHERE, true},
    {"nodeattr", BATCH_NODE, CATALOG_ANYWHERE, false},
};

static void append_attributes(GString *out, const struct attribute_page *page)
{
    struct catalog catalog = catalog_of(page->object);

    for (const struct catalog_entry *each = catalog.entries; each < catalog.entries + catalog.count; each++)
        if (each->writer == CATALOG_READ_ONLY ? page->read_only : !page->read_only && each->scope == page->scope)
            g_string_append_printf(out, "%s%s\n", each->name, catalog_has_resources(each) ? ".RESOURCE" : "");
}

void help_append(GString *out, const char *topic)
{
    size_t start = out->len;

    if (!*topic)
        g_string_append(out, overview);
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        if (g_str_has_prefix(topic, pages[i].topic))
            g_string_append(out, pages[i].text);
    for (size_t i = 0; i < G_N_ELEMENTS(attribute_pages); i++)
        if (strcmp(topic, attribute_pages[i].topic) == 0)
            append_attributes(out, &attribute_pages[i]);
    if (out->len == start)
        g_string_append_printf(out, "No help available on: %s\n", topic);
    g_string_append_c(out, '\n');
}
