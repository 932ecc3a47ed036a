/* What can be told of a run before it is solved, by sampling its signals. */
#include "loop/draw/draw.h"

/* The fewest and the most samples of a smooth signal in a run, and their spacing in radians of its
 * phase. */
static const double fewest_times = 101, most_times = 1e5, phase_gap = 0.3;

typedef struct {
    const mrac_environment *environment;
    size_t commands;
    const double *scale;
    double *origin, *r, *disturbance, *f, *d;
    double *largest_command; /* [commands] */
    double forcing; /* the largest rate that f, d and the disturbances give x/scale at x = 0 */
} surveyor;

static void survey_time(surveyor *at, double t) {
    const mrac_plant *plant = &at->environment->plant;
    size_t channels = plant->inputs + plant->states;
    memset(at->r, 0, at->commands * sizeof(double));
    memset(at->disturbance, 0, channels * sizeof(double));
    mrac_signals_add(&at->environment->command, t, at->r);
    mrac_signals_add(&at->environment->disturbance, t, at->disturbance);
    for (size_t j = 0; j < at->commands; j++)
        if (isfinite(at->r[j]))
            at->largest_command[j] = fmax(at->largest_command[j], fabs(at->r[j]));
    if ((t == 0 || plant->time_varying) && !mrac_plant_is_matched(plant)) {
        mrac_plant_drift(plant, t, at->d);
    } else if (t == 0 || plant->time_varying) {
        mrac_plant_term_evaluate(&plant->f, t, at->origin, at->f);
        mrac_plant_term_evaluate(&plant->d, t, at->origin, at->d);
    }
    for (size_t i = 0; i < plant->states; i++) {
        double rate = at->d[i] + at->disturbance[plant->inputs + i];
        for (size_t j = 0; j < plant->inputs; j++)
            rate += MRAC_AT(plant->B, i, j) * at->environment->greatest[j] *
                    (at->f[j] + at->disturbance[j]);
        if (isfinite(rate))
            at->forcing = fmax(at->forcing, fabs(rate) / at->scale[i]);
    }
}

static surveyor survey_signals(mrac_scope *scope, const mrac_loop_design *design,
                               const mrac_environment *environment) {
    surveyor at = {environment, design->nominal.commands, design->domain.scale};
    MRAC_NEW_ARRAYS(scope, design->nominal.states + design->nominal.inputs + at.commands,
                    &at.origin, &at.r, &at.disturbance, &at.f, &at.d, &at.largest_command);
    const mrac_clock *clock = environment->clock;
    double fastest = fmax(environment->command.frequency, environment->disturbance.frequency);
    double spacing = environment->time_varying ? clock->sample : clock->duration / fewest_times;
    spacing = fmax(fmin(spacing, phase_gap / fastest), clock->duration / most_times);
    for (double start = 0, end; start < clock->duration; start = end) {
        end = mrac_environment_piece_end(environment, start);
        mrac_environment_enter(environment, start);
        size_t parts = (size_t)ceil((end - start) / spacing);
        /* An even grid alone could meet a periodic signal only at its zeros. */
        for (size_t k = 0; k < parts; k++) {
            mrac_poll(scope);
            survey_time(&at, start + (end - start) * (double)k / (double)parts);
            survey_time(&at,
                        start + (end - start) * ((double)k + mrac_uniform(0, k)) / (double)parts);
        }
        survey_time(&at, end);
    }
    return at;
}

/* The size that sets each state's rounding error at the trim. That is its value, plus the terms
 * that cancel in its rate times the reference model's time constant. */
static const double *sizes_of_trim(mrac_scope *scope, const mrac_loop_design *design) {
    const mrac_plant *plant = &design->environment.plant;
    double *sizes = MRAC_NEW(scope, double, plant->states);
    for (size_t i = 0; plant->trim_x && i < plant->states; i++) {
        double terms = 0;
        for (size_t j = 0; j < plant->states; j++)
            terms += fabs(MRAC_AT(plant->A, i, j) * plant->trim_x[j]);
        for (size_t j = 0; j < plant->inputs; j++)
            terms += fabs(MRAC_AT(plant->B, i, j) * plant->trim_u[j]);
        sizes[i] = fabs(plant->trim_x[i]) + terms / design->nominal.reference_rate;
    }
    return sizes;
}

