#include "loop/metrics/built_in.h"

#include "controller/law/law_graph.h"
#include "controller/law/standard_law.h"
#include "design/points.h"

/* A scenario that freezes is about learning, and gets the very points on which mrac approx tests
 * its fits. Any other gets few enough to add little to a run. */
enum { POINTS_IF_FROZEN = 4096, POINTS_OTHERWISE = 128 };

static bool estimate_is_of_x(const mrac_loop_design *design) {
    const unsigned allowed = MRAC_LAW_USES(MRAC_LAW_X) | MRAC_LAW_USES(MRAC_LAW_Y) |
                             MRAC_LAW_USES(MRAC_LAW_PHI) | MRAC_LAW_USES(MRAC_LAW_FEATURES) |
                             MRAC_LAW_USES(MRAC_LAW_STATE) | MRAC_LAW_USES(MRAC_LAW_LEARNING);
    if (design->baseline || design->reference.kind != MRAC_LINEAR_MODEL ||
        design->law_traits.defines_u || design->regressor.time_varying ||
        design->regressor.reads_command || design->nominal.measurements != design->nominal.states)
        return false;
    if (design->law.type != &mrac_equation_law)
        return design->law.type == &mrac_standard_law;
    const mrac_law_graph *law = design->law.settings;
    return !(law->output->uses & ~allowed) && !law->output_remembers;
}

static bool uncertainty_varies_in_time(const mrac_loop_design *design) {
    const mrac_plant *plant = &design->environment.plant;
    const mrac_signals *disturbance = &design->environment.disturbance;
    for (size_t k = 0; k < disturbance->count; k++)
        if (disturbance->items[k].output < plant->inputs)
            return true;
    return plant->effectiveness.uses || plant->f.expressions.uses & MRAC_USES_TIME ||
           (plant->f.function && plant->time_varying);
}

mrac_domain_fit mrac_domain_fit_new(mrac_scope *scope, mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    if (!design->domain.extent || !mrac_loop_has_fit_error(loop) || !estimate_is_of_x(design) ||
        uncertainty_varies_in_time(design))
        return (mrac_domain_fit){loop};
    bool freezes = design->adaptation.spec.freeze_at < design->clock.duration;
    size_t count = design->simulation.fit_points ? design->simulation.fit_points
                   : freezes                     ? POINTS_IF_FROZEN
                                                 : POINTS_OTHERWISE;
    mrac_matrix points =
        mrac_points_new(scope, "approx.test_points", count, design->nominal.states, 0).y;
    points.rows = count; /* those on the surface follow */
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < points.columns; i++)
            MRAC_AT(points, k, i) *= design->domain.extent[i];
    size_t length = loop->digital ? loop->digital->layout.length : loop->system.length;
    return (mrac_domain_fit){loop, points, MRAC_NEW(scope, double, length),
                             mrac_zeros(scope, count, design->nominal.inputs)};
}

void mrac_domain_fit_lay_out(mrac_scope *scope, mrac_model_info *info, const mrac_domain_fit *fit) {
    const mrac_axis point = {"point", fit->points.rows}, state = {"state", fit->points.columns};
    const mrac_axis input = {"input", fit->loop->design->nominal.inputs};
    if (point.length == 0)
        return;
    mrac_record_add(scope, &info->constants, "fit/x", MRAC_AXES(point, state), fit->points.values);
    mrac_record_add(scope, &info->constants, "fit/frozen_at", NULL,
                    &fit->loop->design->adaptation.spec.freeze_at);
    mrac_record_add(scope, &info->layout, "fit/f", MRAC_AXES(point, input), NULL);
    mrac_record_add(scope, &info->layout, "fit/f_hat", MRAC_AXES(point, input), NULL);
}

/* The uncertainty is the same in every run, unless it depends on the draw. */
static void find_uncertainty(mrac_domain_fit *fit) {
    const mrac_loop *loop = fit->loop;
    const mrac_plant *plant = &loop->draw->environment.plant;
    const double *lambda = loop->terms->lambda;
    for (size_t k = 0; k < fit->points.rows; k++) {
        const double *x = &MRAC_AT(fit->points, k, 0);
        mrac_plant_term_evaluate(&plant->f, 0, x, &MRAC_AT(fit->f, k, 0));
        for (size_t i = 0; i < fit->f.columns; i++)
            MRAC_AT(fit->f, k, i) += mrac_row_dot(loop->design->nominal.Kx, i, x) -
                                     mrac_row_dot(loop->draw->ideal.Kx, i, x) / lambda[i];
    }
    fit->knows_f = !loop->design->dispersed && !plant->f.function;
}

/* The controller takes the states that are its integrators from z, and the others from the
 * measurement. */
static const double *estimate_at(const mrac_domain_fit *fit, const double *x) {
    mrac_controller *controller = &fit->loop->controller;
    const mrac_integrators *own = &fit->loop->design->integrators;
    memcpy(controller->measurement, x, fit->points.columns * sizeof *x);
    for (size_t k = 0; k < own->count; k++)
        fit->z[*mrac_diagram_offset(controller->diagram.self, 0) + k] = x[own->states[k]];
    if (controller->wires.x != controller->measurement)
        mrac_controller_measure(controller, fit->z);
    mrac_controller_features(controller, fit->z);
    mrac_stage_output(&controller->law, fit->z);
    return mrac_diagram_probe(controller->diagram.self, fit->z);
}

double mrac_domain_fit_measure(mrac_domain_fit *fit, const double *z, const mrac_record *record) {
    const mrac_loop *loop = fit->loop;
    if (loop->design->environment.command.count &&
        mrac_gains_differ(loop, loop->design->nominal.Kr, loop->draw->ideal.Kr))
        return NAN; /* the uncertainty depends on r */
    if (!fit->knows_f)
        find_uncertainty(fit);
    memcpy(fit->z, loop->digital ? loop->digital->z : z,
           (loop->digital ? loop->digital->layout.length : loop->system.length) * sizeof *z);
    double *f = mrac_record_values(record, "fit/f"), sum = 0;
    double *f_hat = mrac_record_values(record, "fit/f_hat");
    for (size_t k = 0; k < fit->points.rows; k++) {
        const double *estimate = estimate_at(fit, &MRAC_AT(fit->points, k, 0));
        for (size_t i = 0; i < fit->f.columns; i++) {
            double miss = MRAC_AT(fit->f, k, i) - estimate[i];
            sum += miss * miss;
            if (f) {
                *f++ = MRAC_AT(fit->f, k, i);
                *f_hat++ = estimate[i];
            }
        }
    }
    return sqrt(sum / (double)fit->points.rows);
}
