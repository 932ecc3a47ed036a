/* Models that repeat each run with the input delayed or scaled, to see whether the loop fails. */
#include "analysis/column.h"
#include "base/model.h"
#include "scenario/reader.h"
#include "study/edits.h"
#include "study/search.h"
#include <math.h>
#include <mrac/study.h>
#include <string.h>

/* A run oscillates if u varies this many times more in its last quarter than the undisturbed run's.
 * The share of that run's whole variation keeps a loop that has settled from counting as one. */
#define OSCILLATION_RATIO 3.0
#define OSCILLATION_FLOOR 0.01

/* An adaptive loop can go unstable, learn from the swings and be calm again by the last quarter.
 * Such a burst shows in the peak of u, which a stable linear loop hardly doubles at its margin. */
#define BURST_RATIO 3.0

/* A margin is bracketed by doubling, and then halved down to this relative width. */
#define MARGIN_TOLERANCE 0.002

/* Delays as shares of the duration. The first is tried first. Shorter than the second, a run would
 * take a million steps; longer than the third, it would be over before the delay showed. */
#define FIRST_DELAY 0x1p-11
#define SHORTEST_DELAY 0x1p-18
#define LONGEST_DELAY 0x1p-2

/* Factors on the input are tried up to 42 dB. */
#define LARGEST_FACTOR 128.0

/* The delays that one search can try: ten to bracket the margin, and nine to narrow it. */
enum { MAX_PROBES = 20 };

typedef struct {
    mrac_model base;
    const mrac_model *undisturbed, *perturbed;
    double own_delay, own_gain; /* the scenario's own perturbation, which the trials add to */
    double duration;
    double delay; /* the one to survive; 0 to find the margins */
} margin_model;

typedef struct {
    mrac_runner base;
    mrac_runner *undisturbed, *perturbed;
    uint64_t seed;
    size_t probes;         /* the delays that have been tried for this seed */
    double most_variation; /* in the last quarter, without oscillating */
    double most_control;   /* without bursting */
} margin_runner;

static const margin_model *model_of(const margin_runner *runner) {
    return (const margin_model *)runner->base.model;
}

static bool cancelled(void *context) {
    const mrac_scope *scope = context;
    return scope->cancelled && scope->cancelled(scope->context);
}

static void free_runner(void *runner) {
    mrac_runner_free(runner);
}

static mrac_runner *inner_runner(mrac_scope *scope, const mrac_model *model) {
    mrac_runner *runner = mrac_runner_new(model, scope->error);
    if (!runner)
        mrac_rethrow(scope);
    mrac_runner_watch(runner, cancelled, scope);
    return mrac_own(scope, runner, free_runner);
}

static void start(mrac_runner *base) {
    margin_runner *runner = (margin_runner *)base;
    runner->undisturbed = inner_runner(&base->scope, model_of(runner)->undisturbed);
    runner->perturbed = inner_runner(&base->scope, model_of(runner)->perturbed);
}

static const mrac_record *run_on(margin_runner *runner, mrac_runner *inner) {
    const mrac_record *record = mrac_run(inner, runner->seed, runner->base.scope.error);
    if (!record)
        mrac_rethrow(&runner->base.scope);
    return record;
}

static bool is_sound(const mrac_record *record) {
    for (size_t i = 0; i < record->count; i++)
        if (mrac_is_condition(&record->arrays[i]) && record->arrays[i].values[0] != 1)
            return false;
    return record->status == MRAC_DONE;
}

static double tail_variation(const mrac_record *record) {
    return *mrac_record_values(record, "metrics/control_variation_tail");
}

static double peak_control(const mrac_record *record) {
    return *mrac_record_values(record, "metrics/max_control");
}

/* A factor alone scales the command or what the plant gets, so a burst must show in both. */
static bool survives(margin_runner *runner, double delay, double factor) {
    const margin_model *model = model_of(runner);
    mrac_runner_perturb(runner->perturbed, model->own_delay + delay, model->own_gain * factor);
    const mrac_record *record = run_on(runner, runner->perturbed);
    return is_sound(record) && factor * tail_variation(record) <= runner->most_variation &&
           fmin(1, factor) * peak_control(record) <= runner->most_control;
}

/* ---- The margins. Each is the size of a perturbation, and the loop survives the small ones. ----
 */

typedef bool survival_test(margin_runner *runner, double size);

