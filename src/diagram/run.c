#include "diagram/run.h"

#include "base/random.h"
#include "diagram/delay.h"

/* Up to this many numbers are copied faster through a volatile pointer than by memcpy, which a
 * plain loop would become. */
enum { FEW = 8 };

/* One input of a program, and where its entries come from. */
typedef struct {
    const double *const *signal; /* NULL for a state */
    const size_t *offset;        /* of that state */
    double *registers;           /* NULL if it is read in place, through `place` */
    const double **place;
    size_t count;
} load;

typedef struct {
    mrac_workspace *work;
    load **loads; /* [stages + 1] those of each stage end where the next one's start */
} runner;

typedef struct {
    const mrac_diagram_state *of;
    size_t offset, size;       /* in z */
    const double *const *rate; /* NULL if it has none */
    double *next;              /* [size] room for its update; or a delay's output */
    mrac_block_delay *delays;  /* [size] NULL unless it is a delay */
} state;

struct mrac_diagram_run {
    mrac_diagram_settings given;
    const mrac_diagram *diagram;
    runner flow, first_values, updates, probe;
    const double *const **arrays; /* [signals] NULL for one that nothing supplies */
    state *states, *end;
    const double *time; /* NULL unless a state is a delay */
    double resolution;
};

static inline void load_inputs(const runner *self, size_t first, size_t last, const double *z) {
    for (const load *own = self->loads[first], *end = self->loads[last + 1]; own < end; own++) {
        const double *from = own->signal ? *own->signal : z + *own->offset;
        volatile double *to = own->registers;
        size_t count = own->count;
        if (!to)
            *own->place = from;
        else
            for (size_t i = 0; i < count; i++)
                to[i] = from[i];
    }
}

static inline void run(const runner *self, size_t stage, const double *z) {
    load_inputs(self, stage, stage, z);
    mrac_workspace_run(self->work, stage);
}

static const double *result(const mrac_diagram_run *self, const runner *from, const state *own) {
    return mrac_workspace_output(from->work, (size_t)(own - self->states));
}

static void read_delays(const mrac_diagram_run *self) {
    for (const state *own = self->states; own < self->end; own++)
        for (size_t i = 0; own->delays && i < own->size; i++)
            own->next[i] = mrac_delay_line_value(&own->delays[i].line, *self->time);
}

static void feed_delays(const mrac_diagram_run *self, const double *z, double *dz) {
    for (const state *own = self->states; own < self->end; own++)
        for (size_t i = 0; own->delays && i < own->size; i++)
            dz[own->offset + i] = mrac_block_delay_feed(
                &own->delays[i], result(self, &self->flow, own)[i], z[own->offset + i]);
}

void mrac_diagram_run_stage(const mrac_diagram_run *self, mrac_diagram_stage stage,
                            const double *z) {
    if (self->time)
        read_delays(self);
    run(&self->flow, stage, z);
}

static inline void write_rates(const mrac_diagram_run *self, const double *z, double *dz) {
    mrac_diagram_copy_rates(self, dz);
    if (self->time)
        feed_delays(self, z, dz);
}

void mrac_diagram_rates(const mrac_diagram_run *self, const double *z, double *dz) {
    mrac_diagram_run_stage(self, MRAC_RATE_STAGE, z);
    write_rates(self, z, dz);
}

void mrac_diagram_run_all(const mrac_diagram_run *self, const double *z, double *dz) {
    if (self->time)
        read_delays(self);
    load_inputs(&self->flow, MRAC_FIRST_STAGE, MRAC_RATE_STAGE, z);
    mrac_workspace_run_all(self->flow.work);
    write_rates(self, z, dz);
}

void mrac_diagram_copy_rates(const mrac_diagram_run *self, double *dz) {
    for (const state *own = self->states; own < self->end; own++) {
        volatile double *to = dz + own->offset;
        const double *rate = own->rate ? *own->rate : NULL;
        size_t size = own->size;
        if (rate && size <= FEW)
            for (size_t i = 0; i < size; i++)
                to[i] = rate[i];
        else if (rate)
            memcpy(dz + own->offset, rate, size * sizeof *dz);
        else if (size)
            memset(dz + own->offset, 0, size * sizeof *dz);
    }
}

const double *mrac_diagram_probe(const mrac_diagram_run *self, const double *z) {
    run(&self->probe, 0, z);
    return mrac_workspace_output(self->probe.work, 0);
}

double *mrac_diagram_array(const mrac_diagram_run *self, const char *name) {
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(self->diagram, name);
    const double *const *array = signal ? self->arrays[signal - self->diagram->signals] : NULL;
    return array ? (double *)*array : NULL;
}

