#include "loop/metrics/criteria.h"

size_t mrac_first_pass(mrac_graph *graph, const mrac_criteria *criteria,
                       const mrac_program_output *values, size_t count) {
    size_t pass = 0;
    for (const mrac_program_output *own = values; own < values + count; own++) {
        if (!(own->value->uses & MRAC_USES_RESULT))
            continue;
        pass = pass ? pass : 1; /* the built-in metrics are known after one pass */
        for (size_t i = 0; i < criteria->reduction_count; i++) {
            const mrac_reduction *other = &criteria->reductions[i];
            if (other->pass >= pass && mrac_eq_depends_on(graph, own->value, other->result))
                pass = other->pass + 1;
        }
    }
    return pass;
}

/* Whether the operation can make a narrow peak or dip. Kinks and jumps are not counted here, since
 * their switches locate them. */
static bool may_be_narrow(mrac_value node) {
    mrac_operation operation = node->operation;
    const mrac_operation_info *info = &mrac_operations[operation];
    if (!(node->uses & MRAC_USES_SIGNAL) || info->corner)
        return false;
    if (operation == MRAC_OP_DIVIDE)
        return node->operands[1]->uses & MRAC_USES_SIGNAL;
    return operation == MRAC_OP_POWER || operation == MRAC_OP_ATAN2 ||
           (info->unary && operation != MRAC_OP_NEGATE && operation != MRAC_OP_SQRT);
}

/* An operation such as abs on a long array has no switches to locate its kinks. So this sums the
 * signs of their arguments, and the switches of those signs locate them. */
static mrac_value signs_at_kinks(mrac_graph *graph, mrac_value_list nodes) {
    mrac_value sum = mrac_eq_number(graph, 0);
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        if (mrac_operations[node->operation].corner != MRAC_KINK || mrac_eq_is_scalar(node))
            continue;
        mrac_value a = node->operands[0];
        if (node->count > 1)
            a = mrac_eq_subtract(graph, a, node->operands[1]);
        sum = mrac_eq_add(graph, sum, mrac_eq_total(graph, MRAC_FORMULA(graph, "sign(a)", a)));
    }
    return sum;
}

static void compile(mrac_graph *graph, const mrac_criteria *criteria, mrac_reduction *reduction) {
    mrac_value_list nodes = mrac_eq_walk(graph, &reduction->parts[MRAC_SIGNAL], 1);
    mrac_program_output *outputs =
        MRAC_NEW(graph->scope, mrac_program_output, MRAC_FIRST_FUNCTION + 3 * nodes.count);
    size_t count = 0;
    for (; count < MRAC_KINKS; count++)
        outputs[count].value = reduction->parts[count];
    outputs[count++].value = signs_at_kinks(graph, nodes);
    for (size_t i = 0; i < nodes.count; i++)
        for (size_t k = 0; may_be_narrow(nodes.items[i]) && k <= nodes.items[i]->count; k++)
            outputs[count++].value = k ? nodes.items[i]->operands[k - 1] : nodes.items[i];
    reduction->program = mrac_program_new(graph, outputs, count);
    reduction->pass = mrac_first_pass(graph, criteria, outputs, MRAC_KINKS);
    reduction->needs_wires = reduction->parts[MRAC_SIGNAL]->uses & MRAC_USES_WIRE;
}

/* A reduction that is written twice is computed once. */
static mrac_value add_reduction(mrac_graph *graph, const mrac_function *function,
                                mrac_reduction reduction) {
    mrac_criteria *criteria = (mrac_criteria *)function->context;
    for (size_t i = 0; i < criteria->reduction_count; i++) {
        const mrac_reduction *other = &criteria->reductions[i];
        if (other->kind == reduction.kind &&
            memcmp(other->parts, reduction.parts, sizeof reduction.parts) == 0)
            return other->result;
    }
    compile(graph, criteria, &reduction);
    reduction.result = mrac_eq_input(graph, function->name, 1, 1, MRAC_USES_RESULT);
    MRAC_APPEND(graph->scope, criteria->reductions, criteria->reduction_count, reduction);
    return reduction.result;
}

