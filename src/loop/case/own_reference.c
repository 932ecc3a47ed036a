/* reference.equations and reference.error. */
#include "base/random.h"
#include "loop/case/blocks.h"

#define EQUATIONS "reference.equations"
#define ERROR "reference.error"

/* A difference below this share of the terms is only rounding. */
static const double rounding = 1e-9;

static mrac_value find_bound(mrac_graph *graph, void *bindings, const char *name) {
    (void)graph;
    return mrac_bound_value(bindings, name);
}

const mrac_names *mrac_own_names(const mrac_diagram *diagram, const mrac_loop_design *design,
                                 mrac_value x, const mrac_binding *bindings) {
    mrac_scope *scope = diagram->graph->scope;
    size_t count = 0;
    while (bindings[count].name)
        count++;
    void *kept = mrac_keep(scope, bindings, (count + 1) * sizeof *bindings);
    const mrac_scenario_names *scenario =
        mrac_scenario_names_new(scope, design->symbols, READ("t"), x);
    return MRAC_KEEP(scope, mrac_names, find_bound, NULL, kept, .behind = &scenario->names);
}

const mrac_names *mrac_reference_names(const mrac_equations *reference, const mrac_names *behind) {
    if (!reference)
        return behind;
    mrac_names *names = mrac_keep(reference->graph->scope, &reference->names, sizeof *names);
    names->behind = behind;
    return names;
}

size_t mrac_add_own_block(mrac_diagram *diagram, const char *name, const char *help,
                          const mrac_equations *block, bool stored) {
    size_t first = diagram->state_count;
    size_t number = mrac_diagram_add_equations(
        diagram, mrac_format(diagram->graph->scope, "own_%s", name), help, block);
    for (size_t i = first; i < diagram->state_count; i++) {
        mrac_state *layout = &diagram->states[i].layout;
        layout->name = mrac_path(diagram->graph->scope, name, layout->name);
        layout->internal = !stored;
    }
    return number;
}

/* ---- The equations ---- */

static void refuse_feedback(mrac_scope *scope, mrac_equation equation) {
    if (equation.value && equation.value->uses & (USES(X) | USES(Y)))
        mrac_eq_refuse_at(scope, equation.place,
                          "a reference may use the plant's states only in first values, as in "
                          "m(0) = x; write what depends on them in " ERROR " or in the law");
}

static const mrac_equations *read_equations(mrac_graph *graph, const char *text,
                                            const mrac_names *names, mrac_texts states) {
    mrac_scope *scope = graph->scope;
    const mrac_equations *block = mrac_equations_read(
        graph, mrac_source_at(scope->root, EQUATIONS, text), names, (mrac_texts){0}, USES(XR));
    mrac_texts defined = block->names.list(scope, block->names.context);
    for (size_t i = 0; i < defined.count; i++) {
        const char *name = defined.items[i];
        if ((!name[1] && strchr("trxyeu", *name)) || mrac_state_number(name) ||
            mrac_has_text(states, name))
            mrac_refuse(scope, EQUATIONS,
                        "defines %.100s, which would hide the loop's own from the error and the "
                        "law; choose another name, such as %.100s_d",
                        name, name);
        refuse_feedback(scope, mrac_equations_definition(block, name));
    }
    for (size_t i = 0; i < block->state_count; i++) {
        refuse_feedback(scope, block->states[i].rate);
        refuse_feedback(scope, block->states[i].update);
    }
    return block;
}

/* With reference.error and no reference.A, xr is an ordinary name, and may have any shape. */
static mrac_value find_xr(const mrac_equations *block, const mrac_loop_design *design) {
    mrac_graph *graph = block->graph;
    size_t n = design->nominal.states;
    mrac_value xr = mrac_equations_value(block, "xr");
    if (xr && xr->rows == n && xr->columns == 1)
        return xr;
    if (design->reference.error && !design->reference.has_dynamics)
        return NULL;
    mrac_refuse(graph->scope, EQUATIONS,
                "must define xr, the %zu by 1 column that x should follow%s. %s", n,
                xr ? mrac_format(graph->scope, ", but xr is %s", mrac_eq_shape(graph, xr)) : "",
                design->reference.has_dynamics ? "Without xr, leave out reference.A and give " ERROR
                                               : "To track something else, give " ERROR
                                                 ", such as x1 - yd");
}

