/* Models that repeat each run with the input delayed or scaled, to see if the loop survives. */
#include "catalog/catalog.h"
#include "study/survival.h"
#include <mrac/linear.h>
#include <mrac/study.h>

/* A scan rises in steps of 3 dB until the loop fails. */
#define STEP M_SQRT2

/* Its last step is then bisected to this relative width. A run shows stability less sharply than it
 * shows a requirement. */
#define REQUIREMENT_TOLERANCE 0.002
#define STABILITY_TOLERANCE 0.006

/* Delays as shares of the duration. The first is tried first. Shorter than the second, a run would
 * take a million steps; longer than the third, it would be over before the delay showed. */
#define FIRST_DELAY 0x1p-11
#define SHORTEST_DELAY 0x1p-18
#define LONGEST_DELAY 0x1p-2

/* A required delay is divided into this many equal steps, and each must be survived. */
enum { DELAY_STEPS = 4 };

/* A limit cycle against the limiter or the projection takes a hundred times the steps of a calm
 * run. A search's first test gives up at this factor, which errs on the safe side. */
enum { CYCLE_STEP_FACTOR = 20 };

/* Factors on the input are tried up to 42 dB. */
#define LARGEST_FACTOR 128.0

/* The delays that one search can try: 20 to bracket the margin, and 12 to narrow it. */
enum { MAX_PROBES = 32 };

typedef enum { FIND_MARGINS, TEST_UP_TO_DELAY, TEST_AT_DELAY } task;

/* What is done to the input, in the order of the three margins. */
typedef enum { DELAY, FACTOR, DIVISOR, MARGINS } disturbance;

typedef struct {
    mrac_model base;
    const mrac_model *undisturbed;
    mrac_survival_model survival;
    task purpose;
    double delay;                /* the one to survive */
    mrac_calm_run calm;          /* for TEST_AT_DELAY */
    mrac_input_margins expected; /* the least margins of the fixed linear loop */
} margin_model;

typedef struct {
    mrac_runner base;
    const margin_model *model;
    mrac_runner *undisturbed; /* NULL if a trial's score has all that is needed of its run */
    mrac_perturbation own;    /* the scenario's, as the seed drew it */
    mrac_survival_test test;
    uint64_t seed;
} margin_runner;

static void start(mrac_runner *base) {
    margin_runner *runner = (margin_runner *)base;
    runner->model = (const margin_model *)base->model;
    if (runner->model->purpose != TEST_AT_DELAY || runner->model->survival.design->perturbed)
        runner->undisturbed = mrac_inner_runner(&base->scope, runner->model->undisturbed);
    runner->test = mrac_survival_test_new(&base->scope, &runner->model->survival);
}

/* ---- The margins. Each is the size of a disturbance, and the loop survives small ones. ---- */

/* The delay or the factor comes on top of the scenario's own perturbation. */
static const mrac_record *run_disturbed(margin_runner *runner, disturbance kind, double size) {
    mrac_perturbation all = runner->own;
    if (kind == DELAY)
        all.delay += size;
    else
        all.gain *= kind == FACTOR ? size : 1 / size;
    const mrac_record *record = mrac_survival_run(&runner->test, runner->seed, all);
    double *delays =
        kind == DELAY ? mrac_record_values(&runner->base.record, "probes/delay") : NULL;
    for (size_t k = 0; delays && k < MAX_PROBES; k++)
        if (isnan(delays[k]) || delays[k] == size) {
            delays[k] = size;
            mrac_record_values(&runner->base.record, "probes/rms_error")[k] =
                *mrac_record_values(record, "metrics/rms_error");
            break;
        }
    return record;
}

static mrac_survival outcome_at(margin_runner *runner, disturbance kind, double size) {
    run_disturbed(runner, kind, size);
    return mrac_survival_judge(&runner->test);
}

static mrac_survival undisturbed_outcome(margin_runner *runner) {
    mrac_survival outcome = mrac_survival_of_record(&runner->undisturbed->record);
    return outcome == MRAC_SURVIVES ? outcome_at(runner, FACTOR, 1) : outcome;
}

typedef struct {
    double safe, fatal;     /* the largest size that was survived, and the next that was not */
    mrac_survival ended_by; /* the rule that the latter broke */
} margin;

