/* Nothing is allocated while a run steps. A feature block of the test's own reads the count of
 * allocations at the first and the last evaluation after the start. */
#include <errno.h>
#include <mrac/mrac.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <sundials/sundials_config.h>

/* SUNDIALS 7 allocates the text of an error, such as the one with which Adams gives way to BDF. */
enum { ALLOWED = SUNDIALS_VERSION_MAJOR >= 7 ? 2 : 0 };

static size_t allocations, at_first, at_last, evaluations;

#ifdef SANITIZED
/* AddressSanitizer owns malloc, and calls this on each allocation. */
void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    allocations++;
}
#else
/* These take the place of glibc's functions in every library of the process. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    allocations++;
    return __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    allocations++;
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
#endif

static size_t prepare(mrac_feature_setup *setup) {
    setup->time_varying = true;
    return 1;
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)state, (void)x, (void)r;
    if (t > 0 && evaluations++ == 0)
        at_first = allocations;
    at_last = allocations;
    phi[0] = 1;
}

static const mrac_feature_type probe = {
    .name = "probe", .help = "A bias that counts.", .prepare = prepare, .evaluate = evaluate};
static const mrac_plugin table = {.version = MRAC_PLUGIN_VERSION,
                                  .features = (const mrac_feature_type *const[]){&probe, NULL}};

static const char common[] =
    "plant: {A: [[0, 1], [0, 0]], B: [0, 1], f: '0.8 + x1*abs(x2)', x0: [1, 0]}\n"
    "reference: {A: [[0, 1], [-4, -2.8]], B: [0, 4]}\n"
    "command: [{type: square, period: 2}, {type: pulse, amplitude: 20, start: 2, end: 3},\n"
    "          {type: expression, value: 't > 1.5'}]\n"
    "disturbance: [{type: noise, bandwidth: 3, input: 1}]\n"
    "domain: {radius: 4}\n"
    "simulation: {duration: 5, sample: 0.1}\n";

static void steps_without_allocating(void **state) {
    char text[1024];
    int length = snprintf(text, sizeof text, "%s%s", common, (const char *)*state);
    mrac_error error;
    mrac_catalog *catalog = mrac_catalog_new(&error);
    assert_int_equal(mrac_catalog_add(catalog, &table, &error), MRAC_OK);
    mrac_scenario *scenario = mrac_scenario_parse(text, (size_t)length, "test", catalog, &error);
    mrac_model *model = scenario ? mrac_model_new(scenario, MRAC_SAVE_WEIGHTS, &error) : NULL;
    if (!model)
        fail_msg("%s", error.message);
    size_t before = allocations;
    mrac_runner *runner = mrac_runner_new(model, &error);
    assert_true(allocations > before);
    evaluations = 0;
    assert_int_equal(mrac_run(runner, 0, &error)->status, MRAC_DONE);
    assert_true(evaluations > 100);
    assert_true(at_last - at_first <= ALLOWED);
    mrac_runner_free(runner);
    mrac_model_free(model);
    mrac_scenario_free(scenario);
    mrac_catalog_free(catalog);
}

#define CASE(title, text)                                                                          \
    { .name = (title), .test_func = steps_without_allocating, .initial_state = (text) }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("narrow", "features: {probe: {}}\nadaptation: {gain: 10}"),
        CASE("wide, then projected", "features: {probe: {}, network: {width: 256}}\n"
                                     "adaptation: {gain: 100, projection: {bound: 3}}"),
        CASE("stiff", "features: {probe: {}, network: {width: 64, activation: relu}}\n"
                      "adaptation: {gain: 10}\nactuator: {numerator: 1e5, denominator: [1, 1e5]}"),
        CASE("every law and block",
             "features: {probe: {}, bias: {}, state: {}, command: {}, expressions: {terms: x1*t},\n"
             "           polynomial: {degree: 2}, rbf: {grid: 3}}\n"
             "adaptation: {gain: 10, sigma: 0.1, hedge: true, freeze_at: 4, composite: {gain: 1},\n"
             "             concurrent: {gain: 0.1, size: 5}}")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
