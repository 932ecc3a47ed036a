#include "components/actuator.h"

#include "scenario/maxima.h"

#include <math.h>

typedef struct {
    mrac_matrix limit, numerator, denominator;
} actuator_spec;

#define OWNER actuator_spec
const mrac_key mrac_actuator_keys[] = {
    {KEY_MATRIX(limit), .sign = MRAC_POSITIVE,
     .help = "The largest size of each input (no limit)."},
    {KEY_MATRIX(numerator), .help = "The transfer function's numerator, highest power first."},
    {KEY_MATRIX(denominator), .help = "Its denominator, of at least the numerator's degree."},
    {0}};
#undef OWNER

typedef struct {
    size_t degree;
    const double *values; /* highest power first */
} polynomial;

static polynomial read_polynomial(mrac_scope *scope, mrac_matrix given, const char *path) {
    if (given.rows != 1 && given.columns != 1)
        mrac_refuse(scope, path,
                    "a transfer function needs numerator and denominator, each a "
                    "list of coefficients with the highest power first");
    polynomial result = {given.rows * given.columns - 1, given.values};
    for (; result.degree > 0 && result.values[0] == 0; result.degree--)
        result.values++;
    if (result.values[0] == 0 || result.degree > MRAC_MAX_ACTUATOR_ORDER)
        mrac_refuse(scope, path, "must not be zero, and may have degree %d at most",
                    MRAC_MAX_ACTUATOR_ORDER);
    return result;
}

static double coefficient(polynomial p, size_t power) {
    return power <= p.degree ? p.values[p.degree - power] : 0;
}

static void realise(mrac_scope *scope, polynomial top, polynomial bottom, mrac_actuator *actuator) {
    size_t order = actuator->order = bottom.degree;
    double lead = coefficient(bottom, order), poles = fabs(coefficient(bottom, 0) / lead);
    actuator->frequency = order && poles > 0 ? pow(poles, 1 / (double)order) : 1;
    actuator->direct = coefficient(top, order) / lead;
    actuator->feedback = mrac_zeros(scope, order, 1).values;
    actuator->output = mrac_zeros(scope, order, 1).values;
    for (size_t k = 0; k < order; k++) {
        double unit = lead * pow(actuator->frequency, (double)(order - k));
        actuator->feedback[k] = coefficient(bottom, k) / unit;
        actuator->output[k] = coefficient(top, k) / unit - actuator->direct * actuator->feedback[k];
    }
}

mrac_actuator mrac_actuator_read(mrac_scope *scope, mrac_symbols *symbols, size_t inputs) {
    actuator_spec spec;
    mrac_read_section(scope, symbols, "actuator", mrac_actuator_keys, &spec);
    mrac_actuator actuator = {.direct = 1};
    if (spec.limit.rows)
        actuator.limit = mrac_as_each(scope, spec.limit, inputs, "actuator.limit");
    if (!spec.numerator.rows && !spec.denominator.rows)
        return actuator;
    polynomial top = read_polynomial(scope, spec.numerator, "actuator.numerator");
    polynomial bottom = read_polynomial(scope, spec.denominator, "actuator.denominator");
    if (top.degree > bottom.degree)
        mrac_refuse(
            scope, "actuator.numerator",
            "has degree %zu, above the denominator's %zu; the transfer function must be proper",
            top.degree, bottom.degree);
    realise(scope, top, bottom, &actuator);
    return actuator;
}

/* A shallower touch of the limit changes u by less than this share, and only briefly. */
static const double limit_depth = 1e-4;

typedef struct {
    const mrac_design *design;
    const mrac_actuator *given; /* as drawn for this run */
    size_t states;              /* their place in z, [inputs, order] */
    double *limits;             /* [inputs, 2] low and high */
} dynamics;

static double saturate(const mrac_actuator *actuator, size_t input, double u) {
    return actuator->limit ? mrac_clamp(u, -actuator->limit[input], actuator->limit[input]) : u;
}

static double state_size(void *context, size_t entry, double peak, const double *x_size) {
    const dynamics *self = context;
    return fmax(peak, mrac_input_size(self->design, entry / self->given->order, x_size,
                                      self->design->reference_rate));
}

static void *create(const mrac_setup *setup) {
    size_t inputs = setup->design->inputs;
    dynamics *self = MRAC_NEW(setup->scope, dynamics, 1);
    *self = (dynamics){setup->design, setup->settings,
                       .limits = MRAC_NEW(setup->scope, double, 2 * inputs)};
    mrac_declare_state(
        setup,
        (mrac_state){"actuator", inputs, self->given->order, .internal = true, .size = state_size},
        &self->states);
    for (size_t k = 0; self->given->limit && k < 2 * inputs; k++)
        mrac_declare_corner(
            setup, (mrac_corner){setup->wires->u + k / 2, 1, false, self->limits + k, limit_depth});
    return self;
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed, (void)wires, (void)z;
    const dynamics *self = context;
    for (size_t k = 0; k < 2 * self->design->inputs; k++)
        self->limits[k] = saturate(self->given, k / 2, k % 2 ? INFINITY : -INFINITY);
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const dynamics *self = context;
    const mrac_actuator *given = self->given;
    for (size_t i = 0; i < self->design->inputs; i++)
        wires->u_actual[i] =
            given->direct * saturate(given, i, wires->u[i]) +
            mrac_dot(given->output, z + self->states + i * given->order, given->order);
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    const dynamics *self = context;
    const mrac_actuator *given = self->given;
    size_t order = given->order;
    for (size_t i = 0; i < self->design->inputs; i++) {
        const double *own = z + self->states + i * order;
        double last = saturate(given, i, wires->u[i]) - mrac_dot(given->feedback, own, order);
        for (size_t k = 0; k < order; k++)
            dz[self->states + i * order + k] =
                given->frequency * (k + 1 < order ? own[k + 1] : last);
    }
}

const mrac_component_type mrac_actuator_dynamics = {
    .name = "actuator", .create = create, .start = start, .output = output, .rate = rate};

static void *create_limit(const mrac_setup *setup) {
    dynamics *self = MRAC_NEW(setup->scope, dynamics, 1);
    *self = (dynamics){setup->design, setup->settings};
    return self;
}

static void apply_limit(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    const dynamics *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        wires->u_applied[i] = saturate(self->given, i, wires->u[i]);
}

const mrac_component_type mrac_position_limit = {
    .name = "position limit", .create = create_limit, .output = apply_limit};
