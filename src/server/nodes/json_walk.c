#include "nodes/json_walk.h"

enum { MAX_DEPTH = 16 };

struct walk {
    const char *at;
    const char *end;
    char closers[MAX_DEPTH];
    unsigned depth;
};

/* The next character that is not white space, or NUL at the end. */
static char peek(struct walk *walk)
{
    while (walk->at < walk->end && (*walk->at == ' ' || *walk->at == '\n' || *walk->at == '\t' || *walk->at == '\r'))
        walk->at++;
    return (char)(walk->at < walk->end ? *walk->at : '\0');
}

static bool accept(struct walk *walk, char wanted)
{
    if (peek(walk) != wanted)
        return false;
    walk->at++;
    return true;
}

static bool read_string(struct walk *walk, struct span *string)
{
    if (!accept(walk, '"'))
        return false;
    for (const char *at = walk->at; at < walk->end && (unsigned char)*at >= ' '; at++) {
        if (*at == '"') {
            *string = (struct span){walk->at, (size_t)(at - walk->at)};
            walk->at = at + 1;
            return true;
        }
        if (*at == '\\' && at + 1 < walk->end)
            at++;
    }
    return false;
}

static bool read_scalar(struct walk *walk, struct span *value)
{
    if (peek(walk) == '"')
        return read_string(walk, value);

    const char *start = walk->at;
    while (walk->at < walk->end && (g_ascii_isalnum(*walk->at) || (*walk->at && strchr("+-.", *walk->at))))
        walk->at++;
    *value = (struct span){start, (size_t)(walk->at - start)};
    return value->length && (g_ascii_isdigit(*start) || *start == '-' || span_equal(*value, SPAN("null")) ||
                             span_equal(*value, SPAN("true")) || span_equal(*value, SPAN("false")));
}

/* Reads a scalar, or the opening of an object or array, with its key if it is a member of an object. */
static bool read_element(struct walk *walk, json_visitor *visit, void *data)
{
    bool is_member = walk->depth > 0 && walk->closers[walk->depth - 1] == '}';
    struct span key, value = SPAN("");

    if (is_member && !(read_string(walk, &key) && accept(walk, ':')))
        return false;

    char first = peek(walk);
    bool opens = first == '{' || first == '[';
    if (opens ? walk->depth == MAX_DEPTH : !read_scalar(walk, &value))
        return false;
    if (is_member)
        visit(data, walk->depth, key, value);
    if (opens) {
        walk->closers[walk->depth++] = first == '{' ? '}' : ']';
        walk->at++;
    }
    return true;
}

bool json_walk(struct span text, json_visitor *visit, void *data)
{
    struct walk walk = {.at = text.bytes, .end = text.bytes + text.length};

    for (;;) {
        unsigned outer = walk.depth;

        if (!read_element(&walk, visit, data))
            return false;
        if (walk.depth > outer && peek(&walk) != walk.closers[outer])
            continue;
        while (walk.depth > 0 && accept(&walk, walk.closers[walk.depth - 1]))
            walk.depth--;
        if (walk.depth == 0)
            return peek(&walk) == '\0';
        if (!accept(&walk, ','))
            return false;
    }
}
