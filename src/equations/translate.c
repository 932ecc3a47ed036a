#include "equations/translate.h"

#include "base/random.h"
#include "equations/elementwise.h"
#include "equations/indexing.h"
#include "equations/matlab/matlab.h"

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"deg", M_PI / 180}, {"inf", INFINITY}, {"Inf", INFINITY}};

static const mrac_function *const built_in[] = {mrac_scalar_functions, mrac_table_functions,
                                                mrac_matrix_functions, mrac_design_functions,
                                                mrac_derivative_functions};

/* Well-known functions that are not built in. The nearest name would be another function. */
static const struct {
    const char *name, *text;
} equivalents[] = {{"sat", "clip(z, -1, 1), or clip(z, low, high)"},
                   {"saturate", "clip(z, low, high)"},
                   {"sgn", "sign(z)"},
                   {"heaviside", "step(z)"},
                   {"sqr", "z.^2 for the square, or sqrt(z) for the root"},
                   {"sec", "1./cos(z)"},
                   {"csc", "1./sin(z)"},
                   {"cot", "1./tan(z)"},
                   {"csch", "1./sinh(z)"},
                   {"coth", "1./tanh(z)"},
                   {"asec", "acos(1./z)"},
                   {"acot", "atan(1./z)"},
                   {"sinc", "(z == 0 ? 1 : sin(pi*z)./(pi*z))"},
                   {"erfc", "1 - erf(z)"},
                   {"expm1", "exp(z) - 1"},
                   {"log1p", "log(1 + z)"},
                   {"pow2", "2.^z"},
                   {"any", "max(v ~= 0)"},
                   {"all", "min(v ~= 0)"},
                   {"xor", "(a ~= 0) ~= (b ~= 0)"},
                   {"not", "~z"},
                   {"logical", "z ~= 0"},
                   {"tf", "it in the equations of a plant, a law, a reference or a baseline"},
                   {"delay", "it in the equations of a plant, a law, a reference or a baseline"},
                   {"find", "the mask itself as the index, as in v(v > 0)"}};

typedef struct {
    mrac_graph *graph;
    const mrac_names *names;
    mrac_value end;              /* what `end` means in the index being built, or NULL */
    const char *parameters;      /* of a formula, such as "a, b"; otherwise NULL */
    const mrac_value *arguments; /* their values */
} translator;

/* At most one is set. */
typedef struct {
    mrac_value value;
    const mrac_function *function;
} meaning;

static mrac_value build(translator in, const mrac_syntax *tree);

static const mrac_function *find_function(const mrac_function *table, const char *name) {
    for (; table && table->name; table++)
        if (strcasecmp(table->name, name) == 0)
            return table;
    return NULL;
}

/* The name makes the node's `detail`, so that equal numbers with different names stay apart. */
static mrac_value named_constant(mrac_graph *graph, mrac_value value, const char *name) {
    if (value->operation == MRAC_OP_DIAGONAL)
        return mrac_eq_diagonal(graph, named_constant(graph, value->operands[0], name),
                                value->rows);
    if (!value->numbers)
        return value;
    return mrac_eq_make(graph, (mrac_graph_node){MRAC_OP_CONSTANT, value->rows, value->columns,
                                                 .numbers = value->numbers, .name = name,
                                                 .problems = value->problems,
                                                 .detail.first = (size_t)mrac_stream(0, name),
                                                 .detail.across = mrac_eq_is_logical(value)});
}

static const mrac_function *layer_function(const mrac_names *names, const char *name) {
    const mrac_function *found = NULL;
    for (; names && !found; names = names->behind)
        found = find_function(names->functions, name);
    return found;
}

static const mrac_function *built_in_function(const char *name) {
    const mrac_function *found = NULL;
    for (size_t i = 0; i < MRAC_LENGTH(built_in) && !found; i++)
        found = find_function(built_in[i], name);
    return found;
}

static meaning look_up(mrac_graph *graph, const mrac_names *names, const char *name) {
    meaning found = {0};
    for (const mrac_names *layer = names; layer; layer = layer->behind)
        if (layer->find && (found.value = layer->find(graph, layer->context, name)))
            return graph->keeps_form ? (meaning){named_constant(graph, found.value, name)} : found;
    if ((found.function = layer_function(names, name)))
        return found;
    for (size_t i = 0; i < MRAC_LENGTH(constants); i++)
        if (strcmp(constants[i].name, name) == 0)
            found.value = mrac_eq_number(graph, constants[i].value);
    found.function = found.value ? NULL : built_in_function(name);
    if (graph->is_matlab && !found.function)
        found.function = find_function(mrac_matlab_functions, name);
    return found;
}

