#include "equations/graph.h"

#include "equations/compute.h"

enum {
    FIRST_CAPACITY = 32,
    LONGEST_QUOTE = 200,
    LOOKUP_COST = 50, /* finding a node takes about as long as this many multiplications */
    FILL_COST = 20,   /* and filling a new number as long as this many */
    NODE_NUMBERS = 40 /* a node and its step in a program take the memory of this many numbers */
};

mrac_graph *mrac_graph_new(mrac_scope *scope) {
    return MRAC_KEEP(scope, mrac_graph, scope);
}

void mrac_eq_refuse_at(mrac_scope *scope, mrac_text_place place, const char *format, ...) {
    const char *message = MRAC_FORMATTED(scope, format);
    if (place.quote) {
        size_t length = strnlen(place.quote, LONGEST_QUOTE), line = strcspn(place.quote, "\r\n");
        message = mrac_format(scope, "in \"%.*s%s\": %s", (int)(line < length ? line : length),
                              place.quote, line > length ? "..." : "", message);
    }
    if (place.source && place.source->refuse)
        place.source->refuse(scope, place.source, place.line, message);
    const char *path = place.source && place.source->path ? place.source->path : "equations";
    if (place.line)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s:%u: %s", path, place.line, message);
    mrac_fail(scope, MRAC_BAD_INPUT, "%s: %s", path, message);
}

void mrac_eq_refuse(const mrac_graph *graph, const char *format, ...) {
    mrac_eq_refuse_at(graph->scope, graph->place, "%s", MRAC_FORMATTED(graph->scope, format));
}

const char *mrac_eq_shape(const mrac_graph *graph, mrac_value value) {
    return mrac_format(graph->scope, "%zu by %zu", value->rows, value->columns);
}

void mrac_eq_check_size(const mrac_graph *graph, size_t rows, size_t columns) {
    if ((double)rows * (double)columns > MRAC_EQ_MAX_ENTRIES && !graph->unlimited)
        mrac_eq_refuse(graph, "a %zu by %zu matrix would not fit; the limit is %d entries", rows,
                       columns, MRAC_EQ_MAX_ENTRIES);
}

static void spend_shared(mrac_graph *graph, double arithmetic) {
    if (graph->budget && (graph->budget->arithmetic += arithmetic) > MRAC_EQ_MAX_TOTAL_ARITHMETIC)
        mrac_eq_refuse(graph,
                       "setting up the scenario takes more than the limit of %.0f operations",
                       MRAC_EQ_MAX_TOTAL_ARITHMETIC);
}

void mrac_eq_hold(mrac_graph *graph, double numbers) {
    if (graph->budget && (graph->budget->numbers += numbers) > MRAC_EQ_MAX_NUMBERS)
        mrac_eq_refuse(graph,
                       "the scenario's expressions would not fit; the limit for all of them "
                       "together is %d numbers",
                       MRAC_EQ_MAX_NUMBERS);
    spend_shared(graph, FILL_COST * numbers);
}

void mrac_eq_spend(mrac_graph *graph, double arithmetic) {
    graph->arithmetic += graph->unlimited ? 0 : arithmetic;
    if (graph->arithmetic > MRAC_EQ_MAX_ARITHMETIC)
        mrac_eq_refuse(graph, "setting this up takes more than the limit of %d operations",
                       MRAC_EQ_MAX_ARITHMETIC);
    spend_shared(graph, arithmetic);
}

static void *take(mrac_graph *graph, size_t numbers) {
    graph->numbers += graph->unlimited ? 0 : (double)numbers;
    if (graph->numbers > MRAC_EQ_MAX_NUMBERS)
        mrac_eq_refuse(graph, "the constants would not fit; the limit is %d numbers",
                       MRAC_EQ_MAX_NUMBERS);
    mrac_eq_hold(graph, (double)numbers);
    return mrac_allocate_small(graph->scope, numbers * sizeof(double));
}

double *mrac_eq_reserve(mrac_graph *graph, size_t rows, size_t columns) {
    mrac_eq_check_size(graph, rows, columns);
    return take(graph, rows * columns);
}

