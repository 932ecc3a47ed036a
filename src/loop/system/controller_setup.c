/* Creates one thread's controller from the design's diagram. */
#include "controller/gradient/weights.h"
#include "controller/law/law_graph.h"
#include "diagram/delay.h"
#include "loop/system/controller.h"
#include "simd/long_vectors.h"

/* Entering a limiter's band or the dead zone changes little if the depth is below this share of the
 * threshold, so a step may pass over that. */
static const double band_depth = 2e-4, dead_zone_depth = 0.25;

static double *signal(const mrac_controller *self, const char *name) {
    return mrac_diagram_array(self->diagram.self, name);
}

/* ---- What the diagram reads ---- */

static void allocate_supplies(mrac_controller *self, mrac_scope *scope) {
    const mrac_loop_design *design = self->design;
    const mrac_wiring *wiring = &design->wiring;
    if (design->measures_state && !design->law_traits.ignores_phi)
        self->wires.phi = MRAC_NEW(scope, double, design->nominal.features);
    if (mrac_diagram_needs(wiring->programs, "Phi"))
        self->phi = mrac_has_inner_padding(&design->regressor)
                        ? MRAC_NEW(scope, double, design->regressor.count)
                        : self->wires.phi;
    for (size_t k = 0; wiring->weights && k < MRAC_LENGTH(self->products); k++)
        if (k == 0 || mrac_diagram_needs(wiring->programs, mrac_product_signals[k]))
            self->products[k] = MRAC_NEW(scope, double, wiring->weights->columns);
    self->wires.f_hat = MRAC_NEW(scope, double, design->nominal.inputs);
    self->wires.u0 = MRAC_NEW(scope, double, design->nominal.inputs);
}

static void refresh_first_stage(void *context, const double *z) {
    mrac_controller *self = context;
    mrac_controller_measure(self, z);
    if (self->phi)
        mrac_controller_features(self, z);
}

static void create_diagram(mrac_controller *self, mrac_setup setup) {
    mrac_wires *wires = &self->wires;
    const mrac_supply supplies[] = {
        {"t", MRAC_KEEP(setup.scope, double *, &wires->t)},
        {"learning", MRAC_KEEP(setup.scope, double *, &wires->learning)},
        {"measurement", &self->measurement},
        {"command", &wires->command},
        {"Phi", &self->phi},
        {"f_hat", &wires->f_hat},
        {"u_law", &wires->u0},
        {"u_delayed", &self->u_delayed},
        {mrac_product_signals[0], &self->products[0]},
        {mrac_product_signals[1], &self->products[1]},
        {0}};
    self->context =
        (mrac_law_context){&self->design->adaptation.spec.projection, &self->feature_blocks, wires,
                           MRAC_NEW(setup.scope, double, setup.design->features)};
    mrac_diagram_settings settings = {
        self->design->wiring.programs, supplies, &self->context, MRAC_LAW_STREAM,
        refresh_first_stage,           self};
    mrac_component_create(&self->diagram,
                          (mrac_part){&mrac_diagram_component, &settings, self->design->law.path},
                          setup);
}

/* ---- What it gives ---- */

/* A plug-in writes f_hat or u0 itself, so those two wires stay its own. */
static void connect_wires(mrac_controller *self) {
    const mrac_loop_design *design = self->design;
    mrac_wires *wires = &self->wires;
    const struct {
        double **wire;
        const char *name;
        bool exists;
    } table[] = {{&wires->y, "y", true},
                 {&wires->x, "x", design->measures_state},
                 {&wires->xr, "xr", true},
                 {&wires->e, "e", design->measures_state},
                 {&wires->r, "r", true},
                 {&wires->v, "v", design->limiter.limits_reference},
                 {&wires->y_f, "y_f", design->law_traits.uses_prediction},
                 {&wires->f_hat, "f_hat", !self->law_is_plugin},
                 {&wires->u_linear, "u_linear", true},
                 {&wires->u0, "u0", !self->law_is_plugin},
                 {&wires->u, "u", true},
                 {&wires->u_applied, "u_applied", true},
                 {&wires->u_expected, "u_expected", design->limiter.hedges},
                 {&wires->r_fed, "r_fed", true}};
    for (size_t i = 0; i < MRAC_LENGTH(table); i++)
        if (table[i].exists)
            *table[i].wire = signal(self, table[i].name);
    if (!mrac_law_is_whole(design))
        self->estimate = signal(self, "f_used") ? signal(self, "f_used") : wires->f_hat;
    if (design->reference.kind != MRAC_LINEAR_MODEL)
        self->feedforward =
            signal(self, design->reference.has_dynamics ? "feedforward" : "u_linear");
    self->mu = signal(self, "mu");
    self->blamed = signal(self, "blamed");
    self->restart = signal(self, "restart");
    self->u0 = self->law_is_plugin ? signal(self, "u0") : NULL;
}

static void connect_filter(mrac_controller *self, mrac_scope *scope) {
    const mrac_diagram *diagram = self->design->wiring.diagram;
    for (size_t i = 0; i < diagram->state_count; i++)
        if (diagram->states[i].layout.internal && strcmp(diagram->states[i].is.name, "Phi_f") == 0)
            self->filtered = mrac_diagram_offset(self->diagram.self, i);
    if (self->filtered && mrac_has_inner_padding(&self->design->regressor))
        self->wires.phi_f = self->padded_phi_f =
            MRAC_NEW(scope, double, self->design->nominal.features);
}

