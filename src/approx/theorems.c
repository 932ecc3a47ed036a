#include "approx/theorems.h"

#include "approx/mollifier.h"

#include <math.h>

/* Z_B: the mean of |y|^2 over the unit ball is n/(n + 2). */
static double input_size(const mrac_premises *given) {
    return sqrt(1 + (double)given->dimension / (double)(given->dimension + 2));
}

double mrac_mollified_bound(const mrac_premises *given, double lambda) {
    return given->coefficient_sum * given->lipschitz * sqrt((double)given->dimension + 1) *
           input_size(given) / lambda;
}

double mrac_log_volume(const mrac_premises *given, double lambda) {
    double sum = 0;
    for (size_t i = 0; i <= given->dimension; i++)
        sum += log(2 * (given->sides[i] + 1 / lambda));
    return sum;
}

double mrac_log_coefficient_bound(const mrac_premises *given, double lambda, double width) {
    return log(given->coefficient_sum / width) + mrac_log_volume(given, lambda) +
           (double)(given->dimension + 1) * mrac_log_mollifier(lambda, 0);
}

/* The box's diameter is twice the norm of its corner. */
double mrac_log_random_bound(const mrac_premises *given, double lambda, double width) {
    double corner = 0;
    for (size_t i = 0; i <= given->dimension; i++)
        corner = hypot(corner, given->sides[i] + 1 / lambda);
    double spread = corner * input_size(given) * (1 + 2 * sqrt(-log(given->risk) / 2));
    return mrac_log_coefficient_bound(given, lambda, width) +
           log(sqrt(width) * (given->lipschitz * spread + given->at_zero));
}

double mrac_log_total_bound(const mrac_premises *given, double lambda, double width) {
    double rest = given->base_error + mrac_mollified_bound(given, lambda);
    double random = mrac_log_random_bound(given, lambda, width);
    return random > 700 ? random : log(rest + exp(random));
}

/* Both costs are convex in log lambda, so cutting a third off the interval keeps the minimum. */
static double least(double (*cost)(const mrac_premises *, double, double),
                    const mrac_premises *given, double other, double low, double high) {
    while (high > (1 + 1e-9) * low) {
        double third = cbrt(high / low);
        if (cost(given, low * third, other) < cost(given, high / third, other))
            high /= third;
        else
            low *= third;
    }
    return high;
}

double mrac_best_lambda(const mrac_premises *given, double width) {
    return given->coefficient_sum > 0 ? least(mrac_log_total_bound, given, width, 1e-3, 1e6) : 1;
}

static double log_width_at(const mrac_premises *given, double lambda, double error) {
    double allowance = error - given->base_error - mrac_mollified_bound(given, lambda);
    return 2 * (mrac_log_random_bound(given, lambda, 1) - log(allowance));
}

double mrac_log_width_needed(const mrac_premises *given, double error, double *lambda) {
    double lowest = fmax(1e-3, mrac_mollified_bound(given, 1) / (error - given->base_error));
    *lambda = least(log_width_at, given, error, lowest, 1e6 * lowest);
    return fmax(0, log_width_at(given, *lambda, error));
}
