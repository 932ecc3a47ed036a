/* libyaml's events to a tree, with the checks that libyaml leaves out. Every event that starts a
 * node begins with an anchor and a tag, so data.scalar gives those of a list or a map too. */
#include "scenario/maxima.h"
#include "scenario/yaml_reader.h"

#include <ctype.h>

typedef mrac_yaml_reader reader;

typedef struct mrac_yaml_anchor {
    const char *name;
    struct mrac_yaml_anchor *older;
    const mrac_node *node; /* NULL while it is still being read */
} anchor;

/* libyaml zeroes what it deletes, so this may be called twice. */
static void release_reader(void *object) {
    reader *in = object;
    yaml_event_delete(&in->event);
    yaml_parser_delete(&in->parser);
}

static yaml_event_type_t advance(reader *in) {
    yaml_event_delete(&in->event);
    if (!yaml_parser_parse(&in->parser, &in->event))
        mrac_yaml_refuse_syntax(in);
    return in->event.type;
}

static void count_node(reader *in, size_t depth, size_t bytes) {
    if (depth > MRAC_MAX_DEPTH)
        mrac_yaml_refuse(in, in->event.start_mark, "nested more than %d deep", MRAC_MAX_DEPTH);
    if (++in->nodes > MRAC_MAX_NODES || (in->bytes += bytes) > MRAC_MAX_FILE_BYTES)
        mrac_yaml_refuse(in, in->event.start_mark,
                         "more than %d values or %d MB, with aliases expanded", MRAC_MAX_NODES,
                         MRAC_MAX_FILE_BYTES >> 20);
}

static void count_tree(reader *in, const mrac_node *node, size_t depth) {
    count_node(in, depth,
               (node->text ? strlen(node->text) : 0) + (node->key ? strlen(node->key) : 0));
    MRAC_EACH (child, node)
        count_tree(in, child, depth + 1);
}

static mrac_node *read_alias(reader *in, size_t depth) {
    const char *name = (const char *)in->event.data.alias.anchor;
    const anchor *found = in->newest_anchor;
    while (found && strcmp(found->name, name) != 0)
        found = found->older;
    if (!found || !found->node)
        mrac_yaml_refuse(in, in->event.start_mark, "the alias *%.100s %s", name,
                         found ? "contains itself" : "has no anchor before it");
    count_tree(in, found->node, depth);
    mrac_node *copy = mrac_node_copy(in->scope, found->node);
    copy->key = NULL;
    return copy;
}

static anchor *open_anchor(reader *in, const char *name) {
    if (++in->anchor_count > MRAC_MAX_ANCHORS)
        mrac_yaml_refuse(in, in->event.start_mark, "more than %d anchors", MRAC_MAX_ANCHORS);
    return in->newest_anchor =
               MRAC_KEEP(in->scope, anchor, mrac_format(in->scope, "%s", name), in->newest_anchor);
}

static void read_scalar(reader *in, mrac_node *node, bool in_brackets) {
    yaml_scalar_style_t style = in->event.data.scalar.style;
    node->quoted = style != YAML_PLAIN_SCALAR_STYLE && !in->event.data.scalar.plain_implicit;
    node->text = mrac_yaml_scalar(in, in_brackets);
    node->literal = style == YAML_LITERAL_SCALAR_STYLE;
    node->text_line = node->line + 1;
    node->folded = in->event.start_mark.line != in->event.end_mark.line &&
                   (style == YAML_PLAIN_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE);
    bool empty =
        !*node->text || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0;
    node->kind = empty && !node->quoted ? MRAC_EMPTY : MRAC_SCALAR;
}

static bool needs_quotes(const char *text) {
    while (isalnum((unsigned char)*text) || (*text && strchr(" _.()+-*/^<>=~&|", *text)))
        text++;
    return *text != 0;
}

/* YAML takes a leading ! for a tag, and not for part of the value. The only tag with a meaning is
 * the one that yaml_write.c puts on an item of a list which YAML has forced into quotes. */
static void refuse_tag(const reader *in, bool is_item) {
    const char *tag = (const char *)in->event.data.scalar.tag;
    if (tag && !(is_item && in->event.type == YAML_SCALAR_EVENT && strcmp(tag, "!") == 0 &&
                 in->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE &&
                 needs_quotes((const char *)in->event.data.scalar.value)))
        mrac_yaml_refuse_tag(in, in->event.start_mark);
}

static mrac_node *read_node(reader *in, size_t depth, const mrac_node *list);

static void read_sequence(reader *in, mrac_node *node, size_t depth) {
    node->kind = MRAC_SEQUENCE;
    node->flow = in->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    for (mrac_node **link = &node->first; advance(in) != YAML_SEQUENCE_END_EVENT; node->count++) {
        *link = read_node(in, depth + 1, node);
        link = &(*link)->next;
    }
}

