#include "control/actuator.h"

#include "scenario/maxima.h"
#include "scenario/reader.h"

#include <math.h>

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

mrac_actuator mrac_actuator_read(mrac_scope *scope, const mrac_actuator_spec *spec, size_t inputs) {
    mrac_actuator actuator = {.direct = 1};
    if (spec->limit.rows)
        actuator.limit = mrac_as_each(scope, spec->limit, inputs, "actuator.limit");
    if (!spec->numerator.rows && !spec->denominator.rows)
        return actuator;
    polynomial top = read_polynomial(scope, spec->numerator, "actuator.numerator");
    polynomial bottom = read_polynomial(scope, spec->denominator, "actuator.denominator");
    if (top.degree > bottom.degree)
        mrac_refuse(
            scope, "actuator.numerator",
            "has degree %zu, above the denominator's %zu; the transfer function must be proper",
            top.degree, bottom.degree);
    realise(scope, top, bottom, &actuator);
    return actuator;
}
