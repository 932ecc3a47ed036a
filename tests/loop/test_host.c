/* What the library leaves alone in the program that loads it. */
#include <gsl/gsl_errno.h>
#include <mrac/mrac.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static int host_errors, frames_left;

static void count_error(const char *reason, const char *file, int line, int code) {
    (void)reason, (void)file, (void)line, (void)code;
    host_errors++;
}

static mrac_model *model_of(const char *text, const mrac_catalog *catalog, mrac_error *error) {
    mrac_scenario *scenario = mrac_scenario_parse(text, strlen(text), "test", catalog, error);
    assert_non_null(scenario);
    mrac_model *model = mrac_model_new(scenario, MRAC_SAVE_METRICS, error);
    mrac_scenario_free(scenario);
    return model;
}

#define LOOP "plant: {A: -1, B: 1}\nreference: {A: -1, B: 1}\nsimulation: {duration: 1}\n"

/* A Q that is not positive definite makes GSL's Cholesky factorisation report an error. */
static void gsl_keeps_the_hosts_handler(void **state) {
    (void)state;
    mrac_error error;
    assert_null(gsl_set_error_handler(count_error));
    assert_null(model_of(LOOP "adaptation: {Q: -1}", NULL, &error));
    assert_int_equal(error.code, MRAC_BAD_INPUT);
    assert_int_equal(host_errors, 0);
    assert_true(gsl_set_error_handler(NULL) == count_error);
}

static size_t refuse(mrac_feature_setup *setup) {
    mrac_feature_refuse(setup, NULL, "is refused");
}

static size_t prepare(mrac_feature_setup *setup) {
    size_t count = setup->extent ? mrac_allocate(setup->scope, SIZE_MAX, 8) == NULL : refuse(setup);
    frames_left++;
    return count;
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)state, (void)t, (void)x, (void)r;
    phi[0] = 1;
}

static void a_failing_plugin_returns_through_its_own_frames(void **state) {
    (void)state;
    static const mrac_feature_type block = {"block", "It fails.", .prepare = prepare,
                                            .evaluate = evaluate};
    static const mrac_feature_type *const blocks[] = {&block, NULL};
    mrac_error error;
    mrac_catalog *catalog = mrac_catalog_new(&error);
    mrac_catalog_add(catalog, &(mrac_plugin){MRAC_PLUGIN_VERSION, .features = blocks}, &error);
    assert_null(model_of(LOOP "features: {block: {}}", catalog, &error));
    assert_non_null(strstr(error.message, "features.block: is refused"));
    assert_null(model_of(LOOP "features: {block: {}}\ndomain: {radius: 1}", catalog, &error));
    assert_string_equal(error.message, "out of memory");
    assert_int_equal(frames_left, 2);
    mrac_catalog_free(catalog);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gsl_keeps_the_hosts_handler),
        cmocka_unit_test(a_failing_plugin_returns_through_its_own_frames)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
