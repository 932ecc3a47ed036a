#include "components/law_graph.h"

#include "components/law_parameters.h"
#include "equations/layout.h"

#include <string.h>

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

/* Beside u, f_hat can only be one of its terms. */
static mrac_equation choose_output(mrac_law_graph *law, const mrac_law_text *text) {
    mrac_graph *graph = law->block->graph;
    mrac_equation u = mrac_equations_definition(law->block, "u");
    mrac_equation f_hat = mrac_equations_definition(law->block, "f_hat");
    if (!u.value && !f_hat.value)
        mrac_eq_refuse(graph,
                       "a law needs a line \"f_hat = ...\" or \"u = ...\". To use a state as "
                       "either, give the state another name");
    if (u.value && f_hat.value && count_word(graph->scope, text, "f_hat") == 1)
        mrac_eq_refuse_at(graph->scope, f_hat.place,
                          "the law defines both f_hat and u, and u does not use f_hat; keep one");
    law->defines_u = u.value != NULL;
    return u.value ? u : f_hat;
}

static void read_output(mrac_law_graph *law, const mrac_law_text *text, size_t inputs) {
    mrac_graph *graph = law->block->graph;
    mrac_equation output = choose_output(law, text);
    const char *name = law->defines_u ? "u" : "f_hat";
    if (mrac_eq_is_number(output.value, 0))
        output.value = mrac_eq_filled(graph, inputs, 1, 0);
    if (output.value->rows != inputs || output.value->columns != 1)
        mrac_eq_refuse_at(graph->scope, output.place,
                          "%s must be %zu by 1, with a row for each input, but is %s", name, inputs,
                          mrac_eq_shape(graph, output.value));
    refuse_loop(graph->scope, output, name);
    law->output = output.value;
}

static void check_states(const mrac_equations *block) {
    mrac_scope *scope = block->graph->scope;
    size_t entries = 0;
    for (size_t i = 0; i < block->state_count; i++) {
        const mrac_equations_state *state = &block->states[i];
        refuse_loop(scope, state->first, "a first value");
        entries += mrac_eq_size(state->input);
        if (entries > MRAC_EQ_MAX_ENTRIES)
            mrac_eq_refuse_at(scope, state->first.place,
                              "'%.100s' is %s, and would not fit; the limit for a law's states is "
                              "%d entries in all",
                              state->name, mrac_eq_shape(block->graph, state->input),
                              MRAC_EQ_MAX_ENTRIES);
    }
}

/* `member` is the offset of one of a state's equations. */
static const mrac_program *compile(mrac_law_graph *law, size_t member, mrac_value output) {
    const mrac_equations *block = law->block;
    size_t count = block->state_count;
    mrac_program_output *outputs = MRAC_NEW(block->graph->scope, mrac_program_output, count + 1);
    for (size_t i = 0; i < count; i++) {
        mrac_value value = ((const mrac_equation *)((char *)&block->states[i] + member))->value;
        outputs[i] = (mrac_program_output){value ? value : mrac_eq_number(block->graph, 0),
                                           output ? MRAC_LAW_RATE_STAGE : 0};
    }
    if (output)
        outputs[count++] = (mrac_program_output){output, MRAC_LAW_OUTPUT_STAGE};
    for (size_t i = 0; i < count; i++)
        law->uses |= outputs[i].value->uses;
    return mrac_program_new(block->graph, outputs, count);
}

static bool *find_projected(const mrac_equations *block, mrac_value_list projected) {
    bool *found = MRAC_NEW(block->graph->scope, bool, block->state_count);
    for (size_t i = 0; i < block->state_count; i++)
        for (size_t k = 0; k < projected.count; k++)
            found[i] |= projected.items[k] == block->states[i].input;
    return found;
}

#define USES(signal) ((law->uses & MRAC_LAW_USES(MRAC_LAW_##signal)) != 0)

static void set_traits(const mrac_law_graph *law, mrac_setup *setup) {
    setup->defines_u = law->defines_u;
    setup->uses_prediction = USES(PHI_F) || USES(Y_F);
    setup->ignores_gains =
        !mrac_has_text(law->names_used, "Kx") && !mrac_has_text(law->names_used, "Kr");
    setup->ignores_phi = !USES(PHI) && !setup->uses_prediction;
    setup->ignores_features = !USES(PHI) && !USES(PHI_F) && !USES(FEATURES);
    setup->ignores_state = setup->ignores_phi && !USES(X) && !USES(E);
    setup->time_varying = USES(T);
}

mrac_law_graph *mrac_law_graph_new(mrac_graph *graph, const mrac_law_text *text,
                                   mrac_symbols *symbols, mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    mrac_law_symbols *names = mrac_law_symbols_new(setup);
    mrac_law_parameters *parameters = mrac_law_parameters_read(scope, text, symbols, &names->names);
    mrac_source *source = MRAC_NEW(scope, mrac_source, 1);
    *source =
        mrac_source_at(text->root, mrac_path(scope, text->path, "equations"), text->equations);
    graph->place.source = source;
    graph->spell_out = mrac_law_spell_out;
    graph->spell_out_context = names;
    mrac_check_law_requirements(graph, parameters);

    mrac_law_graph *law = MRAC_NEW(scope, mrac_law_graph, 1);
    law->text = *text;
    law->path = text->name ? "adaptation.law" : "adaptation.equations";
    law->block = mrac_equations_read(graph, *source, &parameters->names, (mrac_texts){0},
                                     MRAC_LAW_USES(MRAC_LAW_STATE));
    read_output(law, text, setup->design->inputs);
    check_states(law->block);
    mrac_refuse_unused_parameters(scope, parameters);

    law->signals = names->signals;
    law->names_used = names->used;
    law->projected = find_projected(law->block, names->projected);
    law->first_values = compile(law, offsetof(mrac_equations_state, first), NULL);
    law->flow = compile(law, offsetof(mrac_equations_state, rate), law->output);
    law->updates = compile(law, offsetof(mrac_equations_state, update), NULL);
    set_traits(law, setup);
    return law;
}
