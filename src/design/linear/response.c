#include "design/linear/response.h"

#include <gsl/gsl_linalg.h>

/* An entry of [M; C M]. */
static double stacked(const mrac_feedback_loop *loop, mrac_matrix M, size_t row, size_t column) {
    size_t n = loop->plant.A.rows;
    double sum = row < n ? MRAC_AT(M, row, column) : 0;
    for (size_t k = 0; row >= n && k < n; k++)
        sum += MRAC_AT(loop->plant.C, row - n, k) * MRAC_AT(M, k, column);
    return sum;
}

/* The input's new value arrives `late` after a tick. A delayed output is read part of the way
 * through an earlier tick. */
static void sample_input(mrac_scope *scope, mrac_response *self, size_t input, double late) {
    const mrac_feedback_loop *loop = self->loop;
    size_t n = loop->plant.A.rows;
    mrac_matrix b = {n, 1, &MRAC_AT(mrac_transpose(scope, loop->plant.B), input, 0)};
    mrac_matrix whole = {0}, part = {0}; /* their last columns are the responses to a step */
    double known = 0;
    for (size_t i = 0; i < self->from_state.rows; i++) {
        double t = i < n ? loop->period : self->output_lags[i - n] - loop->output_delays[i - n];
        if (i == 0 || t != known) {
            whole = mrac_zero_order_hold(scope, loop->plant.A, b, known = t);
            part = mrac_zero_order_hold(scope, loop->plant.A, b, fmax(t - late, 0));
        }
        for (size_t j = 0; j < n; j++)
            MRAC_AT(self->from_state, i, j) = stacked(loop, whole, i, j);
        MRAC_AT(self->from_input, i, input) = stacked(loop, part, i, n);
        MRAC_AT(self->from_earlier_input, i, input) =
            stacked(loop, whole, i, n) - stacked(loop, part, i, n);
    }
}

void mrac_response_set_delay(mrac_scope *scope, mrac_response *self, size_t input, double delay) {
    double period = self->loop->period, late = period > 0 ? fmod(delay, period) : 0;
    self->input_lags[input] = delay - late;
    if (period > 0)
        MRAC_WITH_SCRATCH(scratch, scope, sample_input(scratch, self, input, late));
}

mrac_response mrac_response_new(mrac_scope *scope, const mrac_feedback_loop *loop) {
    size_t n = loop->plant.A.rows, inputs = loop->plant.B.columns, outputs = loop->plant.C.rows;
    size_t order = n + loop->controller.A.rows, size = order + inputs;
    mrac_response self = {loop,
                          order,
                          size,
                          mrac_zeros(scope, n + outputs, n),
                          mrac_zeros(scope, n + outputs, inputs),
                          mrac_zeros(scope, n + outputs, inputs),
                          MRAC_NEW(scope, double, inputs),
                          mrac_copy_numbers(scope, loop->output_delays, outputs),
                          MRAC_NEW(scope, double complex, (size * size)),
                          MRAC_NEW(scope, double complex, size),
                          MRAC_NEW(scope, double complex, size),
                          MRAC_NEW(scope, size_t, size)};
    memcpy(self.from_state.values, loop->plant.A.values, n * n * sizeof(double));
    memcpy(self.from_state.values + n * n, loop->plant.C.values, outputs * n * sizeof(double));
    memcpy(self.from_input.values, loop->plant.B.values, n * inputs * sizeof(double));
    for (size_t j = 0; loop->period > 0 && j < outputs; j++)
        self.output_lags[j] = loop->period * ceil(loop->output_delays[j] / loop->period);
    for (size_t k = 0; k < inputs; k++)
        mrac_response_set_delay(scope, &self, k, loop->input_delays[k]);
    return self;
}

/* ---- The loop's equations, in the plant's states, the controller's states and u ---- */

/* Writes `factor` times one of the plant's rows. self->column holds each input's delay. */
static void write_row(const mrac_response *self, size_t row, double complex factor,
                      double complex one_tick, double complex *out) {
    for (size_t j = 0; j < self->order; j++)
        out[j] = j < self->from_state.columns ? factor * MRAC_AT(self->from_state, row, j) : 0;
    for (size_t k = 0; k < self->from_input.columns; k++)
        out[self->order + k] = factor * self->column[k] *
                               (MRAC_AT(self->from_input, row, k) +
                                one_tick * MRAC_AT(self->from_earlier_input, row, k));
}

/* An entry of one matrix on top of another. */
static double either(mrac_matrix top, mrac_matrix bottom, size_t row, size_t column) {
    return row < top.rows ? MRAC_AT(top, row, column) : MRAC_AT(bottom, row - top.rows, column);
}

static void write_equations(const mrac_response *self, double omega) {
    const mrac_feedback_loop *loop = self->loop;
    size_t n = loop->plant.A.rows, size = self->size;
    double complex one_tick = cexp(-I * omega * loop->period);
    memset(self->matrix, 0, size * size * sizeof *self->matrix);
    for (size_t k = 0; k < self->from_input.columns; k++)
        self->column[k] = cexp(-I * omega * self->input_lags[k]);
    for (size_t i = 0; i < size; i++) {
        double complex *equation = self->matrix + i * size;
        if (i < n)
            write_row(self, i, -1, one_tick, equation);
        equation[i] += i >= self->order ? 1 : loop->period > 0 ? conj(one_tick) : I * omega;
        for (size_t j = n; i >= n && j < self->order; j++)
            equation[j] -= either(loop->controller.A, loop->controller.C, i - n, j - n);
    }
    for (size_t j = 0; j < loop->plant.C.rows; j++) {
        write_row(self, n + j, cexp(-I * omega * self->output_lags[j]), one_tick, self->row);
        for (size_t i = n; i < size; i++) {
            double gain = either(loop->controller.B, loop->controller.D, i - n, j);
            for (size_t k = 0; k < size; k++)
                self->matrix[i * size + k] -= gain * self->row[k];
        }
    }
}

double complex mrac_response_at(const mrac_response *self, double omega) {
    size_t size = self->size;
    write_equations(self, omega);
    gsl_matrix_complex_view a = gsl_matrix_complex_view_array((double *)self->matrix, size, size);
    int sign;
    gsl_linalg_complex_LU_decomp(&a.matrix, &(gsl_permutation){size, self->pivots}, &sign);
    double complex determinant = sign;
    int exponent = 0; /* of 2, which keeps the product in range */
    for (size_t i = 0; i < size; i++) {
        int shift;
        determinant *= self->matrix[i * (size + 1)];
        frexp(fabs(creal(determinant)) + fabs(cimag(determinant)), &shift);
        determinant *= ldexp(1, -shift);
        exponent += shift;
    }
    return exponent * M_LN2 + log(cabs(determinant)) + I * carg(determinant);
}

double complex mrac_response_sensitivity(const mrac_response *self, size_t input) {
    size_t size = self->size, at = self->order + input;
    for (size_t i = 0; i < size; i++)
        self->column[i] = i == at;
    gsl_matrix_complex_view a = gsl_matrix_complex_view_array((double *)self->matrix, size, size);
    gsl_vector_complex_view b = gsl_vector_complex_view_array((double *)self->column, size);
    gsl_linalg_complex_LU_svx(&a.matrix, &(gsl_permutation){size, self->pivots}, &b.vector);
    return self->column[at];
}
