#include "components/standard_law.h"

#include "components/history.h"
#include "components/prediction.h"
#include "simd/kernels.h"

#include <math.h>

/* A visit to the dead zone that is shallower than this share of it changes the gate very little. */
static const double dead_zone_depth = 0.25;

typedef struct {
    const mrac_design *design;
    const mrac_adaptation *adaptation;
    const mrac_standard_settings *given;
    const mrac_wires *wires;
    bool leaks, predicts;
    size_t theta, eta; /* their places in z; Theta is [inputs, features] there */
    double least_P;    /* the square root of P's smallest eigenvalue */
    mrac_history history;
    mrac_gradient_form form;

    /* At the latest evaluation. */
    double *error;     /* [states] e - eta */
    double gate, leak; /* z, and sigma + nu |s| */
    double *drive;     /* [inputs] z s */
    double *decay;     /* [inputs] the multiple of Gamma theta in -dtheta/dt */
    double zone;       /* the dead zone, or NaN once adaptation is frozen */

    double *cut_off;      /* [inputs] scratch */
    const double **terms; /* the vectors that a column's rate is made of */
    double *factors;      /* and their factors */
} law;

static const double *column(const law *self, const double *z, size_t input) {
    return z + self->theta + input * self->design->features;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const law *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        wires->f_hat[i] =
            mrac_simd_kernels()->dot(column(self, z, i), wires->phi, self->design->features);
}

/* deta/dt = (Ar - L) eta + B Lambda-hat (u_applied - u0) - Bc (r - r_fed) */
static void hedge(const law *self, const double *eta, const mrac_wires *wires, double *rate) {
    const mrac_design *design = self->design;
    for (size_t i = 0; i < design->inputs; i++)
        self->cut_off[i] = wires->u_applied[i] - wires->u0[i];
    for (size_t i = 0; i < design->states; i++) {
        rate[i] = mrac_row_dot(design->Ae, i, eta) +
                  mrac_row_dot(design->effective_B, i, self->cut_off) -
                  mrac_withheld(design, wires, i);
        self->error[i] -= eta[i];
    }
}

static double norm(const double *values, size_t count) {
    return sqrt(mrac_dot(values, values, count));
}

/* All but the weights' rate: the hedge, the gate, the leak and the drive. */
static void small_rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    law *self = context;
    const mrac_design *design = self->design;
    const mrac_standard_settings *given = self->given;
    for (size_t i = 0; i < design->states; i++)
        self->error[i] = wires->e[i];
    if (given->hedge)
        hedge(self, z + self->eta, wires, dz + self->eta);
    self->gate = wires->learning;
    if (given->dead_zone > 0) {
        self->gate *=
            mrac_clamp(2 * norm(self->error, design->states) / given->dead_zone - 1, 0, 1);
        self->zone = wires->learning ? given->dead_zone : NAN;
    }
    for (size_t i = 0; i < design->inputs; i++)
        self->drive[i] = mrac_row_dot(design->BtP, i, self->error);
    if (self->leaks)
        self->leak = given->sigma + given->e_modification * norm(self->drive, design->inputs);
    for (size_t i = 0; i < design->inputs; i++)
        self->drive[i] *= self->gate;
    wires->projecting = false;
}

/* Lists the vectors and factors of -z G for one column, and returns how many there are. */
static size_t list_prediction_errors(const law *self, const double *theta, size_t input,
                                     const double **terms, double *factors) {
    const mrac_history *history = &self->history;
    terms[0] = self->wires->phi_f;
    for (size_t k = 0; k < history->count; k++)
        terms[1 + k] = history->features[k];
    mrac_simd_kernels()->dots(theta, 1 + history->count, terms, 0, self->design->features, factors);
    factors[0] = self->gate * self->given->composite.gain * (self->wires->y_f[input] - factors[0]);
    for (size_t k = 0; k < history->count; k++)
        factors[1 + k] = self->gate * self->given->concurrent.gain *
                         (MRAC_AT(history->targets, k, input) - factors[1 + k]);
    return 1 + history->count;
}

