/* Each run computes its own sensor and delays. It may also keep its own features and weights, or
 * take the whole tick itself. */
#include "loop/abreast/events.h"

#include "controller/gradient/weights.h"
#include "simd/kernels.h"

void mrac_note_weights(mrac_member *member) {
    const mrac_loop *loop = member->run->loop;
    const mrac_wires *wires = &loop->controller.wires;
    member->projecting = wires->projecting;
    member->energy = wires->phi ? mrac_simd_kernels()->dot(wires->phi, wires->phi,
                                                           loop->design->nominal.features)
                                : 0;
}

/* Only sensor.output needs the commands and disturbances. Callers set wires.t to NaN afterwards, so
 * that the next mrac_loop_set_time evaluates those afresh. */
static void measure(mrac_loop *loop, double t, const double *z) {
    if (loop->design->environment.sensor.outputs)
        mrac_loop_set_time(loop, t);
    loop->wires.t = t;
    mrac_stage_output(&loop->plant, z);
    mrac_stage_output(&loop->sensor, z);
}

/* After a tick or an edge, feeds the delays and takes what comes out of them. */
static void pass_delays(const mrac_group *self, mrac_run_set runs) {
    MRAC_EACH_RUN (k, runs) {
        mrac_member *member = self->members[k];
        mrac_loop *loop = member->run->loop;
        if (loop->design->environment.sensor.delayed)
            measure(loop, member->t, member->run->integrator->state);
        loop->wires.t = member->t;
        mrac_stage_output(&loop->actuator, member->run->integrator->state);
        mrac_loop_record(loop, member->t, 0);
        loop->wires.t = NAN;
        member->until = mrac_loop_next_event(loop, member->t);
    }
    mrac_links_load(&self->links, MRAC_DELAYED_INPUTS, runs);
}

static void tick_singly(const mrac_group *self, mrac_run_set runs) {
    MRAC_EACH_RUN (k, runs) {
        mrac_member *member = self->members[k];
        mrac_integrator *integrator = member->run->integrator;
        mrac_loop_tick(member->run->loop, member->t, integrator->state, integrator->scratch);
        mrac_note_weights(member);
    }
    mrac_links_load(&self->links, MRAC_MOTION, runs);
    mrac_links_load(&self->links, MRAC_CONTROL, runs);
    mrac_links_load(&self->links, MRAC_DELAYED_INPUTS, runs);
}

/* A run's own controller takes the tick again, to project its weights or to restart its law. */
static void repeat_ticks(mrac_group *self, mrac_run_set runs) {
    mrac_links_store(&self->links, MRAC_LAST_TICK, runs);
    MRAC_EACH_RUN (k, runs) {
        mrac_loop *loop = self->members[k]->run->loop;
        double t = loop->controller.wires.t;
        mrac_loop_set_time(loop, t);
        mrac_controller_clip(&loop->controller, loop->digital->z);
        mrac_digital_compute(loop->digital, t, loop->learning);
        mrac_note_weights(self->members[k]);
    }
    mrac_links_load(&self->links, MRAC_OUTPUT, runs);
    mrac_links_load(&self->links, MRAC_CONTROL, runs);
    mrac_links_load(&self->links, MRAC_DELAYED_INPUTS, runs);
    self->fresh |= runs;
}

/* The Euler step of weights that a run keeps itself. */
static void advance_weights(mrac_digital *digital) {
    const mrac_component *law = digital->controller->law.parts;
    if (!law->type)
        return;
    const mrac_gradient_form *form = mrac_weights_layout(law->self);
    double *weights = digital->z + form->offset;
    mrac_simd_kernels()->sum(1, weights, digital->timing->period, digital->rate + form->offset,
                             weights, form->columns * form->length);
    law->type->clip(law->self, digital->z);
}