const size_t *mrac_diagram_offset(const mrac_diagram_run *self, size_t number) {
    return &self->states[number].offset;
}

const double *mrac_diagram_first_value(const mrac_diagram_run *self, size_t number) {
    return mrac_workspace_output(self->first_values.work, number);
}

const double *mrac_diagram_rate(const mrac_diagram_run *self, size_t number) {
    return mrac_workspace_output(self->flow.work, number);
}

/* ---- The component's other operations ---- */

/* A stage may use what any stage before it has computed, so a restart runs them all too. */
static void take_first_values(const mrac_diagram_run *self, bool restarting, double *z) {
    for (const state *own = self->states; own < self->end; own++) {
        if (own == self->states || own->of->block != own[-1].of->block) {
            if (self->given.refresh)
                self->given.refresh(self->given.owner, z);
            run(&self->first_values, own->of->block, z);
        }
        if (!restarting || own->of->restarts)
            memcpy(z + own->offset, result(self, &self->first_values, own), own->size * sizeof *z);
    }
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)wires;
    const mrac_diagram_run *self = context;
    for (size_t i = 0; i < self->diagram->signal_count; i++)
        if (self->arrays[i] && !self->diagram->signals[i].input->varies)
            mrac_workspace_set(self->flow.work, self->diagram->signals[i].input, *self->arrays[i]);
    mrac_workspace_start(self->flow.work, 0);
    mrac_workspace_start(self->updates.work, 0);
    if (self->probe.work)
        mrac_workspace_start(self->probe.work, 0);
    mrac_workspace_start(self->first_values.work,
                         self->given.stream ? mrac_stream(seed, self->given.stream) : 0);
    take_first_values(self, false, z);
    for (const state *own = self->states; own < self->end; own++)
        for (size_t i = 0; own->delays && i < own->size; i++)
            mrac_delay_line_start(&own->delays[i].line, own->of->is.delay->numbers[0],
                                  own->next[i] = z[own->offset + i]);
}

void mrac_diagram_restart(const mrac_diagram_run *self, double *z) {
    take_first_values(self, true, z);
}

static void rate(void *self, const double *z, mrac_wires *wires, double *dz) {
    (void)wires;
    mrac_diagram_rates(self, z, dz);
}

static void clip_state(const mrac_diagram_run *self, const state *own, double *values) {
    if (own->of->keeper && own->size)
        own->of->keeper->clip(own->of->keeper, self->given.context, values);
}

static void clip(void *context, double *z) {
    const mrac_diagram_run *self = context;
    for (const state *own = self->states; own < self->end; own++)
        clip_state(self, own, z + own->offset);
}

static bool is_due(const mrac_diagram_run *self, const state *own, double t) {
    return mrac_is_due(own->of->is.period, t, self->resolution);
}

/* A result may lie in z itself, so all are copied out before any is written. */
static bool update(void *context, double *z, const mrac_wires *wires) {
    const mrac_diagram_run *self = context;
    bool jumped = false;
    run(&self->updates, 0, z);
    for (const state *own = self->states; own < self->end; own++)
        if (is_due(self, own, wires->t))
            memcpy(own->next, result(self, &self->updates, own), own->size * sizeof *z);
    for (const state *own = self->states; own < self->end; own++)
        if (is_due(self, own, wires->t)) {
            clip_state(self, own, own->next);
            jumped |= memcmp(z + own->offset, own->next, own->size * sizeof *z) != 0;
            memcpy(z + own->offset, own->next, own->size * sizeof *z);
        }
    return jumped;
}

static void finish_tick(void *context, const double *z) {
    const mrac_diagram_run *self = context;
    run(&self->updates, 0, z);
    for (const state *own = self->states; own < self->end; own++)
        if (own->of->is.timing == MRAC_AFTER_TICK)
            memcpy(own->next, result(self, &self->updates, own), own->size * sizeof *z);
}

static void begin_tick(void *context, double *z) {
    const mrac_diagram_run *self = context;
    for (const state *own = self->states; own < self->end; own++)
        if (own->of->is.timing == MRAC_AFTER_TICK)
            memcpy(z + own->offset, own->next, own->size * sizeof *z);
}

/* ---- Setting it up ---- */

static const double *const *supplied_array(mrac_scope *scope, const mrac_diagram_run *self,
                                           const mrac_diagram_signal *signal) {
    size_t order;
    const char *name = mrac_diagram_origin(signal, &order)->name;
    const mrac_supply *own = self->given.supplies;
    while (own->name && strcmp(own->name, name) != 0)
        own++;
    if (order == 0)
        return (const double *const *)own->array;
    return MRAC_KEEP(scope, const double *, *own->array + order * signal->input->rows);
}

