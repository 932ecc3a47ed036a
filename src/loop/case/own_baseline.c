/* The section `baseline`, and the reference model that it makes with the designer's plant. */
#include "diagram/linearise.h"
#include "loop/case/blocks.h"

#define EQUATIONS "baseline.equations"

/* Refuses equations that use an input which the sensor does not give; `unknown` has their bits. */
static void check_uses(mrac_scope *scope, unsigned unknown, mrac_equation equation,
                       bool is_change) {
    unsigned uses = equation.value ? equation.value->uses : 0;
    if (uses & USES(U_APPLIED) && !is_change)
        mrac_eq_refuse_at(scope, equation.place,
                          "this depends on u_applied, which follows from u. That is an algebraic "
                          "loop; use u_applied only in rates and updates");
    if (uses & unknown)
        mrac_eq_refuse_at(scope, equation.place,
                          "this needs the state, but sensor.output does not measure all of it; "
                          "write it in terms of y");
}

static void check_baseline(const mrac_equations *block, const mrac_loop_design *design,
                           mrac_value y) {
    unsigned unknown = design->measures_state ? 0 : (USES(X) | USES(E)) & ~y->uses;
    mrac_scope *scope = block->graph->scope;
    mrac_equation u = mrac_equations_definition(block, "u");
    if (!u.value)
        mrac_refuse(scope, EQUATIONS,
                    "needs a line \"u = ...\". To use a state as u, give the state another name");
    mrac_check_control(block->graph, u, "u", design->nominal.inputs);
    check_uses(scope, unknown, u, false);
    for (size_t i = 0; i < block->state_count; i++) {
        check_uses(scope, unknown, block->states[i].first, false);
        check_uses(scope, unknown, block->states[i].rate, true);
        check_uses(scope, unknown, block->states[i].update, true);
    }
}

const mrac_equations *mrac_read_baseline(const mrac_own_blocks *own, const mrac_diagram *diagram,
                                         const mrac_loop_design *design, mrac_value applied) {
    mrac_scope *scope = diagram->graph->scope;
    bool linear = design->reference.kind == MRAC_LINEAR_MODEL;
    const mrac_binding signals[] = {{"r", READ("r")},
                                    {"y", own->y},
                                    {"u_applied", applied},
                                    {"xr", linear ? READ("xr") : NULL},
                                    {"e", linear && !own->error ? READ("e") : own->error},
                                    {0}};
    mrac_value x = design->measures_state
                       ? own->x
                       : mrac_eq_input(diagram->graph, "x", own->x->rows, 1, USES(X));
    mrac_law_text text = {NULL, scope->root, "baseline", .equations = design->baseline};
    const mrac_names *names =
        mrac_reference_names(own->reference, mrac_own_names(diagram, design, x, signals));
    const mrac_equations *block = mrac_read_with_parameters(
        diagram->graph, &text, "baseline.parameters", design->symbols, names, 0);
    check_baseline(block, design, own->y);
    return block;
}

/* ---- reference: baseline ---- */

mrac_value mrac_with_baseline_states(mrac_value x, const mrac_equations *baseline) {
    for (size_t i = 0; i < baseline->state_count; i++)
        if (baseline->states[i].rate.value || baseline->states[i].timing == MRAC_AFTER_TICK)
            x = mrac_eq_append(baseline->graph, x, baseline->states[i].input);
    return x;
}