/* ---- The error ---- */

static mrac_value read_error(mrac_graph *graph, const mrac_node *node, const mrac_names *names) {
    mrac_value error =
        mrac_eq_dense(graph, mrac_node_value(graph, graph->scope->root, node, ERROR, names));
    if (!mrac_eq_is_vector(error) || !mrac_eq_size(error) || mrac_eq_size(error) > MRAC_EQ_SEPARATE)
        mrac_refuse(graph->scope, ERROR, "must be a column of 1 to %d entries, but is %s",
                    MRAC_EQ_SEPARATE, mrac_eq_shape(graph, error));
    if (!(error->uses & USES(X)))
        mrac_refuse(graph->scope, ERROR, "must depend on the plant's states, as x1 - r does");
    return mrac_eq_reshape(graph, error, mrac_eq_size(error), 1);
}

static mrac_matrix find_slopes(mrac_graph *graph, mrac_value error, mrac_value x) {
    mrac_matrix slopes = mrac_zeros(graph->scope, error->rows, x->rows);
    mrac_lowering apart = mrac_lowering_new(graph, NULL, NULL);
    error = mrac_eq_lower(&apart, error);
    graph->keeps_form = false;
    for (size_t k = 0; k < slopes.rows * slopes.columns; k++) {
        mrac_value entry = mrac_eq_entry(graph, error, k / x->rows);
        mrac_value state = mrac_eq_entry(graph, x, k % x->rows);
        if (!mrac_eq_depends_on(graph, entry, state))
            continue;
        mrac_value slope = mrac_eq_jacobian(graph, entry, state);
        slopes.values[k] = slope->numbers && *slope->numbers != 0 ? *slope->numbers : NAN;
    }
    graph->keeps_form = true;
    return slopes;
}

/* Reads the equations and the error. The error takes `x` for the plant's states. */
static void read_reference(mrac_own_blocks *own, const mrac_diagram *diagram,
                           const mrac_loop_design *design, mrac_value x) {
    mrac_graph *graph = diagram->graph;
    const mrac_reference *given = &design->reference;
    mrac_binding r = {"r", READ("r")};
    if (given->equations) {
        const mrac_names *names = mrac_own_names(diagram, design, own->x, (mrac_binding[]){r, {0}});
        own->reference = read_equations(graph, given->equations, names, design->symbols->states);
        own->xr = find_xr(own->reference, design);
    }
    mrac_value xr = given->kind == MRAC_LINEAR_MODEL ? READ("xr") : own->xr;
    if (!given->error) {
        own->error = mrac_eq_subtract(graph, x, xr);
        own->slopes = mrac_diagonal(graph->scope, NULL, x->rows);
        return;
    }
    mrac_value state = mrac_eq_input(graph, "x", x->rows, 1, USES(X));
    const mrac_names *names =
        mrac_own_names(diagram, design, state, (mrac_binding[]){r, {"xr", xr}, {0}});
    mrac_value error = read_error(graph, given->error, mrac_reference_names(own->reference, names));
    own->slopes = find_slopes(graph, error, state);
    own->error = mrac_eq_substitute(graph, error, &state, &x, 1);
}

/* ---- Whether the plant can follow xr ---- */

/* As for the matching condition, a row may be off by this share, so that rounded numbers pass. */
static const double allowed_share = 1e-3;
enum { TEST_POINTS = 64 };

/* Evaluates it at a random t within the run, with every other input between -1 and 1. */
static mrac_value at_random_point(mrac_graph *graph, mrac_value value, double duration,
                                  uint64_t stream) {
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    for (const mrac_value *node = nodes.items; node < nodes.items + nodes.count; node++) {
        if ((*node)->operation != MRAC_OP_INPUT)
            continue;
        double *numbers = mrac_eq_reserve(graph, (*node)->rows, (*node)->columns);
        for (size_t i = 0; i < mrac_eq_size(*node); i++) {
            double share = mrac_uniform(mrac_stream(stream, (*node)->name), i);
            numbers[i] = (*node)->uses == USES(T) ? share * duration : 2 * share - 1;
        }
        mrac_value point = mrac_eq_constant(graph, (*node)->rows, (*node)->columns, numbers);
        value = mrac_eq_substitute(graph, value, node, &point, 1);
    }
    return value;
}