mrac_value mrac_eq_find(mrac_graph *graph, const mrac_names *names, const char *name) {
    return look_up(graph, names, name).value;
}

bool mrac_eq_is_function(mrac_graph *graph, const mrac_names *names, const char *name) {
    return look_up(graph, names, name).function != NULL;
}

static void add_functions(mrac_scope *scope, mrac_texts *known, const mrac_function *table) {
    for (; table && table->name; table++)
        MRAC_APPEND(scope, known->items, known->count, table->name);
}

static _Noreturn void refuse_unknown(translator in, const mrac_syntax *tree) {
    mrac_scope *scope = in.graph->scope;
    mrac_texts values = {0}, functions = {0};
    for (const mrac_names *names = in.names; names; names = names->behind) {
        const char *advice =
            names->advise ? names->advise(scope, names->context, tree->name) : NULL;
        if (advice)
            mrac_eq_refuse(in.graph, "unknown name '%.100s'; %s", tree->name, advice);
        if (names->list)
            values = mrac_both_texts(scope, values, names->list(scope, names->context));
        add_functions(scope, &functions, names->functions);
        for (const mrac_matlab_function *each = names->defined; each; each = each->older)
            MRAC_APPEND(scope, functions.items, functions.count, each->name);
    }
    if (tree->kind == MRAC_SYNTAX_NAME || strchr(tree->name, '.')) {
        values = mrac_both_texts(scope, values, (mrac_texts){2, (const char *[]){"pi", "deg"}});
        mrac_eq_refuse(in.graph, "unknown name '%.100s'%s; %s", tree->name,
                       in.graph->is_matlab ? " (a function knows only what it is passed)" : "",
                       mrac_suggest(scope, tree->name, values.items, values.count));
    }
    for (size_t i = 0; i < MRAC_LENGTH(equivalents); i++)
        if (strcasecmp(tree->name, equivalents[i].name) == 0)
            mrac_eq_refuse(in.graph, "unknown function '%s'; write %s", tree->name,
                           equivalents[i].text);
    for (size_t i = 0; i < MRAC_LENGTH(built_in); i++)
        add_functions(scope, &functions, built_in[i]);
    functions = mrac_both_texts(scope, functions, values);
    mrac_eq_refuse(in.graph,
                   in.graph->is_matlab
                       ? "'%.100s' is unknown here; pass it as an argument, or list its file under "
                         "functions; %s"
                       : "unknown function '%.100s' (a product needs *); %s",
                   tree->name, mrac_suggest(scope, tree->name, functions.items, functions.count));
}

static mrac_value_list build_indices(translator in, const mrac_syntax *tree, mrac_value a) {
    mrac_value_list indices = {0, mrac_eq_list(in.graph, tree->count + 1)};
    for (const mrac_syntax *child = tree->first; child; child = child->next) {
        size_t length = tree->count == 1 ? mrac_eq_size(a) : indices.count ? a->columns : a->rows;
        in.end = mrac_eq_number(in.graph, (double)length);
        indices.items[indices.count++] = child->kind == MRAC_SYNTAX_ALL ? NULL : build(in, child);
    }
    return indices;
}

mrac_value_list mrac_eq_indices(mrac_graph *graph, const mrac_syntax *tree, const mrac_names *names,
                                mrac_value a) {
    return build_indices((translator){graph, names}, tree, a);
}

static bool are_logical(const mrac_value *values, size_t count) {
    bool logical = count > 0;
    for (size_t k = 0; k < count; k++)
        logical &= mrac_eq_is_logical(values[k]);
    return logical;
}

static unsigned read_option(mrac_graph *graph, const mrac_function *function, const char *word) {
    const char *known = "";
    for (unsigned k = 0; function->options && function->options[k]; k++) {
        if (strcasecmp(function->options[k], word) == 0)
            return 1U << k;
        known = mrac_format(graph->scope, "%s%s'%s'", known, k ? ", " : "; it has ",
                            function->options[k]);
    }
    mrac_eq_refuse(graph, "%s has no option '%.100s'%s", function->name, word, known);
}

static void check_count(const mrac_graph *graph, const mrac_function *function, size_t count) {
    size_t limit = count < function->fewest ? function->fewest : function->most;
    const char *side = count < limit ? "at least " : "at most ";
    if (count < function->fewest || count > function->most)
        mrac_eq_refuse(graph, "%s has the wrong number of arguments: it takes %s%zu, not %zu",
                       function->name, function->fewest == function->most ? "" : side, limit,
                       count);
}

