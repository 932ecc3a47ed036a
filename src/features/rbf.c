/* Gaussian radial basis functions exp(-|y - c|^2 / (2 spread^2)), with y = x/(radius scale).
 * The exponent is affine in x, plus one term that all centres share. */
#include "features/blocks.h"

#include "base/random.h"
#include "scenario/maxima.h"
#include "simd/kernels.h"

typedef struct {
    size_t grid, centres;
    double spread;
    mrac_texts inputs;
    mrac_inputs seen;
    size_t count;
    const double *extent;
} settings;

typedef struct {
    const settings *given;
    mrac_ridges ridges;
} basis;

static const mrac_key keys[] = {
    {MRAC_KEY(settings, grid, MRAC_KEY_COUNT), .sign = MRAC_POSITIVE,
     .help = "Centres along each axis of a grid that spans the domain."},
    {MRAC_KEY(settings, centres, MRAC_KEY_COUNT), .sign = MRAC_POSITIVE, .most = MRAC_MAX_WIDTH,
     .help = "In place of grid: the number of centres drawn uniformly from the domain."},
    {MRAC_KEY(settings, spread, MRAC_KEY_NUMBER), .sign = MRAC_POSITIVE,
     .help =
         "Each Gaussian's standard deviation, as a share of the radius (the centres' spacing)."},
    MRAC_INPUTS_KEY(settings),
    {0}};

static size_t prepare(mrac_feature_setup *setup) {
    settings *self = setup->settings;
    mrac_require_domain(setup);
    self->extent = setup->extent;
    self->seen = mrac_pick_inputs(setup, self->inputs);
    if (!self->grid == !self->centres)
        mrac_refuse_block(setup, NULL, "needs either grid or centres");
    double inputs = (double)self->seen.count, grid = (double)self->grid;
    if (self->grid == 1 || pow(grid, inputs) > MRAC_MAX_WIDTH)
        mrac_refuse_block(setup, "grid", "must be at least 2, and give at most %d centres in all",
                          MRAC_MAX_WIDTH);
    if (isnan(self->spread))
        self->spread = self->grid ? 2 / (grid - 1) : 2 / pow((double)self->centres, 1 / inputs);
    return self->count = self->grid ? (size_t)llround(pow(grid, inputs)) : self->centres;
}

static void *create(const mrac_feature_setup *setup) {
    const settings *given = setup->settings;
    return MRAC_KEEP(setup->scope, basis, given,
                     mrac_ridges_new(setup->scope, given->seen, given->count));
}

/* The last input varies fastest. */
static void grid_point(size_t grid, size_t index, size_t inputs, double *centre) {
    for (size_t i = inputs; i-- > 0; index /= grid)
        centre[i] = 2 * (double)(index % grid) / (double)(grid - 1) - 1;
}

static void draw(void *state, uint64_t stream) {
    const settings *given = ((basis *)state)->given;
    const mrac_ridges *ridges = &((basis *)state)->ridges;
    size_t inputs = given->seen.count;
    double *centre = ridges->point, precision = 1 / (given->spread * given->spread);
    for (size_t j = 0; j < given->count; j++) {
        if (given->grid)
            grid_point(given->grid, j, inputs, centre);
        else
            mrac_ball_point(stream, j, inputs, centre);
        for (size_t i = 0; i < inputs; i++)
            MRAC_RIDGE_AT(ridges, i, j) =
                precision * centre[i] / given->extent[given->seen.states[i]];
        MRAC_RIDGE_AT(ridges, inputs, j) = -0.5 * precision * mrac_dot(centre, centre, inputs);
    }
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)r;
    const basis *self = state;
    double square = 0;
    for (size_t i = 0; i < self->given->seen.count; i++) {
        size_t k = self->given->seen.states[i];
        double y = x[k] / (self->given->extent[k] * self->given->spread);
        square += y * y;
    }
    const mrac_activation_type shifted_exp = {.apply = mrac_simd_kernels()->exp};
    mrac_ridges_evaluate(&self->ridges, x, &shifted_exp, -0.5 * square, 1, phi);
}

mrac_gaussians mrac_rbf_export(mrac_scope *scope, const void *state) {
    const settings *given = ((const basis *)state)->given;
    const mrac_ridges *ridges = &((const basis *)state)->ridges;
    size_t inputs = given->seen.count;
    mrac_gaussians all = {given->seen, MRAC_NEW(scope, double, inputs),
                          mrac_zeros(scope, given->count, inputs)};
    for (size_t i = 0; i < inputs; i++) {
        double width = all.widths[i] = given->extent[given->seen.states[i]] * given->spread;
        for (size_t j = 0; j < given->count; j++)
            MRAC_AT(all.centres, j, i) = MRAC_RIDGE_AT(ridges, i, j) * width * width;
    }
    return all;
}

const mrac_feature_type mrac_rbf_block = {
    .name = "rbf",
    .help = "Gaussian radial basis functions on a grid or at random centres",
    .keys = keys,
    .settings_size = sizeof(settings),
    .prepare = prepare,
    .create = create,
    .draw = draw,
    .evaluate = evaluate,
};
