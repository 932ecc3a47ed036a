#include "scenario/model_parameters.h"

#include "scenario/maxima.h"

void mrac_check_numbers(mrac_scope *scope, const mrac_value_check *check, const double *numbers) {
    mrac_text_place place = {&check->source};
    for (size_t i = 0; i < mrac_eq_size(check->value); i++) {
        if (!isfinite(numbers[i]))
            mrac_eq_refuse_at(scope, place, "has an entry that is not a finite number");
        if (check->positive && numbers[i] <= 0)
            mrac_eq_refuse_at(scope, place, "must be positive, not %g", numbers[i]);
    }
}

void mrac_require_value(mrac_scope *scope, mrac_model_parameters *self, mrac_value_check check) {
    if (check.value->operation == MRAC_OP_DIAGONAL)
        check.value = check.value->operands[0];
    if (!check.value->numbers && self->scenario->as_inputs) {
        MRAC_LIST_ADD(scope, self->checks, mrac_value_check, check.value, check.source,
                      check.positive);
        return;
    }
    mrac_check_constant(scope, check.source, check.value);
    mrac_check_numbers(scope, &check, check.value->numbers);
}

const char *mrac_model_parameter_path(mrac_scope *scope, const mrac_model_parameters *self,
                                      const mrac_model_parameter *item) {
    return mrac_path(scope, self->path, item->given ? item->given->key : item->declared.name);
}

static mrac_value build(mrac_graph *graph, mrac_model_parameters *self,
                        mrac_model_parameter *item) {
    mrac_scope *scope = graph->scope;
    const char *given_path = mrac_model_parameter_path(scope, self, item);
    const mrac_node *node = item->given ? item->given : item->declared.value;
    const mrac_node *root = item->given ? scope->root : self->root;
    const char *path = item->given ? given_path : item->declared.path;
    if (!node || node->kind == MRAC_EMPTY)
        mrac_refuse(scope, given_path, "needs a value");
    if (node->kind == MRAC_MAP)
        mrac_refuse_in(scope, root, path, 0,
                       self->scenario->as_inputs
                           ? "must be a value, not a map. To disperse it, give it the name of a "
                             "dispersed top-level parameter"
                           : "must be a number, a matrix or {file: NAME}. The controller is the "
                             "same for every seed; to vary it, use --sweep");
    if (item->building || ++self->depth > MRAC_MAX_PARAMETER_DEPTH)
        mrac_refuse_in(scope, root, path, 0, "depends on itself, or on too long a chain of others");
    item->building = true;
    mrac_value value = mrac_node_value(graph, root, node, path,
                                       item->given ? &self->scenario->names : &self->names);
    mrac_source source = mrac_source_at(root, path, node->text ? node->text : node->key);
    mrac_require_value(scope, self, (mrac_value_check){value, source, item->declared.positive});
    self->depth--;
    return mrac_apply_unreadable_notes(graph, node, value);
}

static mrac_value find(mrac_graph *graph, void *context, const char *name) {
    mrac_model_parameters *self = context;
    for (mrac_model_parameter *item = self->items; item < self->items + self->count; item++) {
        if (strcmp(item->declared.name, name) != 0)
            continue;
        if (!item->value)
            mrac_eq_name(item->value = build(graph, self, item), item->declared.name);
        return item->value;
    }
    return NULL;
}

static mrac_texts list(mrac_scope *scope, void *context) {
    const mrac_model_parameters *self = context;
    return mrac_texts_at(scope, self->items, offsetof(mrac_model_parameter, declared.name),
                         sizeof *self->items, self->count);
}

/* The parameter that a key names: the one in that letter case, or else the only one in any. */
static mrac_model_parameter *match(mrac_scope *scope, mrac_model_parameters *self, const char *key,
                                   const char *path) {
    size_t found = 0, matches = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(self->items[i].declared.name, key) == 0)
            return &self->items[i];
        if (strcasecmp(self->items[i].declared.name, key) == 0 && matches++ == 0)
            found = i;
    }
    if (!self->model) {
        mrac_check_name(scope, key, path);
        self->items[found = self->count++].declared.name = key;
    } else if (matches != 1) {
        mrac_refuse(scope, path, "%s has no such parameter; %s", self->model,
                    mrac_suggest(scope, key, list(scope, self).items, self->count));
    }
    return &self->items[found];
}

mrac_model_parameters *mrac_model_parameters_new(mrac_scope *scope, mrac_model_parameters setup,
                                                 mrac_list defaults, const mrac_node *given) {
    mrac_model_parameters *self = MRAC_NEW(scope, mrac_model_parameters, 1);
    *self = setup;
    self->names = (mrac_names){find, list, self};
    self->items = MRAC_NEW(scope, mrac_model_parameter, defaults.count + given->count);
    for (; self->count < defaults.count; self->count++)
        self->items[self->count].declared = ((const mrac_default *)defaults.items)[self->count];
    MRAC_EACH (node, given) {
        const char *path = mrac_path(scope, self->path, node->key);
        mrac_model_parameter *item = match(scope, self, node->key, path);
        bool is_null = node->kind == MRAC_EMPTY && node->text && *node->text;
        if (item->given && !node->added)
            mrac_refuse(scope, path, "repeats %s; keep one", item->given->key);
        item->given = is_null && item->declared.value ? NULL : node;
    }
    return self;
}
