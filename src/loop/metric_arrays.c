/* The built-in metrics as a record has them. */
#include "loop/metrics.h"

#include <math.h>

// clang-format off
#define SCALAR_METRICS(X)                                                                          \
    X(rms_error) X(rms_error_tail) X(max_error) X(rms_control) X(max_control) X(control_variation) \
    X(control_variation_tail) X(mean_feature_energy) X(max_radius) X(limiter_time)                 \
    X(position_limit_time) X(rate_limit_time) X(projection_time) X(end_time) X(steps)              \
    X(stiff_steps) X(evaluations)
// clang-format on
#define NAME(metric) "metrics/" #metric,
#define INDEX(metric) metric##_at,
static const char *const names[] = {SCALAR_METRICS(NAME)};
enum { SCALAR_METRICS(INDEX) SCALARS };

static const char *const counter_names[] = {"solver/moving_basis_steps", "solver/arrowhead_steps",
                                            "solver/returns_from_bdf"};

void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, size_t states, mrac_save save) {
    for (size_t i = 0; i < SCALARS; i++)
        mrac_record_add(scope, layout, names[i], NULL, NULL);
    mrac_record_add(scope, layout, "metrics/rms_state_error", MRAC_AXES({"state", states}), NULL);
    for (size_t i = 0; save >= MRAC_SAVE_ALL && i < MRAC_LENGTH(counter_names); i++)
        mrac_record_add(scope, layout, counter_names[i], NULL, NULL);
}

static void store_counters(const mrac_integrator *integrator, const mrac_record *record) {
    const mrac_ode_statistics *counted = &integrator->statistics;
    const size_t counts[] = {counted->steps_by[MRAC_ADAMS_IN_BASIS],
                             integrator->jacobian.structure ? counted->steps_by[MRAC_BDF] : 0,
                             counted->returns_from_bdf};
    for (size_t i = 0; i < MRAC_LENGTH(counts); i++) {
        double *value = mrac_record_values(record, counter_names[i]);
        if (value)
            *value = (double)counts[i];
    }
}

void mrac_metrics_store(const mrac_metrics *m, const mrac_integrator *integrator, double end_time,
                        mrac_record *record) {
    const mrac_loop_design *design = m->loop->design;
    const mrac_ode_statistics *counted = &integrator->statistics;
    double valid = record->status == MRAC_DONE ? 1 : NAN, duration = design->clock.duration;
    double *each = mrac_record_values(record, "metrics/rms_state_error"), error = 0;
    for (size_t i = 0; i < m->states; i++) {
        each[i] = valid * sqrt(m->state_error[i] / duration);
        error += m->state_error[i];
    }
    double elapsed = integrator->t > 0 ? integrator->t : NAN;
    const double values[SCALARS] = {
        [rms_error_at] = valid * sqrt(error / duration),
        [rms_error_tail_at] = valid * sqrt(m->tail_error / (MRAC_TAIL * duration)),
        [max_error_at] = valid * sqrt(m->error.peak),
        [rms_control_at] = valid * sqrt(m->control_energy / duration),
        [max_control_at] = valid * sqrt(m->control.peak),
        [control_variation_at] = valid * m->variation,
        [control_variation_tail_at] = valid * m->tail_variation,
        [mean_feature_energy_at] = valid * m->feature_energy / duration,
        [max_radius_at] = design->domain.extent ? sqrt(m->radius.peak) : NAN,
        [limiter_time_at] = mrac_clamp(m->time_above[0] / elapsed, 0, 1),
        [position_limit_time_at] = mrac_clamp(m->time_above[1] / elapsed, 0, 1),
        [rate_limit_time_at] = mrac_clamp(m->time_above[2] / elapsed, 0, 1),
        [projection_time_at] = mrac_clamp(m->projection_time / elapsed, 0, 1),
        [end_time_at] = end_time,
        [steps_at] = (double)counted->steps,
        [stiff_steps_at] = (double)counted->steps_by[MRAC_BDF],
        [evaluations_at] = (double)counted->evaluations,
    };
    for (size_t i = 0; i < SCALARS; i++)
        *mrac_record_values(record, names[i]) = values[i];
    store_counters(integrator, record);
}
