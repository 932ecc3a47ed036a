#include "loop/guards.h"

#include "equations/enclose.h"
#include "equations/resolution.h"
#include "features/rbf.h"
#include "loop/program_guards.h"

#include <math.h>

/* In standard deviations: a Gaussian is below any tolerance beyond the first of these, and within
 * that a step may move by the second. */
static const double gaussian_reach = 6.5, gaussian_stride = 2;
/* A sweep so small that nothing comes of it. */
static const double short_move = 0.1;

typedef struct {
    const mrac_switch *of;
    double *held;
    bool in_signal;
} loop_switch;

typedef struct {
    mrac_workspace *work;
    bool in_signal;
    mrac_program_guards guards;
} guarded_program;

typedef struct {
    mrac_scope *scope;
    mrac_loop *loop;
    size_t program_count, count;
    guarded_program *programs;
    mrac_quantity *quantities; /* [count] */
    loop_switch *switches;
    mrac_gaussians rbf; /* with no centres if there is no such block */
    size_t rbf_inputs;  /* the first of the quantities that it sees */
} loop_guards;

static void read_quantities(void *context, double *values) {
    const loop_guards *self = context;
    for (size_t i = 0; i < self->count; i++)
        values[i] = (*self->quantities[i].array)[self->quantities[i].entry];
}

static void enclose(void *context, mrac_bounds *bounds) {
    const loop_guards *self = context;
    for (size_t i = 0; i < self->count; i++)
        if (self->quantities[i].range && !self->quantities[i].enclosed)
            *self->quantities[i].range =
                isnan(bounds[i].low) ? MRAC_ANYTHING : (mrac_range){bounds[i].low, bounds[i].high};
    for (size_t p = 0; p < self->program_count; p++)
        for (size_t k = 0; k < self->programs[p].guards.enclosure_count; k++) {
            const mrac_enclosure *step = &self->programs[p].guards.enclosures[k];
            mrac_eq_enclose(step->node, step->operands, step->result);
        }
    for (size_t i = 0; i < self->count; i++)
        if (self->quantities[i].range && self->quantities[i].enclosed && !isnan(bounds[i].low))
            bounds[i] =
                (mrac_bounds){self->quantities[i].range->low, self->quantities[i].range->high};
}

static bool comes_near(const mrac_gaussians *rbf, size_t centre, const mrac_bounds *inputs) {
    double square = 0;
    for (size_t i = 0; i < rbf->seen.count; i++) {
        double at = MRAC_AT(rbf->centres, centre, i);
        double gap = (at - mrac_clamp(at, inputs[i].low, inputs[i].high)) / rbf->widths[i];
        square += gap * gap;
    }
    return square < gaussian_reach * gaussian_reach;
}

/* A short move is resolved wherever it is, so the centres are searched only after a long one. */
static double sweep_gaussians(const mrac_gaussians *rbf, const mrac_bounds *inputs) {
    double square = 0;
    for (size_t i = 0; i < rbf->seen.count; i++)
        square += pow((inputs[i].high - inputs[i].low) / (gaussian_stride * rbf->widths[i]), 2);
    bool near = square <= short_move * short_move;
    for (size_t j = 0; !near && j < rbf->centres.rows; j++)
        near = comes_near(rbf, j, inputs);
    return near ? sqrt(square) : 0;
}

static double sweep(void *context, const mrac_bounds *bounds, double unknown) {
    const loop_guards *self = context;
    double most = sweep_gaussians(&self->rbf, bounds + self->rbf_inputs);
    for (size_t i = 0; i < self->count; i++)
        if (self->quantities[i].localised && bounds[i].low < bounds[i].high)
            most = mrac_larger(
                most, mrac_resolution_sweep(self->quantities[i].localised,
                                            (mrac_range){bounds[i].low, bounds[i].high}, unknown));
    return most;
}

static double branch(void *context, size_t index, double argument) {
    return mrac_switch_branch(((const loop_guards *)context)->switches[index].of, argument);
}

static double threshold(void *context, size_t index, double below) {
    return mrac_switch_threshold(((const loop_guards *)context)->switches[index].of, below);
}

