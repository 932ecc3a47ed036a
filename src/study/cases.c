#include "study/cases.h"

#include "base/model.h"
#include "results/output_file.h"

/* In --against, this stands for the option of that name, and is no key of a scenario. */
#define DELAY_MARGIN "delay-margin"

/* The cases of one contender: the product of the sweeps that apply to it. */
typedef struct {
    mrac_case contender;
    size_t sweep_count;
    mrac_sweep *sweeps;
    double size;
} case_grid;

static void check_key(mrac_scope *scope, const mrac_plan *plan, const char *option,
                      const char *key) {
    if (strcasecmp(key, "seed") == 0)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s seed: give seeds with --seeds", option);
    if (plan->activations && mrac_ends_in(key, "activation"))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s %s: give these with --activations", option, key);
    if (plan->laws && mrac_is_law_key(key))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s %s: give these with --laws", option, key);
    mrac_check_key_used(scope, plan, option, key);
}

static void check_delays(mrac_scope *scope, const mrac_plan *plan, mrac_texts delays) {
    if (plan->delay_margin > 0)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "give --delay-margin or --against " DELAY_MARGIN ", not both");
    for (size_t i = 0; i < delays.count; i++) {
        double delay = mrac_number_in(delays.items[i]);
        if (!(delay > 0 && isfinite(delay)))
            mrac_fail(scope, MRAC_BAD_INPUT, "--against " DELAY_MARGIN ": %s is not a time above 0",
                      delays.items[i]);
    }
}

static size_t against_count(const mrac_plan *plan) {
    return plan->against ? 1 + plan->also_against.count : 0;
}

static const char *option_of(const mrac_plan *plan, size_t index) {
    return index < against_count(plan) ? "--against" : "--sweep";
}

/* Those of --against and then those of --sweep, which is the order in which they are applied. */
static mrac_sweep *parse_sweeps(mrac_scope *scope, const mrac_plan *plan) {
    mrac_texts texts = {0};
    if (plan->against)
        texts = mrac_both_texts(scope, (mrac_texts){1, (const char **)&plan->against},
                                plan->also_against);
    texts = mrac_both_texts(scope, texts, plan->sweeps);
    mrac_sweep *sweeps = MRAC_NEW(scope, mrac_sweep, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        sweeps[i] = mrac_sweep_parse(scope, option_of(plan, i), texts.items[i]);
        const char *key = sweeps[i].key;
        check_key(scope, plan, option_of(plan, i), key);
        if (i < against_count(plan) && strcmp(key, DELAY_MARGIN) == 0)
            check_delays(scope, plan, sweeps[i].values);
        for (size_t k = 0; k < i; k++)
            if (mrac_is_under(sweeps[k].key, key))
                mrac_fail(scope, MRAC_BAD_INPUT,
                          "%s %s: it would undo the earlier %s %s; sweep a key once, and a section "
                          "before its keys",
                          option_of(plan, i), key, option_of(plan, k), sweeps[k].key);
    }
    return sweeps;
}

static case_grid new_grid(mrac_scope *scope, const mrac_plan *plan, mrac_case contender,
                          const mrac_sweep *sweeps) {
    case_grid grid = {contender, 0, MRAC_NEW(scope, mrac_sweep, plan->sweeps.count), 1};
    mrac_scope *scratch = mrac_scratch_begin(scope);
    const mrac_scenario *scenario = mrac_contender_start(scratch, plan, &contender);
    for (size_t i = 0; i < plan->sweeps.count; i++)
        if (mrac_contender_takes(scratch, plan, &contender, scenario, sweeps[i].key)) {
            grid.size *= (double)sweeps[i].values.count;
            grid.sweeps[grid.sweep_count++] = sweeps[i];
        }
    mrac_scratch_end(scratch);
    return grid;
}

mrac_case mrac_case_with(mrac_scope *scope, mrac_case item, const char *key, const char *value) {
    mrac_append_text(scope, &item.keys, key);
    mrac_append_text(scope, &item.values, value);
    item.label = mrac_join(scope, item.label, ", ", mrac_format(scope, "%s=%s", key, value));
    return item;
}

/* The case with one more setting for each sweep of the grid. The last varies fastest. */
static mrac_case with_grid_point(mrac_scope *scope, mrac_case item, const case_grid *grid,
                                 size_t index) {
    for (size_t i = 0, stride = (size_t)grid->size; i < grid->sweep_count; i++) {
        mrac_texts values = grid->sweeps[i].values;
        stride /= values.count;
        item = mrac_case_with(scope, item, grid->sweeps[i].key,
                              values.items[index / stride % values.count]);
    }
    return item;
}

