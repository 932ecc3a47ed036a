/* The parts of the theory that no command shows on their own. */
#include "approx/path_norm.h"
#include "approx/theorems.h"
#include "base/random.h"

#include <cmocka.h>
#include <gsl/gsl_integration.h>

static double mollifier(double s, void *lambda) {
    return exp(mrac_log_mollifier(*(double *)lambda, s));
}

static void the_mollifier_integrates_to_one(void **unused) {
    (void)unused;
    double lambdas[] = {0.1, 1, 2, 37.5}, mass, error;
    gsl_integration_workspace *work = gsl_integration_workspace_alloc(100);
    for (size_t i = 0; i < MRAC_LENGTH(lambdas); i++) {
        gsl_function function = {mollifier, &lambdas[i]};
        gsl_integration_qag(&function, -1.5 / lambdas[i], 1.5 / lambdas[i], 1e-13, 0, 100,
                            GSL_INTEG_GAUSS61, work, &mass, &error);
        assert_true(fabs(mass - 1) < 1e-12);
        assert_true(mollifier(1 / lambdas[i], &lambdas[i]) == 0);
    }
    gsl_integration_workspace_free(work);
}

static void check_gradient(mrac_scope *scope, void *context) {
    enum { WIDTH = 7, SAMPLES = 21 };
    size_t n = *(size_t *)context, count = WIDTH * (n + 2);
    uint64_t stream = mrac_stream(n, "gradient"), drawn = 0;
    mrac_training t = mrac_training_new(scope, n, WIDTH, SAMPLES);
    t.penalty = 0.3;
    for (size_t k = 0; k < SAMPLES; k++) {
        t.labels[k] = mrac_normal(stream, drawn++);
        for (size_t i = 0; i <= n; i++)
            t.inputs[i * t.stride + k] = i < n ? mrac_normal(stream, drawn++) : 1;
    }
    for (size_t k = 0; k < count; k++)
        t.units[k] = mrac_normal(stream, drawn++);
    mrac_training_objective(&t);
    const double *gradient = mrac_copy_numbers(scope, t.gradient, count), step = 1e-6;
    for (size_t k = 0; k < count; k++) {
        t.units[k] += step;
        double above = mrac_training_objective(&t);
        t.units[k] -= 2 * step;
        double below = mrac_training_objective(&t);
        t.units[k] += step;
        assert_true(fabs((above - below) / (2 * step) - gradient[k]) < 1e-6);
    }
}

static void the_gradient_of_training_matches_finite_differences(void **unused) {
    (void)unused;
    for (size_t dimension = 1; dimension <= 8; dimension++) {
        mrac_scope scope = {0};
        mrac_error error;
        assert_int_equal(MRAC_TRY(&scope, &error, check_gradient(&scope, &dimension)), MRAC_OK);
        mrac_scope_clear(&scope);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mollifier_integrates_to_one),
        cmocka_unit_test(the_gradient_of_training_matches_finite_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