mrac_value mrac_eq_formula(mrac_graph *graph, const char *text, const char *names,
                           const mrac_value *values) {
    static const mrac_names functions = {.functions = mrac_formula_functions};
    mrac_source source = {text};
    mrac_scanner in = mrac_scan_start(mrac_scratch_begin(graph->scope), &source, false);
    mrac_value value =
        build((translator){graph, &functions, NULL, names, values}, mrac_parse_whole(&in));
    mrac_scratch_end(in.scope);
    return value;
}

static mrac_value find_argument(translator in, const char *name) {
    for (const char *at = in.parameters; at && *at; at += strspn(at, ", "), in.arguments++) {
        size_t length = strcspn(at, ",");
        if (strncmp(at, name, length) == 0 && !name[length])
            return *in.arguments;
        at += length;
    }
    return NULL;
}

/* `x` has room for one more argument. */
static mrac_value apply(translator in, mrac_function function, mrac_value_list x) {
    if (in.graph->is_matlab && mrac_is_word(function.name, "gradient jacobian der"))
        mrac_eq_refuse(in.graph, "take %s outside the function, and pass the result",
                       function.name);
    check_count(in.graph, &function, x.count);
    if (function.fallback && x.count < function.most)
        x.items[x.count] = mrac_eq_formula(in.graph, function.fallback, NULL, NULL);
    if (function.formula)
        return mrac_eq_formula(in.graph, function.formula, "a, b, c", x.items);
    bool logical =
        function.keeps_logical && are_logical(x.items, function.most == SIZE_MAX ? x.count : 1);
    return mrac_eq_as_logical(in.graph, function.build(in.graph, &function, x), logical);
}

static mrac_value build_call(translator in, const mrac_syntax *tree, mrac_function function) {
    mrac_value_list x = {0, mrac_eq_list(in.graph, tree->count + 1)};
    for (const mrac_syntax *child = tree->first; child; child = child->next)
        if (child->kind == MRAC_SYNTAX_OPTION && x.count >= function.fewest)
            function.code |= read_option(in.graph, &function, child->name);
        else
            x.items[x.count++] = build(in, child);
    return apply(in, function, x);
}

static bool are_places(mrac_value_list indices, mrac_value a) {
    bool are = indices.count == 1 || indices.count == 2;
    for (size_t k = 0; k < indices.count; k++) {
        mrac_value index = indices.items[k];
        are &= !index || index->numbers;
        for (size_t i = 0; are && index && !mrac_eq_is_logical(index) && i < mrac_eq_size(index);
             i++)
            are = index->numbers[i] ==
                  fmax(1, fmin(round(index->numbers[i]), (double)mrac_eq_size(a)));
    }
    return are;
}

static bool are_arguments_that_vary(mrac_value_list x) {
    bool vary = false;
    for (size_t k = 0; k < x.count; k++) {
        if (!x.items[k])
            return false;
        vary |= !x.items[k]->numbers;
    }
    return vary;
}

/* In a first value, x(0) is the first value of x, just as x is. A signal is never an index, so
 * integral(x1) and delay(u, delay) are calls even where a value has that name. A built-in function
 * stays hidden, since step(x1) may be meant as a product. */
static mrac_value build_index(translator in, const mrac_syntax *tree, mrac_value a) {
    mrac_value_list indices = build_indices(in, tree, a);
    if (in.graph->first_value_of && a->varies && indices.count == 1 && indices.items[0] &&
        mrac_eq_is_number(indices.items[0], 0))
        return a;
    if (!in.graph->is_matlab && !are_places(indices, a)) {
        const mrac_function *function = layer_function(in.names, tree->name);
        if (function && are_arguments_that_vary(indices))
            return apply(in, *function, indices);
        function = function ? function : built_in_function(tree->name);
        if (function && strcmp(function->name, tree->name) == 0)
            mrac_eq_refuse(in.graph,
                           "'%s' is a %s value here, which hides the function of that name and has "
                           "no such index; rename it (a product needs *)",
                           tree->name, mrac_eq_shape(in.graph, a));
    }
    return mrac_eq_as_logical(in.graph, mrac_eq_index(in.graph, tree->name, a, indices),
                              mrac_eq_is_logical(a));
}