static mrac_value setting(mrac_graph *graph, mrac_value_list arguments, size_t index,
                          double fallback) {
    mrac_value value =
        index < arguments.count ? arguments.items[index] : mrac_eq_number(graph, fallback);
    if (!mrac_eq_is_scalar(value) || value->uses & MRAC_USES_SIGNAL)
        mrac_eq_refuse(graph,
                       "a band and the ends of a window must each be one constant or metric");
    return value;
}

static void check_window(mrac_graph *graph, const mrac_value *parts, double duration) {
    const double *from = parts[MRAC_FROM]->numbers, *to = parts[MRAC_TO]->numbers;
    const double *band = parts[MRAC_BAND]->numbers;
    if (from && to && !(*from >= 0 && *from < *to && *to <= duration * (1 + 1e-12)))
        mrac_eq_refuse(graph, "the window from %g to %g s must lie within the run, from 0 to %g s",
                       *from, *to, duration);
    if (band && !(*band > 0))
        mrac_eq_refuse(graph, "the band of settling must be positive, not %g", *band);
}

/* peak, rms and settling take the 2-norm of a vector. The others take each entry in turn. */
static mrac_value reduce(mrac_graph *graph, const mrac_function *self, mrac_value_list arguments) {
    double duration = ((const mrac_criteria *)self->context)->duration;
    mrac_value signal = mrac_eq_dense(graph, arguments.items[0]);
    mrac_reduction reduction = {
        self->code,
        {[MRAC_BAND] = setting(graph, arguments, self->fewest > 1 ? 1 : SIZE_MAX, INFINITY),
         [MRAC_FROM] = setting(graph, arguments, self->fewest, 0),
         [MRAC_TO] = setting(graph, arguments, self->fewest + 1, duration)}};
    check_window(graph, reduction.parts, duration);
    bool of_size = self->code == MRAC_PEAK || self->code == MRAC_RMS || self->code == MRAC_SETTLING;
    if (of_size && !mrac_eq_is_scalar(signal))
        signal = mrac_eq_unary(graph, MRAC_OP_SQRT, mrac_eq_dot(graph, signal, signal));
    mrac_value *results = mrac_eq_list(graph, mrac_eq_size(signal));
    for (size_t i = 0; i < mrac_eq_size(signal); i++) {
        reduction.parts[MRAC_SIGNAL] = mrac_eq_entry(graph, signal, i);
        results[i] = add_reduction(graph, self, reduction);
    }
    return mrac_eq_join(graph, signal->rows, signal->columns, results, mrac_eq_size(signal));
}

const mrac_function *mrac_reduction_functions(mrac_scope *scope, mrac_criteria *criteria) {
    static const char *const names[] = {[MRAC_PEAK] = "peak",        [MRAC_HIGHEST] = "highest",
                                        [MRAC_LOWEST] = "lowest",    [MRAC_MEAN] = "mean",
                                        [MRAC_RMS] = "rms",          [MRAC_INTEGRAL] = "integral",
                                        [MRAC_FINAL] = "final",      [MRAC_VARIATION] = "variation",
                                        [MRAC_SETTLING] = "settling"};
    mrac_function *functions = MRAC_NEW(scope, mrac_function, MRAC_LENGTH(names) + 1);
    for (unsigned kind = 0; kind < MRAC_LENGTH(names); kind++) {
        size_t fewest = kind == MRAC_SETTLING ? 2 : 1;
        functions[kind] = (mrac_function){names[kind], fewest, fewest + 2, reduce, criteria, kind};
    }
    return functions;
}

static mrac_value mean_in_output(mrac_graph *graph, const mrac_function *self,
                                 mrac_value_list arguments) {
    mrac_value v = arguments.items[0], dimension = arguments.items[arguments.count - 1];
    if (mrac_eq_is_scalar(v))
        return reduce(graph, self, arguments);
    if (arguments.count > 2)
        mrac_eq_refuse(graph, "in an output, the mean of a vector is that of its entries. For its "
                              "mean over time, define a metric for each entry");
    return MRAC_FORMULA(graph, arguments.count > 1 ? "mean(v, dimension)" : "mean(v)", v,
                        dimension);
}

const mrac_function *mrac_output_functions(mrac_scope *scope, mrac_criteria *criteria) {
    mrac_function *functions = MRAC_NEW(scope, mrac_function, 2);
    functions[0] = (mrac_function){"mean", 1, 3, mean_in_output, criteria, MRAC_MEAN};
    return functions;
}
