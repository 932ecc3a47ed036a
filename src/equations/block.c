#include "equations/block.h"

#include "equations/derivative.h"
#include "equations/layout.h"
#include "equations/statements.h"

static int by_name(const void *left, const void *right) {
    const mrac_statement *a = *(mrac_statement *const *)left, *b = *(mrac_statement *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->kind - (int)b->kind;
}

static mrac_statement *find(const mrac_equations *block, const char *name,
                            mrac_statement_kind kind) {
    mrac_statement *key = &(mrac_statement){kind, name}, **found;
    found = bsearch(&key, block->entries, block->count, sizeof(void *), by_name);
    return found ? *found : NULL;
}

static mrac_equation equation_of(const mrac_statement *found) {
    return found ? (mrac_equation){found->value, found->place} : (mrac_equation){0};
}

static const char *title_of(mrac_scope *scope, const mrac_statement *own) {
    return mrac_format(scope, own->kind == MRAC_RATE ? "d%.100s/dt" : "%.100s", own->name);
}

/* Each statement being built waits for the next, and the last one has come back to `start`. */
static _Noreturn void refuse_cycle(mrac_scope *scope, const mrac_statement *start) {
    enum { MOST_SHOWN = 20 };
    const char *title = title_of(scope, start), *cycle = "";
    size_t shown = 0;
    for (const mrac_statement *link = start; link && shown++ < MOST_SHOWN; link = link->waits_for)
        cycle = mrac_format(scope, "%s%.40s -> ", cycle, title_of(scope, link));
    mrac_eq_refuse_at(scope, start->place,
                      "'%.100s' depends on itself: %s%.100s. The order of the lines is free, so "
                      "each name has one meaning",
                      title, cycle, title);
}

static bool needs_unfinished(const mrac_equations *block, const mrac_syntax *tree, size_t depth) {
    bool named = tree->kind == MRAC_SYNTAX_NAME || tree->kind == MRAC_SYNTAX_CALL;
    mrac_statement *own = named ? find(block, tree->name, MRAC_MEANING) : NULL;
    if (own && !own->value && own->search != block->searches && depth < MRAC_EQ_MAX_DEPTH) {
        own->search = block->searches;
        if (own->building || (!own->breaks_loops && needs_unfinished(block, own->tree, depth + 1)))
            return true;
    }
    for (const mrac_syntax *child = tree->first; child; child = child->next)
        if (needs_unfinished(block, child, depth + 1))
            return true;
    return false;
}

bool mrac_equations_closes_loop(mrac_equations *block, const mrac_syntax *tree) {
    block->searches++;
    return needs_unfinished(block, tree, 0);
}

/* In a first value, the block's other states stand for their own first values. */
static void declare(mrac_equations *block, mrac_statement *own) {
    mrac_graph *graph = block->graph;
    mrac_value first = mrac_eq_dense(graph, own->value);
    mrac_value *inputs = mrac_eq_list(graph, 2 * block->state_count);
    mrac_value *firsts = inputs + block->state_count;
    size_t known = 0;
    for (size_t i = 0; first->varies && i < block->state_count; i++)
        if (block->states[i].input) {
            inputs[known] = block->states[i].input;
            firsts[known++] = block->states[i].first.value;
        }
    own->value = known ? mrac_eq_substitute(graph, first, inputs, firsts, known) : first;
    own->state->first = equation_of(own);
    own->state->input =
        mrac_eq_input(graph, own->state->name, first->rows, first->columns, block->state_uses);
}

static void set_update(mrac_equations *block, const mrac_statement *own,
                       mrac_equations_state *state) {
    mrac_graph *graph = block->graph;
    state->update = equation_of(own);
    state->timing = own->timing;
    if (own->timing == MRAC_AT_PERIOD) {
        state->period = mrac_eq_as_number(mrac_eq_translate(graph, own->period, &block->names));
        if (!(state->period > 0 && isfinite(state->period)))
            mrac_eq_refuse(graph, "the period of an update must be a positive constant");
    } else if (own->timing == MRAC_AFTER_DELAY) {
        state->delay = mrac_eq_translate(graph, own->period, &block->names);
        if ((block->delayed += mrac_eq_size(state->input)) > MRAC_EQ_MAX_DELAYED)
            mrac_eq_refuse(graph, "this makes %zu delayed entries; the limit is %d", block->delayed,
                           MRAC_EQ_MAX_DELAYED);
    } else if (find(block, own->name, MRAC_RATE)) {
        mrac_eq_refuse(graph, "'%.100s' has both a rate and a difference equation; keep one",
                       own->name);
    }
}

/* Checks a rate or an update against its state, and gives it to that. */
static void attach(mrac_equations *block, mrac_statement *own) {
    mrac_graph *graph = block->graph;
    const mrac_statement *meaning = find(block, own->name, MRAC_MEANING);
    if (meaning && !meaning->state)
        mrac_eq_refuse(graph,
                       "'%.100s' is a definition; to make it a state, write %.100s(0) =", own->name,
                       own->name);
    mrac_value state = mrac_eq_find(graph, &block->names, own->name), value = own->value;
    if (mrac_eq_is_number(value, 0))
        value = mrac_eq_spread(graph, value, state->rows, state->columns);
    if (!mrac_eq_same_shape(value, state))
        mrac_eq_refuse(graph, "'%.100s' is %s, but its %s is %s", own->name,
                       mrac_eq_shape(graph, state), own->kind == MRAC_RATE ? "rate" : "next value",
                       mrac_eq_shape(graph, value));
    own->value = mrac_eq_dense(graph, value);
    if (meaning && own->kind == MRAC_UPDATE)
        set_update(block, own, meaning->state);
    else if (meaning)
        meaning->state->rate = equation_of(own);
}

/* A statement is built when it is first needed. */
static mrac_value value_of(mrac_equations *block, mrac_statement *own) {
    if (own->value)
        return own->value;
    mrac_graph *graph = block->graph, outer = *graph;
    mrac_statement *waiting = block->newest;
    if (own->building)
        refuse_cycle(graph->scope, own);
    if (waiting)
        waiting->waits_for = own;
    block->newest = own;
    own->building = true;
    graph->place = own->place;
    graph->first_value_of = own->state ? own->state->name : NULL;
    graph->draws = 0;
    own->value = own->build ? own->build(block, own->tree)
                            : mrac_eq_translate(graph, own->tree, &block->names);
    if (own->state)
        declare(block, own);
    else if (own->kind != MRAC_MEANING)
        attach(block, own);
    else if (!own->unnamed)
        mrac_eq_name(own->value, own->name);
    graph->place = outer.place;
    graph->first_value_of = outer.first_value_of;
    graph->draws = outer.draws;
    block->newest = waiting;
    if (waiting)
        waiting->waits_for = NULL;
    return own->value;
}

static mrac_value find_name(mrac_graph *graph, void *context, const char *name) {
    (void)graph;
    mrac_statement *found = find(context, name, MRAC_MEANING);
    if (!found)
        return NULL;
    mrac_value value = value_of(context, found);
    return found->state ? found->state->input : value;
}

static mrac_value find_rate(mrac_graph *graph, void *context, mrac_value input) {
    mrac_equations *block = context;
    const mrac_statement *declaration = find(block, input->name, MRAC_MEANING);
    if (!declaration || !declaration->state || declaration->state->input != input)
        return NULL;
    const mrac_statement *update = find(block, input->name, MRAC_UPDATE);
    if (update && update->build == mrac_delay_update) /* the der may be a shipped block's */
        mrac_eq_refuse_at(graph->scope, update->place,
                          "der cannot go through a delay; write delay(der(z), tau, 0), or delay "
                          "the input of a state");
    if (update)
        mrac_eq_refuse_at(graph->scope, update->place,
                          "der needs the rate of %.100s, which jumps at its updates", input->name);
    mrac_statement *rate = find(block, input->name, MRAC_RATE);
    return rate ? value_of(block, rate) : mrac_eq_number(graph, 0);
}

static mrac_texts list_names(mrac_scope *scope, void *context) {
    const mrac_equations *block = context;
    mrac_texts names = {0, mrac_allocate_small(scope, block->count * sizeof(char *))};
    for (mrac_statement **own = block->entries; own < block->entries + block->count; own++)
        if ((*own)->kind == MRAC_MEANING && !strpbrk((*own)->name, "(#"))
            names.items[names.count++] = (*own)->name;
    return names;
}

static void index_statements(mrac_equations *block, mrac_statements list) {
    static const char *const nouns[] = {"a meaning", "a rate", "an update"};
    mrac_scope *scope = block->graph->scope;
    mrac_statement **sorted = mrac_allocate_small(scope, list.count * sizeof(void *));
    block->entries = sorted;
    block->states = mrac_allocate_small(scope, list.count * sizeof *block->states);
    for (mrac_statement *own = list.items; block->count < list.count; own++) {
        sorted[block->count++] = own;
        if (own->is_first)
            *(own->state = &block->states[block->state_count++]) =
                (mrac_equations_state){own->name, .unnamed = own->unnamed || own->has_tick};
    }
    qsort(sorted, list.count, sizeof(void *), by_name);
    for (size_t i = 1; i < list.count; i++) {
        const mrac_statement *a = sorted[i - 1], *b = sorted[i];
        const char *earlier = (a < b ? a : b)->place.quote;
        if (by_name(&a, &b) == 0)
            mrac_eq_refuse_at(scope, (a < b ? b : a)->place,
                              "'%.100s' already has %s, in \"%.*s\"; keep one", a->name,
                              nouns[a->kind], (int)strcspn(earlier, "\r\n"), earlier);
    }
}

/* A rate or an update whose name has no meaning in the block must be that of a supplied state. */
static void refuse_undeclared(mrac_equations *block, const mrac_statement *own,
                              mrac_texts supplied) {
    const char *name = own->name;
    mrac_scope *scope = block->graph->scope;
    bool is_step = own->kind == MRAC_RATE || own->timing == MRAC_AFTER_TICK;
    mrac_texts states =
        mrac_both_texts(scope, is_step ? supplied : (mrac_texts){0}, (mrac_texts){0});
    for (size_t i = 0; i < block->state_count; i++)
        if (!block->states[i].unnamed)
            MRAC_APPEND(scope, states.items, states.count, block->states[i].name);
    if (!mrac_has_text(states, name))
        mrac_eq_refuse_at(scope, own->place,
                          "the state '%.100s' has no first value; add a line %.100s(0) = ...%s%s",
                          name, name, states.count ? " Among the states, " : "",
                          states.count ? mrac_suggest(scope, name, states.items, states.count)
                                       : "");
}

/* A rate typed as a definition, as it would be in a script, would leave its state constant. */
static void refuse_defined_rate(const mrac_equations *block, const mrac_equations_state *state) {
    static const char *const spellings[] = {"%s_dot", "%sdot",  "%sDot", "dot_%s",
                                            "d%s",    "d%s_dt", "d%sdt"};
    mrac_scope *scope = block->graph->scope;
    for (size_t i = 0; i < MRAC_LENGTH(spellings); i++) {
        const mrac_statement *found =
            find(block, mrac_format(scope, spellings[i], state->name), MRAC_MEANING);
        if (found && !found->state)
            mrac_eq_refuse_at(scope, found->place,
                              "this only defines a name, and the state '%.100s' has no rate; "
                              "write d%.100s/dt = ...",
                              state->name, state->name);
    }
}

mrac_equations *mrac_equations_read(mrac_graph *graph, mrac_source source, const mrac_names *names,
                                    mrac_texts supplied, unsigned state_uses) {
    mrac_equations *block =
        MRAC_KEEP(graph->scope, mrac_equations, .graph = graph, .state_uses = state_uses);
    mrac_statements list =
        mrac_read_statements(graph, mrac_keep(graph->scope, &source, sizeof source), names);
    block->names =
        (mrac_names){find_name, list_names, block, .behind = names, .defined = list.functions};
    index_statements(block, list);
    mrac_eq_add_rates(graph, find_rate, block);
    for (size_t i = 0; i < list.count; i++)
        if (!find(block, list.items[i].name, MRAC_MEANING))
            refuse_undeclared(block, &list.items[i], supplied);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].kind == MRAC_MEANING)
            value_of(block, &list.items[i]);
    for (size_t i = 0; i < list.count; i++) /* and then the rates and the updates */
        value_of(block, &list.items[i]);
    for (size_t i = 0; i < block->state_count; i++)
        if (!block->states[i].rate.value && !block->states[i].update.value)
            refuse_defined_rate(block, &block->states[i]);
    return block;
}

mrac_equation mrac_equations_definition(const mrac_equations *block, const char *name) {
    const mrac_statement *found = find(block, name, MRAC_MEANING);
    if (!found || found->state)
        return (mrac_equation){0};
    return (mrac_equation){mrac_eq_dense(block->graph, found->value), found->place};
}

mrac_value mrac_equations_value(const mrac_equations *block, const char *name) {
    mrac_value value = find_name(block->graph, (void *)block, name);
    return value ? mrac_eq_dense(block->graph, value) : NULL;
}

mrac_equation mrac_equations_rate(const mrac_equations *block, const char *name) {
    return equation_of(find(block, name, MRAC_RATE));
}

mrac_equation mrac_equations_update(const mrac_equations *block, const char *name) {
    return equation_of(find(block, name, MRAC_UPDATE));
}