mrac_case *mrac_cases_list(mrac_scope *scope, const mrac_plan *plan, size_t *count) {
    case_grid against = {.sweep_count = against_count(plan), parse_sweeps(scope, plan), 1};
    for (size_t i = 0; i < against.sweep_count; i++)
        against.size *= (double)against.sweeps[i].values.count;
    size_t grid_count;
    mrac_record omissions = {0};
    const mrac_case *contenders = mrac_contenders_list(scope, plan, &grid_count, &omissions);
    case_grid *grids = MRAC_NEW(scope, case_grid, grid_count);
    double total = 0;
    for (size_t i = 0; i < grid_count; i++) {
        grids[i] = new_grid(scope, plan, contenders[i], against.sweeps + against.sweep_count);
        total += grids[i].size * against.size;
    }
    mrac_check_counts(scope, total, (double)plan->seeds.count);
    mrac_case *cases = MRAC_NEW(scope, mrac_case, (size_t)total);
    *count = 0;
    for (size_t group = 0; group < (size_t)against.size; group++)
        for (const case_grid *grid = grids; grid < grids + grid_count; grid++) {
            mrac_case item = with_grid_point(scope, grid->contender, &against, group);
            item.against = with_grid_point(scope, (mrac_case){.label = ""}, &against, group).label;
            for (size_t k = 0; k < (size_t)grid->size; k++)
                cases[(*count)++] = with_grid_point(scope, item, grid, k);
        }
    cases->info.constants = omissions;
    return cases;
}

double mrac_case_delay(const mrac_plan *plan, const mrac_case *item) {
    for (size_t i = 0; i < against_count(plan); i++)
        if (strcmp(item->keys.items[i], DELAY_MARGIN) == 0)
            return strtod(item->values.items[i], NULL);
    return plan->delay_margin;
}

static void apply_setting(mrac_scope *scope, mrac_scenario *scenario, const char *key,
                          const char *value) {
    bool names_law = strcasecmp(key, "adaptation.law") == 0 && !strchr("{['\"", *value) &&
                     strcasecmp(value, "null") != 0;
    if (names_law)
        mrac_change_law_to(scope, scenario, value);
    else
        mrac_set(scope, scenario, key, value);
}

/* Every case has the settings of --against as its first, whether or not they apply to it. */
const mrac_scenario *mrac_case_scenario(mrac_scope *scope, const mrac_plan *plan,
                                        const mrac_case *item) {
    mrac_scenario *scenario = mrac_contender_start(scope, plan, item);
    for (size_t i = 0; i < item->keys.count; i++) {
        const char *key = item->keys.items[i];
        if (i >= against_count(plan) || (strcmp(key, DELAY_MARGIN) != 0 &&
                                         mrac_contender_takes(scope, plan, item, scenario, key)))
            apply_setting(scope, scenario, key, item->values.items[i]);
    }
    mrac_contender_finish(scope, scenario, item);
    return scenario;
}

static _Noreturn void rethrow_in(mrac_scope *scope, const mrac_case *item) {
    if (item->keys.count || *item->contender)
        mrac_fail(scope, scope->error->code, "%s (in the case %s)", scope->error->message,
                  item->label);
    mrac_rethrow(scope);
}

const mrac_model *mrac_case_model(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item,
                                  mrac_save save, double delay) {
    mrac_model *model = NULL;
    if (MRAC_TRY_APART(apart, scope->error, {
            const mrac_scenario *scenario = mrac_case_scenario(apart, plan, item);
            model = delay > 0 ? mrac_delay_test_new(scenario, save, delay, scope->error)
                              : plan->model_new(scenario, save, scope->error);
            if (!model)
                mrac_rethrow(apart);
        }))
        rethrow_in(scope, item);
    return mrac_own_object(scope, model);
}

const mrac_model *mrac_checked_case_model(mrac_scope *scope, const mrac_plan *plan,
                                          const mrac_case *item) {
    const mrac_model *model =
        mrac_case_model(scope, plan, item, plan->save, mrac_case_delay(plan, item));
    mrac_output_protect(scope, &plan->output, model->info.files);
    mrac_check_metric(scope, &model->info.layout, plan->origin.metric);
    return model;
}

void mrac_case_check_seed(mrac_scope *scope, const mrac_case *item, const mrac_model *model,
                          uint64_t seed) {
    if (mrac_model_check_seed(model, seed, scope->error))
        rethrow_in(scope, item);
}
