/* The plant in the form  dx/dt = F(x, Lambda (u + f(x, t)), t) + Bc r + d(x, t), where F comes from
 * equations or from C. One program gives all of that but Bc r, and the hidden states' rates.
 *
 * The plant is a loop's first component, so z starts with x, and the hidden states follow. */
#include "base/random.h"
#include "diagram/delay.h"
#include "plant/plant_model.h"
#include "scenario/maxima.h"

/* One entry of given->hidden. */
typedef struct {
    const mrac_equations_state *state;
    size_t place;            /* in z, which has a matrix row by row */
    mrac_block_delay *delay; /* NULL unless it is one */
    double next;             /* its value at the next tick */
} hidden_entry;

typedef struct {
    const mrac_plant *given; /* as drawn for this run */
    const mrac_plant_graph *graph;
    const mrac_wires *wires; /* around the controller */
    hidden_entry *hidden;
    double *next_x; /* [states] at the next tick, in true values */
    double resolution;
} plant;

/* Runs a program with no input and no disturbance, and copies its first output. */
static void run_unforced(const mrac_plant *given, mrac_workspace *work, double t, const double *x,
                         double *out) {
    static double zeros[MRAC_MAX_STATES];
    mrac_wires wires = {t, .disturbance = zeros, .x = x ? (double *)x : zeros, .u_actual = zeros};
    mrac_plant_run(given->model->graph, work, given, &wires);
    mrac_workspace_copy(work, 0, out);
}

void mrac_plant_start_hidden(const mrac_plant *given, uint64_t seed) {
    if (!given->hidden)
        return;
    mrac_workspace_start(given->first_values, mrac_stream(seed, "plant"));
    run_unforced(given, given->first_values, 0, given->x0, given->hidden);
}

void mrac_plant_drift(const mrac_plant *given, double t, double *rate) {
    run_unforced(given, given->rate, t, NULL, rate);
}

static void start_delays(const plant *self) {
    const mrac_workspace *work = self->given->first_values;
    for (size_t k = 0; k < self->graph->hidden; k++)
        if (self->hidden[k].delay)
            mrac_delay_line_start(&self->hidden[k].delay->line, mrac_workspace_output(work, 1)[k],
                                  mrac_workspace_output(work, 0)[k]);
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)wires;
    const plant *self = context;
    memcpy(z, self->given->x0, self->given->states * sizeof *z);
    mrac_plant_start_hidden(self->given, seed);
    for (size_t k = 0; k < self->graph->hidden; k++)
        z[self->hidden[k].place] = self->given->hidden[k];
    start_delays(self);
    if (mrac_plant_hybrid(self->given))
        mrac_hybrid_start(self->given->context, z, self->given->trim_x);
}

static inline void read_hidden(const plant *self, const double *z) {
    for (size_t k = 0; k < self->graph->hidden; k++) {
        const hidden_entry *own = &self->hidden[k];
        self->given->hidden[k] =
            own->delay ? mrac_delay_line_value(&own->delay->line, self->wires->t) : z[own->place];
    }
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const plant *self = context;
    for (size_t i = 0; i < self->given->states; i++)
        wires->x[i] = z[i];
    read_hidden(self, z);
}

/* Adds the disturbances and Bc r to the rate of x, or to its next value. */
static inline void add_signals(const mrac_plant *given, const mrac_wires *wires, const double *from,
                               double *to) {
    for (size_t i = 0; i < given->states; i++)
        to[i] = from[i] + wires->disturbance[given->inputs + i];
    for (size_t i = 0; i < given->Bc.rows; i++)
        to[i] += mrac_row_dot(given->Bc, i, wires->r_fed);
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    const plant *self = context;
    const mrac_plant *given = self->given;
    mrac_plant_run(self->graph, given->rate, given, wires);
    add_signals(given, wires, mrac_workspace_output(given->rate, 0), dz);
    for (size_t i = 0; self->graph->next && i < given->states; i++)
        dz[i] = self->graph->steps[i] ? 0 : dz[i];
    for (size_t k = 0; k < self->graph->hidden; k++) {
        const hidden_entry *own = &self->hidden[k];
        double value = mrac_workspace_output(given->rate, 1)[k];
        dz[own->place] =
            own->delay ? mrac_block_delay_feed(own->delay, value, z[own->place]) : value;
    }
}

/* The first value of what enters a delay may depend on u, which is known only now. */
static void finish_tick(void *context, const double *z) {
    const plant *self = context;
    const mrac_plant *given = self->given;
    if (self->wires->t == 0) {
        mrac_plant_run(self->graph, given->first_values, given, self->wires);
        start_delays(self);
        read_hidden(self, z);
    }
    mrac_plant_run(self->graph, given->next_values, given, self->wires);
    for (size_t k = 0; k < self->graph->hidden; k++)
        self->hidden[k].next = mrac_workspace_output(given->next_values, 0)[k];
    if (self->graph->next)
        add_signals(given, self->wires, mrac_workspace_output(given->next_values, 1), self->next_x);
}

