#include "equations/statements.h"

#include "equations/layout.h"
#include "equations/matlab/matlab.h"

/* ---- Parsing ---- */

static bool parse_update(mrac_scanner *in, mrac_statement *statement) {
    statement->kind = MRAC_UPDATE;
    if (!(statement->name = mrac_scan_name(in)) || !mrac_scan_take_next(in, ","))
        return false;
    statement->period = mrac_parse_expression(in);
    return true;
}

/* What is inside the brackets of name(k), name(k+1) and name(-1). */
static bool parse_tick(mrac_scanner *in, mrac_statement *statement) {
    statement->has_tick = true;
    if (mrac_scan_take_next(in, "-")) {
        double back = mrac_starts_number(in->at) ? mrac_scan_number(in) : 0;
        statement->name = mrac_format(in->scope, "%s(k-%.0f)", statement->name, back);
        statement->is_first = true;
        return back >= 1 && back == floor(back);
    }
    if (!mrac_scan_take_next(in, "k"))
        return false;
    if (mrac_scan_take_next(in, "+"))
        statement->timing = MRAC_AFTER_TICK;
    return statement->timing != MRAC_AFTER_TICK || mrac_scan_take_next(in, "1");
}

/* Everything before the equals sign. */
static bool parse_head(mrac_scanner *in, mrac_statement *statement) {
    const char *name = statement->name = mrac_scan_name(in);
    if (name && mrac_scan_take_next(in, "/")) {
        statement->kind = MRAC_RATE;
        statement->name++;
        return name[0] == 'd' && mrac_name_length(name + 1) && mrac_scan_take_next(in, "dt");
    }
    if (!name || !mrac_scan_take_next(in, "("))
        return name != NULL;
    if (mrac_scan_take_next(in, "0"))
        statement->is_first = true;
    else if (!(strcmp(name, "next") == 0 ? parse_update(in, statement) : parse_tick(in, statement)))
        return false;
    return mrac_scan_take_next(in, ")");
}

static _Noreturn void refuse_head(const mrac_scanner *in, const char *start) {
    if ((unsigned char)*in->at >= 0x80)
        mrac_scan_refuse_next(in);
    if (mrac_is_word(start, "if for switch while"))
        mrac_scan_refuse(in, "these lines have no order, so put this in a function: write "
                             "function y = f(x, u), its statements and end, and call f(x, u)");
    if (strchr("+-*/", *start))
        mrac_scan_refuse(in, "to continue a statement, end the line before this one with ...");
    mrac_scan_refuse(in, "a statement starts with name =, name(0) =, dname/dt =, name(k+1) = or "
                         "next(name, T) =; a matrix is defined whole, as in v = [a; b], except "
                         "in a function");
}

static mrac_statement parse_statement(mrac_scanner *in) {
    mrac_statement statement = {.place = in->place};
    if (!parse_head(in, &statement) || !mrac_scan_take_next(in, "=") || *in->at == '=')
        refuse_head(in, statement.place.quote);
    if (*mrac_scan_gap(in, NULL) == '\n')
        mrac_scan_refuse(in, "the right-hand side is missing; to continue a line, end it with ...");
    statement.tree = mrac_parse_expression(in);
    if (!mrac_scan_take(in, ";") && *in->at && *in->at != '\n')
        mrac_parse_refuse_rest(in);
    return statement;
}

static mrac_statements parse_statements(mrac_scope *scope, const mrac_source *source) {
    if (strlen(source->text) > MRAC_EQ_MAX_BLOCK_BYTES)
        mrac_eq_refuse_at(scope, (mrac_text_place){source},
                          "equations may have at most %d characters", MRAC_EQ_MAX_BLOCK_BYTES);
    mrac_scanner in = mrac_scan_start(scope, source, true);
    mrac_statements list = {0};
    while (*(in.at = mrac_scan_gap(&in, &(bool){0}))) {
        mrac_scan_mark(&in);
        if (list.count == MRAC_EQ_MAX_STATEMENTS)
            mrac_scan_refuse(&in, "there are more than %d statements", MRAC_EQ_MAX_STATEMENTS);
        if (mrac_is_word(in.at, "function")) {
            list.functions = mrac_matlab_define(&in, list.functions);
            if (!list.functions->has_end)
                mrac_scan_refuse(&list.functions->head, "this function needs a line `end`");
            mrac_scan_take_next(&in, ";");
        } else {
            MRAC_APPEND(scope, list.items, list.count, parse_statement(&in));
        }
    }
    return list;
}

/* ---- Adding statements ---- */

