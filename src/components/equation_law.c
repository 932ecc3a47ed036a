#include "components/equation_law.h"

#include "components/law_functions.h"

#include <math.h>
#include <string.h>

/* A state with more entries than this, and than x, has its error measured as one norm. */
enum { MOST_SEPARATE_ENTRIES = 32 };

/* With states above this, a rate that is not finite is an overflow, and no equation's fault. */
static const double overflowing = 1e100;

typedef struct {
    const mrac_equations_state *is;
    size_t offset, size; /* in z */
    bool projected;
    double *next;          /* [size] room for its update */
    const char *rate_name; /* for a message */
} state;

typedef struct {
    const mrac_law_graph *graph;
    mrac_law_context context;
    mrac_workspace *first_values, *flow, *updates;
    state *states, *end;
    const state *theta;  /* the state of that name, or NULL */
    double *phi, *phi_f; /* [N] room for them without padding */
    const char *output_name;
} law;

static void set_inputs(const law *self, mrac_workspace *work, const double *z,
                       const mrac_wires *wires) {
    const double *values[MRAC_LAW_SIGNALS] = {
        &wires->t,  wires->x,     wires->e,   wires->xr,        wires->y,        wires->r,
        wires->phi, wires->phi_f, wires->y_f, &wires->learning, wires->u_applied};
    const mrac_regressor *regressor = self->context.features->regressor;
    unsigned uses = self->graph->uses;
    if (uses & MRAC_LAW_USES(MRAC_LAW_PHI))
        values[MRAC_LAW_PHI] = mrac_without_padding(regressor, wires->phi, self->phi);
    if (uses & MRAC_LAW_USES(MRAC_LAW_PHI_F))
        values[MRAC_LAW_PHI_F] = mrac_without_padding(regressor, wires->phi_f, self->phi_f);
    for (size_t i = 0; i < MRAC_LAW_SIGNALS; i++)
        if (uses & MRAC_LAW_USES(i))
            mrac_workspace_set(work, self->graph->signals[i], values[i]);
    for (const state *own = self->states; own < self->end; own++)
        mrac_workspace_set(work, own->is->input, z + own->offset);
}

static const double *result(const law *self, const mrac_workspace *work, const state *own) {
    return mrac_workspace_output(work, (size_t)(own - self->states));
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    const law *self = context;
    mrac_workspace_start(self->flow, 0);
    mrac_workspace_start(self->first_values, mrac_law_stream(seed));
    set_inputs(self, self->first_values, z, wires);
    mrac_workspace_run(self->first_values, 0);
    for (const state *own = self->states; own < self->end; own++)
        memcpy(z + own->offset, result(self, self->first_values, own), own->size * sizeof *z);
}

static double *output_wire(const law *self, const mrac_wires *wires) {
    return self->graph->defines_u ? wires->u0 : wires->f_hat;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    law *self = context;
    self->context.projecting = false;
    set_inputs(self, self->flow, z, wires);
    mrac_workspace_run(self->flow, MRAC_LAW_OUTPUT_STAGE);
    mrac_workspace_copy(self->flow, self->graph->block->state_count, output_wire(self, wires));
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    (void)z;
    const law *self = context;
    if (self->graph->uses & MRAC_LAW_USES(MRAC_LAW_U_APPLIED))
        mrac_workspace_set(self->flow, self->graph->signals[MRAC_LAW_U_APPLIED], wires->u_applied);
    mrac_workspace_run(self->flow, MRAC_LAW_RATE_STAGE);
    for (const state *own = self->states; own < self->end; own++)
        if (own->is->rate.value)
            memcpy(dz + own->offset, result(self, self->flow, own), own->size * sizeof *dz);
        else
            memset(dz + own->offset, 0, own->size * sizeof *dz);
    wires->projecting = self->context.projecting;
}

static void clip_state(const law *self, const state *own, double *values) {
    if (own->projected)
        mrac_clip_columns(self->context.adaptation, values, own->is->input->rows,
                          own->is->input->columns);
}

static void clip(void *context, double *z) {
    const law *self = context;
    for (const state *own = self->states; own < self->end; own++)
        clip_state(self, own, z + own->offset);
}

static bool is_due(const state *own, double t) {
    return own->is->update.value && mrac_is_tick(t, own->is->period);
}

