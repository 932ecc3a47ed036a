#include "loop/linear_loop.h"

#include <gsl/gsl_linalg.h>
#include <string.h>

/* Sampling folds down the response at omega plus each multiple of 2 pi/T. Those terms fall as the
 * square of the multiple, so counting the outer half twice makes up for the rest, to about 0.1%. */
enum { ALIASES = 16 };

/* An integrator that the plant itself reads is taken as part of the plant. */
static bool drives_plant(const mrac_design *design, const bool *integrated, size_t state) {
    for (size_t i = 0; i < design->states; i++)
        if (!integrated[i] && MRAC_AT(design->A, i, state) != 0)
            return true;
    return false;
}

mrac_linear_loop mrac_linear_loop_new(mrac_scope *scope, const mrac_loop_design *design) {
    size_t n = design->nominal.states, inputs = design->nominal.inputs, most = n + inputs;
    const mrac_integrators *own = &design->integrators;
    mrac_linear_loop loop = {
        &design->nominal,
        {&design->controller, &design->environment.actuator, &design->environment.sensor},
        MRAC_NEW(scope, bool, n),
        MRAC_NEW(scope, double complex, (most * most)),
        MRAC_NEW(scope, double complex, (most * most)),
        MRAC_NEW(scope, double complex, (most * most)),
        MRAC_NEW(scope, size_t, most),
        MRAC_NEW(scope, double complex, inputs),
    };
    for (size_t k = 0; k < own->count; k++)
        loop.integrated[own->states[k]] = true;
    for (size_t k = 0; k < own->count; k++)
        loop.integrated[own->states[k]] =
            !drives_plant(loop.design, loop.integrated, own->states[k]);
    return loop;
}

/* Solves with loop->matrix [size, size] for each of `count` columns, in place. Returns the matrix's
 * determinant. */
static double complex solve(const mrac_linear_loop *loop, size_t size, double complex *columns,
                            size_t count) {
    gsl_matrix_complex_view a = gsl_matrix_complex_view_array((double *)loop->matrix, size, size);
    gsl_permutation order = {size, loop->pivots};
    int sign;
    gsl_linalg_complex_LU_decomp(&a.matrix, &order, &sign);
    for (size_t k = 0; k < count; k++) {
        gsl_vector_complex_view b =
            gsl_vector_complex_view_array((double *)(columns + k * size), size);
        gsl_linalg_complex_LU_svx(&a.matrix, &order, &b.vector);
    }
    double complex determinant = sign;
    for (size_t i = 0; i < size; i++)
        determinant *= loop->matrix[i * (size + 1)];
    return determinant;
}

/* Has the rows of s I - A where `integrated` is as given, and those of I elsewhere. */
static void set_rows(const mrac_linear_loop *loop, double complex s, bool integrated) {
    size_t n = loop->design->states;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            loop->matrix[i * n + j] = loop->integrated[i] != integrated
                                          ? i == j
                                          : (i == j) * s - MRAC_AT(loop->design->A, i, j);
}

/* Adds the response from each input to the measurements, one column after another. */
static void add_measured(const mrac_linear_loop *loop, double omega, bool ideal, double weight) {
    size_t n = loop->design->states, inputs = loop->design->inputs;
    set_rows(loop, I * omega, false);
    for (size_t k = 0; k < inputs; k++) {
        double complex input = ideal ? 1 : mrac_input_response(&loop->hardware, k, omega);
        for (size_t i = 0; i < n; i++)
            loop->state[k * n + i] = MRAC_AT(loop->design->effective_B, i, k) * input;
    }
    solve(loop, n, loop->state, inputs);
    for (size_t i = 0; i < n; i++) {
        double complex sensor = ideal ? 1 : mrac_sensor_response(&loop->hardware, i, omega);
        for (size_t k = 0; k < inputs; k++)
            loop->sampled[k * n + i] += weight * sensor * loop->state[k * n + i];
    }
}

double complex mrac_linear_loop_at(const mrac_linear_loop *loop, double omega, bool ideal) {
    size_t n = loop->design->states, inputs = loop->design->inputs;
    double period = ideal ? 0 : loop->hardware.controller->period;
    memset(loop->sampled, 0, n * inputs * sizeof *loop->sampled);
    add_measured(loop, omega, ideal, 1);
    for (int k = -ALIASES; period > 0 && k <= ALIASES; k++)
        if (k != 0)
            add_measured(loop, omega + 2 * M_PI * k / period, false, abs(k) > ALIASES / 2 ? 2 : 1);
    set_rows(loop, period > 0 ? (cexp(I * omega * period) - 1) / period : I * omega, true);
    solve(loop, n, loop->sampled, inputs);

    /* The diagonal of (I + L)^-1 is 1/(1 + the gain at that input). */
    for (size_t i = 0; i < inputs; i++)
        for (size_t k = 0; k < inputs; k++) {
            loop->matrix[i * inputs + k] = loop->state[i * inputs + k] = i == k;
            for (size_t j = 0; j < n; j++)
                loop->matrix[i * inputs + k] -=
                    MRAC_AT(loop->design->Kx, i, j) * loop->sampled[k * n + j];
        }
    double complex determinant = solve(loop, inputs, loop->state, inputs);
    for (size_t i = 0; i < inputs; i++)
        loop->gains[i] = 1 / loop->state[i * (inputs + 1)] - 1;
    return determinant;
}