/* The loop keeps the signals' values for as long as the time stays the same. */
static void hold(void *context, size_t index, double on) {
    const loop_guards *self = context;
    double t = self->loop->wires.t;
    *self->switches[index].held = on;
    if (self->switches[index].in_signal) {
        self->loop->wires.t = NAN;
        mrac_loop_set_time(self->loop, t);
    }
}

/* ---- Gathering ---- */

static void add_program(loop_guards *self, mrac_workspace *work, bool in_signal) {
    if (!work || !(work->program->switch_count || work->program->localised))
        return;
    for (size_t p = 0; p < self->program_count; p++)
        if (self->programs[p].work == work)
            return;
    self->programs =
        mrac_eq_grow(self->scope, self->programs, self->program_count, sizeof(guarded_program));
    self->programs[self->program_count++] =
        (guarded_program){work, in_signal, mrac_program_guards_new(self->scope, work)};
}

static void add_signals(loop_guards *self, const mrac_signals *signals) {
    for (size_t i = 0; i < signals->count; i++)
        add_program(self, signals->items[i].expression.work, true);
}

static void add_quantity(loop_guards *self, mrac_quantity quantity) {
    self->quantities = mrac_eq_grow(self->scope, self->quantities, self->count, sizeof quantity);
    self->quantities[self->count++] = quantity;
}

static void add_switches(loop_guards *self, const guarded_program *from) {
    for (size_t i = 0; i < from->work->program->switch_count; i++) {
        self->switches =
            mrac_eq_grow(self->scope, self->switches, self->count, sizeof(loop_switch));
        self->switches[self->count] =
            (loop_switch){&from->work->program->switches[i], &from->work->held[i], from->in_signal};
        add_quantity(self, from->guards.arguments[i]);
    }
}

static void add_rbf(loop_guards *self) {
    const mrac_controller *controller = &self->loop->controller;
    const void *state = mrac_features_state(&controller->feature_blocks, &mrac_rbf_block);
    if (!state || self->loop->digital || !controller->wires.x)
        return;
    self->rbf = mrac_rbf_export(self->scope, state);
    self->rbf_inputs = self->count;
    for (size_t i = 0; i < self->rbf.seen.count; i++)
        add_quantity(self, (mrac_quantity){(const double *const *)&controller->wires.x,
                                           self->rbf.seen.states[i]});
}

static mrac_guards offer(loop_guards *self, size_t switch_count) {
    bool *jumps = mrac_allocate_small(self->scope, switch_count);
    mrac_guards guards = {self->count,
                          switch_count,
                          jumps,
                          self,
                          read_quantities,
                          .sweep = self->rbf.seen.count ? sweep : NULL,
                          .branch = branch,
                          .threshold = threshold,
                          .hold = hold};
    for (size_t i = 0; i < switch_count; i++)
        jumps[i] = self->switches[i].of->jumps;
    for (size_t i = 0; i < self->count; i++) {
        guards.enclose = self->quantities[i].enclosed ? enclose : guards.enclose;
        guards.sweep = self->quantities[i].localised ? sweep : guards.sweep;
    }
    return guards;
}

mrac_guards mrac_loop_guards(mrac_scope *scope, mrac_loop *loop) {
    loop_guards *self = mrac_allocate_small(scope, sizeof *self);
    *self = (loop_guards){scope, loop};
    add_signals(self, &loop->draw->environment.command);
    add_signals(self, &loop->draw->environment.disturbance);
    MRAC_EACH_ITEM (mrac_workspace *const *const, work, loop->declared.workspaces)
        add_program(self, **work, false);
    for (size_t p = 0; p < self->program_count; p++)
        add_switches(self, &self->programs[p]);
    size_t switch_count = self->count;
    for (size_t p = 0; p < self->program_count; p++)
        for (size_t i = 0; i < self->programs[p].guards.other_count; i++)
            add_quantity(self, self->programs[p].guards.others[i]);
    add_rbf(self);
    return offer(self, switch_count);
}
