#include "features/network.h"

#include "base/memo.h"
#include "base/random.h"
#include "scenario/catalog.h"
#include "scenario/maxima.h"
#include "scenario/reader.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_integration.h>

typedef mrac_network_settings settings;

/* An activation's formula is searched for narrow features as far as inputs of this size reach. */
enum { SURVEYED_RADII = 32 };

static const char *const samplings[] = {"box", "sphere", "gaussian", NULL};
static const char *const normalizations[] = {"rms", "none", NULL};

#define LAYER_KEYS                                                                                 \
    {MRAC_KEY(settings, activation, MRAC_KEY_TEXT), .fallback = "tanh",                            \
     .help = "The activation function sigma."},                                                    \
        {MRAC_KEY(settings, width, MRAC_KEY_COUNT), .required = true, .sign = MRAC_POSITIVE,       \
         .most = MRAC_MAX_WIDTH, .help = "The number of features."},                               \
        {MRAC_KEY(settings, sharpness, MRAC_KEY_NUMBER), .fallback = "3", .sign = MRAC_POSITIVE,   \
         .help = "The factor beta on sigma's argument."},                                          \
        {MRAC_KEY(settings, alpha, MRAC_KEY_NUMBER), .sign = MRAC_POSITIVE,                        \
         .help = "The parameter of leaky_relu (0.01), elu and celu (1); other activations ignore " \
                 "it."},                                                                           \
        {MRAC_KEY(settings, sampling, MRAC_KEY_CHOICE), .fallback = "box", .choices = samplings,   \
         .help = "The law of w and b: uniform on [-1, 1]; the same with w on the unit sphere; or " \
                 "standard normal."},                                                              \
        {MRAC_KEY(settings, mollification, MRAC_KEY_NUMBER), .sign = MRAC_POSITIVE,                \
         .help = "Widens each side of the box by 1/mollification (no widening)."},                 \
    {                                                                                              \
        MRAC_KEY(settings, normalize, MRAC_KEY_CHOICE),                                            \
            .fallback = "rms", .choices = normalizations,                                          \
            .help = "With rms, |Psi|^2 averages 1 over the domain and the sampling law."           \
    }

static const mrac_key keys[] = {LAYER_KEYS, MRAC_INPUTS_KEY(settings), {0}};

const mrac_key mrac_networks_keys[] = {
    {"inputs", MRAC_KEY_COUNT, offsetof(settings, states), .required = true, .sign = MRAC_POSITIVE,
     .most = MRAC_MAX_LIST_ITEMS, .help = "The length of the column that it is called with."},
    {MRAC_KEY(settings, radius, MRAC_KEY_MATRIX), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "What the inputs are divided by: one number, or one for each."},
    LAYER_KEYS,
    {MRAC_KEY(settings, seed, MRAC_KEY_SEED),
     .help = "Draws this network with this seed in every run (the run's seed)."},
    {0}};

/* Turns numbers that are uniform on (0, 1) into w [inputs] and then b, in place. */
static void shape_draw(const settings *given, double *draw) {
    size_t inputs = given->seen.count;
    double side = isnan(given->mollification) ? 1 : 1 + 1 / given->mollification;
    double phase = 2 * M_PI * draw[inputs], square = 0;
    for (size_t i = 0; i <= inputs; i++) {
        bool normal =
            given->sampling == MRAC_GAUSSIAN || (given->sampling == MRAC_SPHERE && i < inputs);
        draw[i] = normal ? gsl_cdf_ugaussian_Pinv(draw[i]) : side * (2 * draw[i] - 1);
        square += i < inputs ? draw[i] * draw[i] : 0;
    }
    for (size_t i = 0; given->sampling == MRAC_SPHERE && i < inputs; i++)
        draw[i] /= sqrt(square);
    if (given->sigma->periodic)
        draw[inputs] = phase / given->sharpness;
}