static void begin_tick(void *context, double *z) {
    const plant *self = context;
    const mrac_plant *given = self->given;
    for (const hidden_entry *own = self->hidden; own < self->hidden + self->graph->hidden; own++)
        if (own->state->timing == MRAC_AFTER_TICK)
            z[own->place] = own->next;
    for (size_t i = 0; self->graph->next && i < given->states; i++)
        if (self->graph->steps[i])
            z[i] = self->next_x[i] - (given->trim_x ? given->trim_x[i] : 0);
}

static bool update(void *context, double *z, const mrac_wires *wires) {
    (void)wires;
    const plant *self = context;
    mrac_workspace *work = self->given->next_values;
    mrac_plant_run(self->graph, work, self->given, self->wires);
    bool jumped = false;
    for (size_t k = 0; k < self->graph->hidden; k++) {
        const hidden_entry *own = &self->hidden[k];
        if (mrac_is_due(own->state->period, self->wires->t, self->resolution)) {
            jumped |= z[own->place] != mrac_workspace_output(work, 0)[k];
            z[own->place] = mrac_workspace_output(work, 0)[k];
        }
    }
    return jumped;
}

/* An input that is not finite is the controller's doing. */
static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    (void)z;
    const mrac_plant *given = ((const plant *)context)->given;
    size_t hidden = given->model->graph->hidden;
    const char *term = mrac_plant_nonfinite_term(given, wires);
    bool finite = mrac_all_finite(mrac_workspace_output(given->rate, 0), given->states) &&
                  (!hidden || mrac_all_finite(mrac_workspace_output(given->rate, 1), hidden));
    if (term || finite || !mrac_all_finite(wires->u_actual, given->inputs))
        return term;
    return mrac_plant_path(given->model->source.equations);
}

/* ---- Setting it up ---- */

static void declare_design(const mrac_setup *setup, const mrac_plant *given) {
    const double *trim = given->model->trim.point;
    size_t n = given->states, inputs = given->inputs, hidden = given->model->graph->hidden;
    const mrac_stored arrays[] = {
        {MRAC_IF(!given->lacks_model, "design/A"), MRAC_ONCE,
         .axes = {{"state", n}, {"state_column", n}}, .values = given->A.values},
        {MRAC_IF(!given->lacks_model, "design/B"), MRAC_ONCE,
         .axes = {{"state", n}, {"input", inputs}}, .values = given->B.values},
        {MRAC_IF(given->trim_x, "trim/x"), MRAC_ONCE, .axes = {{"state", n}}, .values = trim},
        {MRAC_IF(given->trim_x, "trim/u"), MRAC_ONCE, .axes = {{"input", inputs}},
         .values = given->trim_u},
        {MRAC_IF(given->trim_x && hidden, "trim/hidden"), MRAC_ONCE, .axes = {{"hidden", hidden}},
         .values = trim + n}};
    MRAC_DECLARE_ARRAYS(setup, NULL, arrays);
}

static void declare_hidden(mrac_setup setup, const plant *self) {
    const mrac_equations *block = self->graph->block;
    setup.path = mrac_plant_path(self->graph->source->equations);
    for (size_t k = 0, first = 0; k < block->state_count; k++) {
        const mrac_equations_state *state = &block->states[k];
        size_t rows = state->input->rows, columns = state->input->columns;
        mrac_declare_state(&setup,
                           (mrac_state){state->name, rows, columns, .internal = state->unnamed},
                           MRAC_NEW(setup.scope, size_t, 1));
        if (state->period > 0)
            mrac_declare_ticks(&setup, state->period, false, NULL);
        for (size_t i = 0; i < rows * columns; i++)
            self->hidden[first + i] =
                (hidden_entry){state, self->graph->states + first + i % rows * columns + i / rows,
                               state->delay ? mrac_block_delays_new(&setup, 1) : NULL};
        first += rows * columns;
    }
}

static void *create(const mrac_setup *setup) {
    const mrac_plant *given = setup->settings;
    const mrac_plant_graph *graph = given->model->graph;
    plant *self =
        MRAC_KEEP(setup->scope, plant, given, graph, setup->wires,
                  MRAC_NEW(setup->scope, hidden_entry, graph->hidden),
                  MRAC_NEW(setup->scope, double, graph->states), setup->declarations->resolution);
    mrac_declare_state(setup, (mrac_state){"x", graph->states, 1, .internal = true, .like_x = true},
                       MRAC_NEW(setup->scope, size_t, 1));
    declare_hidden(*setup, self);
    if (given->remembers)
        mrac_declare_tick_hooks(setup, (mrac_tick_hooks){self, begin_tick, finish_tick});
    mrac_declare_workspace(setup, &given->rate);
    declare_design(setup, given);
    return self;
}

const mrac_component_type mrac_general_plant = {"plant",
                                                .create = create,
                                                .start = start,
                                                .output = output,
                                                .rate = rate,
                                                .update = update,
                                                .find_nonfinite = find_nonfinite};