mrac_value *mrac_eq_list(mrac_graph *graph, size_t count) {
    return take(graph, count);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(mrac_value node) {
    uint64_t hash = mix(mix(mix(node->operation, node->rows), node->columns), node->detail.first);
    for (size_t k = 0; k < node->count; k++)
        hash = mix(hash, node->operands[k]->id);
    for (size_t i = 0; node->numbers && i < mrac_eq_size(node); i++) {
        uint64_t bits;
        memcpy(&bits, &node->numbers[i], sizeof bits);
        hash = mix(hash, bits ^ bits >> 32);
    }
    return hash;
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return bytes == 0 || (a && b && memcmp(a, b, bytes) == 0);
}

static bool same(mrac_value a, mrac_value b) {
    return a->operation == b->operation && mrac_eq_same_shape(a, b) && a->count == b->count &&
           same_bytes(&a->detail, &b->detail, sizeof a->detail) &&
           same_bytes(a->operands, b->operands, a->count * sizeof(void *)) &&
           (!a->numbers || same_bytes(a->numbers, b->numbers, mrac_eq_size(a) * sizeof(double)));
}

static mrac_value *slot_for(const mrac_graph *graph, mrac_value node) {
    size_t i = hash_of(node) & (graph->capacity - 1);
    while (graph->table[i] && !same(graph->table[i], node))
        i = (i + 1) & (graph->capacity - 1);
    return &graph->table[i];
}

static void enlarge_table(mrac_graph *graph) {
    mrac_value_list old = {graph->capacity, graph->table};
    graph->capacity = old.count ? 2 * old.count : FIRST_CAPACITY;
    graph->table = mrac_allocate_small(graph->scope, graph->capacity * sizeof(void *));
    for (size_t i = 0; i < old.count; i++)
        if (old.items[i])
            *slot_for(graph, old.items[i]) = old.items[i];
    mrac_poll(graph->scope);
}

/* Whether the node itself can turn operands of ordinary size into NaN or infinity. */
static bool is_partial(mrac_value node) {
    double b = node->count == 2 ? mrac_eq_as_number(node->operands[1]) : NAN;
    if (node->operation == MRAC_OP_POWER)
        return !(b >= 0 && b == floor(b));
    if (node->operation == MRAC_OP_DIVIDE)
        return !(fabs(b) > 0);
    if (node->operation == MRAC_OP_CALL)
        return !node->detail.native->fixed;
    return mrac_operations[node->operation].partial;
}

/* Works out what a new node inherits from its operands. */
static void describe(mrac_graph_node *node) {
    mrac_operation operation = node->operation;
    bool truths = node->numbers || operation == MRAC_OP_SELECT || operation == MRAC_OP_JOIN ||
                  operation == MRAC_OP_VIEW;
    node->may_fail = is_partial(node);
    for (size_t k = 0; k < node->count; k++) {
        node->uses |= node->operands[k]->uses;
        node->varies |= node->operands[k]->varies;
        node->may_fail |= node->operands[k]->may_fail;
        truths &= node->operands[k]->is_truth;
    }
    for (size_t i = 0; node->numbers && i < mrac_eq_size(node); i++) {
        node->may_fail |= !isfinite(node->numbers[i]);
        truths &= node->numbers[i] == 0 || node->numbers[i] == 1;
    }
    node->is_truth = truths || operation == MRAC_OP_IS_FINITE || operation == MRAC_OP_LESS ||
                     operation == MRAC_OP_LESS_EQUAL || operation == MRAC_OP_EQUAL;
}

static mrac_value intern(mrac_graph *graph, mrac_value model) {
    mrac_eq_spend(graph, LOOKUP_COST);
    if (2 * graph->nodes >= graph->capacity)
        enlarge_table(graph);
    mrac_value *slot = slot_for(graph, model);
    if (*slot) {
        ((mrac_graph_node *)*slot)->unwatched &= graph->unwatched;
        return *slot;
    }
    if (graph->nodes == MRAC_EQ_MAX_NODES)
        mrac_eq_refuse(graph, "the equations have more than the limit of %d operations",
                       MRAC_EQ_MAX_NODES);
    mrac_eq_hold(graph, NODE_NUMBERS);
    mrac_graph_node *node = mrac_keep(graph->scope, model, sizeof *node);
    node->id = graph->nodes++;
    node->unwatched = graph->unwatched;
    if (model->count)
        node->operands =
            memcpy(take(graph, model->count), model->operands, model->count * sizeof(void *));
    describe(node);
    return *slot = node;
}

mrac_value mrac_eq_constant(mrac_graph *graph, size_t rows, size_t columns, const double *numbers) {
    return intern(graph, &(mrac_graph_node){MRAC_OP_CONSTANT, rows, columns, .numbers = numbers});
}

static bool folds(mrac_value node) {
    bool constant = node->operation >= MRAC_OP_VIEW && node->operation != MRAC_OP_DIAGONAL &&
                    node->operation != MRAC_OP_CALL;
    for (size_t k = 0; constant && k < node->count; k++)
        constant = node->operands[k]->numbers != NULL;
    return constant;
}

/* In a graph that keeps its form, such a constant also keeps its operands. C can then say
 * -bandwidth in place of -60, and set a diagonal without a table of zeros. */
static bool keeps_operands(mrac_value node) {
    bool named = false;
    for (size_t k = 0; k < node->count; k++)
        named |= node->operands[k]->name || node->operands[k]->count;
    return node->operation == MRAC_OP_SCATTER ||
           (named && mrac_is_elementwise(node->operation) && mrac_eq_is_scalar(node));
}

static mrac_value fold(mrac_graph *graph, mrac_graph_node node) {
    const mrac_value *x = node.operands;
    mrac_eq_spend(graph, mrac_eq_cost(&node));
    const double **operands = take(graph, node.count);
    for (size_t k = 0; k < node.count; k++)
        operands[k] = x[k]->numbers;
    double *numbers = take(graph, mrac_eq_room(&node));
    mrac_eq_compute(&node, operands, numbers);
    node.numbers = numbers;
    if (graph->keeps_form && keeps_operands(&node))
        return intern(graph, &node);
    mrac_value constant = mrac_eq_constant(graph, node.rows, node.columns, numbers);
    if (graph->keeps_form && node.operation == MRAC_OP_PRODUCT && x[0]->name && x[1]->name)
        mrac_eq_name(constant, mrac_format(graph->scope, "%s_times_%s", x[0]->name, x[1]->name));
    if (graph->keeps_form && node.operation == MRAC_OP_NEGATE && x[0]->name)
        mrac_eq_name(constant, mrac_format(graph->scope, "minus_%s", x[0]->name));
    return constant;
}

mrac_value mrac_eq_make(mrac_graph *graph, mrac_graph_node model) {
    if (mrac_eq_size(&model) == 0)
        return mrac_eq_filled(graph, model.rows, model.columns, 0);
    if (model.operation != MRAC_OP_DIAGONAL)
        mrac_eq_check_size(graph, model.rows, model.columns);
    for (size_t k = 0; k < model.count; k++)
        mrac_eq_check_readable(graph, model.operands[k],
                               model.operation == MRAC_OP_VIEW ? &model : NULL);
    if (model.operation == MRAC_OP_CALL) {
        model.varies = !model.detail.native->fixed;
        model.uses = model.detail.native->uses;
    }
    return folds(&model) ? fold(graph, model) : intern(graph, &model);
}

mrac_value mrac_eq_filled(mrac_graph *graph, size_t rows, size_t columns, double number) {
    double *numbers = mrac_eq_reserve(graph, rows, columns);
    for (size_t i = 0; (number != 0 || signbit(number)) && i < rows * columns; i++)
        numbers[i] = number;
    return mrac_eq_constant(graph, rows, columns, numbers);
}

mrac_value mrac_eq_number(mrac_graph *graph, double number) {
    return mrac_eq_filled(graph, 1, 1, number);
}

mrac_value mrac_eq_matrix(mrac_graph *graph, mrac_matrix matrix) {
    double *numbers = mrac_eq_reserve(graph, matrix.rows, matrix.columns);
    for (size_t i = 0; i < matrix.rows; i++)
        for (size_t j = 0; j < matrix.columns; j++)
            numbers[i + j * matrix.rows] = matrix.values[i * matrix.columns + j];
    return mrac_eq_constant(graph, matrix.rows, matrix.columns, numbers);
}

mrac_matrix mrac_eq_to_matrix(mrac_scope *scope, mrac_value constant) {
    mrac_matrix matrix = {constant->rows, constant->columns,
                          mrac_allocate_small(scope, mrac_eq_size(constant) * sizeof(double))};
    for (size_t i = 0; i < matrix.rows; i++)
        for (size_t j = 0; j < matrix.columns; j++)
            matrix.values[i * matrix.columns + j] = constant->numbers[i + j * matrix.rows];
    return matrix;
}

mrac_value mrac_eq_with_unreadable(mrac_graph *graph, mrac_value constant,
                                   const char *const *problems) {
    double *numbers = mrac_eq_reserve(graph, constant->rows, constant->columns);
    for (size_t i = 0; i < mrac_eq_size(constant); i++)
        numbers[i] = problems[i / constant->rows] ? NAN : constant->numbers[i];
    constant = mrac_eq_constant(graph, constant->rows, constant->columns, numbers);
    ((mrac_graph_node *)constant)->problems = problems;
    return constant;
}

const char *const *mrac_eq_unreadable(const mrac_graph *graph, mrac_value value) {
    (void)graph;
    return value->problems;
}

void mrac_eq_check_readable(const mrac_graph *graph, mrac_value value, mrac_value view) {
    const char *const *problems = value->problems;
    for (size_t i = 0; problems && i < mrac_eq_size(view ? view : value); i++) {
        size_t at = view ? mrac_eq_offset(&view->detail, i % view->rows, i / view->rows) : i;
        if (problems[at / value->rows])
            mrac_eq_refuse(graph, "column %zu of '%.100s' cannot be used%s", at / value->rows + 1,
                           value->name ? value->name : "the table", problems[at / value->rows]);
    }
}

mrac_value mrac_eq_input(mrac_graph *graph, const char *name, size_t rows, size_t columns,
                         unsigned uses) {
    return mrac_eq_make(graph,
                        (mrac_graph_node){MRAC_OP_INPUT, rows, columns, .name = name, .uses = uses,
                                          .varies = true, .detail.first = graph->inputs++});
}

mrac_value mrac_eq_fixed_input(mrac_graph *graph, const char *name, size_t rows, size_t columns,
                               unsigned uses) {
    mrac_value input = mrac_eq_input(graph, name, rows, columns, uses);
    ((mrac_graph_node *)input)->varies = false;
    return input;
}

void mrac_eq_name(mrac_value value, const char *name) {
    if (!value->name && !(value->numbers && mrac_eq_size(value) <= 1))
        ((mrac_graph_node *)value)->name = name;
}

static void reach(mrac_graph *graph, mrac_value_list *found, mrac_value node) {
    if (node->walk == graph->walks)
        return;
    ((mrac_graph_node *)node)->walk = graph->walks;
    MRAC_APPEND(graph->scope, found->items, found->count, node);
}

static int by_id(const void *a, const void *b) {
    return (*(const mrac_value *)a)->id < (*(const mrac_value *)b)->id ? -1 : 1;
}

mrac_value_list mrac_eq_walk(mrac_graph *graph, const mrac_value *roots, size_t count) {
    mrac_value_list found = {0};
    graph->walks++;
    for (size_t i = 0; i < count; i++)
        reach(graph, &found, roots[i]);
    for (size_t i = 0; i < found.count; i++)
        for (size_t k = 0; k < found.items[i]->count; k++)
            reach(graph, &found, found.items[i]->operands[k]);
    mrac_eq_spend(graph, (double)found.count * LOOKUP_COST);
    if (found.count)
        qsort(found.items, found.count, sizeof(void *), by_id);
    for (size_t i = 0; i < found.count; i++)
        ((mrac_graph_node *)found.items[i])->position = i;
    return found;
}

bool mrac_eq_depends_on(mrac_graph *graph, mrac_value value, mrac_value part) {
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    mrac_value whole = part->operation == MRAC_OP_VIEW ? part->operands[0] : part;
    bool found = part->walk == graph->walks || value == whole;
    for (size_t i = 0; i < nodes.count && !found; i++) {
        mrac_value node = nodes.items[i];
        bool takes_one_entry = node->operation == MRAC_OP_VIEW && mrac_eq_is_scalar(node);
        for (size_t k = 0; k < node->count && !takes_one_entry; k++)
            found |= node->operands[k] == whole;
    }
    return found;
}