static size_t next_prime(size_t number) {
    number++;
    for (size_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return next_prime(number);
    return number;
}

/* |w| and b for `count` draws that are spread evenly over the sampling law: multiples of the
 * square roots of primes, modulo 1. */
static void spread_draws(mrac_scope *scope, const settings *given, size_t count, double *lengths,
                         double *biases) {
    size_t inputs = given->seen.count;
    double *draw = MRAC_NEW(scope, double, inputs + 1),
           *roots = MRAC_NEW(scope, double, inputs + 1);
    for (size_t i = 0, prime = 2; i <= inputs; i++, prime = next_prime(prime))
        roots[i] = sqrt((double)prime);
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i <= inputs; i++)
            draw[i] = roots[i] * (double)(j + 1) - floor(roots[i] * (double)(j + 1));
        shape_draw(given, draw);
        lengths[j] = mrac_length(draw, inputs);
        biases[j] = draw[inputs];
    }
}

MRAC_RELEASER(free_rule, gsl_integration_fixed_free)

/* The mean of sigma^2. In the unit ball, w . y is |w| s, where s has a density proportional to
 * (1 - s^2)^((n - 1)/2): the weight of Gauss-Gegenbauer quadrature. */
static void integrate_square(mrac_scope *scope, void *context) {
    settings *given = context;
    enum { DRAWS = 8192, NODES = 12 };
    double *lengths, *biases, *z, sum = 0, mass = 0;
    MRAC_NEW_ARRAYS(scope, DRAWS, &lengths, &biases, &z);
    spread_draws(scope, given, DRAWS, lengths, biases);
    const gsl_integration_fixed_workspace *rule =
        mrac_own(scope,
                 gsl_integration_fixed_alloc(gsl_integration_fixed_gegenbauer, NODES, -1, 1,
                                             ((double)given->states - 1) / 2, 0),
                 free_rule);
    for (size_t k = 0; k < NODES; k++) {
        for (size_t j = 0; j < DRAWS; j++)
            z[j] = given->sharpness * (lengths[j] * rule->x[k] + biases[j]);
        mrac_activate(given->sigma, z, DRAWS, given->alpha, 1);
        for (size_t j = 0; j < DRAWS; j++)
            sum += rule->weights[k] * z[j] * z[j];
        mass += rule->weights[k] * DRAWS;
    }
    given->mean_square = sum / mass;
}

/* A formula does not outlive its case, so its address is no key for the memo. */
static double mean_square(mrac_scope *scope, settings *given) {
    const double numbers[] = {given->sharpness,          given->alpha,
                              given->mollification,      given->sampling,
                              (double)given->seen.count, (double)given->states};
    if (mrac_formula_of(given->sigma))
        MRAC_WITH_SCRATCH(scratch, scope, integrate_square(scratch, given));
    else
        mrac_memoise(scope, integrate_square, given,
                     MRAC_BYTE_LIST({&given->sigma, sizeof(void *)}, {numbers, sizeof numbers}),
                     MRAC_BYTE_LIST(MRAC_BYTES(&given->mean_square, 1)));
    return given->mean_square;
}

static size_t prepare(mrac_feature_setup *setup) {
    settings *self = setup->settings;
    self->name = strrchr(setup->path, '.') + 1;
    self->sigma = mrac_find_activation(setup->scope, setup->catalog, self->activation,
                                       mrac_path(setup->scope, setup->path, "activation"));
    /* The solver watches a named network as it does the rest of the law. */
    if (!mrac_network_is_named(self))
        self->sigma = mrac_activation_survey(setup->scope, self->sigma,
                                             SURVEYED_RADII * fmax(self->sharpness, 1));
    mrac_require_domain(setup);
    if (!isnan(self->mollification) && self->sampling != MRAC_BOX)
        mrac_refuse_block(setup, "mollification", "widens a box, so it needs sampling: box");
    if (isnan(self->alpha))
        self->alpha = self->sigma->alpha;
    self->seen = mrac_pick_inputs(setup, self->inputs);
    self->states = setup->states;
    self->extent = setup->extent;
    self->scale =
        self->normalize ? 1 : 1 / sqrt((double)self->width * mean_square(setup->scope, self));
    if (!isnormal(self->scale))
        mrac_refuse_block(setup, mrac_formula_of(self->sigma) ? "activation" : "sharpness",
                          "leaves the features with no finite, nonzero size");
    return self->width;
}