static void declare_corners(mrac_controller *self, const mrac_setup *setup) {
    static const char *const levels[] = {"reference_level", "state_level"};
    for (size_t k = 0; k < MRAC_LENGTH(levels); k++) {
        mrac_corner *band = &self->bands[self->band_count];
        if (!(band->value = signal(self, levels[k])))
            continue;
        mrac_declare_threshold(setup,
                               (mrac_threshold){band->value, 1, false, &band->level, band_depth});
        self->band_count++;
    }
    if ((self->dead_zone.value = signal(self, "error")))
        mrac_declare_threshold(setup, (mrac_threshold){self->dead_zone.value,
                                                       self->design->law_model->states, true,
                                                       &self->dead_zone.level, dead_zone_depth});
}

static void name_law_parts(mrac_controller *self, mrac_scope *scope) {
    const mrac_loop_design *design = self->design;
    const mrac_diagram *diagram = design->wiring.diagram;
    self->law_parts = MRAC_NEW(scope, const char *, diagram->state_count + 1);
    bool in_equations = design->law.type == &mrac_equation_law;
    for (size_t i = 0; i < diagram->state_count; i++) {
        const mrac_diagram_state *own = &diagram->states[i];
        const mrac_equations *block = diagram->blocks[own->block].equations;
        if (block == design->wiring.own.reference || block == design->wiring.own.baseline)
            self->law_parts[i] = mrac_format(scope, "the rate of %s", own->layout.name);
        if (in_equations && own->block == design->wiring.law)
            self->law_parts[i] = mrac_format(scope, "d%s/dt in %s", own->is.name, design->law.path);
    }
    if (in_equations)
        self->law_parts[diagram->state_count] = mrac_format(
            scope, "%s in %s", design->law_traits.defines_u ? "u" : "f_hat", design->law.path);
}

/* ---- The opaque blocks ---- */

static void add_law(mrac_controller *self, mrac_setup setup) {
    const mrac_loop_design *design = self->design;
    const mrac_standard_settings *standard =
        design->law.type == &mrac_standard_law ? design->law.settings : NULL;
    mrac_weights_settings weights = {design->wiring.weights,
                                     design->wiring.programs,
                                     self->diagram.self,
                                     standard ? &standard->concurrent : NULL,
                                     {self->products[0], self->products[1]}};
    if (design->wiring.weights)
        mrac_stage_add(&self->law, (mrac_part){&mrac_weights, &weights, design->law.path}, setup);
    setup.design = design->law_model;
    if (self->law_is_plugin)
        mrac_stage_add(&self->law, design->law, setup);
}

static void add_hedge_delay(mrac_controller *self, mrac_setup setup) {
    mrac_delay_settings delay = {setup.design->inputs,
                                 self->wires.u,
                                 .delays = self->design->wiring.hedge_delays,
                                 .from_rest = true,
                                 .timing = MRAC_SMOOTH_SIGNAL,
                                 .clock = &self->design->clock};
    mrac_stage_add(&self->delay, mrac_delay_part(setup.scope, &delay), setup);
    self->u_delayed = delay.out;
}

/* ---- signals/theta_norm ---- */

typedef struct {
    const size_t *offset;
    size_t rows, columns;
} columns_in_z;

static void read_norms(void *context, const double *z, double *out) {
    const columns_in_z *theta = context;
    for (size_t i = 0; i < theta->columns; i++)
        out[i] = sqrt(mrac_any_dot(z + *theta->offset + i * theta->rows,
                                   z + *theta->offset + i * theta->rows, theta->rows));
}

/* They are stored for a state Theta that has a column for each input. */
static void add_norms(mrac_controller *self, mrac_setup setup) {
    const mrac_wiring *wiring = &self->design->wiring;
    const mrac_diagram *diagram = wiring->programs->diagram;
    const mrac_diagram_state *theta = mrac_diagram_state_named(diagram, wiring->law, "Theta");
    if (!theta || theta->layout.columns != setup.design->inputs ||
        (theta->held_outside ? wiring->weights->transposed : theta->layout.rows == 0))
        return;
    const mrac_gradient_form *held =
        theta->held_outside ? mrac_weights_layout(self->law.parts->self) : NULL;
    size_t state = (size_t)(theta - diagram->states);
    columns_in_z *columns =
        MRAC_KEEP(setup.scope, columns_in_z,
                  held ? &held->offset : mrac_diagram_offset(self->diagram.self, state),
                  held ? held->length : theta->layout.rows, theta->layout.columns);
    const mrac_stored norms[] = {{"signals/theta_norm", MRAC_EACH_SAMPLE, MRAC_SAVE_ALL,
                                  .axes = {{"input", setup.design->inputs}}, .read = read_norms}};
    MRAC_DECLARE_ARRAYS(&setup, columns, norms);
}

void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            double *measurement, double *command, mrac_setup setup) {
    mrac_scope *scope = setup.scope;
    *self = (mrac_controller){{.command = command},
                              design,
                              .law_is_plugin =
                                  design->wiring.diagram->blocks[design->wiring.law].opaque,
                              .measurement = measurement,
                              .feature_blocks = mrac_features_new(scope, &design->regressor)};
    setup.wires = &self->wires;
    setup.features = &self->feature_blocks;
    allocate_supplies(self, scope);
    create_diagram(self, setup);
    connect_wires(self);
    connect_filter(self, scope);
    declare_corners(self, &setup);
    if (signal(self, "mu_r"))
        mrac_declare_stored(&setup, (mrac_stored){"signals/mu_r", MRAC_EACH_SAMPLE, MRAC_SAVE_ALL,
                                                  .values = signal(self, "mu_r")});
    name_law_parts(self, scope);
    mrac_stage_add(&self->features, (mrac_part){&mrac_feature_map, &self->feature_blocks}, setup);
    add_law(self, setup);
    add_norms(self, setup);
    if (design->wiring.hedge_delays)
        add_hedge_delay(self, setup);
}