/* Without `twins`, stability goes untested. */
static margin bisect(margin_runner *runner, disturbance kind, margin found, bool twins) {
    while (found.fatal > found.safe * (1 + (twins ? STABILITY_TOLERANCE : REQUIREMENT_TOLERANCE))) {
        double middle = sqrt(found.safe * found.fatal);
        mrac_survival outcome = twins
                                    ? outcome_at(runner, kind, middle)
                                    : mrac_survival_of_record(run_disturbed(runner, kind, middle));
        found = outcome == MRAC_SURVIVES ? (margin){middle, found.fatal, found.ended_by}
                                         : (margin){found.safe, middle, outcome};
    }
    return found;
}

/* A requirement mostly breaks before stability is lost. Its edge takes one run for each trial, and
 * needs a twin only at the end. */
static margin narrow(margin_runner *runner, disturbance kind, margin found) {
    if (found.ended_by >= MRAC_BREAKS_REQUIREMENT) {
        margin edge = bisect(runner, kind, found, false);
        mrac_survival outcome = outcome_at(runner, kind, edge.safe);
        if (outcome == MRAC_SURVIVES)
            return edge;
        found = (margin){found.safe, edge.safe, outcome};
    }
    return bisect(runner, kind, found, true);
}

/* The first failure above `safe`, or infinity if there is none up to `most`. A band of instability
 * can be narrower than a step, so the scan also tries just beyond the `expected` margin. */
static margin scan(margin_runner *runner, disturbance kind, double safe, double most,
                   double expected) {
    expected *= 1 + REQUIREMENT_TOLERANCE;
    while (safe * (1 + REQUIREMENT_TOLERANCE) < most) {
        double next = fmin(STEP * safe, safe < expected ? fmin(expected, most) : most);
        mrac_survival outcome = outcome_at(runner, kind, next);
        if (outcome != MRAC_SURVIVES)
            return narrow(runner, kind, (margin){safe, next, outcome});
        safe = next;
    }
    return (margin){INFINITY, INFINITY, MRAC_SURVIVES};
}

/* The steps of the latest run, or of its twin if it had one. */
static double latest_steps(const margin_runner *runner) {
    return *mrac_record_values(&runner->test.twins[MRAC_AS_GIVEN].runner->record, "metrics/steps");
}

/* Only a loop that chatters takes more than two steps per delay. Its runs fail here once they have
 * also taken twice the steps of the latest one. */
static bool survives_shortest_delay(mrac_scope *scope, const margin_runner *runner) {
    double steps = 2 * fmax(1 / SHORTEST_DELAY, latest_steps(runner));
    double delay = SHORTEST_DELAY * runner->model->survival.design->clock.duration;
    mrac_scenario *copy = mrac_inner_scenario(scope, runner->model->survival.scenario);
    mrac_set(scope, copy, "simulation.max_steps", mrac_exact_text(scope, steps));
    mrac_survival_model model = mrac_survival_model_new(scope, copy, runner->model->undisturbed, 0);
    mrac_survival_test test = mrac_survival_test_new(scope, &model);
    test.usual_variation = runner->test.usual_variation;
    mrac_survival_run(&test, runner->seed,
                      (mrac_perturbation){runner->own.delay + delay, runner->own.gain});
    return mrac_survival_judge(&test) == MRAC_SURVIVES;
}

/* If the first delay is fatal, it is halved until it is not. A sliding law chatters behind any
 * delay, and each halving doubles the cost of its runs. So once a run chatters, the shortest delay
 * is tried next, and the search ends if that is fatal too. */
static margin delay_margin(margin_runner *runner) {
    double chatter_steps = CYCLE_STEP_FACTOR * latest_steps(runner);
    double expected = runner->model->expected.delay;
    double duration = runner->model->survival.design->clock.duration;
    double delay = mrac_clamp(expected, SHORTEST_DELAY * duration, FIRST_DELAY * duration);
    mrac_survival rule = outcome_at(runner, DELAY, delay);
    if (rule == MRAC_SURVIVES)
        return scan(runner, DELAY, delay, LONGEST_DELAY * duration, expected);
    while (delay > SHORTEST_DELAY * duration) {
        bool may_survive = true;
        if (rule < MRAC_BREAKS_REQUIREMENT && latest_steps(runner) > chatter_steps) {
            MRAC_WITH_SCRATCH(scratch, &runner->base.scope,
                              may_survive = survives_shortest_delay(scratch, runner));
            chatter_steps = INFINITY;
        }
        if (!may_survive)
            break;
        mrac_survival outcome = outcome_at(runner, DELAY, delay / 2);
        if (outcome == MRAC_SURVIVES)
            return narrow(runner, DELAY, (margin){delay / 2, delay, rule});
        delay /= 2;
        rule = outcome;
    }
    return (margin){0, delay, rule};
}

