/* The blocks of the reference model, the law and the baseline. */
#include "loop/case/blocks.h"

#include "controller/law/law_functions.h"

/* A law's state with more entries than this, and than x, has its error measured as one norm. */
enum { MOST_SEPARATE_ENTRIES = 32 };

/* A call of C code. The result has the shape of the first argument, or else `code` rows. */
static mrac_value call(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value first = x.items[0];
    if (x.count == 1 && mrac_eq_size(first) == 0)
        return first;
    return mrac_eq_call(graph, self->context, self->code ? self->code : first->rows, first->columns,
                        x.items, x.count);
}

static void call_rollout(const mrac_native *self, void *context, const double *const *x,
                         double *out, size_t count) {
    (void)context, (void)count;
    mrac_rollout(self->data, x[0], x[1], x[2], x[3], x[4], out);
}

const mrac_names *mrac_block_names(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_native *rollout =
        MRAC_KEEP(scope, mrac_native, MRAC_ROLLOUT, call_rollout, &design->limiter.shield.model);
    const mrac_function functions[] = {
        {"stored_errors", 1, 1, call, (void *)&mrac_stored_errors_call},
        {"share_at_next_tick", 4, 4, call, (void *)&mrac_next_share_call},
        {MRAC_ROLLOUT, 5, 5, call, rollout, .code = 2},
        {"isfinite", 1, 1, .formula = "isfinite(a)"},
        {0}};
    return MRAC_KEEP(scope, mrac_names, .functions = mrac_keep(scope, functions, sizeof functions),
                     .behind = &design->wiring.law_names->names);
}

/* Where x is not measured, the model starts at the smallest state that gives the measurement. */
void mrac_add_reference(mrac_diagram *diagram, const mrac_loop_design *design, mrac_matrix L) {
    mrac_graph *graph = diagram->graph;
    size_t n = design->nominal.states;
    const double *x0 = design->reference.x0;
    mrac_value measured = READ("x");
    if (measured->numbers)
        measured = mrac_eq_product(
            graph, MATRIX(mrac_pseudoinverse(graph->scope, design->nominal.C)), READ("y"));
    size_t block =
        ADD("reference", {"has_x0", NUMBER(x0 != NULL)}, {"x0", x0 ? COLUMN(x0, n) : measured},
            {"measured", measured}, {"L", L.rows ? MATRIX(L) : mrac_eq_filled(graph, n, n, 0)});
    STATE(block, "xr")->layout.like_x = true;
}

/* Phi_f's error is measured in the norm of Gamma^(1/2) Phi_f. The floor of that norm is the size at
 * which the weights would adapt as fast as the reference model moves. */
void mrac_add_prediction_filter(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_scope *scope = diagram->graph->scope;
    const mrac_design *model = &design->nominal;
    double omega = design->adaptation.spec.filter, coupling = 0;
    const char *fed = design->reference.has_dynamics ? "feedforward" : "u_linear";
    size_t block =
        ADD("prediction_filter", {"omega", NUMBER(omega)}, {"M", MATRIX(model->B_pinv)},
            {"x", design->wiring.own.x}, {"Ar", MATRIX(model->Ar)}, {"Br", MATRIX(model->Br)},
            {"Bc", MATRIX(model->Bc)}, {"feedforward", READ(fed)});
    STATE(block, "w")->scale = mrac_input_scale(scope, model, omega);
    mrac_diagram_state *filtered = STATE(block, "Phi_f");
    double *weights = mrac_metric_power(scope, &design->adaptation, 0.5, 1);
    mrac_regressor_pack(&design->regressor, mrac_metric_power(scope, &design->adaptation, 0.5, 1),
                        weights, 1);
    filtered->layout.one_norm = true;
    filtered->layout.weights = weights;
    filtered->layout.decay = omega;
    if (!design->law_model->BtP.rows)
        return;
    mrac_matrix BtPB = mrac_product(scope, design->law_model->BtP, design->law_model->B);
    for (size_t i = 0; i < model->inputs; i++)
        coupling += MRAC_AT(BtPB, i, i);
    filtered->scale = mrac_zeros(scope, 1, model->states + 1);
    filtered->scale.values[model->states] = model->reference_rate / sqrt(coupling);
}

static size_t add_standard_law(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_standard_settings *given = design->law.settings;
    size_t n = design->law_model->states;
    mrac_value e = READ("e");
    if (e->rows != n) /* the law then has no features */
        e = ZEROS(n);
    if (given->dead_zone > 0)
        DECLARE("error", n, "the error that the dead zone sees");
    mrac_value initial =
        given->initial.rows
            ? MATRIX(given->initial)
            : mrac_eq_filled(diagram->graph, design->regressor.count, design->nominal.inputs, 0);
    return ADD("standard_law", {"tracking_error", e}, {"initial", initial},
               {"dead_zone", NUMBER(given->dead_zone)}, {"sigma", NUMBER(given->sigma)},
               {"nu", NUMBER(given->e_modification)}, {"composite", NUMBER(given->composite.gain)},
               {"concurrent", NUMBER(given->concurrent.gain)});
}

static size_t add_equation_law(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_law_graph *law = design->law.settings;
    size_t first = diagram->state_count,
           block = mrac_diagram_add_equations(diagram, "law", "The adaptive law", law->block);
    mrac_diagram_give(diagram, design->law_traits.defines_u ? "u_law" : "f_hat", law->output);
    for (size_t i = first; i < diagram->state_count; i++) {
        size_t size = mrac_eq_size(diagram->states[i].is.input);
        diagram->states[i].layout.one_norm =
            size > MOST_SEPARATE_ENTRIES && size > design->nominal.states;
    }
    return block;
}

size_t mrac_add_law(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_component_type *type = design->law.type;
    bool defines_u = design->law_traits.defines_u;
    if (type != &mrac_standard_law && type != &mrac_equation_law)
        return mrac_diagram_add_opaque(diagram, type, defines_u ? "u_law" : "f_hat");
    size_t block = type == &mrac_standard_law ? add_standard_law(diagram, design)
                                              : add_equation_law(diagram, design);
    mrac_diagram_pass_on(diagram, defines_u ? "f_hat" : "u_law", NULL);
    mrac_value_list projections = design->wiring.law_names->projected;
    for (size_t i = 0; i < diagram->state_count; i++)
        for (size_t k = 0; k < projections.count; k++)
            if (projections.items[k]->operands[0] == diagram->states[i].is.input)
                diagram->states[i].keeper = projections.items[k]->detail.native;
    return block;
}

void mrac_add_baseline(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_scope *scope = diagram->graph->scope;
    size_t inputs = design->nominal.inputs;
    mrac_matrix authority = design->adaptation.spec.authority;
    mrac_value own = READ("u_baseline");
    diagram->graph->unwatched = !authority.rows;
    ADD("baseline", {"law_defines_u", NUMBER(design->law_traits.defines_u)},
        {"law_is_whole", NUMBER(mrac_law_is_whole(design))}, {"has_baseline", NUMBER(own != NULL)},
        {"u_baseline", own ? own : NUMBER(0)}, {"has_authority", NUMBER(authority.rows > 0)},
        {"authority",
         COLUMN(mrac_as_each(scope, authority, inputs, "adaptation.authority"), inputs)});
    diagram->graph->unwatched = true;
}
