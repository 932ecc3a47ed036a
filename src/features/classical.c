/* The blocks bias, state and command, which give classical direct MRAC, and the monomials. */
#include "features/blocks.h"
#include "scenario/maxima.h"

static size_t prepare_bias(mrac_feature_setup *setup) {
    (void)setup;
    return 1;
}

/* The settings of this block and the next are just their count. */
static size_t prepare_state(mrac_feature_setup *setup) {
    return *(size_t *)setup->settings = setup->states;
}

static size_t prepare_command(mrac_feature_setup *setup) {
    if (setup->commands == 0)
        mrac_refuse_block(setup, NULL, "there is no command here to adapt on");
    return *(size_t *)setup->settings = setup->commands;
}

static void evaluate_bias(void *state, double t, const double *x, const double *r, double *phi) {
    (void)state, (void)t, (void)x, (void)r;
    phi[0] = 1;
}

static void evaluate_state(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)r;
    memcpy(phi, x, *(const size_t *)state * sizeof *x);
}

static void evaluate_command(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)x;
    memcpy(phi, r, *(const size_t *)state * sizeof *r);
}

const mrac_feature_type mrac_bias_block = {
    .name = "bias",
    .help = "The constant 1",
    .prepare = prepare_bias,
    .evaluate = evaluate_bias,
};

const mrac_feature_type mrac_state_block = {
    .name = "state",
    .help = "The state x, which adapts Kx",
    .settings_size = sizeof(size_t),
    .prepare = prepare_state,
    .evaluate = evaluate_state,
};

const mrac_feature_type mrac_command_block = {
    .name = "command",
    .help = "The command r, which adapts Kr",
    .settings_size = sizeof(size_t),
    .prepare = prepare_command,
    .evaluate = evaluate_command,
};

/* ---- All monomials of degree 1 up to `degree`, lowest first: x1, x2, x1^2, x1 x2, ... ---- */

static const mrac_key polynomial_keys[] = {
    {MRAC_KEY(mrac_polynomial, degree, MRAC_KEY_COUNT), .required = true, .sign = MRAC_POSITIVE,
     .most = 100, .help = "The highest total degree."},
    MRAC_INPUTS_KEY(mrac_polynomial),
    {0},
};

static size_t prepare_polynomial(mrac_feature_setup *setup) {
    mrac_polynomial *self = setup->settings;
    mrac_inputs seen = mrac_pick_inputs(setup, self->inputs);
    self->variables = seen.count;
    self->states = seen.states;
    size_t inputs = seen.count, with_constant = 1;
    for (size_t k = 1; k <= self->degree; k++)
        if ((with_constant = with_constant * (inputs + k) / k) > MRAC_MAX_WIDTH)
            mrac_refuse_block(setup, "degree", "gives more than %d monomials", MRAC_MAX_WIDTH);
    self->count = with_constant - 1;
    self->parent = MRAC_NEW(setup->scope, size_t, self->count);
    self->factor = MRAC_NEW(setup->scope, size_t, self->count);
    for (size_t j = 0; j < inputs; j++)
        self->factor[j] = j;
    for (size_t parent = 0, j = inputs; j < self->count; parent++)
        for (size_t factor = self->factor[parent]; factor < inputs; factor++, j++) {
            self->parent[j] = parent;
            self->factor[j] = factor;
        }
    return self->count;
}

static void evaluate_polynomial(void *state, double t, const double *x, const double *r,
                                double *phi) {
    (void)t, (void)r;
    const mrac_polynomial *self = state;
    for (size_t j = 0; j < self->variables; j++)
        phi[j] = x[self->states[j]];
    for (size_t j = self->variables; j < self->count; j++)
        phi[j] = phi[self->parent[j]] * phi[self->factor[j]];
}

const mrac_feature_type mrac_polynomial_block = {
    .name = "polynomial",
    .help = "The monomials in x of degree 1 and up",
    .keys = polynomial_keys,
    .settings_size = sizeof(mrac_polynomial),
    .prepare = prepare_polynomial,
    .evaluate = evaluate_polynomial,
};
