/* The plant in the form  dx/dt = A x + B Lambda (u + f(x, t)) + Bc r + d(x, t).
 * The plant is a loop's first component, so z starts with x. */
#include "plant/plant.h"

typedef struct {
    const mrac_plant *given; /* as drawn for this run */
    mrac_plant_terms terms;
    double *input; /* [inputs] Lambda (u + f) */
} plant;

static void *create(const mrac_setup *setup) {
    plant *self = MRAC_KEEP(setup->scope, plant, setup->settings);
    size_t n = self->given->states;
    MRAC_NEW_ARRAYS(setup->scope, self->given->inputs, &self->terms.lambda, &self->terms.f,
                    &self->input);
    self->terms.d = MRAC_NEW(setup->scope, double, n);
    mrac_declare_state(setup, (mrac_state){"x", n, 1, .internal = true, .like_x = true},
                       MRAC_NEW(setup->scope, size_t, 1));
    mrac_declare_workspace(setup, &self->given->effectiveness.work);
    mrac_declare_workspace(setup, &self->given->f.expressions.work);
    mrac_declare_workspace(setup, &self->given->d.expressions.work);
    return self;
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed, (void)wires;
    const plant *self = context;
    memcpy(z, self->given->x0, self->given->states * sizeof *z);
    mrac_evaluate(&self->given->effectiveness, 0, NULL, self->terms.lambda);
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const plant *self = context;
    for (size_t i = 0; i < self->given->states; i++)
        wires->x[i] = z[i];
}

static void costly_terms(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    const mrac_plant *given = ((const plant *)context)->given;
    const mrac_plant_terms *terms = &((const plant *)context)->terms;
    if (given->effectiveness.uses)
        mrac_evaluate(&given->effectiveness, wires->t, NULL, terms->lambda);
    mrac_plant_term_evaluate(&given->f, wires->t, wires->x, terms->f);
    mrac_plant_term_evaluate(&given->d, wires->t, wires->x, terms->d);
    for (size_t i = 0; i < given->inputs; i++)
        terms->f[i] += wires->disturbance[i];
    for (size_t i = 0; i < given->states; i++)
        terms->d[i] += wires->disturbance[given->inputs + i];
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    (void)z;
    const plant *self = context;
    const mrac_plant *given = self->given;
    for (size_t i = 0; i < given->inputs; i++)
        self->input[i] = self->terms.lambda[i] * (wires->u_actual[i] + self->terms.f[i]);
    for (size_t i = 0; i < given->states; i++)
        dz[i] = mrac_row_dot(given->A, i, wires->x) + mrac_row_dot(given->B, i, self->input) +
                self->terms.d[i];
    for (size_t i = 0; i < given->Bc.rows; i++)
        dz[i] += mrac_row_dot(given->Bc, i, wires->r_fed);
}

static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    (void)z;
    return mrac_plant_nonfinite_term(((const plant *)context)->given, wires);
}

const mrac_component_type mrac_matched_plant = {"plant",
                                                .create = create,
                                                .start = start,
                                                .costly_terms = costly_terms,
                                                .output = output,
                                                .rate = rate,
                                                .find_nonfinite = find_nonfinite};

const mrac_plant_terms *mrac_matched_terms(const mrac_component *component) {
    return component->type == &mrac_matched_plant ? &((const plant *)component->self)->terms : NULL;
}
