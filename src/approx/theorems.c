#include "approx/theorems.h"

#include "base/random.h"

/* ---- The bounds. Those that can exceed a double are natural logarithms. ---- */

/* Z_B: the mean of |y|^2 over the unit ball is n/(n + 2). */
static double input_size(const mrac_theory *given) {
    return sqrt(1 + (double)given->dimension / (double)(given->dimension + 2));
}

/* Theorem 1. */
static double mollified_bound(const mrac_theory *given, double lambda) {
    return given->coefficient_sum * given->lipschitz * sqrt((double)given->dimension + 1) *
           input_size(given) / lambda;
}

/* The volume of Theta_lambda is the paper's 1/P_min. */
static double log_volume(const mrac_theory *given, double lambda) {
    double sum = 0;
    for (size_t i = 0; i <= given->dimension; i++)
        sum += log(2 * (given->sides[i] + 1 / lambda));
    return sum;
}

static double log_coefficient_bound(const mrac_theory *given, double lambda, double width) {
    return log(given->coefficient_sum / width) + log_volume(given, lambda) +
           (double)(given->dimension + 1) * mrac_log_mollifier(lambda, 0);
}

/* Theorem 2. Changing one draw can move the error by twice the largest norm of a unit, so the
 * confidence's term multiplies all of that norm. The paper leaves |sigma(0)| out of it. */
static double log_random_bound(const mrac_theory *given, double lambda, double width) {
    double corner = 0;
    for (size_t i = 0; i <= given->dimension; i++)
        corner = hypot(corner, given->sides[i] + 1 / lambda);
    double unit_norm = given->lipschitz * corner * input_size(given) + given->at_zero;
    return log_coefficient_bound(given, lambda, width) +
           log(sqrt(width) * unit_norm * (1 + sqrt(-2 * log(given->risk))));
}

/* Theorem 3. */
static double log_total_bound(const mrac_theory *given, double lambda, double width) {
    double rest = given->base_error + mollified_bound(given, lambda);
    double random = log_random_bound(given, lambda, width);
    return random > 700 ? random : log(rest + exp(random));
}

/* Both costs are convex in log lambda, so cutting a third off the interval keeps the minimum. */
static double least(double (*cost)(const mrac_theory *, double, double), const mrac_theory *given,
                    double other, double low, double high) {
    while (high > (1 + 1e-9) * low) {
        double third = cbrt(high / low);
        if (cost(given, low * third, other) < cost(given, high / third, other))
            high /= third;
        else
            low *= third;
    }
    return high;
}

static double log_width_at(const mrac_theory *given, double lambda, double error) {
    double allowance = error - given->base_error - mollified_bound(given, lambda);
    return 2 * (log_random_bound(given, lambda, 1) - log(allowance));
}

/* The least width, over all lambda, at which Theorem 3 gives approx.error. */
static void add_width_needed(mrac_approx *approx, const mrac_theory *given) {
    double error = approx->spec.error, lambda = NAN, log_width = NAN;
    if (isnan(error))
        error = given->base_error + approx->target_rms / 10;
    if (error > given->base_error) {
        double lowest = fmax(1e-3, mollified_bound(given, 1) / (error - given->base_error));
        lambda = least(log_width_at, given, error, lowest, 1e6 * lowest);
        log_width = fmax(0, log_width_at(given, lambda, error));
    }
    mrac_add_theory(approx, "error", error);
    mrac_add_theory(approx, "log10_width_needed", log_width / M_LN10);
    mrac_add_theory(approx, "mollification_needed", lambda);
}