static void unprojected_rate(const law *self, const double *theta, size_t input, double *rate) {
    if (!self->leaks && !self->predicts) {
        mrac_apply_gains(self->adaptation, self->drive[input], self->wires->phi, rate);
        return;
    }
    size_t count = 2;
    self->terms[0] = self->wires->phi;
    self->factors[0] = self->drive[input];
    self->terms[1] = theta;
    self->factors[1] = -self->gate * self->leak;
    if (self->predicts && self->gate > 0)
        count += list_prediction_errors(self, theta, input, self->terms + 2, self->factors + 2);
    mrac_simd_kernels()->combine(count, self->factors, self->terms, rate, self->design->features);
    mrac_apply_gains(self->adaptation, 1, rate, rate);
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    const law *self = context;
    small_rate(context, z, wires, dz);
    for (size_t i = 0; i < self->design->inputs; i++) {
        double *dtheta = dz + self->theta + i * self->design->features;
        unprojected_rate(self, column(self, z, i), i, dtheta);
        double pull = mrac_project(self->adaptation, column(self, z, i), dtheta);
        self->decay[i] = self->gate * self->leak + pull;
        wires->projecting |= pull > 0;
    }
}

static bool offer_sample(void *context, double *z, const mrac_wires *wires) {
    (void)z;
    return mrac_history_offer(&((law *)context)->history, wires->phi_f, wires->y_f);
}

static void clip(void *context, double *z) {
    const law *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        mrac_clip_to_bound(self->adaptation, z + self->theta + i * self->design->features);
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed, (void)wires;
    law *self = context;
    mrac_matrix initial = self->given->initial;
    self->history.count = 0;
    for (size_t i = 0; i < initial.columns; i++)
        mrac_regressor_unpack(self->adaptation->regressor, initial.values + i, initial.columns,
                              z + self->theta + i * self->design->features);
}

/* ---- The shortcuts ---- */

static size_t list_vectors(void *context, size_t input, const double *z, const double **vectors) {
    const law *self = context;
    size_t count = 0;
    vectors[count++] = self->wires->phi;
    if (self->decay[input] > 0)
        vectors[count++] = column(self, z, input);
    if (self->given->composite.gain > 0)
        vectors[count++] = self->wires->phi_f;
    for (size_t k = 0; k < self->history.count && self->wires->learning; k++)
        vectors[count++] = self->history.features[k];
    return count;
}

/* |theta|^2 is at most the largest gain times theta' Gamma^-1 theta. */
static double projection_idle_below(const mrac_adaptation *adaptation) {
    return adaptation->inner_radius / sqrt(adaptation->top_gain);
}

static const mrac_gradient_form *gradient_form(void *context) {
    static const mrac_component_type without_weights = {.rate = small_rate};
    law *self = context;
    self->form = (mrac_gradient_form){
        .offset = self->theta,
        .columns = self->design->inputs,
        .length = self->design->features,
        .block_count = self->adaptation->regressor->block_count,
        .blocks = self->adaptation->blocks,
        .drive = self->drive,
        .decay = self->decay,
        .most_vectors = 2 + self->predicts + self->history.size,
        .list_vectors = list_vectors,
        .plain_below = self->leaks || self->predicts ? 0 : projection_idle_below(self->adaptation),
        .without_weights = &without_weights,
        /* Prediction errors also excite the directions that the subspace leaves out. */
        .invariant_under_rotation = !self->predicts && !self->given->initial.rows,
    };
    return self->design->features ? &self->form : NULL;
}

/* ---- Its variables ---- */

/* V = e'P e + the weights' squared norm does not rise, so an error in the weights of a few times
 * least_P |x_size| can cost the states no more than about their own size. */