/* Refuses an xr whose rate has a part that no input can give. */
static void require_reachable(const mrac_equations *feedforward, double duration) {
    mrac_graph *graph = feedforward->graph;
    const mrac_value parts[] = {mrac_equations_value(feedforward, "needed"),
                                mrac_equations_value(feedforward, "reached")};
    mrac_value both = mrac_eq_stack(graph, parts, 2);
    size_t n = parts[0]->rows;
    for (uint64_t k = 0; k < TEST_POINTS; k++) {
        const double *rates = at_random_point(graph, both, duration, k)->numbers;
        for (size_t i = 0; rates && i < n; i++)
            if (fabs(rates[i] - rates[n + i]) >
                allowed_share * fabs(rates[i]) + rounding * mrac_length(rates, 2 * n))
                mrac_refuse(graph->scope, EQUATIONS,
                            "the plant cannot follow this xr: the input cannot make up row %zu of "
                            "der(xr) - A*xr - Bc*r. Give xr(%zu) the rate that this row of the "
                            "plant has, as in xr = [yd; der(yd)]",
                            i + 1, i + 1);
    }
}

/* ---- In the controller's diagram ---- */

/* Whether the error is the same for all the states that give the same measurement. */
static bool error_is_measured(mrac_scope *scope, mrac_matrix slopes, mrac_matrix C) {
    mrac_matrix unseen = mrac_sum(scope, 1, mrac_diagonal(scope, NULL, C.columns), -1,
                                  mrac_product(scope, mrac_pseudoinverse(scope, C), C));
    for (size_t k = 0; k < slopes.rows * C.columns; k++) {
        double change = 0, size = 0;
        for (size_t i = 0; i < C.columns; i++) {
            double share = MRAC_AT(unseen, i, k % C.columns);
            double term = fabs(share) > rounding ? MRAC_AT(slopes, k / C.columns, i) * share : 0;
            change += term;
            size += fabs(term);
        }
        if (!(fabs(change) <= rounding * size))
            return false;
    }
    return true;
}

/* The law's error leaves out what the authority or a hedge has withheld from x. */
void mrac_read_own_reference(mrac_diagram *diagram, mrac_loop_design *design) {
    mrac_graph *graph = diagram->graph;
    mrac_own_blocks *own = &design->wiring.own;
    mrac_law_symbols *law = design->wiring.law_names;
    mrac_value x = SIGNAL("x"), seen = x;
    bool may_hedge =
        design->reference.kind == MRAC_OWN_REFERENCE && design->reference.has_dynamics &&
        (design->domain.extent || mrac_node_find(graph->scope->root, "adaptation.hedge"));
    if (design->adaptation.spec.authority.rows || (may_hedge && design->measures_state))
        seen = mrac_eq_subtract(graph, x, DECLARE("withheld", x->rows, "what the limits did to x"));
    read_reference(own, diagram, design, seen);
    law->signals[MRAC_LAW_E] = mrac_diagram_resize(diagram, "e", own->error->rows);
    if (!design->measures_state && error_is_measured(graph->scope, own->slopes, design->nominal.C))
        law->signals[MRAC_LAW_E] = own->error =
            mrac_eq_substitute(graph, own->error, &x, &own->x, 1);
    law->error = own->error;
}

/* Only a user's own reference gets the limiter's hedge here. A linear model is hedged directly. */
static void add_error_hedge(mrac_diagram *diagram, const mrac_loop_design *design,
                            mrac_value excess) {
    bool is_own = design->reference.kind == MRAC_OWN_REFERENCE,
         has_xr = is_own && design->wiring.own.xr;
    mrac_value none = ZEROS(design->nominal.states);
    ADD("authority_hedge", {"Ae", MATRIX(design->nominal.Ae)},
        {"excess", excess ? excess : ZEROS(design->nominal.inputs)},
        {"hedge", is_own ? READ("hedge") : none},
        {"offset", has_xr ? mrac_eq_subtract(diagram->graph, READ("x"), SIGNAL("xr")) : none});
}