void mrac_add_baseline_loop(mrac_diagram *diagram, const mrac_loop_design *design,
                            const mrac_own_blocks *own, mrac_value excess, bool closed) {
    mrac_graph *graph = diagram->graph;
    const mrac_design *plant = &design->nominal;
    mrac_value u = mrac_diagram_declare(diagram, "u_model", plant->inputs, USES(U_APPLIED),
                                        "the copy's control");
    size_t block = ADD("baseline_loop", {"A", MATRIX(plant->A)}, {"B", MATRIX(plant->effective_B)},
                       {"Bc", MATRIX(plant->Bc)}, {"C", MATRIX(plant->C)}, {"x", own->x},
                       {"y", own->y}, {"u", closed ? u : ZEROS(plant->inputs)}, {"excess", excess},
                       {"hedge", closed ? READ("hedge") : NUMBER(0)});
    mrac_diagram_state *xr = STATE(block, "xr");
    xr->layout.like_x = true;
    mrac_own_blocks model = {
        xr->is.input, mrac_equations_definition(diagram->blocks[block].equations, "yr").value};
    mrac_value limited = READ("copy_limited");
    const mrac_equations *copy =
        mrac_read_baseline(&model, diagram, design, limited ? mrac_eq_add(graph, u, limited) : u);
    mrac_add_own_block(diagram, "baseline_copy", "The reference model's copy of the baseline", copy,
                       !closed);
    /* When the law is restarted, the copy starts again from the baseline's own states. */
    for (size_t k = 0; own->baseline && k < copy->state_count; k++)
        diagram->states[diagram->state_count - copy->state_count + k].is.first.value =
            own->baseline->states[k].input;
    mrac_diagram_give(diagram, "u_model", mrac_equations_definition(copy, "u").value);
    mrac_value all = mrac_with_baseline_states(model.x, copy);
    mrac_diagram_resize(diagram, "xr", all->rows);
    mrac_diagram_give(diagram, "xr", all);
}

/* From r to xr and the baseline's u, with the loop broken at the plant's input. */
static mrac_state_space open_loop(mrac_scope *scope, const mrac_loop_design *design) {
    const mrac_design *plant = &design->nominal;
    mrac_diagram *diagram = mrac_diagram_new(mrac_graph_new(scope));
    mrac_graph *graph = diagram->graph;
    graph->period = plant->period;
    graph->is_sampled = plant->period > 0;
    mrac_diagram_declare(diagram, "t", 1, USES(T), NULL);
    mrac_diagram_declare(diagram, "r", plant->commands, USES(R), NULL);
    DECLARE("xr", plant->states, NULL);
    mrac_own_blocks at_trim = {ZEROS(plant->states), MATRIX(design->y_at_trim)};
    mrac_add_baseline_loop(diagram, design, &at_trim, NUMBER(0), false);
    mrac_source source = mrac_source_at(scope->root, EQUATIONS, design->baseline);
    graph->place.source = &source;
    return mrac_diagram_linearise(diagram, (const char *[]){"r", NULL},
                                  (const char *[]){"xr", "u_model", NULL});
}

static mrac_matrix last_rows(mrac_matrix a, size_t count) {
    return (mrac_matrix){count, a.columns, &MRAC_AT(a, a.rows - count, 0)};
}

mrac_design *mrac_baseline_loop_design(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_design self = design->nominal;
    mrac_state_space open = open_loop(scope, design);
    mrac_matrix plant_rows = mrac_diagonal(scope, NULL, open.A.rows);
    plant_rows.rows = self.states;
    mrac_matrix padding = mrac_transpose(scope, plant_rows);
    self.states = open.A.rows;
    self.A = open.A;
    self.Bc = open.B;
    self.B = mrac_product(scope, padding, self.B);
    self.effective_B = mrac_product(scope, padding, self.effective_B);
    self.B_pinv = mrac_product(scope, self.B_pinv, plant_rows);
    self.C = mrac_product(scope, self.C, plant_rows);
    self.Kx = last_rows(open.C, self.inputs);
    self.Kr = last_rows(open.D, self.inputs);
    self.Br = mrac_sum(scope, 1, self.Bc, 1, mrac_product(scope, self.effective_B, self.Kr));
    self.Ae = mrac_sum(scope, 1, self.A, 1, mrac_product(scope, self.effective_B, self.Kx));
    mrac_set_error_dynamics(scope, &self, self.Ae, "baseline",
                            "as the reference, its loop with the designer's plant");
    return mrac_keep(scope, &self, sizeof self);
}
