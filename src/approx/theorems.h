/* The bounds of Theorems 1 to 3 of Lekang and Lamperski, "Function Approximation with Randomly
 * Initialized Neural Networks for Approximate Model Reference Adaptive Control", for a uniform draw
 * and the unit ball. Those that can exceed a double are natural logarithms. */
#ifndef MRAC_APPROX_THEOREMS_H
#define MRAC_APPROX_THEOREMS_H

#include <stddef.h>

typedef struct {
    size_t dimension;
    const double *sides;    /* [dimension + 1] Theta is the box |theta_i| <= sides[i] */
    double coefficient_sum; /* K */
    double lipschitz;       /* L */
    double at_zero;         /* |sigma(0)| */
    double risk;            /* nu */
    double base_error;      /* epsilon */
} mrac_premises;

/* Theorem 1. */
double mrac_mollified_bound(const mrac_premises *given, double lambda);

/* Of the volume of Theta_lambda, which is 1/P_min. */
double mrac_log_volume(const mrac_premises *given, double lambda);

/* Of the bound on each coefficient, of Theorem 2's bound, and of Theorem 3's. */
double mrac_log_coefficient_bound(const mrac_premises *given, double lambda, double width);
double mrac_log_random_bound(const mrac_premises *given, double lambda, double width);
double mrac_log_total_bound(const mrac_premises *given, double lambda, double width);

/* The lambda at which Theorem 3's bound is least. */
double mrac_best_lambda(const mrac_premises *given, double width);

/* Of the least width at which Theorem 3 gives `error`, which must exceed the base's.
 * Sets the lambda that it takes. */
double mrac_log_width_needed(const mrac_premises *given, double error, double *lambda);

#endif