/* What a search adds to a record: three margins, the rules that ended them, and the probes. */
static const mrac_array margin_arrays[] = {{"metrics/delay_margin"},
                                           {"metrics/gain_margin_up"},
                                           {"metrics/gain_margin_down"},
                                           {MRAC_ENDED_BY "delay_margin"},
                                           {MRAC_ENDED_BY "gain_margin_up"},
                                           {MRAC_ENDED_BY "gain_margin_down"},
                                           {"probes/delay", 1, {MAX_PROBES}, {"probe"}},
                                           {"probes/rms_error", 1, {MAX_PROBES}, {"probe"}}};

/* A loop that fails undisturbed has no margin. */
static void find_margins(margin_runner *runner) {
    mrac_survival outcome = undisturbed_outcome(runner);
    margin found[MARGINS] = {{0, 0, outcome}, {1, 1, outcome}, {1, 1, outcome}};
    if (outcome == MRAC_SURVIVES) {
        const mrac_input_margins *expected = &runner->model->expected;
        found[DELAY] = delay_margin(runner);
        found[FACTOR] = scan(runner, FACTOR, 1, LARGEST_FACTOR, expected->gain_up);
        found[DIVISOR] = scan(runner, DIVISOR, 1, LARGEST_FACTOR, 1 / expected->gain_down);
        found[DIVISOR].safe = 1 / found[DIVISOR].safe;
    }
    for (size_t i = 0; i < MARGINS; i++) {
        const mrac_record *record = &runner->base.record;
        *mrac_record_values(record, margin_arrays[i].name) = found[i].safe;
        *mrac_record_values(record, margin_arrays[MARGINS + i].name) = found[i].ended_by;
    }
}

/* The latest run had that delay. A resonance can make a loop unstable at a shorter one. */
static bool survives_up_to(margin_runner *runner, double delay) {
    bool survived = mrac_survival_judge(&runner->test) == MRAC_SURVIVES;
    if (!survived || runner->model->purpose == TEST_AT_DELAY)
        return survived;
    if (undisturbed_outcome(runner) != MRAC_SURVIVES)
        return false;
    for (int step = 1; step < DELAY_STEPS; step++)
        if (outcome_at(runner, DELAY, delay * step / DELAY_STEPS) != MRAC_SURVIVES)
            return false;
    double expected = runner->model->expected.delay * (1 + REQUIREMENT_TOLERANCE);
    return expected >= delay || outcome_at(runner, DELAY, expected) == MRAC_SURVIVES;
}

