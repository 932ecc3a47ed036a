/* The public functions that turn a scenario into a model. */
#include "approx/method.h"
#include "approx/tracking.h"
#include "base/memo.h"
#include "catalog/catalog.h"
#include "loop/runner.h"
#include "scenario/table.h"

/* A model keeps its own copy of the scenario, into which the files that it names are inlined. */
static mrac_node *copy_scenario(mrac_model *model, const mrac_scenario *scenario, mrac_save save) {
    mrac_node *root = mrac_node_copy(&model->scope, scenario->root);
    model->scope.root = root;
    model->save = save;
    mrac_memo_share(&model->scope, &scenario->scope);
    mrac_inline_plant(&model->scope, root);
    mrac_inline_tables(&model->scope, root);
    mrac_inline_functions(&model->scope);
    return root;
}

static void describe(mrac_model *model, const mrac_symbols *symbols) {
    model->constant_bytes =
        (symbols->budget->kept + symbols->budget->graphs.numbers) * sizeof(double);
    model->info.states = symbols->states;
    model->info.inputs = symbols->inputs;
    model->info.files = model->scope.files;
    model->info.yaml = mrac_yaml_write(&model->scope, model->scope.root);
}

static void build_loop(mrac_loop_model *model, const mrac_scenario *scenario, mrac_save save) {
    mrac_scope *scope = &model->base.scope;
    const mrac_catalog *catalog = mrac_catalog_or_built_in(scenario->catalog);
    mrac_inline_initial(scope, copy_scenario(&model->base, scenario, save), catalog);
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_check_scenario(scope, symbols, true, &model->base.info);
    mrac_loop_model_build(model, symbols, catalog);
    describe(&model->base, symbols);
}

mrac_model *mrac_model_new(const mrac_scenario *scenario, mrac_save save, mrac_error *error) {
    mrac_loop_model *model = calloc(1, sizeof *model);
    return MRAC_CONSTRUCT(model, error, build_loop(model, scenario, save));
}

const mrac_model *mrac_inner_model(mrac_scope *scope, const mrac_scenario *scenario,
                                   mrac_save save) {
    return mrac_own_object(scope, mrac_model_new(scenario, save, scope->error));
}

static void build_approx(mrac_approx *approx, const mrac_scenario *scenario, mrac_save save) {
    mrac_scope *scope = &approx->model.scope;
    approx->catalog = mrac_catalog_or_built_in(scenario->catalog);
    approx->root = copy_scenario(&approx->model, scenario, save);
    /* The initial weights may name the very file that is being made. */
    mrac_node_put(scope, approx->root, "adaptation.initial", NULL);
    approx->symbols = mrac_symbols_new(scope, NULL);
    mrac_check_scenario(scope, approx->symbols, false, &approx->model.info);
    mrac_approx_build(approx);
    describe(&approx->model, approx->symbols);
}

mrac_model *mrac_approx_new(const mrac_scenario *scenario, mrac_save save, mrac_error *error) {
    mrac_approx *approx = calloc(1, sizeof *approx);
    return MRAC_CONSTRUCT(approx, error, build_approx(approx, scenario, save));
}

static double unadapted_error(mrac_scope *scope, mrac_scenario *scenario) {
    mrac_set(scope, scenario, "features", "null");
    mrac_set(scope, scenario, "adaptation.initial", "null");
    const mrac_model *model = mrac_inner_model(scope, scenario, MRAC_SAVE_METRICS);
    const mrac_record *run =
        mrac_inner_run(scope, mrac_inner_runner(scope, model), model->info.seed);
    return run->status == MRAC_DONE ? *mrac_record_values(run, "metrics/rms_error") : INFINITY;
}

/* The bound is for the same scenario, sampled as closely as it needs. */
static void bound(mrac_scope *scope, const mrac_scenario *scenario, mrac_tracking *tracking) {
    mrac_scenario *copy = mrac_inner_scenario(scope, scenario);
    const mrac_model *model = mrac_inner_model(scope, copy, MRAC_SAVE_METRICS);
    double sample = mrac_sample_for_bound((const mrac_loop_model *)model);
    mrac_set(scope, copy, "simulation.sample", mrac_format(scope, "%.17g", sample));
    model = mrac_inner_model(scope, copy, MRAC_SAVE_ALL);
    MRAC_WITH_SCRATCH(scratch, scope,
                      mrac_bound_tracking(scratch, (const mrac_loop_model *)model, tracking));
    tracking->unadapted_error = tracking->broken_count ? NAN : unadapted_error(scope, copy);
}

mrac_code mrac_bound(const mrac_scenario *scenario, mrac_tracking *tracking, mrac_error *error) {
    return MRAC_TRY_APART(scope, error, bound(scope, scenario, tracking));
}