typedef struct {
    mrac_graph *graph; /* its place is that of the statement being expanded */
    const mrac_names *behind;
    mrac_statements list;
    size_t filters;
    bool counts_ticks; /* some statement's left side has k */
} expansion;

static void add(expansion *self, mrac_statement statement) {
    mrac_statements *list = &self->list;
    if (list->count >= MRAC_EQ_MAX_STATEMENTS)
        mrac_eq_refuse(self->graph, "with what it stands for, there are more than %d statements",
                       MRAC_EQ_MAX_STATEMENTS);
    statement.place = self->graph->place;
    statement.unnamed = true;
    MRAC_APPEND(self->graph->scope, list->items, list->count, statement);
}

static const mrac_statement *find(const expansion *self, const char *name,
                                  mrac_statement_kind kind) {
    for (size_t i = 0; i < self->list.count; i++)
        if (self->list.items[i].kind == kind && strcmp(self->list.items[i].name, name) == 0)
            return &self->list.items[i];
    return NULL;
}

static bool is_known(const expansion *self, const char *name) {
    return find(self, name, MRAC_MEANING) || mrac_eq_find(self->graph, self->behind, name);
}

static mrac_syntax *name_tree(const expansion *self, const char *name) {
    return MRAC_KEEP(self->graph->scope, mrac_syntax, MRAC_SYNTAX_NAME, .name = name);
}

static void replace(mrac_syntax *call, const char *name) {
    *call =
        (mrac_syntax){MRAC_SYNTAX_NAME, call->joint, .name = name, call->cell, .next = call->next};
}

/* ---- Difference equations ---- */

static mrac_value zeros_like(mrac_equations *block, const mrac_syntax *tree) {
    if (mrac_equations_closes_loop(block, tree))
        mrac_eq_refuse(block->graph,
                       "%.100s depends on its own past, so it needs a start; add a line such as "
                       "%.100s(-1) = 0",
                       tree->name, tree->name);
    mrac_value like = mrac_eq_translate(block->graph, tree, &block->names);
    return mrac_eq_filled(block->graph, like->rows, like->columns, 0);
}

static mrac_value count_ticks(mrac_equations *block, const mrac_syntax *time) {
    mrac_value t = mrac_eq_translate(block->graph, time, &block->names);
    mrac_value period = mrac_eq_number(block->graph, block->graph->period);
    return MRAC_FORMULA(block->graph, "floor(snap(t / period))", t, period);
}

static void add_step(expansion *self, const char *state, const char *next) {
    add(self,
        (mrac_statement){MRAC_UPDATE, state, name_tree(self, next), .timing = MRAC_AFTER_TICK});
}

/* z(k-1), z(k-2) and so on are states, each of which takes the value of the one before. */
static const char *past_of(expansion *self, const char *name, double ticks) {
    const char *later = name;
    if (ticks > MRAC_EQ_MAX_PAST)
        mrac_eq_refuse(self->graph,
                       "the limit is %.100s(k-%d); further back, use delay(%.100s, tau)", name,
                       MRAC_EQ_MAX_PAST, name);
    for (int back = 1; back <= ticks; back++) {
        const char *past = mrac_format(self->graph->scope, "%s(k-%d)", name, back);
        if (!find(self, past, MRAC_MEANING))
            add(self, (mrac_statement){MRAC_MEANING, past, name_tree(self, later), .is_first = true,
                                       .build = zeros_like});
        if (!find(self, past, MRAC_UPDATE))
            add_step(self, past, later);
        later = past;
    }
    return later;
}

static bool is_k(const mrac_syntax *tree) {
    return tree->kind == MRAC_SYNTAX_NAME && strcmp(tree->name, "k") == 0;
}

/* The j of an index k + j, or NaN if the index has another form. */
static double tick_offset(const mrac_syntax *index) {
    if (index->kind != MRAC_SYNTAX_CHAIN || index->count != 2 || !is_k(index->first))
        return is_k(index) ? 0 : NAN;
    const mrac_syntax *term = index->first->next;
    bool whole = term->kind == MRAC_SYNTAX_NUMBER && term->number == floor(term->number);
    if (!whole || (term->joint != MRAC_JOINT_PLUS && term->joint != MRAC_JOINT_MINUS))
        return NAN;
    return term->joint == MRAC_JOINT_PLUS ? term->number : -term->number;
}

/* Where the user has a k of their own, it still indexes constants and plain definitions. */
static bool takes_tick(const expansion *self, const char *name) {
    const mrac_statement *own = find(self, name, MRAC_MEANING), *k = find(self, "k", MRAC_MEANING);
    mrac_value outer = own ? NULL : mrac_eq_find(self->graph, self->behind, name);
    if (k ? k->unnamed : !is_known(self, "k"))
        return own || outer;
    return own ? own->is_first || own->has_tick : outer && outer->varies;
}