static bool survives_delay(margin_runner *runner, double delay) {
    bool survived = survives(runner, delay, 1);
    if (runner->probes < MAX_PROBES) {
        mrac_record_values(&runner->base.record, "probes/delay")[runner->probes] = delay;
        mrac_record_values(&runner->base.record, "probes/rms_error")[runner->probes++] =
            *mrac_record_values(&runner->perturbed->record, "metrics/rms_error");
    }
    return survived;
}

static bool survives_more_gain(margin_runner *runner, double factor) {
    return survives(runner, 0, factor);
}

static bool survives_less_gain(margin_runner *runner, double divisor) {
    return survives(runner, 0, 1 / divisor);
}

/* The largest size that was survived, between one that was and one that was not. */
static double bisect(margin_runner *runner, survival_test *test, double safe, double fatal) {
    while (fatal > safe * (1 + MARGIN_TOLERANCE)) {
        double middle = sqrt(safe * fatal);
        *(test(runner, middle) ? &safe : &fatal) = middle;
    }
    return safe;
}

/* The first failure above `safe`, or infinity if there is none up to `most`. */
static double margin_above(margin_runner *runner, survival_test *test, double safe, double most) {
    while (safe < most) {
        if (!test(runner, 2 * safe))
            return bisect(runner, test, safe, 2 * safe);
        safe *= 2;
    }
    return INFINITY;
}

static double delay_margin(margin_runner *runner) {
    double duration = model_of(runner)->duration, fatal = FIRST_DELAY * duration;
    if (survives_delay(runner, fatal))
        return margin_above(runner, survives_delay, fatal, LONGEST_DELAY * duration);
    while (fatal > SHORTEST_DELAY * duration) {
        if (survives_delay(runner, fatal / 2))
            return bisect(runner, survives_delay, fatal / 2, fatal);
        fatal /= 2;
    }
    return 0;
}

static void store(margin_runner *runner, const char *name, double value) {
    *mrac_record_values(&runner->base.record, name) = value;
}

/* A loop that fails undisturbed has no margin. */
static void find_margins(margin_runner *runner, bool sound) {
    store(runner, "metrics/delay_margin", sound ? delay_margin(runner) : 0);
    store(runner, "metrics/gain_margin_up",
          sound ? margin_above(runner, survives_more_gain, 1, LARGEST_FACTOR) : 1);
    store(runner, "metrics/gain_margin_down",
          sound ? 1 / margin_above(runner, survives_less_gain, 1, LARGEST_FACTOR) : 1);
}

/* The undisturbed run's arrays come first in `record`. */
static void copy_run(mrac_record *record, const mrac_record *run) {
    mrac_record own = *record;
    for (size_t i = 0; i < run->count; i++)
        memcpy(own.arrays[i].values, run->arrays[i].values,
               mrac_array_size(&run->arrays[i]) * sizeof(double));
    *record = *run;
    record->count = own.count;
    record->arrays = own.arrays;
}

/* A loop may survive and yet track badly, so its metrics with the delay are kept too. */
static void test_delay(margin_runner *runner, bool sound) {
    bool survived = survives(runner, model_of(runner)->delay, 1);
    store(runner, MRAC_SURVIVES_DELAY, sound && survived);
    const mrac_record *delayed = &runner->perturbed->record;
    const mrac_record *own = &runner->base.record;
    for (size_t i = runner->undisturbed->record.count; i < own->count; i++) {
        const char *name = mrac_name_under(MRAC_DELAYED, &own->arrays[i]);
        if (name && delayed->status == MRAC_DONE)
            memcpy(own->arrays[i].values, mrac_record_values(delayed, name),
                   mrac_array_size(&own->arrays[i]) * sizeof(double));
    }
}

static void run(mrac_runner *base, uint64_t seed) {
    margin_runner *runner = (margin_runner *)base;
    runner->seed = seed;
    runner->probes = 0;
    const mrac_record *plain = run_on(runner, runner->undisturbed);
    copy_run(&base->record, plain);
    runner->most_variation =
        OSCILLATION_RATIO * tail_variation(plain) +
        OSCILLATION_FLOOR * *mrac_record_values(plain, "metrics/control_variation");
    runner->most_control = BURST_RATIO * peak_control(plain);
    if (model_of(runner)->delay > 0)
        test_delay(runner, is_sound(plain));
    else
        find_margins(runner, is_sound(plain));
}