/* A result may lie in z itself, so all are copied out before any is written. */
static bool update(void *context, double *z, const mrac_wires *wires) {
    const law *self = context;
    bool jumped = false;
    set_inputs(self, self->updates, z, wires);
    mrac_workspace_run(self->updates, 0);
    for (const state *own = self->states; own < self->end; own++)
        if (is_due(own, wires->t))
            memcpy(own->next, result(self, self->updates, own), own->size * sizeof *z);
    for (const state *own = self->states; own < self->end; own++)
        if (is_due(own, wires->t)) {
            clip_state(self, own, own->next);
            jumped |= memcmp(z + own->offset, own->next, own->size * sizeof *z) != 0;
            memcpy(z + own->offset, own->next, own->size * sizeof *z);
        }
    return jumped;
}

static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    const law *self = context;
    for (const state *own = self->states; own < self->end; own++)
        if (!(sqrt(mrac_dot(z + own->offset, z + own->offset, own->size)) < overflowing))
            return NULL;
    if (!mrac_all_finite(output_wire(self, wires), self->graph->output->rows))
        return self->output_name;
    for (const state *own = self->states; own < self->end; own++)
        if (own->is->rate.value && !mrac_all_finite(result(self, self->flow, own), own->size))
            return own->rate_name;
    return NULL;
}

/* ---- Its variables ---- */

static void read_norms(void *context, const double *z, double *out) {
    const state *theta = ((const law *)context)->theta;
    size_t rows = theta->is->input->rows;
    for (const double *column = z + theta->offset; column < z + theta->offset + theta->size;
         column += rows)
        *out++ = sqrt(mrac_dot(column, column, rows));
}

static void declare(const mrac_setup *setup, law *self, state *own) {
    const mrac_design *design = setup->design;
    const char *name = own->is->name;
    mrac_value shape = own->is->input;
    bool large = own->size > MOST_SEPARATE_ENTRIES && own->size > design->states;
    mrac_declare_state(
        setup,
        (mrac_state){name, shape->rows, shape->columns, .column_major = true, .one_norm = large},
        &own->offset);
    if (own->is->update.value) {
        own->next = MRAC_NEW(setup->scope, double, own->size);
        mrac_declare_ticks(setup, own->is->period, false, NULL);
    }
    if (strcmp(name, "Theta") != 0 || shape->columns != design->inputs || own->size == 0)
        return;
    self->theta = own;
    mrac_declare_stored(setup, (mrac_stored){"signals/theta_norm",
                                             MRAC_EACH_SAMPLE,
                                             MRAC_SAVE_ALL,
                                             {{"input", design->inputs}},
                                             .read = read_norms});
}

static void *create(const mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    const mrac_law_graph *graph = setup->settings;
    size_t features = setup->design->features, count = graph->block->state_count;
    law *self = MRAC_NEW(scope, law, 1);
    *self = (law){
        graph,
        {setup->adaptation, setup->features, setup->wires, MRAC_NEW(scope, double, features)},
        .first_values = mrac_workspace_new(scope, graph->first_values, &self->context),
        .flow = mrac_workspace_new(scope, graph->flow, &self->context),
        .updates = mrac_workspace_new(scope, graph->updates, &self->context),
        .states = MRAC_NEW(scope, state, count),
        .phi = MRAC_NEW(scope, double, features),
        .phi_f = MRAC_NEW(scope, double, features),
        .output_name =
            mrac_format(scope, "%s in %s", graph->defines_u ? "u" : "f_hat", setup->path),
    };
    self->end = self->states + count;
    for (size_t i = 0; i < count; i++) {
        const mrac_equations_state *is = &graph->block->states[i];
        self->states[i] =
            (state){is, .size = mrac_eq_size(is->input), .projected = graph->projected[i],
                    .rate_name = mrac_format(scope, "d%s/dt in %s", is->name, setup->path)};
        declare(setup, self, &self->states[i]);
    }
    mrac_declare_workspace(setup, &self->flow);
    return self;
}

const mrac_component_type mrac_equation_law = {
    .name = "equations",
    .create = create,
    .start = start,
    .output = output,
    .rate = rate,
    .update = update,
    .clip = clip,
    .find_nonfinite = find_nonfinite,
};