static mrac_value build_name(translator in, const mrac_syntax *tree) {
    bool called = tree->kind == MRAC_SYNTAX_CALL;
    if (in.end && !called && strcmp(tree->name, "end") == 0)
        return in.end;
    meaning found = {find_argument(in, tree->name)};
    if (!found.value)
        found = look_up(in.graph, in.names, tree->name);
    if (found.value)
        return called ? build_index(in, tree, found.value) : found.value;
    if ((found.value = mrac_matlab_value(in.graph, in.names, tree)))
        return found.value;
    const mrac_function *function = found.function;
    if (!function || (!called && strcmp(function->name, tree->name) != 0))
        refuse_unknown(in, tree);
    if (!called && function->fewest)
        mrac_eq_refuse(in.graph, "%s needs brackets, as in %s(x1)", function->name, function->name);
    return build_call(in, tree, *function);
}

/* In a function, what follows a constant that decides && or || may have no meaning, as in
 * nargin < 3 || isempty(u). That constant then stands in for it. */
static mrac_value *build_children(translator in, const mrac_syntax *tree) {
    mrac_value *x = mrac_eq_list(in.graph, tree->count), *next = x, last = NULL;
    bool may_skip = in.graph->is_matlab && tree->kind == MRAC_SYNTAX_CHAIN;
    for (const mrac_syntax *child = tree->first; child; child = child->next) {
        bool decided =
            may_skip && last && child->joint <= MRAC_JOINT_AND &&
            mrac_eq_is_number(mrac_eq_truth(in.graph, last), child->joint == MRAC_JOINT_OR);
        last = *next++ = decided ? last : build(in, child);
    }
    return x;
}

/* Also tells whether the result is logical, so that as an index it is a mask. */
static mrac_value operate(mrac_graph *graph, const mrac_syntax *tree, mrac_value *x,
                          bool *logical) {
    switch (tree->kind) {
    case MRAC_SYNTAX_PLUS:
        return x[0];
    case MRAC_SYNTAX_NEGATE:
        return mrac_eq_negate(graph, x[0]);
    case MRAC_SYNTAX_NOT:
        *logical = true;
        return mrac_eq_not(graph, x[0]);
    case MRAC_SYNTAX_TRANSPOSE:
        *logical = are_logical(x, 1);
        return mrac_eq_transpose(graph, x[0]);
    case MRAC_SYNTAX_CHAIN:
        *logical =
            tree->count == 1 ? are_logical(x, 1) : tree->first->next->joint <= MRAC_JOINT_UNEQUAL;
        return mrac_eq_chain(graph, tree, x);
    case MRAC_SYNTAX_RANGE:
        return mrac_eq_range(graph, (mrac_value_list){tree->count, x});
    case MRAC_SYNTAX_CONDITION:
        *logical = are_logical(x + 1 + mrac_eq_is_number(x[0], 0),
                               x[0]->numbers && mrac_eq_is_scalar(x[0]) ? 1 : 2);
        return mrac_eq_select(graph, x[0], x[1], x[2]);
    case MRAC_SYNTAX_MATRIX:
        *logical = tree->count == tree->cells->count && are_logical(x, tree->count);
        return mrac_eq_brackets(graph, tree, x);
    default:
        mrac_eq_refuse(graph,
                       "a lone ':' is an index, and a word in quotes is a function's option");
    }
}

static mrac_value build_operator(translator in, const mrac_syntax *tree) {
    bool logical = false;
    mrac_value value = operate(in.graph, tree, build_children(in, tree), &logical);
    return mrac_eq_as_logical(in.graph, value, logical);
}

void mrac_eq_descend(mrac_graph *graph) {
    if (++graph->depth > MRAC_EQ_MAX_DEPTH)
        mrac_eq_refuse(graph,
                       "definitions are nested more than %d operations deep; put each before the "
                       "lines that use it",
                       MRAC_EQ_MAX_DEPTH);
}

static mrac_value build(translator in, const mrac_syntax *tree) {
    if (tree->kind == MRAC_SYNTAX_NUMBER)
        return mrac_eq_number(in.graph, tree->number);
    mrac_value value = mrac_eq_listed_rows(in.graph, tree);
    if (value)
        return value;
    mrac_eq_descend(in.graph);
    bool named = tree->kind == MRAC_SYNTAX_NAME || tree->kind == MRAC_SYNTAX_CALL;
    value = named ? build_name(in, tree) : build_operator(in, tree);
    in.graph->depth--;
    return value;
}

mrac_value mrac_eq_translate(mrac_graph *graph, const mrac_syntax *tree, const mrac_names *names) {
    return build((translator){graph, names}, tree);
}
