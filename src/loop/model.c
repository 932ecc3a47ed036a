#include "loop/runner.h"

#include "loop/metrics/built_in.h"
#include "loop/run/samples.h"
#include "scenario/maxima.h"

/* A loop is put together only to see what its parts declare. */
static void lay_out_declared(mrac_scope *scratch, mrac_loop_model *model) {
    mrac_loop *loop =
        mrac_loop_new(scratch, &model->design, mrac_draw_new(scratch, &model->design));
    mrac_samples_lay_out(&model->base.scope, &model->base.info, loop, model->base.save);
    if (model->base.save >= MRAC_SAVE_ALL) {
        mrac_domain_fit fit = mrac_domain_fit_new(scratch, loop);
        mrac_domain_fit_lay_out(&model->base.scope, &model->base.info, &fit);
    }
}

static void lay_out_run(mrac_loop_model *model) {
    mrac_scope *scope = &model->base.scope;
    mrac_record *layout = &model->base.info.layout;
    const mrac_symbols *symbols = model->design.symbols;
    mrac_metrics_lay_out(scope, layout, mrac_error_axis(&model->design), model->base.save);
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].dispersed)
            mrac_record_add_scalar(scope, layout, "parameters", symbols->parameters[i].name);
    if (model->design.regressor.network && model->base.save >= MRAC_SAVE_ALL)
        mrac_record_add(scope, layout, "network/rank", NULL, NULL);
    MRAC_WITH_SCRATCH(scratch, scope, lay_out_declared(scratch, model));
    if (model->design.criteria)
        mrac_criteria_lay_out(scope, model->design.criteria, layout, model->design.clock.count,
                              model->base.save);
}

static void check_record_size(mrac_scope *scope, const mrac_record *layout) {
    double numbers = 0;
    for (size_t i = 0; i < layout->count; i++)
        numbers += (double)mrac_array_size(&layout->arrays[i]);
    if (numbers > MRAC_MAX_RUN_NUMBERS)
        mrac_refuse(scope, "simulation.sample",
                    "one run would store %.3g numbers, and the limit is %.3g; sample less often, "
                    "or save less",
                    numbers, (double)MRAC_MAX_RUN_NUMBERS);
}

void mrac_loop_model_build(mrac_loop_model *model, mrac_symbols *symbols,
                           const mrac_catalog *catalog) {
    mrac_loop_design_read(&model->base.scope, symbols, catalog, &model->design);
    model->base.kind = &mrac_loop_kind;
    model->base.info.kind = "loop";
    lay_out_run(model);
    check_record_size(&model->base.scope, &model->base.info.layout);
}