static double size_of_weights(void *context, size_t entry, double peak, const double *x_size) {
    (void)entry;
    const law *self = context;
    double size = peak + 3 * self->least_P * norm(x_size, self->design->states);
    return fmin(size, projection_idle_below(self->adaptation));
}

static void read_weights(void *context, const double *z, double *out) {
    const law *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        mrac_regressor_pack(self->adaptation->regressor, column(self, z, i), out + i,
                            self->design->inputs);
}

static void read_norms(void *context, const double *z, double *out) {
    const law *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        out[i] = sqrt(mrac_simd_kernels()->dot(column(self, z, i), column(self, z, i),
                                               self->design->features));
}

static void declare(const mrac_setup *setup, law *self) {
    const mrac_design *design = setup->design;
    const double *metric = mrac_metric_power(setup->scope, self->adaptation, -0.5, design->inputs);
    mrac_declare_state(setup,
                       (mrac_state){"Theta", design->inputs, design->features, .internal = true,
                                    .one_norm = true, .weights = metric, .size = size_of_weights},
                       &self->theta);
    if (self->given->hedge)
        mrac_declare_state(setup,
                           (mrac_state){"eta", design->states, 1, .internal = true, .like_x = true},
                           &self->eta);
    if (self->given->dead_zone > 0)
        mrac_declare_threshold(setup, (mrac_threshold){self->error, design->states, true,
                                                       &self->zone, dead_zone_depth});
    if (self->history.size)
        mrac_declare_ticks(setup, self->given->concurrent.period, true, "concurrent.period");

    mrac_declare_stored(setup, (mrac_stored){"signals/theta_norm",
                                             MRAC_EACH_SAMPLE,
                                             MRAC_SAVE_ALL,
                                             {{"input", design->inputs}},
                                             .read = read_norms});
    mrac_stored weights = {
        "theta",
        MRAC_AT_RUN_END,
        MRAC_SAVE_ALL,
        {{"feature", self->adaptation->regressor->count}, {"input", design->inputs}},
        .read = read_weights};
    mrac_declare_stored(setup, weights);
    weights.path = "signals/theta";
    weights.when = MRAC_EACH_SAMPLE;
    weights.save = MRAC_SAVE_WEIGHTS;
    mrac_declare_stored(setup, weights);
}

static void *create(const mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    const mrac_design *design = setup->design;
    const mrac_standard_settings *given = setup->settings;
    size_t most_terms = given->concurrent.size + 3;
    law *self = MRAC_NEW(scope, law, 1);
    *self = (law){
        design,
        setup->adaptation,
        given,
        setup->wires,
        .leaks = given->sigma > 0 || given->e_modification > 0,
        .predicts = given->composite.gain > 0 || given->concurrent.gain > 0,
        .least_P = sqrt(fmax(mrac_eigenvalues(scope, design->P)[0], 0)),
        .history = mrac_history_new(scope, given->concurrent.size, given->concurrent.novelty,
                                    design->features, design->inputs),
        .error = MRAC_NEW(scope, double, design->states),
        .drive = MRAC_NEW(scope, double, design->inputs),
        .decay = MRAC_NEW(scope, double, design->inputs),
        .cut_off = MRAC_NEW(scope, double, design->inputs),
        .terms = MRAC_NEW(scope, const double *, most_terms),
        .factors = MRAC_NEW(scope, double, most_terms),
    };
    declare(setup, self);
    return self;
}

const mrac_component_type mrac_standard_law = {
    .name = "standard",
    .help = "The gradient law with projection, leaks, a dead zone, a hedge and prediction errors",
    .keys = mrac_standard_keys,
    .settings_size = sizeof(mrac_standard_settings),
    .prepare = mrac_standard_prepare,
    .create = create,
    .start = start,
    .output = output,
    .rate = rate,
    .update = offer_sample,
    .clip = clip,
    .gradient_form = gradient_form,
};
