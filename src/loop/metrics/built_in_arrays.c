/* The built-in metrics as a record has them. */
#include "loop/metrics/built_in.h"

#define NAME(metric) #metric,
#define PATH(metric) "metrics/" #metric,
const char *const mrac_metric_names[] = {MRAC_SCALAR_METRICS(NAME)};
static const char *const paths[] = {MRAC_SCALAR_METRICS(PATH)};

static const char *const counter_names[] = {"solver/moving_basis_steps", "solver/arrowhead_steps",
                                            "solver/returns_from_bdf", "solver/abreast_steps"};

void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, mrac_axis errors,
                          mrac_save save) {
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        mrac_record_add(scope, layout, paths[i], NULL, NULL);
    mrac_record_add(scope, layout, "metrics/" MRAC_STATE_ERROR_METRIC, MRAC_AXES(errors), NULL);
    for (size_t i = 0; save >= MRAC_SAVE_ALL && i < MRAC_LENGTH(counter_names); i++)
        mrac_record_add(scope, layout, counter_names[i], NULL, NULL);
}

static void store_counters(const mrac_integrator *integrator, const mrac_record *record) {
    const mrac_ode_statistics *counted = &integrator->statistics;
    const size_t counts[] = {counted->steps_by[MRAC_ADAMS_IN_BASIS],
                             integrator->jacobian.form ? counted->steps_by[MRAC_BDF] : 0,
                             counted->returns_from_bdf, counted->adopted_steps};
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
    double *each = mrac_record_values(record, "metrics/" MRAC_STATE_ERROR_METRIC), error = 0;
    for (size_t i = 0; i < m->errors; i++) {
        each[i] = valid * sqrt(m->state_error[i] / duration);
        error += m->state_error[i];
    }
    double elapsed = integrator->t > 0 ? integrator->t : NAN, variation = mrac_metrics_variation(m);
    double frozen_time = m->freezes ? duration - mrac_frozen_from(design) : NAN;
    double fit_time = m->freezes ? frozen_time : MRAC_TAIL * duration;
    const double values[MRAC_METRIC_COUNT] = {
        [mrac_rms_error_at] = valid * sqrt(error / duration),
        [mrac_rms_error_tail_at] = valid * sqrt(m->tail_error / (MRAC_TAIL * duration)),
        [mrac_max_error_at] = valid * sqrt(m->error),
        [mrac_rms_control_at] = valid * sqrt(m->control_energy / duration),
        [mrac_max_control_at] = valid * sqrt(m->control),
        [mrac_control_variation_at] = valid * variation,
        [mrac_control_variation_tail_at] = valid * (variation - m->early_variation),
        [mrac_mean_feature_energy_at] = valid * m->feature_energy / duration,
        [mrac_max_radius_at] = design->domain.extent ? sqrt(m->radius) : NAN,
        [mrac_limiter_time_at] = mrac_clamp(m->time_above[0] / elapsed, 0, 1),
        [mrac_position_limit_time_at] = mrac_clamp(m->time_above[1] / elapsed, 0, 1),
        [mrac_rate_limit_time_at] = mrac_clamp(m->time_above[2] / elapsed, 0, 1),
        [mrac_projection_time_at] = mrac_clamp(m->projection_time / elapsed, 0, 1),
        [mrac_law_restarts_at] = (double)m->loop->controller.restarts,
        [mrac_end_time_at] = end_time,
        [mrac_steps_at] = (double)counted->steps,
        [mrac_stiff_steps_at] = (double)counted->steps_by[MRAC_BDF],
        [mrac_evaluations_at] = (double)counted->evaluations,
        [mrac_rms_error_frozen_at] = valid * sqrt(m->frozen_error / frozen_time),
        [mrac_rms_fit_error_at] = m->misses ? valid * sqrt(m->fit_error / fit_time) : NAN,
        [mrac_domain_fit_error_at] = m->domain_fit_error,
    };
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        *mrac_record_values(record, paths[i]) = values[i];
    store_counters(integrator, record);
}
