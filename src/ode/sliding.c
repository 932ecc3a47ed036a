/* The rates with the switches held, and the blends (Filippov coefficients) of a sliding motion. */
#include "ode/switching.h"
#include "simd/kernels.h"

#include <sundials/sundials_dense.h>

enum { MOST_NEWTON_STEPS = 6, MOST_SWEEPS = 40 };

/* A finite difference that spans two thresholds is shortened by this factor, up to 5 times. */
enum { REFINEMENT = 16, MOST_REFINEMENTS = 5 };

/* Newton's method finds its Jacobian by differences of blend_increment. It stops after an update
 * below last_newton_step, which leaves a far smaller error. */
static const double blend_increment = 1e-3, last_newton_step = 1e-7;
static const double blend_precision = 1e-10;
/* Where no blend keeps the motion on a surface, the blend is put this far outside 0 to 1. */
static const double sliding_excess = 1e-6;
/* That is done only once the motion leaves at this share of the excess, relative to the difference
 * of the branches' speeds. The restart then finds a speed that is clear of rounding. */
static const double slack_share = 0.1;

static void tell_guards(const mrac_switching *self, size_t index) {
    const mrac_switch_state *own = &self->switches[index];
    bool blends = own->mode != MRAC_HELD && own->contact != MRAC_AT_THRESHOLD;
    self->guards.hold(self->guards.context, index, own->branch + (blends ? own->blend : 0),
                      own->contact);
}

/* Lets the switches that are held on a branch, or those that are not, follow their arguments. Any
 * that is not freed gets its branch or blend again. */
static void set_free(const mrac_switching *self, bool free_held, bool free_sliding) {
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        mrac_switch_mode mode = self->switches[i].mode;
        if (mode == MRAC_HELD ? free_held : free_sliding)
            self->guards.hold(self->guards.context, i, NAN, MRAC_OFF_SURFACE);
        else
            tell_guards(self, i);
    }
}

/* The arguments come from a first evaluation, with each smoothed switch halfway. */
static void blend_smoothed(mrac_switching *self, double t, const double *z, double *dz) {
    for (size_t i = 0; i < self->guards.switch_count; i++)
        if (self->switches[i].mode == MRAC_SMOOTHED)
            mrac_set_blend(self, i, 0.5);
    self->system->rate(self->system->context, t, z, dz);
    self->guards.read(self->guards.context, self->unsmoothed);
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        const mrac_switch_state *own = &self->switches[i];
        if (own->mode == MRAC_SMOOTHED)
            mrac_set_blend(self, i,
                           (1 + tanh((self->unsmoothed[i] - own->level) / own->layer)) / 2);
    }
}

/* A branch may be undefined past its threshold, as in x > 0 ? sqrt(x) : 0. If the held rates are
 * not finite, the switches therefore follow their arguments for this evaluation. */
bool mrac_held_rate(mrac_switching *self, double t, const double *z, double *dz) {
    const mrac_system *system = self->system;
    if (self->smoothed_count)
        blend_smoothed(self, t, z, dz);
    if (system->rate(system->context, t, z, dz))
        return true;
    set_free(self, true, false);
    bool finite = system->rate(system->context, t, z, dz);
    if (!finite && mrac_is_blending(self)) {
        set_free(self, true, true);
        finite = system->rate(system->context, t, z, dz);
    }
    set_free(self, false, false);
    return finite;
}

void mrac_set_blend(mrac_switching *self, size_t index, double blend) {
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        mrac_switch_state *own = &self->switches[i];
        bool follows = own->mode == MRAC_TIED && own->leader == index;
        if (i != index && !follows)
            continue;
        own->blend = follows && own->opposed ? 1 - blend : blend;
        own->contact = self->switches[index].contact;
        tell_guards(self, i);
    }
}

/* ---- The speeds of the arguments ---- */

void mrac_read_guards_at(mrac_switching *self, mrac_ode_point at, double *values) {
    mrac_held_rate(self, at.t, at.z, at.dz);
    self->guards.read(self->guards.context, values);
}

