#include "study/cases.h"

#include "results/schema.h"
#include "study/sweep.h"
#include <ctype.h>
#include <string.h>

#define ACTIVATION "features.network.activation"
#define NETWORK "features.network"
#define BIAS "features.bias"
#define NO_ADAPTATION "no adaptation"
#define BIAS_ONLY "bias only"

/* The cases of one contender: the product of the sweeps that can change its runs. */
typedef struct {
    const char *contender;
    bool baseline;
    size_t sweep_count;
    mrac_sweep *sweeps;
    double size;
} case_grid;

static bool is_under(const char *key, const char *section) {
    size_t length = strlen(section);
    return strncmp(key, section, length) == 0 && (!key[length] || key[length] == '.');
}

static bool affects(const char *key, const char *contender) {
    if (strcmp(contender, NO_ADAPTATION) == 0)
        return !is_under(key, "features") && !is_under(key, "adaptation");
    if (strcmp(contender, BIAS_ONLY) == 0 && is_under(key, NETWORK))
        return strcmp(key, NETWORK) == 0 || strcmp(key, NETWORK ".gain") == 0;
    if (strcmp(contender, BIAS_ONLY) == 0)
        return !is_under(key, "adaptation.initial");
    return true;
}

static mrac_sweep *parse_sweeps(mrac_scope *scope, const mrac_plan *plan) {
    mrac_sweep *sweeps = MRAC_NEW(scope, mrac_sweep, plan->sweeps.count);
    for (size_t i = 0; i < plan->sweeps.count; i++) {
        sweeps[i] = mrac_sweep_parse(scope, plan->sweeps.items[i]);
        const char *key = sweeps[i].key;
        if (strcmp(key, "seed") == 0)
            mrac_fail(scope, MRAC_BAD_INPUT, "--sweep seed: give seeds with --seeds");
        if (plan->activations && strcmp(key, ACTIVATION) == 0)
            mrac_fail(scope, MRAC_BAD_INPUT, "--sweep %s: give these with --activations", key);
        for (size_t k = 0; k < i; k++)
            if (is_under(sweeps[k].key, key))
                mrac_fail(scope, MRAC_BAD_INPUT,
                          "--sweep %s: it would undo the earlier --sweep %s; sweep a key once, and "
                          "a section before its keys",
                          key, sweeps[k].key);
    }
    return sweeps;
}

static mrac_texts list_activations(mrac_scope *scope, const mrac_plan *plan) {
    if (!mrac_scenario_get(plan->scenario, NETWORK))
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "the scenario has no features.network whose activation could be compared; add "
                  "one, for instance with --set features.network.width=100");
    char *text = mrac_format(scope, "%s", plan->activations);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (strcmp(text, "all") != 0)
        return mrac_split_list(scope, "--activations", text);
    const mrac_activation_type *const *all = mrac_catalog_entries(plan->catalog)->activations;
    mrac_texts names = {0};
    while (all[names.count])
        names.count++;
    names.items = MRAC_NEW(scope, const char *, names.count);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = all[i]->name;
    return names;
}

static case_grid *list_grids(mrac_scope *scope, const mrac_plan *plan, size_t *count) {
    mrac_texts names = plan->activations ? list_activations(scope, plan) : (mrac_texts){0};
    case_grid *grids = MRAC_NEW(scope, case_grid, names.count + 2);
    for (*count = 0; *count < names.count; ++*count)
        grids[*count].contender = names.items[*count];
    if (plan->activations) {
        grids[(*count)++] = (case_grid){NO_ADAPTATION, true};
        grids[(*count)++] = (case_grid){BIAS_ONLY, true};
    } else {
        grids[(*count)++].contender = "";
    }
    return grids;
}

static void choose_sweeps(mrac_scope *scope, case_grid *grid, const mrac_sweep *sweeps,
                          size_t count) {
    grid->sweeps = MRAC_NEW(scope, mrac_sweep, count);
    grid->size = 1;
    for (size_t i = 0; i < count; i++)
        if (affects(sweeps[i].key, grid->contender)) {
            grid->sweeps[grid->sweep_count++] = sweeps[i];
            grid->size *= (double)sweeps[i].values.count;
        }
}