/* Appends an entry and returns NULL, or returns the entry that already has its key. */
static const mrac_node *add_entry(reader *in, mrac_node *map, mrac_node *value) {
    mrac_node **link = &map->first;
    for (; *link; link = &(*link)->next)
        if (strcmp((*link)->key, value->key) == 0)
            return *link;
    if (++map->count > MRAC_MAX_MAP_KEYS)
        mrac_yaml_refuse(in, in->event.start_mark, "more than %d keys in one map",
                         MRAC_MAX_MAP_KEYS);
    *link = value;
    return NULL;
}

/* The key `<<` adds the entries of a map, or of a list of maps, that are not there yet. */
static void merge(reader *in, mrac_node *map, const mrac_node *source) {
    if (source->kind != MRAC_MAP && source->kind != MRAC_SEQUENCE)
        mrac_yaml_refuse(in, in->event.start_mark, "<< needs a map, such as *name");
    MRAC_EACH (child, source)
        if (source->kind == MRAC_SEQUENCE)
            merge(in, map, child);
        else
            add_entry(in, map, mrac_node_copy(in->scope, child));
}

static void read_map(reader *in, mrac_node *node, size_t depth) {
    node->kind = MRAC_MAP;
    node->flow = in->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    const mrac_node *merged = NULL;
    while (advance(in) != YAML_MAPPING_END_EVENT) {
        yaml_mark_t mark = in->event.start_mark;
        if (in->event.type != YAML_SCALAR_EVENT)
            mrac_yaml_refuse(in, mark, "a key must be a name");
        refuse_tag(in, false);
        const char *key = mrac_yaml_scalar(in, false);
        advance(in);
        mrac_node *value = read_node(in, depth + 1, NULL);
        value->key = key;
        value->line = (unsigned)mark.line + 1;
        value->column = (unsigned)mark.column + 1;
        bool merges = strcmp(key, "<<") == 0;
        const mrac_node *earlier = merges ? merged : add_entry(in, node, value);
        if (earlier)
            mrac_yaml_refuse(in, mark, "%.100s: repeated key, first given on line %u; keep one",
                             key, earlier->line);
        if (merges)
            merged = value;
    }
    if (merged)
        merge(in, node, merged);
}

/* `list` is the one that the node is an item of, or NULL. */
static mrac_node *read_node(reader *in, size_t depth, const mrac_node *list) {
    yaml_event_type_t type = in->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(in, depth);
    refuse_tag(in, list != NULL);
    count_node(in, depth, type == YAML_SCALAR_EVENT ? in->event.data.scalar.length : 0);
    const char *name = (const char *)in->event.data.scalar.anchor;
    anchor *named = name ? open_anchor(in, name) : NULL;
    mrac_node *node = mrac_allocate_small(in->scope, sizeof *node);
    node->line = (unsigned)in->event.start_mark.line + 1;
    node->column = (unsigned)in->event.start_mark.column + 1;
    if (type == YAML_SCALAR_EVENT)
        read_scalar(in, node, list && list->flow);
    else if (type == YAML_SEQUENCE_START_EVENT)
        read_sequence(in, node, depth);
    else
        read_map(in, node, depth);
    if (named)
        named->node = node;
    return node;
}

/* A closing "---" with nothing after it is not a document. */
static mrac_node *read_stream(reader *in) {
    mrac_node *root = mrac_allocate_small(in->scope, sizeof *root);
    advance(in);
    while (advance(in) == YAML_DOCUMENT_START_EVENT) {
        yaml_mark_t mark = in->event.start_mark;
        advance(in);
        mrac_node *document = read_node(in, 0, NULL);
        advance(in);
        if (document->kind != MRAC_EMPTY && root->kind != MRAC_EMPTY)
            mrac_yaml_refuse(in, mark, "a second document starts here; a file holds one scenario");
        if (root->kind == MRAC_EMPTY)
            root = document;
    }
    return root;
}

mrac_node *mrac_yaml_read(mrac_scope *scope, const char *text, size_t length, const char *origin) {
    const char *start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    reader *in = MRAC_KEEP(scope, reader, scope, origin, start, text + length, .cursor = start);
    mrac_own(scope, yaml_parser_initialize(&in->parser) ? in : NULL, release_reader);
    yaml_parser_set_encoding(&in->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&in->parser, (const yaml_char_t *)start,
                                 (size_t)(in->end - start));
    mrac_node *root = read_stream(in);
    release_reader(in); /* the parser has 64 KB of buffers, and the scope may live long */
    return root;
}