/* By default lambda is where Theorem 3's bound is least. */
static void add_bounds(mrac_approx *approx, mrac_theory *self) {
    double width = (double)approx->regressor.network->width;
    double chosen = approx->regressor.network->mollification;
    double best = self->coefficient_sum > 0 ? least(log_total_bound, self, width, 1e-3, 1e6) : 1;
    double lambda = self->lambda = isnan(chosen) ? best : chosen;
    self->log_volume = log_volume(self, lambda);
    self->log_bound = log_total_bound(self, lambda, width);
    self->log_coefficient_bound = log_coefficient_bound(self, lambda, width);
    mrac_add_theory(approx, "confidence", approx->spec.confidence);
    mrac_add_theory(approx, "lipschitz", self->lipschitz);
    mrac_add_theory(approx, "base_error", self->base_error);
    mrac_add_theory(approx, "base_coefficient_sum", self->coefficient_sum);
    mrac_add_theory(approx, "mollification", lambda);
    mrac_add_theory(approx, "best_mollification", best);
    mrac_add_theory(approx, "mollified_bound", mollified_bound(self, lambda));
    mrac_add_theory(approx, "log10_random_bound", log_random_bound(self, lambda, width) / M_LN10);
    mrac_add_theory(approx, "log10_coefficient_bound", self->log_coefficient_bound / M_LN10);
    mrac_add_theory(approx, "log10_bound", self->log_bound / M_LN10);
}

/* ---- The base approximation, and the constants that it gives ---- */

/* No seed changes the base, so that all runs estimate one mollified function. */
static void draw_base(mrac_scope *scope, mrac_approx *approx) {
    const mrac_network_settings *network = approx->regressor.network;
    int order = mrac_sigma_limit(network).order;
    if (order == 0 && strcmp(network->sigma->name, "cos") != 0)
        mrac_refuse(scope, MRAC_NETWORK ".activation",
                    "%s tends to neither a step nor a ReLU, so no theorem gives it a base "
                    "approximation; give one in approx.base",
                    network->sigma->name);
    mrac_find_spectrum(scope, approx, order);
    approx->base = mrac_barron_draw(scope, approx, approx->spec.base_width, mrac_stream(0, "base"));
}

/* Theta is [-1, 1] on each axis, and wider where the base needs it. */
static void measure_base(mrac_scope *scope, mrac_approx *approx, mrac_theory *self) {
    const mrac_layer *base = &approx->base;
    for (size_t i = 0; i <= base->dimension; i++) {
        self->sides[i] = 1;
        for (size_t j = 0; j < base->width; j++)
            if (fabs(mrac_layer_get(base, j, i)) > self->sides[i] * (1 + 1e-12))
                self->sides[i] = fabs(mrac_layer_get(base, j, i));
    }
    self->coefficient_sum = mrac_absolute_sum(base->coefficients, base->width);
    self->base_values = mrac_tabulate(scope, approx, mrac_layer_evaluate, base);
    self->base_error = mrac_distance(approx, approx->test.f.values, self->base_values);
    double delta;
    if (approx->spectrum.order > 0)
        mrac_add_theory(approx, "base_bound",
                        mrac_barron_bound(scope, approx, base, self->base_values, &delta));
}

void mrac_find_theory(mrac_scope *scope, mrac_approx *approx) {
    const mrac_network_settings *network = approx->regressor.network;
    if (approx->spec.confidence >= 1)
        mrac_refuse(scope, "approx.confidence", "must be below 1, such as 0.95");
    mrac_theory *self =
        MRAC_KEEP(scope, mrac_theory, network->states, .lipschitz = mrac_sigma_lipschitz(network),
                  .at_zero = fabs(mrac_sigma(network, 0)), .risk = 1 - approx->spec.confidence);
    if (!isfinite(self->lipschitz))
        mrac_refuse(scope, MRAC_NETWORK ".activation",
                    "%s is not covered: Theorems 1 to 3 need a Lipschitz activation. Use sigmoid "
                    "or tanh, or the method barron",
                    network->sigma->name);
    if (isnan(self->at_zero)) /* as for sin(z)/z, whose limit then serves */
        self->at_zero = fabs(mrac_sigma(network, 1e-6));
    if (!approx->base.width)
        draw_base(scope, approx);
    measure_base(scope, approx, self);
    add_bounds(approx, self);
    add_width_needed(approx, self);
    mrac_add_metric(approx, "bound");
    approx->theory = self;
}