static mrac_case grid_case(mrac_scope *scope, const case_grid *grid, size_t index) {
    size_t count = grid->sweep_count, stride = (size_t)grid->size;
    mrac_case item = {.label = grid->contender, .contender = grid->contender};
    item.baseline = grid->baseline;
    item.keys = (mrac_texts){count, MRAC_NEW(scope, const char *, count)};
    item.values = (mrac_texts){count, MRAC_NEW(scope, const char *, count)};
    for (size_t i = 0; i < count; i++) {
        const mrac_sweep *sweep = &grid->sweeps[i];
        stride /= sweep->values.count;
        item.keys.items[i] = sweep->key;
        item.values.items[i] = sweep->values.items[index / stride % sweep->values.count];
        item.label = mrac_format(scope, "%s%s%s=%s", item.label, *item.label ? ", " : "",
                                 sweep->key, item.values.items[i]);
    }
    return item;
}

mrac_case *mrac_cases_list(mrac_scope *scope, const mrac_plan *plan, size_t *count) {
    const mrac_sweep *sweeps = parse_sweeps(scope, plan);
    size_t grid_count;
    case_grid *grids = list_grids(scope, plan, &grid_count);
    double total = 0;
    for (size_t i = 0; i < grid_count; i++) {
        choose_sweeps(scope, &grids[i], sweeps, plan->sweeps.count);
        total += grids[i].size;
    }
    mrac_check_counts(scope, total, (double)plan->seeds.count);
    mrac_case *cases = MRAC_NEW(scope, mrac_case, (size_t)total);
    *count = 0;
    for (size_t i = 0; i < grid_count; i++)
        for (size_t k = 0; k < (size_t)grids[i].size; k++)
            cases[(*count)++] = grid_case(scope, &grids[i], k);
    return cases;
}

static void set(mrac_scope *scope, mrac_scenario *scenario, const char *key, const char *value) {
    if (mrac_scenario_set(scenario, key, value, scope->error) != MRAC_OK)
        mrac_rethrow(scope);
}

static const char *block_gain(mrac_scope *scope, const mrac_scenario *scenario, const char *block) {
    const char *own = mrac_scenario_get(scenario, mrac_format(scope, "%s.gain", block));
    return own ? own : mrac_scenario_get(scenario, "adaptation.gain");
}

/* The bias learns with the network's gain, and every other block stays. If the scenario has a bias
 * already, the two constant features act as one with the sum of their gains. */
static void replace_network_with_bias(mrac_scope *scope, mrac_scenario *scenario) {
    const char *gain = mrac_scenario_get(scenario, NETWORK ".gain");
    const char *of_network = block_gain(scope, scenario, NETWORK);
    const char *of_bias = block_gain(scope, scenario, BIAS);
    if (mrac_scenario_get(scenario, BIAS) && of_network && of_bias)
        gain = mrac_format(scope, "(%s) + (%s)", of_bias, of_network);
    set(scope, scenario, BIAS, gain ? mrac_format(scope, "{gain: '%s'}", gain) : "{}");
    set(scope, scenario, NETWORK, "null");
}

/* Initial weights have a row for each neuron, so a baseline cannot use them. */
static void make_baseline(mrac_scope *scope, mrac_scenario *scenario, const char *contender) {
    if (strcmp(contender, BIAS_ONLY) == 0)
        replace_network_with_bias(scope, scenario);
    else
        set(scope, scenario, "features", "null");
    if (mrac_scenario_get(scenario, "adaptation.initial"))
        set(scope, scenario, "adaptation.initial", "null");
}

typedef struct {
    const mrac_plan *plan;
    const mrac_case *item;
    mrac_model *model;
} builder;

static void free_scenario(void *scenario) {
    mrac_scenario_free(scenario);
}

static void build(mrac_scope *scope, void *context) {
    builder *job = context;
    const mrac_case *item = job->item;
    mrac_scenario *scenario =
        mrac_own(scope, mrac_scenario_copy(job->plan->scenario, scope->error), free_scenario);
    for (size_t i = 0; i < item->keys.count; i++)
        set(scope, scenario, item->keys.items[i], item->values.items[i]);
    if (item->baseline)
        make_baseline(scope, scenario, item->contender);
    else if (*item->contender)
        set(scope, scenario, ACTIVATION, item->contender);
    job->model = job->plan->model_new(scenario, job->plan->save, scope->error);
    if (!job->model)
        mrac_rethrow(scope);
}

void mrac_case_rethrow(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item) {
    if (plan->sweeps.count || plan->activations)
        mrac_fail(scope, scope->error->code, "%s (in the case %s)", scope->error->message,
                  item->label);
    mrac_rethrow(scope);
}

const mrac_model *mrac_case_model(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item) {
    builder job = {plan, item};
    if (mrac_try_apart(scope->error, build, &job) != MRAC_OK)
        mrac_case_rethrow(scope, plan, item);
    return mrac_own(scope, job.model, mrac_object_free);
}
