/* What every registered plant, activation and feature block has to do. The arguments are plug-ins
 * to load first, so this also checks one of your own. */
#include <math.h>
#include <mrac/mrac.h>
#include <mrac/shipped.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define EACH(type, item, list) for (const type *const *item = entries->list; *(item); (item)++)
#define REQUIRE(name, condition)                                                                   \
    if (!(condition))                                                                              \
    fail_msg("%s: %s", (name), #condition)

static mrac_catalog *catalog;
static const mrac_plugin *entries;

static const char loop[] = "plant: {model: wing_rock}\n"
                           "reference: {A: [[0, 1], [-4, -2.8]], B: [0, 4]}\n"
                           "command: [{type: sine, omega: 2}]\n"
                           "domain: {radius: 4}\n"
                           "adaptation: {gain: 20}\n"
                           "simulation: {duration: 2, sample: 0.1}\n";

static void check_description(const char *name, const char *help, const mrac_key *keys,
                              size_t size) {
    REQUIRE(name, *name && strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == strlen(name));
    REQUIRE(name, help && *help);
    for (const mrac_key *key = keys; key && key->name; key++) {
        REQUIRE(key->name, key->help && *key->help);
        REQUIRE(key->name, key->offset < size);
        for (const mrac_key *other = keys; other < key; other++)
            REQUIRE(key->name, strcmp(key->name, other->name) != 0 && key->offset != other->offset);
    }
}

static double error_of_run(const char *name, mrac_runner *runner, uint64_t seed) {
    mrac_error error;
    const mrac_record *record = mrac_run(runner, seed, &error);
    REQUIRE(name, record && record->status == MRAC_DONE);
    return mrac_record_find(record, "metrics/rms_error")->values[0];
}

/* Runs `loop` with pairs of keys and values set. No run may leave a trace in the next one. */
static double run_with(const char *name, const char *const *edits) {
    mrac_error error;
    mrac_scenario *scenario = mrac_scenario_parse(loop, strlen(loop), name, catalog, &error);
    for (; *edits; edits += 2)
        REQUIRE(error.message, mrac_scenario_set(scenario, edits[0], edits[1], &error) == MRAC_OK);
    mrac_model *model = mrac_model_new(scenario, MRAC_SAVE_METRICS, &error);
    REQUIRE(error.message, model);
    mrac_runner *runner = mrac_runner_new(model, &error);
    double first = error_of_run(name, runner, 1);
    REQUIRE(name, isfinite(error_of_run(name, runner, 2)));
    REQUIRE(name, error_of_run(name, runner, 1) == first);
    mrac_runner_free(runner);
    mrac_model_free(model);
    mrac_scenario_free(scenario);
    return first;
}

static void check_adapts(const char *name, const char *features) {
    double fixed = run_with(name, (const char *[]){NULL});
    REQUIRE(name, run_with(name, (const char *[]){"features", features, NULL}) != fixed);
}

/* The plant under LQR, with no command, from an initial state off its reference's. */
static void check_regulates(const mrac_plant_type *plant) {
    char given[256] = "", reference[256] = "";
    char zeros[128] = "0", start[128] = "0.01";
    for (size_t i = 1; i < plant->states; i++) {
        snprintf(zeros + strlen(zeros), sizeof zeros - strlen(zeros), ", 0");
        snprintf(start + strlen(start), sizeof start - strlen(start), ", 0.01");
    }
    snprintf(given, sizeof given, "{model: %s, x0: [%s], Bc: [%s]}", plant->name, start, zeros);
    snprintf(reference, sizeof reference, "{lqr: {Q: 1}, B: [%s], x0: [%s]}", zeros, zeros);
    const char *edits[] = {"plant", given, "reference", reference, "features", "{state: {}}", NULL};
    REQUIRE(plant->name, run_with(plant->name, edits) > 0);
}

static void shipped_plants(void **state) {
    (void)state;
    mrac_error error;
    const mrac_plant_type *const *shipped = mrac_shipped_plants(catalog, &error);
    REQUIRE(error.message, shipped && *shipped);
    for (; *shipped; shipped++) {
        check_description((*shipped)->name, (*shipped)->help, NULL, 0);
        for (const mrac_key *key = (*shipped)->keys; key->name; key++)
            REQUIRE(key->name, key->help && key->fallback);
        check_regulates(*shipped);
    }
}

static void plants(void **state) {
    (void)state;
    EACH (mrac_plant_type, item, plants) {
        const mrac_plant_type *plant = *item;
        check_description(plant->name, plant->help, plant->keys, plant->settings_size);
        for (const mrac_key *key = plant->keys; key && key->name; key++)
            REQUIRE(key->name, key->fallback);
        check_regulates(plant);
    }
}

static double sigma(const mrac_activation_type *type, double z, double scale, size_t lane) {
    _Alignas(64) double values[24] = {0};
    values[lane] = z;
    values[16] = 42;
    type->apply(values, 16, type->alpha, scale);
    REQUIRE(type->name, values[16] == 42);
    return values[lane];
}

static void check_values(const mrac_activation_type *type) {
    for (size_t i = 0; i < 200; i++) {
        double z = ldexp(mrac_normal(0, i), (int)i / 4 - 20), value = sigma(type, z, 1, 0);
        double slack = 1e-12 * (1 + fabs(value));
        REQUIRE(type->name, isfinite(value) && sigma(type, z, 1, i % 16) == value);
        REQUIRE(type->name, fabs(sigma(type, z, 0.3, 0) - 0.3 * value) < slack);
        if (type->periodic && fabs(z) < 100)
            REQUIRE(type->name, fabs(sigma(type, z + 2 * M_PI, 1, 0) - value) < slack);
    }
}

/* A jump shows in the first difference at 0, and a kink in the second. */
static void check_smoothness(const mrac_activation_type *type) {
    const double h = 1e-4;
    double left = sigma(type, -h, 1, 0), middle = sigma(type, 0, 1, 0),
           right = sigma(type, h, 1, 0);
    REQUIRE(type->name, (fabs(right - left) > 100 * h) == (type->smoothness == MRAC_JUMPING));
    if (type->smoothness == MRAC_SMOOTH)
        REQUIRE(type->name, fabs(left - 2 * middle + right) < 100 * h * h);
}

static void activations(void **state) {
    (void)state;
    EACH (mrac_activation_type, item, activations) {
        const char *name = (*item)->name;
        char features[128];
        check_description(name, (*item)->help, NULL, 0);
        check_values(*item);
        check_smoothness(*item);
        snprintf(features, sizeof features, "{network: {width: 13, activation: %s}}", name);
        check_adapts(name, features);
    }
}

/* Values for the keys that have no default. */
static const char *settings_of(const char *name) {
    static const char *const known[][2] = {{"expressions", "terms: x1*x2"},
                                           {"polynomial", "degree: 2"},
                                           {"rbf", "centres: 9"},
                                           {"network", "width: 9"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i][0]) == 0)
            return known[i][1];
    return "";
}

static void feature_blocks(void **state) {
    (void)state;
    EACH (mrac_feature_type, item, features) {
        const char *name = (*item)->name;
        char features[128];
        check_description(name, (*item)->help, (*item)->keys, (*item)->settings_size);
        snprintf(features, sizeof features, "{%s: {%s}}", name, settings_of(name));
        check_adapts(name, features);
    }
}

int main(int argc, char **argv) {
    mrac_error error;
    catalog = mrac_catalog_new(&error);
    for (int i = 1; i < argc; i++)
        if (mrac_catalog_load(catalog, argv[i], &error) != MRAC_OK) {
            fprintf(stderr, "%s\n", error.message);
            return EXIT_FAILURE;
        }
    entries = mrac_catalog_entries(catalog);
    const struct CMUnitTest tests[] = {cmocka_unit_test(shipped_plants), cmocka_unit_test(plants),
                                       cmocka_unit_test(activations),
                                       cmocka_unit_test(feature_blocks)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mrac_catalog_free(catalog);
    return failures;
}
