/* Finds the function that a name calls, and passes its arguments and results. */
#include "equations/indexing.h"
#include "equations/matlab/frame.h"
#include "equations/translate.h"

static mrac_value find_variable(mrac_graph *graph, void *context, const char *name) {
    const mrac_variable *found = mrac_variable_named(graph, ((mrac_frame *)context)->now, name);
    if (found && !found->value)
        mrac_eq_refuse(graph,
                       "the size of '%.100s' depends on a condition that is not a constant; give "
                       "it one size in all branches, as by starting from zeros(...)",
                       name);
    return found ? found->value : NULL;
}

static mrac_texts list_variables(mrac_scope *scope, void *context) {
    const mrac_frame *frame = context;
    return MRAC_NAMES_OF(scope, frame->now.items, frame->now.count);
}

static mrac_frame *frame_of(const mrac_names *names) {
    return names && names->find == find_variable ? names->context : NULL;
}

/* A variable comes first, and then a function of the caller's own text. Equations may also call a
 * file's local function, unless its name is that of a built-in one. */
static const mrac_matlab_function *find_function(mrac_graph *graph, const mrac_names *names,
                                                 const char *name) {
    const mrac_frame *frame = frame_of(names);
    const mrac_matlab_function *exported = NULL, *local = NULL;
    if (frame && mrac_has_fields(frame, name))
        return NULL;
    for (const mrac_names *layer = frame ? frame->outer : names; layer; layer = layer->behind)
        for (const mrac_matlab_function *own = layer->defined; own; own = own->older) {
            bool named = strcmp(own->name, name) == 0;
            if (named && frame && own->head.source == frame->in.source)
                return own;
            if (!exported && own->public_name && strcmp(own->public_name, name) == 0)
                exported = own;
            local = named && !frame ? own : local;
        }
    return exported || !local || mrac_eq_is_function(graph, names, name) ? exported : local;
}

/* The matrix or the struct that a name has. It has no items if the name is unknown. */
static mrac_variables named_value(mrac_graph *graph, const mrac_names *names, const char *name) {
    mrac_value matrix = mrac_eq_find(graph, names, name);
    mrac_variables value = matrix ? mrac_variables_of(graph, matrix) : (mrac_variables){0};
    for (; names && !value.count; names = names->behind) {
        mrac_texts all = names->list ? names->list(graph->scope, names->context) : (mrac_texts){0};
        mrac_eq_hold(graph, 2 * (double)all.count);
        for (size_t i = 0; i < all.count; i++)
            if (mrac_field_part(all.items[i], name))
                MRAC_APPEND(graph->scope, value.items, value.count,
                            (mrac_variable){all.items[i] + strlen(name),
                                            mrac_eq_find(graph, names, all.items[i])});
    }
    return value;
}

void mrac_matlab_charge(mrac_graph *graph, double characters) {
    if ((graph->inlined += characters) > MRAC_EQ_MAX_INLINED_BYTES)
        mrac_eq_refuse(graph,
                       "with every call and every pass of a loop written out, the functions have "
                       "more than the limit of %d characters; write long loops as matrix products",
                       MRAC_EQ_MAX_INLINED_BYTES);
    mrac_poll(graph->scope);
}

/* ---- A call ---- */

typedef struct {
    mrac_targets outputs, inputs;
} signature;

static bool are_names(mrac_targets list, bool may_be_unused) {
    for (size_t k = 0; k < list.count; k++)
        if (list.items[k] ? list.items[k]->kind != MRAC_SYNTAX_NAME ||
                                mrac_is_word(list.items[k]->name, "varargin varargout")
                          : !may_be_unused)
            return false;
    return true;
}

static signature read_signature(mrac_scanner *in) {
    signature own = {0};
    mrac_take_word(in, "function");
    mrac_scanner ahead = *in;
    if (mrac_scan_take_next(in, "["))
        own.outputs = mrac_parse_targets(in, "]");
    else if (mrac_scan_name(&ahead) && mrac_scan_take_next(&ahead, "="))
        MRAC_APPEND(in->scope, own.outputs.items, own.outputs.count, mrac_parse_expression(in));
    mrac_scan_take(in, "=");
    mrac_scan_name(in);
    if (mrac_scan_take_next(in, "("))
        own.inputs = mrac_parse_targets(in, ")");
    if (!are_names(own.outputs, false) || !are_names(own.inputs, true))
        mrac_scan_refuse(in, "name each argument and result, as in function [a, b] = f(t, x)");
    return own;
}