/* Reads the quantities after an Euler step of this length. */
static void read_shifted(mrac_switching *self, mrac_ode_point at, double time, double *values) {
    mrac_simd_kernels()->sum(1, at.z, time, at.dz, self->shifted, self->system->length);
    mrac_read_guards_at(self, (mrac_ode_point){at.t + time, self->shifted, self->shifted_rate},
                        values);
}

/* Fills self->values, self->ahead and self->behind. Returns how far behind the last is, which is 0
 * at the start of a run. */
static double read_along_motion(mrac_switching *self, mrac_ode_point at) {
    double back = at.t < self->difference_time ? 0 : self->difference_time;
    mrac_read_guards_at(self, at, self->values);
    read_shifted(self, at, self->difference_time, self->ahead);
    read_shifted(self, at, -back, self->behind);
    return back;
}

static double forward_speed(const mrac_switching *self, size_t i) {
    return (self->ahead[i] - self->values[i]) / self->difference_time;
}

static double backward_speed(const mrac_switching *self, size_t i, double back) {
    return back > 0 ? (self->values[i] - self->behind[i]) / back : forward_speed(self, i);
}

/* The term in the distance is Baumgarte's stabilisation, against drift off the surface. */
void mrac_surface_speeds(mrac_switching *self, mrac_ode_point at, double *speeds) {
    double span = self->difference_time + read_along_motion(self, at);
    for (size_t k = 0; k < self->surface_count; k++) {
        size_t i = self->surfaces[k];
        speeds[k] = (self->values[i] - self->switches[i].level) / self->options->time_scale +
                    (self->ahead[i] - self->behind[i]) / span;
    }
}

/* Where an argument such as max(v, 0) has a kink, the smaller one-sided speed is the one on the
 * threshold, unless the argument has only just left it. Speeds of opposite signs are averaged,
 * which gives about zero on a curved surface. */
void mrac_measure_resting_speeds(mrac_switching *self, mrac_ode_point at) {
    double back = read_along_motion(self, at);
    for (size_t k = 0; k < self->resting_count; k++) {
        size_t i = self->resting[k];
        double forward = forward_speed(self, i), backward = backward_speed(self, i, back);
        bool has_left = backward != 0 && self->behind[i] == self->switches[i].level;
        double slower = fabs(backward) < fabs(forward) && !has_left ? backward : forward;
        self->switches[i].speed = forward * backward < 0 ? (forward + backward) / 2 : slower;
    }
}

/* If the forward and backward speeds differ in sign however short the difference, the motion is
 * tangent to the surface or at a kink. It is known to be tangent to one that it was already on,
 * where a short difference would measure only rounding. */
void mrac_fit_difference_time(mrac_switching *self, mrac_ode_point at) {
    double usual = self->difference_time;
    for (int k = 0; k <= MOST_REFINEMENTS; k++, self->difference_time /= REFINEMENT) {
        double back = read_along_motion(self, at);
        bool agree = true;
        for (const size_t *i = self->surfaces; i < self->surfaces + self->surface_count; i++) {
            double forward = forward_speed(self, *i), backward = backward_speed(self, *i, back);
            if (!self->switches[*i].was_on_surface)
                agree &=
                    k ? fabs(forward - backward) < 0.1 * fabs(forward) : !(forward * backward < 0);
        }
        if (agree)
            return;
    }
    self->difference_time = usual;
}

/* ---- One surface at a time, by bracketing, which is slow but safe ---- */

static double speed_at(mrac_switching *self, mrac_ode_point at, size_t surface, double blend) {
    double speeds[MRAC_MOST_SURFACES] = {0};
    mrac_set_blend(self, self->surfaces[surface], blend);
    mrac_surface_speeds(self, at, speeds);
    return speeds[surface];
}

/* Finds the blend with the target speed, which lies between the branches', by regula falsi. A step
 * that does not halve the bracket is followed by a bisection, since behind a limit the speed is
 * flat in the blend. */
