#include "components/law_parameters.h"

#include "equations/layout.h"
#include "scenario/maxima.h"

#include <string.h>
#include <strings.h>

#define GIVEN "adaptation.parameters"

typedef struct mrac_law_parameter {
    const char *name;
    const mrac_node *fallback, *given; /* either may be NULL */
    mrac_value value;                  /* once it has been used */
    bool evaluating;
} parameter;

static parameter *named(const mrac_law_parameters *self, const char *name,
                        int (*compare)(const char *, const char *)) {
    for (parameter *item = self->items; item < self->items + self->count; item++)
        if (compare(item->name, name) == 0)
            return item;
    return NULL;
}

static const char *given_path(mrac_scope *scope, const parameter *item) {
    return mrac_path(scope, GIVEN, item->given ? item->given->key : item->name);
}

static mrac_value evaluate(mrac_graph *graph, mrac_law_parameters *self, const parameter *item) {
    mrac_scope *scope = graph->scope;
    const mrac_node *node = item->given ? item->given : item->fallback;
    const mrac_node *root = item->given ? scope->root : self->text->root;
    const char *defaults = mrac_path(scope, self->text->path, "parameters");
    const char *path = mrac_path(scope, item->given ? GIVEN : defaults, node->key);
    if (node->kind == MRAC_EMPTY)
        mrac_refuse(scope, given_path(scope, item), "needs a value");
    if (node->kind == MRAC_MAP)
        mrac_refuse_in(scope, root, path, 0,
                       "must be a number, a matrix or {file: NAME}. The controller is the same for "
                       "every seed; to vary it, use --sweep");
    if (item->evaluating || ++self->depth > MRAC_MAX_PARAMETER_DEPTH)
        mrac_refuse_in(scope, root, path, 0, "depends on itself, or on too long a chain of others");
    ((parameter *)item)->evaluating = true;
    mrac_value value = mrac_node_value(graph, root, node, path,
                                       item->given ? &self->scenario->names : &self->names);
    bool diagonal = value->operation == MRAC_OP_DIAGONAL;
    mrac_check_constant(scope, mrac_source_at(root, path, node->text ? node->text : item->name),
                        diagonal ? value->operands[0] : value);
    self->depth--;
    return value;
}

static mrac_value find(mrac_graph *graph, void *context, const char *name) {
    parameter *item = named(context, name, strcmp);
    if (item && !item->value) {
        item->value = evaluate(graph, context, item);
        mrac_eq_name(item->value, item->name);
    }
    return item ? item->value : NULL;
}

static mrac_texts list(mrac_scope *scope, void *context) {
    const mrac_law_parameters *self = context;
    mrac_texts names = {self->count, MRAC_NEW(scope, const char *, self->count)};
    for (size_t i = 0; i < self->count; i++)
        names.items[i] = self->items[i].name;
    return names;
}

/* A law with a file of its own has only the parameters that this lists. */
static void add_given(mrac_scope *scope, mrac_law_parameters *self, const mrac_node *node) {
    const char *path = mrac_path(scope, GIVEN, node->key);
    parameter *item = named(self, node->key, strcmp);
    mrac_check_name(scope, node->key, path);
    if (!item && !self->text->name)
        *(item = &self->items[self->count++]) = (parameter){node->key};
    if (!item && !(item = named(self, node->key, strcasecmp))) {
        mrac_texts known = list(scope, self);
        mrac_refuse(scope, path, "the law %s has no such parameter; %s", self->text->name,
                    mrac_suggest(scope, node->key, known.items, known.count));
    }
    if (item->given)
        mrac_refuse(scope, path, "repeats %s; keep one", item->given->key);
    item->given = node;
}

mrac_law_parameters *mrac_law_parameters_read(mrac_scope *scope, const mrac_law_text *text,
                                              mrac_symbols *symbols, const mrac_names *behind) {
    static const mrac_node none = {MRAC_MAP};
    const mrac_node *given = mrac_node_find(scope->root, GIVEN);
    const mrac_node *defaults = text->defaults ? text->defaults : &none;
    if (!given || given->kind == MRAC_EMPTY)
        given = &none;
    if (given->kind != MRAC_MAP)
        mrac_refuse(scope, GIVEN, "must be a map of names to values, such as {beta: 2}");
    mrac_law_parameters *self = MRAC_NEW(scope, mrac_law_parameters, 1);
    *self =
        (mrac_law_parameters){{find, list, self, .behind = behind},
                              text,
                              mrac_scenario_names_new(scope, symbols, NULL, NULL),
                              .items = MRAC_NEW(scope, parameter, defaults->count + given->count)};
    self->scenario->names.behind = &self->names;
    MRAC_EACH (node, defaults)
        self->items[self->count++] = (parameter){node->key, node};
    MRAC_EACH (node, given)
        add_given(scope, self, node);
    return self;
}

void mrac_check_law_requirements(mrac_graph *graph, const mrac_law_parameters *parameters) {
    const mrac_law_text *text = parameters->text;
    mrac_scope *scope = graph->scope;
    if (!text->requirements)
        return;
    MRAC_EACH (node, text->requirements) {
        mrac_source source =
            mrac_source_at(text->root, mrac_path(scope, text->path, "requires"), node->key);
        mrac_value holds = mrac_eq_dense(graph, mrac_eq_read(graph, source, &parameters->names));
        mrac_check_constant(scope, source, holds);
        for (size_t i = 0; i < mrac_eq_size(holds); i++)
            if (holds->numbers[i] == 0)
                mrac_refuse(scope, GIVEN, "the law %s requires %s%s%s", text->name, node->key,
                            node->kind == MRAC_SCALAR ? ": " : "",
                            node->kind == MRAC_SCALAR ? node->text : "");
    }
}

void mrac_refuse_unused_parameters(mrac_scope *scope, const mrac_law_parameters *parameters) {
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].given && !parameters->items[i].value)
            mrac_refuse(scope, given_path(scope, &parameters->items[i]),
                        "the law's equations do not use this parameter; remove it");
}
