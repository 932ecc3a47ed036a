/* The errors of an approximant, and the record of a run. */
#include "approx/method.h"

void mrac_add_theory(mrac_approx *approx, const char *name, double value) {
    mrac_scope *scope = &approx->model.scope;
    const char *path = mrac_format(scope, "theory/%s", name);
    mrac_record_add(scope, &approx->model.info.constants, path, NULL, &value);
}

void mrac_add_metric(mrac_approx *approx, const char *name) {
    mrac_record_add_scalar(&approx->model.scope, &approx->model.info.layout, "metrics", name);
}

double *mrac_approx_metric(const mrac_approx_runner *runner, const char *name) {
    return mrac_record_member(&runner->runner.record, "metrics", name);
}

double mrac_distance(const mrac_approx *approx, const double *a, const double *b) {
    size_t count = approx->test.points.inner;
    return sqrt(mrac_squared_distance(a, b, count * approx->target.outputs) / (double)count);
}

double *mrac_tabulate(mrac_scope *scope, const mrac_approx *approx, mrac_approximant *approximant,
                      const void *context) {
    double *values = MRAC_NEW(scope, double, approx->test.points.inner);
    for (size_t k = 0; k < approx->test.points.inner; k++) {
        mrac_poll(scope);
        approximant(context, mrac_point(&approx->test.points, k), &values[k]);
    }
    return values;
}

typedef struct {
    mrac_approx_runner *runner;
    mrac_approximant *approximant;
    const void *context;
    double *values; /* [outputs] */
} comparison;

static double error_at(void *context, const double *y) {
    const comparison *c = context;
    mrac_poll(&c->runner->runner.scope);
    const double *f = mrac_target_value(&c->runner->runner.scope, &c->runner->target, y);
    c->approximant(c->context, y, c->values);
    return sqrt(mrac_squared_distance(f, c->values, c->runner->target.outputs));
}

const double *mrac_measure(mrac_scope *scope, mrac_approx_runner *runner,
                           mrac_approximant *approximant, const void *context) {
    const mrac_approx *approx = runner->approx;
    mrac_record *record = &runner->runner.record;
    mrac_matrix f = approx->test.f;
    double *values, *errors;
    MRAC_NEW_ARRAYS(scope, f.rows * f.columns, &values, &errors);
    for (size_t k = 0, at = 0; k < f.rows; k++, at += f.columns) {
        mrac_poll(scope);
        approximant(context, mrac_point(&approx->test.points, k), values + at);
        errors[k] = sqrt(mrac_squared_distance(f.values + at, values + at, f.columns));
    }
    double l2 = mrac_distance(approx, f.values, values);
    record->status = isfinite(l2) ? MRAC_DONE : MRAC_FAILED;
    if (!isfinite(l2)) {
        strcpy(record->cause, "the approximant is not finite somewhere in the domain");
        return values;
    }
    comparison c = {runner, approximant, context, MRAC_NEW(scope, double, f.columns)};
    mrac_landscape landscape = {error_at, &c, approx->target.dimension};
    *mrac_approx_metric(runner, "l2_error") = l2;
    *mrac_approx_metric(runner, "sup_error") =
        mrac_highest(scope, &landscape, &approx->test.points, errors, 8);
    return values;
}

/* In the units of x, as the closed loop stores its network. */
static void store_layer(const mrac_layer *layer, const double *extent, const mrac_record *record) {
    size_t n = layer->dimension;
    double *shift = mrac_record_values(record, "shift");
    double *theta = mrac_record_values(record, "theta");
    double *weights = mrac_record_values(record, "network/weights");
    for (size_t i = 0; i <= n; i++)
        shift[i] = layer->shift[i] / (i ? extent[i - 1] : 1);
    if (!theta)
        return;
    memcpy(theta, shift, (1 + n) * sizeof *theta);
    memcpy(theta + 1 + n, layer->coefficients, layer->width * sizeof *theta);
    mrac_network_export(&(mrac_network){layer->network, layer->ridges}, weights,
                        mrac_record_values(record, "network/biases"));
    for (size_t k = 0; k < layer->width * n; k++)
        weights[k] /= extent[k % n];
}

/* The sum of |c_j| sharpness (|w_j| + |b_j|). */
static double path_norm(const mrac_layer *layer) {
    double sum = 0;
    for (size_t j = 0; j < layer->width; j++) {
        double length = 0, bias = MRAC_RIDGE_AT(&layer->ridges, layer->dimension, j);
        for (size_t i = 0; i < layer->dimension; i++)
            length = hypot(length, MRAC_RIDGE_AT(&layer->ridges, i, j));
        sum += fabs(layer->coefficients[j]) * (length + fabs(bias));
    }
    return sum;
}

const double *mrac_measure_layer(mrac_scope *scope, mrac_approx_runner *runner,
                                 const mrac_layer *layer) {
    *mrac_approx_metric(runner, "coefficient_sum") =
        mrac_absolute_sum(layer->coefficients, layer->width);
    *mrac_approx_metric(runner, "path_norm") = path_norm(layer);
    store_layer(layer, runner->target.extent, &runner->runner.record);
    mrac_layer active = mrac_layer_copy(scope, layer); /* most mollified coefficients are zero */
    return mrac_measure(scope, runner, mrac_layer_evaluate, &active);
}