static double find_root(mrac_switching *self, mrac_ode_point at, size_t surface, double target,
                        double *speeds) {
    double blends[] = {0, 1}, blend = 0, negligible = blend_precision * (speeds[0] - speeds[1]);
    for (bool bisects = false; blends[1] - blends[0] > blend_precision;) {
        double width = blends[1] - blends[0];
        blend =
            blends[0] + width * (bisects ? 0.5 : (speeds[0] - target) / (speeds[0] - speeds[1]));
        double speed = speed_at(self, at, surface, blend);
        if (!(fabs(speed - target) > negligible))
            break;
        blends[speed < target] = blend;
        speeds[speed < target] = speed;
        bisects = !bisects && blends[1] - blends[0] > width / 2;
    }
    return blend;
}

/* Where the surface repels on both sides, the motion stays on its present side. */
double mrac_find_blend(mrac_switching *self, mrac_ode_point at, size_t surface, double excess) {
    bool above = self->switches[self->surfaces[surface]].blend > 0.5;
    double speeds[2];
    for (int end = 0; end < 2; end++)
        speeds[end] = speed_at(self, at, surface, end);
    double slack = slack_share * excess * (speeds[0] - speeds[1]);
    double target = slack * ((speeds[1] >= 0) - (speeds[0] <= 0));
    if (speeds[0] > target && speeds[1] < target)
        return find_root(self, at, surface, target, speeds);
    return speeds[0] > 0 || (above && !(speeds[1] < 0)) ? 1 + excess : -excess;
}

void mrac_find_blends(mrac_switching *self, mrac_ode_point at, double excess) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double moved = 0;
        for (size_t k = 0; k < self->surface_count; k++) {
            double before = self->switches[self->surfaces[k]].blend;
            double after = mrac_find_blend(self, at, k, excess);
            mrac_set_blend(self, self->surfaces[k], after);
            moved = fmax(moved, fabs(after - before));
        }
        if (self->surface_count == 1 || moved <= blend_precision)
            return;
    }
}

/* ---- All at once, by Newton's method ---- */

/* Factors the Jacobian of the speeds in the blends. Returns false unless each surface attracts. */
static bool factor_jacobian(mrac_switching *self, mrac_ode_point at, const double *speeds) {
    size_t count = self->surface_count;
    bool attracts = true;
    for (size_t j = 0; j < count; j++) {
        double blend = self->switches[self->surfaces[j]].blend, *column = self->columns[j];
        mrac_set_blend(self, self->surfaces[j], blend + blend_increment);
        mrac_surface_speeds(self, at, column);
        mrac_set_blend(self, self->surfaces[j], blend);
        for (size_t k = 0; k < count; k++)
            column[k] = (column[k] - speeds[k]) / blend_increment;
        attracts &= column[j] < 0;
    }
    return attracts && SUNDlsMat_denseGETRF(self->columns, (sunindextype)count, (sunindextype)count,
                                            self->pivots) == 0;
}

/* The speeds are usually affine in the blends, so the first Jacobian serves for two steps. */
static bool solve_by_newton(mrac_switching *self, mrac_ode_point at) {
    double change[MRAC_MOST_SURFACES] = {0};
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        mrac_surface_speeds(self, at, change);
        if (step != 1 && !factor_jacobian(self, at, change))
            return false;
        SUNDlsMat_denseGETRS(self->columns, (sunindextype)self->surface_count, self->pivots,
                             change);
        bool converged = true;
        for (size_t k = 0; k < self->surface_count; k++) {
            size_t i = self->surfaces[k];
            mrac_set_blend(self, i, self->switches[i].blend - change[k]);
            converged &= fabs(change[k]) < last_newton_step;
        }
        if (converged)
            return true;
    }
    return false;
}

void mrac_reset_blends(mrac_switching *self) {
    for (size_t k = 0; k < self->surface_count; k++)
        mrac_set_blend(self, self->surfaces[k], self->switches[self->surfaces[k]].start_blend);
}

bool mrac_sliding_rate(mrac_switching *self, double t, const double *z, double *dz) {
    mrac_ode_point at = {t, z, dz};
    mrac_reset_blends(self);
    if (self->surface_count && !solve_by_newton(self, at)) {
        mrac_reset_blends(self);
        mrac_find_blends(self, at, sliding_excess);
    }
    if (self->resting_count)
        mrac_measure_resting_speeds(self, at);
    return mrac_held_rate(self, t, z, dz);
}