static void check_call(const mrac_frame *frame, signature own, size_t inputs, size_t outputs) {
    const char *name = frame->function->name;
    for (const mrac_frame *caller = frame->caller; caller; caller = caller->caller)
        if (caller->function == frame->function)
            mrac_eq_refuse(frame->graph, "%.100s calls itself; write a for loop instead", name);
    if (inputs > own.inputs.count || outputs > own.outputs.count)
        mrac_eq_refuse(frame->graph,
                       "%.100s takes %zu arguments and gives %zu results, but this call has %zu "
                       "and wants %zu",
                       name, own.inputs.count, own.outputs.count, inputs, outputs);
    if (frame->function->has_nested)
        mrac_scan_refuse(&frame->function->head,
                         "this has no end before the next function. Move a nested function after "
                         "that end, and pass it what it uses");
    mrac_matlab_charge(frame->graph, (double)frame->function->length);
}

static void call(mrac_graph *graph, const mrac_names *names, const mrac_matlab_function *function,
                 const mrac_syntax *tree, mrac_variables *results, size_t count) {
    const mrac_frame *caller = frame_of(names);
    mrac_text_place outer = graph->place;
    mrac_frame frame = {{find_variable, list_variables, &frame}, graph, function, caller};
    frame.in = function->head;
    frame.outer = caller ? caller->outer : names;
    frame.nesting = caller ? caller->nesting : 0;
    frame.now.reached = mrac_eq_number(graph, 1);
    frame.in.scope = graph->scope;
    signature own = read_signature(&frame.in);
    check_call(&frame, own, tree->count, count);
    mrac_set_matrix(&frame, "nargin", mrac_eq_number(graph, (double)tree->count));
    mrac_set_matrix(&frame, "nargout", mrac_eq_number(graph, (double)count));
    size_t k = 0;
    for (const mrac_syntax *argument = tree->first; argument; argument = argument->next, k++)
        if (own.inputs.items[k])
            mrac_variables_set(graph, &frame.now, own.inputs.items[k]->name,
                               *mrac_matlab_results(graph, names, argument, 1));
    graph->is_matlab = true;
    mrac_run_function(&frame);
    graph->place = function->head.place;
    for (k = 0; k < count; k++)
        if (!(results[k] = named_value(graph, &frame.names, own.outputs.items[k]->name)).count)
            mrac_eq_refuse(graph, "the result '%.100s' is never assigned",
                           own.outputs.items[k]->name);
    graph->is_matlab = caller != NULL;
    graph->place = outer;
}

/* ---- Results ---- */

static mrac_variables make_struct(mrac_graph *graph, const mrac_names *names,
                                  const mrac_syntax *tree) {
    mrac_variables fields = {0};
    for (const mrac_syntax *key = tree->first; key; key = key->next->next) {
        if (key->kind != MRAC_SYNTAX_OPTION || !key->next)
            mrac_eq_refuse(graph, "write struct('mass', 2, 'length', 0.5)");
        mrac_variables_set(graph, &fields, mrac_format(graph->scope, ".%s", key->name),
                           *mrac_matlab_results(graph, names, key->next, 1));
    }
    return fields;
}

