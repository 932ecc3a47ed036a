/* The margins of a design's fixed linear loop. */
#include "loop/case/linear_loop.h"
#include "loop/runner.h"

enum { MOST_BASELINE_STATES = 100 };

/* Why a baseline has no exact linear model here, or NULL. */
static const char *baseline_obstacle(const mrac_loop_design *design) {
    const mrac_equations *baseline = design->wiring.own.baseline;
    for (size_t i = 0, entries = 0; baseline && i < baseline->state_count; i++) {
        const mrac_equations_state *own = &baseline->states[i];
        if (own->delay)
            return "the baseline has a delay, which needs a controller.period for them";
        if (own->period > 0)
            return "a state of the baseline has updates, and so no linear model";
        if (own->update.value && design->controller.method == MRAC_RK4)
            return "the baseline has difference equations, which need controller.method: euler";
        if ((entries += mrac_eq_size(own->input)) > MOST_BASELINE_STATES)
            return "they are found for a baseline of at most 100 states and ticks of delay";
    }
    return NULL;
}

static const char *find_margins(mrac_scope *scope, const mrac_loop_design *design,
                                mrac_linear_margins *out) {
    const mrac_design *nominal = &design->nominal;
    if (mrac_law_is_whole(design))
        return "the law defines u itself, so there is no fixed loop";
    if (design->environment.plant.remembers)
        return "the designer's A and B leave out the plant's delays and difference equations";
    const char *obstacle = baseline_obstacle(design);
    if (obstacle)
        return obstacle;
    if (nominal->states > MRAC_MAX_MARGIN_STATES || nominal->inputs > MRAC_MAX_MARGIN_STATES)
        return "they are found for at most 20 states and inputs";
    mrac_state_space controller = mrac_diagram_linearise(mrac_fixed_controller(scope, design),
                                                         (const char *[]){"measurement", NULL},
                                                         (const char *[]){"u", "q", NULL});
    mrac_feedback_loop loop =
        mrac_linear_loop(scope, design, nominal->effective_B, controller, &design->integrators);
    out->inputs = nominal->inputs;
    mrac_stability stability = mrac_feedback_margins(scope, &loop, out->inputs, out->at);
    if (stability == MRAC_STABLE)
        return NULL;
    if (stability == MRAC_UNDECIDED)
        return "the delays span too many cycles of the loop's bandwidth to decide its stability";
    const mrac_design *model = design->law_model;
    mrac_matrix ideal =
        mrac_sum(scope, 1, model->A, 1, mrac_product(scope, model->effective_B, model->Kx));
    return !mrac_hardware_is_instant(design) && mrac_eigenvalue_bounds(scope, ideal).abscissa < 0
               ? "the fixed loop is unstable behind this hardware"
               : "the fixed loop is unstable";
}

mrac_code mrac_find_linear_margins(const mrac_model *model, mrac_linear_margins *margins,
                                   mrac_error *error) {
    if (model->kind != &mrac_loop_kind)
        return mrac_set_error(error, MRAC_BAD_INPUT, "only a closed loop has margins");
    return MRAC_TRY_APART(scope, error, {
        scope->root = model->scope.root;
        margins->absent = find_margins(scope, &((const mrac_loop_model *)model)->design, margins);
        if (margins->absent)
            margins->inputs = 0;
    });
}