/* The column that it is called with takes the place of x, and the radius that of the domain. */
static size_t prepare_named(mrac_feature_setup *setup) {
    const settings *self = setup->settings;
    setup->states = self->states;
    setup->extent = mrac_as_each(setup->scope, self->radius, self->states,
                                 mrac_path(setup->scope, setup->path, "radius"));
    if (self->width * (self->states + 1) > MRAC_EQ_MAX_ENTRIES)
        mrac_refuse_block(setup, "width", "times one more than the inputs must be at most %d",
                          MRAC_EQ_MAX_ENTRIES);
    return prepare(setup);
}

static void *create(const mrac_feature_setup *setup) {
    const settings *given = setup->settings;
    return MRAC_KEEP(setup->scope, mrac_network, given,
                     mrac_ridges_new(setup->scope, given->seen, given->width));
}

void mrac_network_place(const mrac_network_settings *given, const mrac_ridges *ridges, size_t j) {
    size_t inputs = given->seen.count;
    shape_draw(given, ridges->point);
    for (size_t i = 0; i <= inputs; i++)
        MRAC_RIDGE_AT(ridges, i, j) = given->sharpness * ridges->point[i] /
                                      (i < inputs ? given->extent[given->seen.states[i]] : 1);
}

/* Feature j has its own numbers of the stream, so a wider network extends a narrower one. */
static void draw(void *state, uint64_t stream) {
    const mrac_network *self = state;
    size_t numbers = self->given->seen.count + 1;
    for (size_t j = 0; j < self->given->width; j++) {
        for (size_t i = 0; i < numbers; i++)
            self->ridges.point[i] = mrac_uniform(stream, j * numbers + i);
        mrac_network_place(self->given, &self->ridges, j);
    }
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)r;
    const mrac_network *self = state;
    mrac_ridges_evaluate(&self->ridges, x, self->given->sigma, self->given->alpha,
                         self->given->scale, phi);
}

void mrac_network_export(const mrac_network *network, double *weights, double *biases) {
    const settings *given = network->given;
    const mrac_ridges *ridges = &network->ridges;
    if (weights)
        memset(weights, 0, given->width * given->states * sizeof *weights);
    for (size_t i = 0; weights && i < given->seen.count; i++)
        for (size_t j = 0; j < given->width; j++)
            weights[j * given->states + given->seen.states[i]] = MRAC_RIDGE_AT(ridges, i, j);
    if (biases)
        memcpy(biases, &MRAC_RIDGE_AT(ridges, given->seen.count, 0), given->width * sizeof *biases);
}

void mrac_network_layer(const mrac_network *network, double *layer) {
    size_t width = network->given->width;
    for (size_t i = 0; i <= network->given->seen.count; i++)
        memcpy(layer + i * width, &MRAC_RIDGE_AT(&network->ridges, i, 0), width * sizeof *layer);
}

const mrac_feature_type mrac_named_network = {
    .keys = mrac_networks_keys,
    .settings_size = sizeof(settings),
    .prepare = prepare_named,
    .create = create,
    .draw = draw,
};

const mrac_feature_type mrac_network_block = {
    .name = "network",
    .help = "One hidden layer with random, fixed inner weights",
    .keys = keys,
    .settings_size = sizeof(settings),
    .prepare = prepare,
    .create = create,
    .draw = draw,
    .evaluate = evaluate,
};