mrac_variables *mrac_matlab_results(mrac_graph *graph, const mrac_names *names,
                                    const mrac_syntax *tree, size_t count) {
    mrac_variables *results = mrac_allocate_small(graph->scope, (count + 1) * sizeof *results);
    bool called = tree->kind == MRAC_SYNTAX_CALL, named = called || tree->kind == MRAC_SYNTAX_NAME;
    if (named && !called && count <= 1 && (*results = named_value(graph, names, tree->name)).count)
        return results;
    const char *name = named && !mrac_eq_find(graph, names, tree->name) ? tree->name : "";
    const mrac_matlab_function *function = find_function(graph, names, name);
    const mrac_syntax *argument = tree->first;
    mrac_eq_descend(graph);
    if (function) {
        call(graph, names, function, tree, results, count);
    } else if (strcmp(name, "struct") == 0 && count == 1) {
        *results = make_struct(graph, names, tree);
    } else if (tree->kind == MRAC_SYNTAX_OPTION && count == 1) {
        *results = mrac_text_fields(graph, tree->name);
    } else if (strcmp(name, "zeros") == 0 && tree->count == 3 && count == 1) {
        *results = mrac_zero_pages(graph, names, tree);
    } else if (strcmp(name, "deal") == 0 && count == tree->count) {
        for (size_t k = 0; k < count; k++, argument = argument->next)
            results[k] = *mrac_matlab_results(graph, names, argument, 1);
    } else if (count <= 1 || (strcmp(name, "size") == 0 && count == 2 && tree->count == 1)) {
        mrac_value value = mrac_eq_translate(graph, tree, names);
        for (size_t k = 0; k < count; k++)
            results[k] =
                mrac_variables_of(graph, count > 1 ? mrac_eq_entry(graph, value, k) : value);
    } else {
        mrac_eq_refuse(graph, "only size, deal and your own functions give several results; "
                              "assign one at a time, and list any file under functions");
    }
    graph->depth--;
    return results;
}

/* isfield(P, 'mass') and exist('u', 'var') */
static mrac_value exists(const mrac_frame *frame, const mrac_syntax *tree) {
    const mrac_syntax *first = tree->first, *second = first ? first->next : NULL;
    bool is_field = *tree->name == 'i';
    if (!second || second->next || second->kind != MRAC_SYNTAX_OPTION ||
        first->kind != (is_field ? MRAC_SYNTAX_NAME : MRAC_SYNTAX_OPTION) ||
        (!is_field && strcmp(second->name, "var") != 0))
        mrac_eq_refuse(frame->graph, "write isfield(P, 'mass') or exist('u', 'var')");
    const char *name =
        is_field ? mrac_format(frame->in.scope, "%s.%s", first->name, second->name) : first->name;
    bool found = false;
    for (size_t i = 0; i < frame->now.count; i++) {
        bool matches = mrac_field_part(frame->now.items[i].name, name);
        if (matches && frame->now.items[i].partial)
            mrac_eq_refuse(frame->graph, "only some branches assign '%.100s'; set it in all", name);
        found |= matches;
    }
    return mrac_eq_as_logical(frame->graph, mrac_eq_number(frame->graph, found), is_field);
}

/* A name or a call in a function, other than one of a matrix or of the user's functions. */
static mrac_value value_in(mrac_frame *frame, const mrac_syntax *tree) {
    mrac_graph *graph = frame->graph;
    bool has_fields = mrac_has_fields(frame, tree->name);
    if (has_fields && tree->count == 3)
        return mrac_eq_translate(graph, mrac_in_page(frame, tree), &frame->names);
    if (has_fields)
        mrac_eq_refuse(graph,
                       "'%.100s' is not a matrix. Use a struct by its fields, an array with three "
                       "axes by its pages, as in R(:, :, k), and a text in switch or strcmp",
                       tree->name);
    if (strcmp(tree->name, "strcmp") == 0)
        return mrac_compare_texts(frame, tree);
    return mrac_is_word(tree->name, "isfield exist") ? exists(frame, tree) : NULL;
}

mrac_value mrac_matlab_value(mrac_graph *graph, const mrac_names *names, const mrac_syntax *tree) {
    if (!find_function(graph, names, tree->name))
        return frame_of(names) ? value_in(frame_of(names), tree) : NULL;
    mrac_variables result = *mrac_matlab_results(graph, names, tree, 1);
    if (result.count != 1 || *result.items->name)
        mrac_eq_refuse(
            graph,
            "%.100s gives a struct, a text or pages; pass it straight to a function, as in "
            "f(t, x, u, %.100s())",
            tree->name, tree->name);
    return result.items->value;
}
