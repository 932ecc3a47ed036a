#include "controller/law/law_graph.h"

#include "equations/layout.h"

#define GIVEN "adaptation.parameters"

/* ---- Equations and their parameters ---- */

static const char *advise(mrac_scope *scope, void *context, const char *name) {
    const mrac_symbols *symbols = ((const mrac_model_parameters *)context)->scenario->symbols;
    if (MRAC_NAMED(symbols->parameters, symbols->count, name))
        return mrac_format(scope,
                           "a law sees only its own parameters, so pass this one on with " GIVEN
                           ": {%s: %s}",
                           name, name);
    for (size_t i = 0; i < symbols->states.count; i++)
        if (strcmp(symbols->states.items[i], name) == 0)
            return mrac_format(scope, "a law calls that state x(%zu)", i + 1);
    if (strcmp(name, "I") == 0)
        return "the identity matrix is eye(n), or eye of any other size";
    if (strcmp(name, "u") == 0)
        return "the command that was sent is u_applied, which rates and updates may use";
    return strcmp(name, "f") == 0 ? "no controller knows f, but y_f is a filtered estimate" : NULL;
}

/* Refuses the scenario unless each condition under the law's `requires` holds. */
static void check_requirements(mrac_graph *graph, const mrac_law_text *text,
                               const mrac_names *names) {
    mrac_scope *scope = graph->scope;
    MRAC_EACH (node, text->requirements) {
        mrac_source source =
            mrac_source_at(text->root, mrac_path(scope, text->path, "requires"), node->key);
        mrac_value holds = mrac_eq_dense(graph, mrac_eq_read(graph, source, names));
        mrac_check_constant(scope, source, holds);
        for (size_t i = 0; i < mrac_eq_size(holds); i++)
            if (holds->numbers[i] == 0)
                mrac_refuse(scope, GIVEN, "the law %s requires %s%s%s", text->name, node->key,
                            node->kind == MRAC_SCALAR ? ": " : "",
                            node->kind == MRAC_SCALAR ? node->text : "");
    }
}

static mrac_source source_of(mrac_scope *scope, const mrac_law_text *text) {
    return mrac_source_at(text->root, mrac_path(scope, text->path, "equations"), text->equations);
}

const mrac_equations *mrac_read_with_parameters(mrac_graph *graph, const mrac_law_text *text,
                                                const char *path, mrac_symbols *symbols,
                                                const mrac_names *behind, unsigned state_uses) {
    mrac_scope *scope = graph->scope;
    const char *title = text->name ? mrac_format(scope, "the law %s", text->name) : NULL;
    mrac_scenario_names *scenario = mrac_scenario_names_new(scope, symbols, NULL, NULL);
    mrac_model_parameters *all = mrac_model_parameters_new(
        scope, (mrac_model_parameters){title, text->root, path, scenario}, text->defaults,
        mrac_given_map(scope, path, "of names to values, such as {beta: 2}"));
    all->names.behind = behind;
    all->names.advise = advise;
    all->names.defined = text->shipped ? NULL : symbols->functions;
    scenario->names.behind = &all->names;
    if (text->requirements)
        check_requirements(graph, text, &all->names);
    const mrac_equations *block = mrac_equations_read(graph, source_of(scope, text), &all->names,
                                                      (mrac_texts){0}, state_uses);
    for (const mrac_model_parameter *item = all->items; item < all->items + all->count; item++)
        if (item->given && !item->value)
            mrac_refuse(scope, mrac_model_parameter_path(scope, all, item),
                        "the equations do not use this parameter; remove it");
    return block;
}

void mrac_check_control(mrac_graph *graph, mrac_equation control, const char *name, size_t inputs) {
    if (control.value->rows != inputs || control.value->columns != 1)
        mrac_eq_refuse_at(graph->scope, control.place,
                          "%s must be %zu by 1, with a row for each input, but is %s", name, inputs,
                          mrac_eq_shape(graph, control.value));
}

/* ---- A law ---- */

static void refuse_loop(mrac_scope *scope, mrac_equation equation, const char *what) {
    if (equation.value->uses & MRAC_LAW_USES(MRAC_LAW_U_APPLIED))
        mrac_eq_refuse_at(scope, equation.place,
                          "%s depends on u_applied, which follows from the law's output. That is "
                          "an algebraic loop; use u_applied only in rates and updates",
                          what);
}

