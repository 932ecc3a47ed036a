#include "control/reference.h"

#include "base/riccati.h"
#include "scenario/reader.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

static mrac_matrix optimal_loop(mrac_scope *scope, const mrac_lqr_spec *spec, mrac_matrix A,
                                mrac_matrix input) {
    mrac_matrix Q = mrac_as_square(scope, spec->Q, A.rows, "reference.lqr.Q");
    if (!mrac_is_symmetric(Q) || !(mrac_eigenvalues(scope, Q)[0] >= -1e-12 * mrac_matrix_norm(Q)))
        mrac_refuse(scope, "reference.lqr.Q", "must be symmetric and positive semidefinite");
    mrac_matrix R = mrac_as_definite(scope, spec->R, input.columns, "reference.lqr.R");
    mrac_matrix K = mrac_lqr(scope, A, input, Q, R);
    if (!K.rows)
        mrac_refuse(scope, "reference.lqr",
                    "has no stabilising solution: the input must reach every unstable mode, and Q "
                    "must weigh every mode on the imaginary axis");
    return mrac_sum(scope, 1, A, -1, mrac_product(scope, input, K));
}

static mrac_spectrum_bounds require_hurwitz(mrac_scope *scope, mrac_matrix A, const char *path,
                                            const char *name) {
    mrac_spectrum_bounds bounds = mrac_eigenvalue_bounds(scope, A);
    if (!(bounds.abscissa < -1e-12 * bounds.radius))
        mrac_refuse(scope, path,
                    "%s must be Hurwitz, but has an eigenvalue with real part %.3g; each needs a "
                    "negative one",
                    name, bounds.abscissa);
    return bounds;
}

static mrac_matrix read_input_matrix(mrac_scope *scope, mrac_matrix given,
                                     const mrac_world *nominal) {
    const mrac_plant *plant = &nominal->plant;
    if (!given.rows && !plant->Bc.rows && nominal->command.count)
        mrac_refuse(scope, "reference.B",
                    "is missing. It feeds the commands to the reference model");
    if (!given.rows)
        return plant->Bc.rows ? plant->Bc : mrac_zeros(scope, plant->states, 1);
    size_t commands = mrac_columns_given(scope, given, plant->states, "reference.B");
    if (plant->Bc.rows && plant->Bc.columns != commands)
        mrac_refuse(scope, "reference.B", "has %zu columns, one for each command, but Bc has %zu",
                    commands, plant->Bc.columns);
    return mrac_as_matrix(scope, given, plant->states, commands, "reference.B");
}

mrac_reference mrac_reference_read(mrac_scope *scope, const mrac_reference_spec *spec,
                                   const mrac_world *nominal, mrac_matrix input) {
    size_t n = nominal->plant.states;
    if (!spec->A.rows == !spec->lqr.Q.rows)
        mrac_refuse(scope, "reference", "needs either A or lqr");
    mrac_reference reference = {0};
    reference.A = spec->A.rows ? mrac_as_matrix(scope, spec->A, n, n, "reference.A")
                               : optimal_loop(scope, &spec->lqr, nominal->plant.A, input);
    mrac_spectrum_bounds bounds = require_hurwitz(scope, reference.A, "reference.A", "it");
    reference.rate = bounds.radius;
    reference.decay = -bounds.abscissa;
    reference.B = read_input_matrix(scope, spec->B, nominal);
    reference.commands = reference.B.columns;
    mrac_matrix L = mrac_as_square(scope, spec->feedback, n, "reference.feedback");
    reference.L = mrac_matrix_norm(L) > 0 ? L : (mrac_matrix){0};
    reference.Ae = mrac_sum(scope, 1, reference.A, -1, L);
    require_hurwitz(scope, reference.Ae, "reference.feedback", "Ar - L");
    if (spec->x0.rows)
        reference.x0 = mrac_as_matrix(scope, spec->x0, n, 1, "reference.x0").values;
    return reference;
}

/* The exponential of step [Ar Br; 0 0] carries (xr, r) over one step with r held. */
static mrac_matrix transition(mrac_scope *scope, const mrac_reference *reference, double step) {
    size_t n = reference->A.rows, size = n + reference->commands;
    mrac_matrix joint = mrac_zeros(scope, size, size), result = mrac_zeros(scope, size, size);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < size; j++)
            MRAC_AT(joint, i, j) =
                step * (j < n ? MRAC_AT(reference->A, i, j) : MRAC_AT(reference->B, i, j - n));
    gsl_matrix_view from = gsl_matrix_view_array(joint.values, size, size);
    gsl_matrix_view to = gsl_matrix_view_array(result.values, size, size);
    gsl_linalg_exponential_ss(&from.matrix, &to.matrix, GSL_PREC_DOUBLE);
    return result;
}

double mrac_reference_peak(mrac_scope *scope, const mrac_reference *reference,
                           const mrac_world *world, mrac_matrix S) {
    size_t n = reference->A.rows;
    double duration = world->clock->duration;
    double fastest = fmax(reference->rate, world->command.frequency);
    size_t steps = (size_t)mrac_clamp(20 * duration * fastest, 2e4, 1e6 / (double)n);
    mrac_matrix advance = transition(scope, reference, duration / (double)steps);
    double *now = mrac_zeros(scope, advance.rows, 1).values, *next = mrac_zeros(scope, n, 1).values;
    memcpy(now, reference->x0 ? reference->x0 : world->plant.x0, n * sizeof *now);
    double peak = mrac_quadratic(S, now);
    for (size_t k = 0; k < steps; k++) {
        double t = duration * ((double)k + 0.5) / (double)steps;
        memset(now + n, 0, reference->commands * sizeof *now);
        mrac_signals_enter(&world->command, t);
        mrac_signals_add(&world->command, t, now + n);
        for (size_t i = 0; i < n; i++)
            next[i] = mrac_row_dot(advance, i, now);
        memcpy(now, next, n * sizeof *now);
        peak = fmax(peak, mrac_quadratic(S, now));
    }
    return peak;
}