static const double *const *find_array(mrac_scope *scope, const mrac_diagram_run *self,
                                       size_t signal) {
    const mrac_diagram *diagram = self->diagram;
    const mrac_workspace *work = self->flow.work;
    const mrac_diagram_signal *supplied =
        mrac_diagram_signal_of(diagram, self->given.programs->joined[signal]);
    if (supplied)
        return supplied_array(scope, self, supplied);
    return &work->values[work->program->output_steps[diagram->state_count + signal]];
}

static void add_load(const mrac_workspace *work, mrac_value input, size_t stage, load source,
                     load **next) {
    size_t step = mrac_program_input(work->program, input);
    if (step == MRAC_NO_STEP || work->program->steps[step].phase != stage + 1)
        return;
    size_t offset = work->program->steps[step].offset;
    source.registers = offset == MRAC_NO_STEP ? NULL : work->registers + offset;
    source.place = &work->values[step];
    source.count = mrac_eq_size(input);
    *(*next)++ = source;
}

static void list_loads(mrac_scope *scope, const mrac_diagram_run *self, runner *of) {
    const mrac_diagram *diagram = self->diagram;
    size_t stages = MRAC_STAGES + diagram->block_count;
    load *next = MRAC_NEW(scope, load, diagram->signal_count + diagram->state_count);
    of->loads = MRAC_NEW(scope, load *, stages + 1);
    for (size_t stage = 0; stage <= stages; stage++) {
        of->loads[stage] = next;
        for (size_t i = 0; i < diagram->signal_count; i++)
            add_load(of->work, diagram->signals[i].input, stage, (load){self->arrays[i]}, &next);
        for (const state *own = self->states; own < self->end; own++)
            add_load(of->work, own->of->is.input, stage,
                     (load){own->delays ? (const double *const *)&own->next : NULL, &own->offset},
                     &next);
    }
}

static void declare_state(const mrac_setup *setup, state *own) {
    const mrac_equations_state *is = &own->of->is;
    if (own->of->held_outside)
        return;
    own->size = mrac_eq_size(is->input);
    mrac_declare_scaled_state(setup, own->of->layout, own->of->scale, &own->offset);
    if (is->update.value)
        own->next = MRAC_NEW(setup->scope, double, own->size);
    if (is->period > 0)
        mrac_declare_ticks(setup, is->period, false, NULL);
    if (is->delay)
        own->delays = mrac_block_delays_new(setup, own->size);
}

static void *create(const mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    const mrac_diagram_settings *given = setup->settings;
    const mrac_diagram *diagram = given->programs->diagram;
    mrac_diagram_run *self = MRAC_KEEP(scope, mrac_diagram_run, *given, diagram,
                                       .resolution = setup->declarations->resolution);
    self->flow.work = mrac_workspace_new(scope, given->programs->flow, given->context);
    self->first_values.work =
        mrac_workspace_new(scope, given->programs->first_values, given->context);
    self->updates.work = mrac_workspace_new(scope, given->programs->updates, given->context);
    self->arrays = MRAC_NEW(scope, const double *const *, diagram->signal_count);
    self->states = MRAC_NEW(scope, state, diagram->state_count);
    bool steps = false;
    for (self->end = self->states; self->end < self->states + diagram->state_count; self->end++) {
        size_t i = (size_t)(self->end - self->states);
        self->end->of = &diagram->states[i];
        if (diagram->states[i].is.rate.value)
            self->end->rate = &self->flow.work->values[given->programs->flow->output_steps[i]];
        declare_state(setup, self->end);
        steps |= diagram->states[i].is.timing == MRAC_AFTER_TICK;
        self->time = self->end->delays ? &setup->wires->t : self->time;
    }
    if (steps)
        mrac_declare_tick_hooks(setup, (mrac_tick_hooks){self, begin_tick, finish_tick});
    for (size_t i = 0; i < diagram->signal_count; i++)
        self->arrays[i] = find_array(scope, self, i);
    list_loads(scope, self, &self->flow);
    list_loads(scope, self, &self->first_values);
    list_loads(scope, self, &self->updates);
    if (given->programs->probe) {
        self->probe.work = mrac_workspace_new(scope, given->programs->probe, given->context);
        list_loads(scope, self, &self->probe);
    }
    mrac_declare_workspace(setup, &self->flow.work);
    return self;
}

const mrac_component_type mrac_diagram_component = {.name = "diagram",
                                                    .create = create,
                                                    .start = start,
                                                    .rate = rate,
                                                    .update = update,
                                                    .clip = clip};