static size_t count_word(mrac_scope *scope, const mrac_law_text *text, const char *word) {
    mrac_texts words = mrac_law_text_words(scope, text);
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += strcmp(words.items[i], word) == 0;
    return count;
}

/* Sets the output, and returns whether that is u. Beside u, f_hat can only be one of its terms. */
static bool read_output(mrac_law_graph *law, size_t inputs) {
    mrac_graph *graph = law->block->graph;
    mrac_equation u = mrac_equations_definition(law->block, "u");
    mrac_equation f_hat = mrac_equations_definition(law->block, "f_hat"),
                  output = u.value ? u : f_hat;
    const char *name = u.value ? "u" : "f_hat";
    if (!output.value)
        mrac_eq_refuse(graph,
                       "a law needs a line \"f_hat = ...\" or \"u = ...\". To use a state as "
                       "either, give the state another name");
    if (u.value && f_hat.value && count_word(graph->scope, &law->text, "f_hat") == 1)
        mrac_eq_refuse_at(graph->scope, f_hat.place,
                          "the law defines both f_hat and u, and u does not use f_hat; keep one");
    if (mrac_eq_is_number(output.value, 0))
        output.value = mrac_eq_filled(graph, inputs, 1, 0);
    mrac_check_control(graph, output, name, inputs);
    refuse_loop(graph->scope, output, name);
    law->output = output.value;
    return u.value;
}

static void check_states(mrac_law_graph *law) {
    const mrac_equations *block = law->block;
    mrac_scope *scope = block->graph->scope;
    size_t entries = 0;
    for (size_t i = 0; i < block->state_count; i++) {
        const mrac_equations_state *state = &block->states[i];
        refuse_loop(scope, state->first,
                    state->unnamed
                        ? "without a third argument, as in delay(z, tau, 0), the first value"
                        : "a first value");
        law->output_remembers |=
            state->unnamed && mrac_eq_depends_on(block->graph, law->output, state->input);
        entries += mrac_eq_size(state->input);
        if (entries > MRAC_EQ_MAX_ENTRIES)
            mrac_eq_refuse_at(scope, state->first.place,
                              "'%.100s' is %s, and would not fit; the limit for a law's states is "
                              "%d entries in all",
                              state->name, mrac_eq_shape(block->graph, state->input),
                              MRAC_EQ_MAX_ENTRIES);
    }
}

#define USES(signal) ((uses & MRAC_LAW_USES(MRAC_LAW_##signal)) != 0)

static void set_traits(const mrac_law_graph *law, mrac_texts names_used, mrac_setup *setup) {
    unsigned uses = law->output->uses;
    for (size_t i = 0; i < law->block->state_count; i++) {
        const mrac_equations_state *own = &law->block->states[i];
        uses |= own->first.value->uses | (own->rate.value ? own->rate.value->uses : 0) |
                (own->update.value ? own->update.value->uses : 0);
    }
    setup->uses_prediction = USES(PHI_F) || USES(Y_F);
    setup->ignores_gains = !mrac_has_text(names_used, "Kx") && !mrac_has_text(names_used, "Kr");
    setup->ignores_phi = !USES(PHI) && !setup->uses_prediction;
    setup->ignores_features =
        !USES(PHI) && !USES(PHI_F) && !USES(FEATURES) && !mrac_has_text(names_used, "features");
    setup->ignores_state = setup->ignores_phi && !USES(X) && !USES(E);
    setup->time_varying = USES(T);
}

mrac_law_graph *mrac_law_graph_new(mrac_graph *graph, mrac_law_symbols *names,
                                   const mrac_law_text *text, mrac_symbols *symbols,
                                   mrac_setup *setup) {
    mrac_source source = source_of(setup->scope, text);
    graph->place.source = mrac_keep(setup->scope, &source, sizeof source);
    graph->spell_out = mrac_law_spell_out;
    graph->spell_out_context = names;
    mrac_law_graph *law = MRAC_KEEP(setup->scope, mrac_law_graph, *text);
    law->block = mrac_read_with_parameters(graph, text, GIVEN, symbols, mrac_network_names(names),
                                           MRAC_LAW_USES(MRAC_LAW_STATE));
    setup->defines_u = read_output(law, setup->design->inputs);
    check_states(law);
    set_traits(law, names->used, setup);
    return law;
}

const mrac_component_type mrac_equation_law = {.name = "equations"};