/* A forcing below this share of those sizes is what is left of solving for the trim. */
static const double trim_residual = 1e-14;

/* The survey cannot see all that drives x, such as a term in a law's own equations, and the solver
 * cannot start from a guess that is far too small. So a weaker forcing counts as this strong. */
static const double least_forcing = 1e-30;

/* A steady forcing p moves x by between p over the model's fastest rate and p over its slowest. */
mrac_size_guess mrac_guess_size(mrac_scope *scope, const mrac_loop_design *design,
                                const mrac_environment *environment) {
    surveyor survey = survey_signals(scope, design, environment);
    const mrac_design *nominal = design->law_model;
    const double *x0 = environment->plant.x0, *scale = design->domain.scale;
    const double *xr0 = design->reference.x0 ? design->reference.x0 : x0;
    mrac_matrix inverse = mrac_inverse(scope, nominal->Ar, NULL);
    mrac_matrix steady = inverse.rows ? mrac_product(scope, inverse, nominal->Br) : nominal->Br;
    const double *trim = sizes_of_trim(scope, design);
    double initial = 0, size = 0, residual = 0, rate = nominal->reference_rate;
    for (size_t i = 0; i < design->nominal.states; i++) {
        initial = fmax(initial, fabs(x0[i]) / scale[i]);
        residual = fmax(residual, trim_residual * trim[i] / scale[i]);
        double commanded = 0;
        for (size_t j = 0; j < nominal->commands; j++)
            commanded += survey.largest_command[j] *
                         fmax(fabs(MRAC_AT(steady, i, j)), fabs(MRAC_AT(nominal->Br, i, j)) / rate);
        size = fmax(size, fmax(commanded, fmax(fabs(x0[i]), fabs(xr0[i]))) / scale[i]);
    }
    double forcing = survey.forcing / rate > residual ? survey.forcing : 0;
    if (forcing > 0 && size == 0)
        forcing = fmax(forcing, least_forcing * rate);
    mrac_size_guess guess = {
        initial, fmax(size, forcing / rate),
        fmax(fmax(size, forcing / nominal->reference_decay), design->domain.radius), trim};
    if (guess.high == 0)
        guess.high = 1;
    if (guess.low == 0)
        guess.low = guess.high;
    /* A reference in equations has no Br, so x may well follow the command one to one. */
    for (size_t j = 0; design->reference.kind == MRAC_OWN_REFERENCE && j < nominal->commands; j++)
        guess.high = fmax(guess.high, survey.largest_command[j]);
    return guess;
}

/* Twenty steps to a radian find a peak to 0.03%. The bounds keep the cost near a millisecond. */
static const double steps_per_radian = 20, fewest_steps = 2e4, most_state_steps = 1e6;

double mrac_reference_peak(mrac_scope *scope, const mrac_loop_design *design,
                           const mrac_environment *environment, mrac_matrix S) {
    const mrac_design *nominal = &design->nominal;
    size_t n = nominal->states;
    double duration = design->clock.duration;
    double radians = duration * fmax(nominal->reference_rate, environment->command.frequency);
    size_t steps =
        (size_t)mrac_clamp(steps_per_radian * radians, fewest_steps, most_state_steps / (double)n);
    mrac_matrix advance =
        mrac_zero_order_hold(scope, nominal->Ar, nominal->Br, duration / (double)steps);
    double *now = mrac_zeros(scope, advance.rows, 1).values, *next = mrac_zeros(scope, n, 1).values;
    memcpy(now, design->reference.x0 ? design->reference.x0 : environment->plant.x0,
           n * sizeof *now);
    double peak = mrac_quadratic(S, now);
    for (size_t k = 0; k < steps; k++) {
        double t = duration * ((double)k + 0.5) / (double)steps;
        mrac_poll(scope);
        memset(now + n, 0, nominal->commands * sizeof *now);
        mrac_signals_enter(&environment->command, t);
        mrac_signals_add(&environment->command, t, now + n);
        for (size_t i = 0; i < n; i++)
            next[i] = mrac_row_dot(advance, i, now);
        memcpy(now, next, n * sizeof *now);
        peak = fmax(peak, mrac_quadratic(S, now));
    }
    return peak;
}