void mrac_add_own_reference(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_graph *graph = diagram->graph;
    const mrac_own_blocks *own = &design->wiring.own;
    mrac_value error = own->error, excess = READ("excess");
    graph->unwatched = false;
    if (design->reference.kind == MRAC_BASELINE_LOOP) {
        mrac_add_baseline_loop(diagram, design, own, excess ? excess : NUMBER(0), true);
        error = mrac_eq_subtract(graph, READ("x"), SIGNAL("xr"));
    } else if (design->reference.kind == MRAC_OWN_REFERENCE) {
        if (own->reference)
            mrac_add_own_block(diagram, "reference", "The reference", own->reference, true);
        mrac_diagram_give(diagram, "xr", own->xr ? own->xr : NUMBER(0));
        if (design->reference.has_dynamics && design->law.type && !mrac_law_is_whole(design)) {
            size_t block =
                ADD("feedforward", {"xr", own->xr}, {"M", MATRIX(design->nominal.B_pinv)});
            if (mrac_needs_matching(design))
                require_reachable(diagram->blocks[block].equations, design->clock.duration);
        }
    }
    graph->unwatched = true;
    if (READ("withheld"))
        add_error_hedge(diagram, design, excess);
    if (error)
        ADD("error", {"tracked", error});
}

/* ---- In the ideal reference's diagram ---- */

/* The only state on which an entry of the error depends, if it is linear in that; else SIZE_MAX. */
static size_t only_state(mrac_matrix slopes, size_t entry) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < slopes.columns; i++) {
        if (MRAC_AT(slopes, entry, i) == 0)
            continue;
        if (found != SIZE_MAX || isnan(MRAC_AT(slopes, entry, i)))
            return SIZE_MAX;
        found = i;
    }
    return found;
}

/* For an error without an xr. Each state has the value that zeroes an entry of the error which
 * depends on it alone, or NaN if there is no such entry. */
static mrac_value tracked_state(const mrac_own_blocks *own, mrac_graph *graph) {
    size_t n = own->slopes.columns;
    mrac_value *entries = mrac_eq_list(graph, n);
    for (size_t i = 0; i < n; i++)
        entries[i] = mrac_eq_number(graph, NAN);
    for (size_t j = own->slopes.rows, i; j-- > 0;)
        if ((i = only_state(own->slopes, j)) != SIZE_MAX)
            entries[i] = mrac_eq_subtract(graph, mrac_eq_entry(graph, own->x, i),
                                          mrac_eq_affine(graph, 1 / MRAC_AT(own->slopes, j, i),
                                                         mrac_eq_entry(graph, own->error, j), 0));
    return mrac_eq_join(graph, n, 1, entries, n);
}

static void add_resolver(mrac_diagram *diagram, mrac_value error) {
    mrac_graph *graph = diagram->graph;
    mrac_value_list nodes = mrac_eq_walk(graph, &error, 1);
    mrac_value moving = ZEROS(0);
    for (const mrac_value *node = nodes.items; node < nodes.items + nodes.count; node++)
        for (size_t k = 0; (*node)->uses & USES(X) && k < (*node)->count; k++) {
            mrac_value part = mrac_eq_dense(graph, (*node)->operands[k]);
            if (part->uses & (USES(T) | USES(R)) && !(part->uses & USES(X)))
                moving = mrac_eq_append(graph, moving, part);
        }
    if (moving->rows)
        ADD("resolver", {"moving", moving});
}

void mrac_add_own_ideal_reference(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_graph *graph = diagram->graph;
    mrac_own_blocks own = {SIGNAL("x"), SIGNAL("y")};
    graph->unwatched = false;
    if (design->reference.kind == MRAC_BASELINE_LOOP)
        mrac_add_baseline_loop(diagram, design, &own, NUMBER(0), true);
    if (!mrac_has_own_error(design))
        return;
    read_reference(&own, diagram, design, own.x);
    if (own.reference)
        mrac_add_own_block(diagram, "reference", NULL, own.reference, false);
    if (design->reference.kind == MRAC_OWN_REFERENCE)
        mrac_diagram_give(diagram, "xr", own.xr ? own.xr : tracked_state(&own, graph));
    DECLARE("e", own.error->rows, NULL);
    mrac_diagram_give(diagram, "e", own.error);
    add_resolver(diagram, own.error);
    mrac_copy_reference_taps(diagram, design->wiring.diagram, own.reference);
}