/* A loop may survive and yet track badly, so its metrics with the delay are kept too. */
static void test_delay(margin_runner *runner) {
    const margin_model *model = runner->model;
    double delay = model->delay;
    if (model->purpose == TEST_AT_DELAY)
        runner->test.twins[MRAC_AS_GIVEN].experiment->most_limited_steps =
            CYCLE_STEP_FACTOR *
            (model->calm.steps + model->survival.design->clock.duration / delay);
    const mrac_record *delayed = run_disturbed(runner, DELAY, delay);
    const mrac_record *own = &runner->base.record;
    for (size_t i = model->undisturbed->info.layout.count; i < own->count; i++) {
        const char *name = mrac_after(MRAC_DELAYED, own->arrays[i].name);
        if (name && delayed->status == MRAC_DONE)
            memcpy(own->arrays[i].values, mrac_record_values(delayed, name),
                   mrac_array_size(&own->arrays[i]) * sizeof(double));
    }
    *mrac_record_values(own, MRAC_SURVIVES_DELAY) =
        delay == 0 ? delayed->status == MRAC_DONE && !mrac_shows_instability(&runner->test)
                   : survives_up_to(runner, delay);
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

static void run(mrac_runner *base, uint64_t seed) {
    margin_runner *runner = (margin_runner *)base;
    runner->seed = seed;
    runner->own = (mrac_perturbation){0, 1};
    double variation = runner->model->calm.variation;
    if (runner->undisturbed) {
        copy_run(&base->record, mrac_inner_run(&base->scope, runner->undisturbed, seed));
        runner->own = mrac_runner_loop(runner->undisturbed)->draw->perturbation;
        variation = *mrac_record_values(&base->record, MRAC_TAIL_VARIATION);
    }
    runner->test.usual_variation = fabs(runner->own.gain) * variation;
    (runner->model->purpose == FIND_MARGINS ? find_margins : test_delay)(runner);
}

static void check_seed(mrac_scope *scope, const mrac_model *model, uint64_t seed) {
    if (mrac_model_check_seed(((const margin_model *)model)->undisturbed, seed, scope->error))
        mrac_rethrow(scope);
}

static const mrac_model_kind margin_kind = {sizeof(margin_runner), start, run, NULL, check_seed};

/* ---- The model ---- */

static mrac_record margin_layout(mrac_scope *scope, const mrac_record *plain) {
    for (size_t i = 0; i < MARGINS; i++)
        if (mrac_record_find(plain, margin_arrays[i].name))
            mrac_refuse(scope, "metrics", "mrac margin needs the name %s; choose another",
                        mrac_metric_name(&margin_arrays[i]));
    return mrac_record_joined(scope, plain, margin_arrays, MRAC_LENGTH(margin_arrays));
}

static mrac_record delay_test_layout(mrac_scope *scope, const mrac_record *plain) {
    mrac_array *more = MRAC_NEW(scope, mrac_array, plain->count + 1);
    size_t count = 0;
    more[count++].name = MRAC_SURVIVES_DELAY;
    for (size_t i = 0; i < plain->count; i++)
        if (mrac_after(MRAC_METRICS, plain->arrays[i].name)) {
            more[count] = plain->arrays[i];
            more[count++].name = mrac_format(scope, MRAC_DELAYED "%s", plain->arrays[i].name);
        }
    return mrac_record_joined(scope, plain, more, count);
}

static mrac_input_margins least_linear_margins(mrac_scope *scope, const mrac_model *model) {
    mrac_linear_margins linear = {0};
    if (mrac_find_linear_margins(model, &linear, scope->error) == MRAC_FAILURE)
        mrac_rethrow(scope);
    mrac_input_margins least = {.gain_up = INFINITY, .delay = INFINITY};
    for (const mrac_input_margins *at = linear.at; at < linear.at + linear.inputs; at++)
        least = (mrac_input_margins){fmin(least.gain_up, at->gain_up),
                                     fmax(least.gain_down, at->gain_down),
                                     .delay = fmin(least.delay, at->delay)};
    return least;
}

/* The undisturbed run has a model of its own, so that it gives the same bits as `mrac run`. */
static void build(margin_model *model, const mrac_scenario *scenario, mrac_save save) {
    mrac_scope *scope = &model->base.scope;
    model->undisturbed = mrac_inner_model(scope, scenario, save);
    scope->root = model->undisturbed->scope.root;
    model->survival = mrac_survival_model_new(scope, scenario, model->undisturbed, model->delay);
    if (model->purpose == FIND_MARGINS || (model->purpose == TEST_UP_TO_DELAY && model->delay > 0))
        model->expected = least_linear_margins(scope, model->undisturbed);
    mrac_model_info *info = &model->base.info;
    *info = model->undisturbed->info;
    info->layout =
        (model->purpose == FIND_MARGINS ? margin_layout : delay_test_layout)(scope, &info->layout);
    model->base.kind = &margin_kind;
    model->base.save = save;
}

static mrac_model *new_model(const mrac_scenario *scenario, mrac_save save, task purpose,
                             double delay, mrac_error *error) {
    margin_model *model = calloc(1, sizeof *model);
    return MRAC_CONSTRUCT(model, error, {
        model->purpose = purpose;
        model->delay = delay;
        build(model, scenario, save);
    });
}

mrac_model *mrac_margin_new(const mrac_scenario *scenario, mrac_save save, mrac_error *error) {
    return new_model(scenario, save, FIND_MARGINS, 0, error);
}

mrac_model *mrac_delay_test_new(const mrac_scenario *scenario, mrac_save save, double delay,
                                mrac_error *error) {
    if (delay > 0 && isfinite(delay))
        return new_model(scenario, save, TEST_UP_TO_DELAY, delay, error);
    mrac_set_error(error, MRAC_BAD_INPUT, "the delay to survive must be a time above 0");
    return NULL;
}

const mrac_model *mrac_trial_test_new(mrac_scope *scope, const mrac_scenario *scenario,
                                      double delay, const mrac_calm_run *calm) {
    task purpose = calm ? TEST_AT_DELAY : TEST_UP_TO_DELAY;
    margin_model *model = mrac_own_object(
        scope, new_model(scenario, MRAC_SAVE_METRICS, purpose, delay, scope->error));
    if (calm)
        model->calm = *calm;
    return &model->base;
}
