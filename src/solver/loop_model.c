/* Checks a scenario, and says what its runs will record. */
#include "solver/loop_model.h"

#include "approx/initial.h"
#include "scenario/maxima.h"
#include "scenario/table.h"
#include "solver/metrics.h"
#include "solver/samples.h"

static void add_constants(mrac_scope *scope, mrac_record *to, const mrac_design *design,
                          mrac_save save) {
    mrac_axis state = {"state", design->states}, input = {"input", design->inputs};
    const mrac_axis *square = MRAC_AXES(state, {"state_column", design->states});
    double *time = MRAC_NEW(scope, double, design->clock.count);
    for (size_t k = 0; k < design->clock.count; k++)
        time[k] = mrac_sample_time(&design->clock, k);
    mrac_record_add(scope, to, "time", MRAC_AXES({"time", design->clock.count}), time);
    mrac_record_add(scope, to, "design/Kx", MRAC_AXES(input, state), design->gains.Kx.values);
    mrac_record_add(scope, to, "design/Kr", MRAC_AXES(input, {"command", design->commands}),
                    design->gains.Kr.values);
    mrac_record_add(scope, to, "design/P", square, design->law.P.values);
    mrac_record_add(scope, to, "design/Ar", square, design->reference.A.values);
    if (design->domain.extent) {
        mrac_record_add(scope, to, "domain/radius", NULL, &design->domain.radius);
        mrac_record_add(scope, to, "domain/scale", MRAC_AXES(state), design->domain.scale);
    }
    if (design->limiter.type != MRAC_NO_LIMITER) {
        mrac_record_add(scope, to, "limiter/S", square, design->limiter.S.values);
        mrac_record_add(scope, to, "limiter/semi_axes", MRAC_AXES({"axis", design->states}),
                        design->limiter.semi_axes);
        mrac_record_add(scope, to, "limiter/band", NULL, &design->limiter.band);
    }
    if (design->stack.network && save >= MRAC_SAVE_ALL)
        mrac_record_add(scope, to, "network/scale", NULL, &design->stack.network->scale);
}

static void lay_out_run(mrac_scope *scope, mrac_record *to, const mrac_design *design,
                        mrac_save save) {
    mrac_metrics_lay_out(scope, to, design->states);
    mrac_samples_lay_out(scope, to, design, save);
    for (size_t i = 0; i < design->symbols->count; i++)
        if (design->symbols->parameters[i].dispersed)
            mrac_record_add(
                scope, to, mrac_format(scope, "parameters/%s", design->symbols->parameters[i].name),
                NULL, NULL);
    if (design->limiter.type != MRAC_NO_LIMITER) {
        const mrac_axis *each = MRAC_AXES({"input", design->inputs});
        mrac_record_add(scope, to, "limiter/alpha", NULL, NULL);
        mrac_record_add(scope, to, "limiter/delta", NULL, NULL);
        mrac_record_add(scope, to, "limiter/kappa", each, NULL);
        if (design->limiter.constant_bound)
            mrac_record_add(scope, to, "limiter/bound", each, NULL);
    }
    if (design->stack.network && save >= MRAC_SAVE_ALL) {
        mrac_axis unit = {"unit", design->stack.network->width};
        mrac_record_add(scope, to, "network/weights", MRAC_AXES(unit, {"state", design->states}),
                        NULL);
        mrac_record_add(scope, to, "network/biases", MRAC_AXES(unit), NULL);
        mrac_record_add(scope, to, "network/rank", NULL, NULL);
    }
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

static void build(mrac_scope *scope, void *context) {
    const mrac_model_request *asked = context;
    mrac_loop_model *model = (mrac_loop_model *)scope;
    mrac_model_info *info = &model->base.info;
    mrac_node *root = mrac_node_copy(scope, asked->scenario->root);
    scope->root = root;
    mrac_inline_tables(scope, root);
    mrac_inline_initial(scope, root, asked->scenario->catalog);
    mrac_design_read(scope, asked->scenario->catalog, &model->design);
    model->base.kind = &mrac_loop_kind;
    model->base.save = asked->save;
    info->kind = "loop";
    info->name = model->design.spec.name ? model->design.spec.name : mrac_scenario_stem(scope);
    info->seed = model->design.spec.seed;
    info->states = model->design.symbols->states;
    lay_out_run(scope, &info->layout, &model->design, asked->save);
    check_record_size(scope, &info->layout);
    add_constants(scope, &info->constants, &model->design, asked->save);
    info->files = scope->files;
    info->yaml = mrac_yaml_write(scope, root);
}

mrac_model *mrac_model_new(const mrac_scenario *scenario, mrac_save save, mrac_error *error) {
    return mrac_object_new(sizeof(mrac_loop_model), error, build,
                           &(mrac_model_request){scenario, save});
}