static void advance_controllers(mrac_group *self, mrac_run_set runs) {
    mrac_run_set fresh = runs & self->fresh;
    mrac_links_run(&self->links, MRAC_EULER_STAGE, runs & ~fresh);
    mrac_links_assign(&self->links, MRAC_EULER_RESULTS, runs & ~fresh);
    MRAC_EACH_RUN (k, self->tick.has_own_features ? runs & ~fresh : 0)
        advance_weights(self->members[k]->run->loop->digital);
    MRAC_EACH_RUN (k, fresh)
        mrac_digital_advance(self->members[k]->run->loop->digital);
    mrac_links_load(&self->links, MRAC_ADVANCED, fresh);
    self->fresh &= ~runs;
}

static void control_with_own_features(const mrac_group *self, mrac_run_set runs) {
    const mrac_links *links = &self->links;
    MRAC_EACH_RUN (k, runs) {
        mrac_digital *digital = self->members[k]->run->loop->digital;
        mrac_controller_features(digital->controller, digital->z);
        mrac_stage_output(&digital->controller->law, digital->z);
    }
    mrac_links_load(links, MRAC_FROM_FEATURES, runs);
    mrac_links_run(links, MRAC_CONTROL_STAGE, runs);
    mrac_links_store(links, MRAC_TO_WEIGHTS, runs);
    MRAC_EACH_RUN (k, runs) {
        mrac_digital *digital = self->members[k]->run->loop->digital;
        digital->controller->wires.projecting = false;
        mrac_stage_rate(&digital->controller->law, digital->z, digital->rate);
        mrac_note_weights(self->members[k]);
    }
    mrac_links_load(links, MRAC_FROM_WEIGHTS, runs);
}

static void tick_abreast(mrac_group *self, mrac_run_set runs) {
    const mrac_links *links = &self->links;
    bool has_sensor = links->design->environment.sensor.present;
    advance_controllers(self, runs);
    if (has_sensor) {
        MRAC_EACH_RUN (k, runs) {
            const mrac_simulation *run = self->members[k]->run;
            measure(run->loop, self->members[k]->t, run->integrator->state);
            mrac_stage_output(&run->loop->sampler, run->integrator->state);
            run->loop->wires.t = NAN;
        }
        mrac_links_load(links, MRAC_MEASURED, runs);
    }
    mrac_links_assign(links, MRAC_TICK_INPUTS, runs);
    mrac_links_run(links, MRAC_SENSING_STAGE, runs);
    mrac_links_store(links, MRAC_TO_FEATURES, runs);
    if (self->tick.has_own_features)
        control_with_own_features(self, runs);
    else
        mrac_links_run(links, MRAC_CONTROL_STAGE, runs);
    mrac_links_assign(links, MRAC_TICK_RESULTS, runs);
    mrac_run_set repeated = runs & mrac_where_positive(links->work, self->tick.repeat);
    if (repeated)
        repeat_ticks(self, repeated);
    if (self->has_delays || has_sensor) /* either may read u */
        mrac_links_store(links, MRAC_OUTPUT, runs);
}

void mrac_tick_runs(mrac_group *self, mrac_run_set runs) {
    if (self->has_delays || self->links.design->environment.sensor.present || !self->ticks_abreast)
        mrac_links_store(&self->links, MRAC_MOTION, runs);
    MRAC_EACH_RUN (k, self->has_delays ? runs : 0)
        mrac_loop_pass_edges(self->members[k]->run->loop, self->next_tick);
    if (self->ticks_abreast)
        tick_abreast(self, runs);
    else
        tick_singly(self, runs);
    if (self->has_delays)
        pass_delays(self, runs);
}

mrac_run_set mrac_pass_delayed_edges(const mrac_group *self, mrac_run_set runs) {
    mrac_run_set early = 0;
    mrac_links_store(&self->links, MRAC_MOTION, runs);
    MRAC_EACH_RUN (k, runs)
        if (self->members[k]->t < self->next_tick - self->links.design->clock.resolution) {
            mrac_loop_pass_edges(self->members[k]->run->loop, self->members[k]->t);
            early |= 1U << k;
        }
    pass_delays(self, early);
    return early;
}
