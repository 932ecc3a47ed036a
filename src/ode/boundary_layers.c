/* A rate such as -s/||s|| jumps at the single point s = 0, and the motion may slide there. No
 * switch can hold such a jump. So the norm gets a floor, which is a little more than the error
 * that the tolerance allows in it. The rate is then linear in a layer that thin around the point,
 * and the solver finds the equivalent control as it would in any stiff loop.
 *
 * A rate that grows without bound near the point, such as 1/||s||, gets no layer. */
#include "ode/integrator.h"

/* A smoothing layer's width is this many times the error allowed in the switch's argument. */
static const double layer_tolerances = 30;
/* A step may cover this fraction of the distance to a layer. */
static const double approach = 0.7;
/* A norm counts as near zero if one step changes it by this fraction of its value. */
static const double nearing = 0.25;
/* A layer is this fraction as wide as that of a smoothed jump (switching.h). It is kept thin
 * because a mass under such friction creeps at a speed in proportion to the width. */
static const double fraction_of_layer = 1.0 / 3;
/* A layer is widened only when it is too thin by this factor. */
static const double leeway = 2;
/* A rate has a pole if it is pole_factor times smaller at far_away layer widths from the point. */
static const double far_away = 1000, pole_factor = 10;

bool mrac_layers_are_due(mrac_integrator *self) {
    const mrac_switching *switching = &self->switching;
    const double *norms = self->inspection.start.values + switching->guards.switch_count;
    bool due = false;
    for (size_t j = 0; j < switching->guards.norm_count; j++) {
        mrac_boundary_layer *own = &self->layers[j];
        bool inside = norms[j] <= own->width, stale = own->version != switching->tolerance->version;
        bool enters = inside && !(own->earlier <= own->width && own->kind == MRAC_BOUNDED);
        bool near = inside || own->width == 0 || fabs(norms[j] - own->earlier) > nearing * norms[j];
        due |= own->kind != MRAC_POLE && (enters || (near && stale));
        own->earlier = norms[j];
    }
    return due;
}

double mrac_time_to_layers(const mrac_integrator *self) {
    const mrac_guards *guards = &self->switching.guards;
    const double *values = self->inspection.start.values, *slopes = self->inspection.start.slopes;
    double time = INFINITY;
    for (size_t j = 0, i = guards->switch_count; j < guards->norm_count; j++, i++) {
        double width = self->layers[j].width;
        if (width > 0 && values[i] > width && slopes[i] < 0)
            time = fmin(time, fmax(approach * (values[i] - width), width / 2) / -slopes[i]);
    }
    return time;
}

/* Evaluates into self->shifted_rate and self->values, with one state shifted by `layers` times its
 * part in a layer's width. */
static void shift_state(mrac_switching *self, mrac_ode_point at, size_t state, double layers) {
    double size = fmax(self->tolerance->size[state], fabs(at.z[state]));
    memcpy(self->shifted, at.z, self->system->length * sizeof(double));
    self->shifted[state] += layers * layer_tolerances * self->options->tolerance * size;
    mrac_read_guards_at(self, (mrac_ode_point){at.t, self->shifted, self->shifted_rate},
                        self->values);
}

/* Adds up how far the error allowed in each state moves the quantity. Another switch's jump must
 * not count as an error, so the smaller of the two sides is taken, and the smoothed switches keep
 * their blends meanwhile. */
mrac_sensitivity mrac_measure_sensitivity(mrac_switching *self, mrac_ode_point at,
                                          size_t quantity) {
    mrac_read_guards_at(self, at, self->values);
    mrac_sensitivity found = {self->values[quantity]};
    double most = 0;
    size_t smoothed_count = self->smoothed_count;
    self->smoothed_count = 0;
    for (size_t k = 0; k < self->system->small_count; k++) {
        double change = INFINITY;
        for (int side = -1; side <= 1; side += 2) {
            shift_state(self, at, k, side);
            change = fmin(change, fabs(self->values[quantity] - found.value));
        }
        change = isfinite(change) ? change : 0;
        found.layer += change;
        found.state = change > most ? k : found.state;
        most = fmax(most, change);
    }
    self->smoothed_count = smoothed_count;
    return found;
}

/* The largest rate, in units of its state's size. */
static double rate_after_shift(mrac_switching *self, mrac_ode_point at, size_t state,
                               double layers) {
    double most = 0;
    shift_state(self, at, state, layers);
    for (size_t k = 0; k < self->system->small_count; k++)
        most = fmax(most, fabs(self->shifted_rate[k]) / self->tolerance->size[k]);
    return most;
}

static bool has_pole(mrac_switching *switching, mrac_ode_point at, size_t state) {
    double far = fmax(rate_after_shift(switching, at, state, far_away),
                      rate_after_shift(switching, at, state, -far_away));
    return rate_after_shift(switching, at, state, 1) > pole_factor * far;
}

static bool review(mrac_integrator *self, mrac_ode_point at, size_t j) {
    mrac_switching *switching = &self->switching;
    const mrac_guards *guards = &switching->guards;
    mrac_boundary_layer *own = &self->layers[j];
    double before = own->width;
    guards->set_floor(guards->context, j, 0);
    mrac_sensitivity found = mrac_measure_sensitivity(switching, at, guards->switch_count + j);
    own->version = switching->tolerance->version;
    if (fraction_of_layer * found.layer > leeway * before)
        own->width = fraction_of_layer * found.layer;
    guards->set_floor(guards->context, j, own->width);
    bool inside = found.value < own->width;
    self->layer_glitched |= inside && own->kind == MRAC_BOUNDED && own->width != before;
    if (inside && own->kind == MRAC_NOT_REACHED)
        own->kind = has_pole(switching, at, found.state) ? MRAC_POLE : MRAC_BOUNDED;
    if (own->kind == MRAC_POLE)
        guards->set_floor(guards->context, j, own->width = 0);
    return inside;
}

/* The rates are stiff inside a layer, so entering one moves to BDF. */
bool mrac_review_layers(mrac_integrator *self, mrac_ode_point at) {
    bool inside = false;
    for (size_t j = 0; j < self->switching.guards.norm_count; j++)
        inside |= self->layers[j].kind != MRAC_POLE && review(self, at, j);
    self->stiff = inside ? self->newton != NULL : self->stiff;
    return inside;
}