static bool expand_tick(expansion *self, mrac_syntax *call) {
    double offset = self->counts_ticks && call->count == 1 ? tick_offset(call->first) : NAN;
    if (isnan(offset) || !takes_tick(self, call->name))
        return false;
    const char *name = offset > 0
                           ? mrac_format(self->graph->scope, "%s(k+%.0f)", call->name, offset)
                           : past_of(self, call->name, -offset);
    if (!is_known(self, name))
        mrac_eq_refuse(self->graph,
                       "%.100s lies in the future, and no difference equation gives it. Write this "
                       "line one tick later, with %.100s(k) and values at k-1",
                       name, call->name);
    replace(call, name);
    return true;
}

/* z(k+1) = ... defines that name, which is z's next value. */
static void expand_head(expansion *self, size_t index) {
    mrac_statement *own = &self->list.items[index];
    const char *state = own->name;
    if (own->has_tick && !(self->graph->period > 0))
        mrac_eq_refuse(self->graph, "k counts the controller's ticks, so this needs a period, as "
                                    "in controller: {period: 0.1}");
    if (own->timing != MRAC_AFTER_TICK)
        return;
    own->name = mrac_format(self->graph->scope, "%s(k+1)", state);
    add_step(self, state, own->name);
}

/* ---- tf and delay ---- */

/* A number called `delay` cannot be indexed to any purpose, so it does not hide the function. */
static bool calls(const expansion *self, const mrac_syntax *call, const char *function) {
    if (strcasecmp(call->name, function) != 0 || find(self, call->name, MRAC_MEANING))
        return false;
    mrac_value hiding = mrac_eq_find(self->graph, self->behind, call->name);
    return !hiding || (mrac_eq_is_scalar(hiding) && call->count > 1);
}

static void expand_filter(expansion *self, mrac_syntax *call, bool is_tf) {
    if (call->count != 3 && (is_tf || call->count != 2))
        mrac_eq_refuse(self->graph, is_tf ? "write tf(num, den, z), where z is what it filters"
                                          : "write delay(z, tau), or delay(z, tau, before)");
    mrac_syntax *tree = mrac_keep(self->graph->scope, call, sizeof *call);
    const char *state = tree->name =
        mrac_format(self->graph->scope, "%s#%zu", is_tf ? "tf" : "delay", ++self->filters);
    replace(call, mrac_format(self->graph->scope, "%s output", state));
    add(self, (mrac_statement){MRAC_MEANING, state, tree, .is_first = true,
                               .build = is_tf ? mrac_tf_first : mrac_delay_first});
    add(self, (mrac_statement){is_tf ? MRAC_RATE : MRAC_UPDATE, state, tree, tree->first->next,
                               self->graph->is_sampled ? MRAC_AFTER_TICK : MRAC_AFTER_DELAY,
                               .build = is_tf ? mrac_tf_rate : mrac_delay_update});
    add(self, (mrac_statement){MRAC_MEANING, call->name, tree,
                               .build = is_tf ? mrac_tf_output : mrac_delay_output,
                               .breaks_loops = tree->count == 3});
}

static void expand(expansion *self, mrac_syntax *tree) {
    bool called = tree->kind == MRAC_SYNTAX_CALL;
    if (called && expand_tick(self, tree))
        return;
    for (mrac_syntax *child = tree->first; child; child = child->next)
        expand(self, child);
    if (called && (calls(self, tree, "tf") || calls(self, tree, "delay")))
        expand_filter(self, tree, calls(self, tree, "tf"));
    if (self->counts_ticks && is_k(tree) && !is_known(self, "k"))
        add(self, (mrac_statement){MRAC_MEANING, "k", name_tree(self, "t"), .build = count_ticks});
}

mrac_statements mrac_read_statements(mrac_graph *graph, const mrac_source *source,
                                     const mrac_names *names) {
    expansion self = {graph, names, parse_statements(graph->scope, source)};
    size_t typed = self.list.count;
    mrac_text_place outer = graph->place;
    for (size_t i = 0; i < typed; i++) {
        graph->place = self.list.items[i].place;
        self.counts_ticks |= self.list.items[i].has_tick;
        expand_head(&self, i);
    }
    for (size_t i = 0; i < typed; i++) {
        graph->place = self.list.items[i].place;
        expand(&self, (mrac_syntax *)self.list.items[i].tree);
    }
    graph->place = outer;
    return self.list;
}
