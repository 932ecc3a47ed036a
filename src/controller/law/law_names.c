#include "controller/law/law_names.h"

#include "controller/law/law_functions.h"
#include "equations/derivative.h"
#include "equations/elementwise.h"

static const struct {
    const char *name, *help;
} signals[MRAC_LAW_SIGNALS] = {{"t", "the time"},
                               {"x", "the measured state"},
                               {"e", "the tracking error"},
                               {"xr", "the reference model's state"},
                               {"y", "the measurement, with the integrators in their places"},
                               {"r", "the command as the limiter passes it on"},
                               {"Phi", "the features"},
                               {"Phi_f", "the filtered features"},
                               {"y_f", "the filtered target"},
                               {"learning", "1 while the law adapts, and otherwise 0"},
                               {"u_applied", "u within the position limit"}};

#define MATRIX(name)                                                                               \
    { #name, offsetof(mrac_design, name) }
static const struct {
    const char *name;
    size_t offset;
} matrices[] = {MATRIX(A),  MATRIX(B),  MATRIX(Bc), MATRIX(Ar), MATRIX(Br),
                MATRIX(Kx), MATRIX(Kr), MATRIX(P),  MATRIX(Q),  MATRIX(C)};

enum { FEATURES, STATES, INPUTS, COMMANDS, PERIOD, LAG, GAIN, GAMMA, EFFECTIVENESS, CONSTANTS };
static const char *const constant_names[CONSTANTS] = {
    "N", "n", "l", "m", "Ts", "Td", "gain", "Gamma", "effectiveness"};

void mrac_note_use(mrac_law_symbols *self, const char *name) {
    if (!mrac_has_text(self->used, name))
        MRAC_APPEND(self->setup->scope, self->used.items, self->used.count, name);
}

mrac_value mrac_gain_matrix(mrac_graph *graph, const mrac_setup *setup) {
    const mrac_regressor *regressor = setup->adaptation->regressor;
    mrac_require_gains(graph->scope, setup->adaptation);
    if (regressor->count && mrac_has_equal_gains(setup->adaptation))
        return mrac_eq_diagonal(graph, mrac_eq_number(graph, setup->design->Gamma[0]),
                                regressor->count);
    double *entries = mrac_eq_reserve(graph, regressor->count, 1);
    mrac_regressor_pack(regressor, setup->design->Gamma, entries, 1);
    mrac_value gains = mrac_eq_constant(graph, regressor->count, 1, entries);
    mrac_eq_name(gains, "Gamma");
    return mrac_eq_diagonal(graph, gains, regressor->count);
}

static mrac_value find_constant(mrac_graph *graph, const mrac_setup *setup, size_t index) {
    const mrac_design *design = setup->design;
    const size_t sizes[] = {setup->adaptation->regressor->count, design->states, design->inputs,
                            design->commands};
    const double numbers[] = {
        [PERIOD] = design->period, [LAG] = design->lag, [GAIN] = design->gain};
    if (index == GAMMA)
        return mrac_gain_matrix(graph, setup);
    if (index == EFFECTIVENESS)
        return mrac_eq_diagonal(graph,
                                mrac_eq_constant(graph, design->inputs, 1, design->effectiveness),
                                design->inputs);
    if (index == GAIN && isnan(design->gain))
        mrac_refuse(graph->scope, "adaptation.gain", "is missing, and the law uses it");
    return mrac_eq_number(graph, index < PERIOD ? (double)sizes[index] : numbers[index]);
}

static mrac_value look_up(mrac_graph *graph, mrac_law_symbols *self, const char *name) {
    const mrac_design *design = self->setup->design;
    for (size_t i = 0; i < MRAC_LAW_SIGNALS; i++)
        if (strcmp(signals[i].name, name) == 0)
            return self->signals[i];
    for (size_t i = 0; i < MRAC_LENGTH(matrices); i++)
        if (strcmp(matrices[i].name, name) == 0)
            return mrac_eq_matrix(
                graph, *(const mrac_matrix *)((const char *)design + matrices[i].offset));
    for (size_t i = 0; i < CONSTANTS; i++)
        if (strcmp(constant_names[i], name) == 0)
            return find_constant(graph, self->setup, i);
    size_t number = mrac_state_number(name);
    if (number == 0 || number > design->states)
        return NULL;
    return mrac_eq_entry(graph, self->signals[MRAC_LAW_X], number - 1);
}

static mrac_value find(mrac_graph *graph, void *context, const char *name) {
    mrac_law_symbols *self = context;
    mrac_value value = look_up(graph, self, name);
    if (value) {
        mrac_note_use(self, name);
        mrac_eq_name(value, name);
    }
    return value;
}

static mrac_texts list(mrac_scope *scope, void *context) {
    (void)context;
    mrac_texts names = mrac_both_texts(scope, MRAC_NAMES_OF(scope, signals, MRAC_LAW_SIGNALS),
                                       MRAC_NAMES_OF(scope, matrices, MRAC_LENGTH(matrices)));
    return mrac_both_texts(scope, names, (mrac_texts){CONSTANTS, (const char **)constant_names});
}

#define USES(signal) MRAC_LAW_USES(MRAC_LAW_##signal)

/* Signals that move with others in a way that the law cannot know. */
static void refuse_hidden_dependence(const mrac_graph *graph, unsigned f, unsigned by) {
    static const struct {
        unsigned by, f;
        const char *cause;
    } ties[] = {{USES(X) | USES(E), USES(Y),
                 "how y changes with x is not known to the law; write f in terms of x"},
                {USES(Y), USES(X) | USES(E) | USES(PHI),
                 "how x, e and Phi change with y is not known to the law; write f in terms of y"},
                {USES(E), USES(X) | USES(PHI),
                 "x and Phi change with e; take the derivative by x, in which e is x - xr"},
                {USES(R), USES(PHI) | USES(FEATURES),
                 "features may depend on r, and cannot be differentiated by it; write them out"}};
    for (size_t i = 0; i < MRAC_LENGTH(ties); i++)
        if (by & ties[i].by && f & ties[i].f)
            mrac_eq_refuse(graph, "%s", ties[i].cause);
}

mrac_value mrac_law_spell_out(mrac_graph *graph, void *symbols, mrac_value f, mrac_value by) {
    mrac_law_symbols *self = symbols;
    mrac_value x = self->signals[MRAC_LAW_X], e = self->signals[MRAC_LAW_E];
    mrac_value phi = self->signals[MRAC_LAW_PHI];
    refuse_hidden_dependence(graph, f->uses, by->uses);
    bool by_x = by->uses & USES(X), by_xr = by->uses & USES(XR);
    if ((by_x || by_xr) && f->uses & USES(E)) {
        mrac_value error =
            self->error ? self->error : mrac_eq_subtract(graph, x, self->signals[MRAC_LAW_XR]);
        f = mrac_eq_substitute(graph, f, &e, &error, 1);
    }
    if (by_x && f->uses & USES(PHI) && phi->rows) {
        mrac_value at_x = mrac_eq_call(graph, &mrac_features_call, phi->rows, 1, &x, 1);
        f = mrac_eq_substitute(graph, f, &phi, &at_x, 1);
    }
    if (f->uses & USES(U_APPLIED) && !(f->uses & by->uses))
        mrac_eq_refuse(graph, "the derivative of u_applied is not known; differentiate the law's "
                              "own expression for u or f_hat");
    return f;
}

mrac_law_symbols *mrac_law_symbols_new(const mrac_setup *setup, mrac_diagram *diagram) {
    const mrac_design *design = setup->design;
    size_t n = design->states, l = design->inputs, N = setup->adaptation->regressor->count;
    size_t p = design->measurements, m = design->commands;
    const size_t lengths[MRAC_LAW_SIGNALS] = {1, n, n, n, p, m, N, N, l, 1, l};
    mrac_law_symbols *self = MRAC_KEEP(setup->scope, mrac_law_symbols, .setup = setup);
    self->names = (mrac_names){find, list, self, mrac_law_functions(self)};
    self->front = &self->names;
    for (size_t i = 0; i < MRAC_LAW_SIGNALS; i++)
        self->signals[i] = mrac_diagram_declare(diagram, signals[i].name, lengths[i],
                                                MRAC_LAW_USES(i), signals[i].help);
    return self;
}