static void check_seed(mrac_scope *scope, const mrac_model *model, uint64_t seed) {
    if (mrac_model_check_seed(((const margin_model *)model)->undisturbed, seed, scope->error))
        mrac_rethrow(scope);
}

static const mrac_model_kind margin_kind = {sizeof(margin_runner), start, run, NULL, check_seed};

/* ---- The model ---- */

typedef struct {
    const mrac_scenario *scenario;
    mrac_save save;
    double delay;
} request;

static const mrac_model *inner_model(mrac_scope *scope, const mrac_scenario *scenario,
                                     mrac_save save) {
    mrac_model *model = mrac_model_new(scenario, save, scope->error);
    if (!model)
        mrac_rethrow(scope);
    return mrac_own(scope, model, mrac_object_free);
}

static double number_at(mrac_scope *scope, const char *path, double fallback) {
    const mrac_node *node = mrac_node_find(scope->root, path);
    return node && node->kind != MRAC_EMPTY
               ? mrac_read_number(scope, mrac_symbols_new(scope, NULL), node, path)
               : fallback;
}

static mrac_record margin_layout(mrac_scope *scope, const mrac_record *plain) {
    static const mrac_array margins[] = {{"metrics/delay_margin"},
                                         {"metrics/gain_margin_up"},
                                         {"metrics/gain_margin_down"},
                                         {"probes/delay", 1, {MAX_PROBES}, {"probe"}},
                                         {"probes/rms_error", 1, {MAX_PROBES}, {"probe"}}};
    for (size_t i = 0; i < MRAC_LENGTH(margins); i++)
        if (mrac_record_find(plain, margins[i].name))
            mrac_refuse(scope, "metrics", "mrac margin needs the name %s; choose another",
                        mrac_metric_name(&margins[i]));
    return mrac_record_joined(scope, plain, margins, MRAC_LENGTH(margins));
}

static mrac_record delay_test_layout(mrac_scope *scope, const mrac_record *plain) {
    mrac_array *more = MRAC_NEW(scope, mrac_array, plain->count + 1);
    size_t count = 0;
    more[count++].name = MRAC_SURVIVES_DELAY;
    for (size_t i = 0; i < plain->count; i++)
        if (mrac_name_under(MRAC_METRICS, &plain->arrays[i])) {
            more[count] = plain->arrays[i];
            more[count++].name = mrac_format(scope, MRAC_DELAYED "%s", plain->arrays[i].name);
        }
    return mrac_record_joined(scope, plain, more, count);
}

/* The undisturbed run has a model of its own, so that it gives the same bits as `mrac run`. */
static void build(mrac_scope *scope, void *context) {
    margin_model *model = (margin_model *)scope;
    const request *asked = context;
    model->undisturbed = inner_model(scope, asked->scenario, asked->save);
    scope->root = model->undisturbed->scope.root;
    model->own_delay = number_at(scope, "perturbation.delay", 0);
    model->own_gain = number_at(scope, "perturbation.gain", 1);
    model->duration = number_at(scope, "simulation.duration", NAN);
    model->delay = asked->delay;
    mrac_scenario *scenario = mrac_copy_scenario(scope, asked->scenario);
    mrac_set(scope, scenario, "perturbation.delay",
             mrac_decimal(scope, model->own_delay + asked->delay));
    model->perturbed = inner_model(scope, scenario, MRAC_SAVE_METRICS);
    mrac_model_info *info = &model->base.info;
    *info = model->undisturbed->info;
    info->layout = (asked->delay > 0 ? delay_test_layout : margin_layout)(scope, &info->layout);
    model->base.kind = &margin_kind;
    model->base.save = asked->save;
}

mrac_model *mrac_margin_new(const mrac_scenario *scenario, mrac_save save, mrac_error *error) {
    return mrac_object_new(sizeof(margin_model), error, build, &(request){scenario, save, 0});
}

mrac_model *mrac_delay_test_new(const mrac_scenario *scenario, mrac_save save, double delay,
                                mrac_error *error) {
    if (delay > 0 && isfinite(delay))
        return mrac_object_new(sizeof(margin_model), error, build,
                               &(request){scenario, save, delay});
    mrac_set_error(error, MRAC_BAD_INPUT, "the delay to survive must be a time above 0");
    return NULL;
}
