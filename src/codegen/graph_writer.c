/* Decides which values are stored and in what order, and groups their statements in functions. */
#include "codegen/graph_writer.h"

#include "equations/lookup.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = 12,  /* operations in one expression */
    USUAL_LINES = 20, /* a function ends at the first new statement of the user's after this many */
    MOST_LINES = 40   /* and here at the latest */
};

/* An input, a draw, or a constant other than an expression of named numbers. */
static bool is_given(mrac_value value) {
    return value->count == 0 || (value->numbers && !mrac_eq_is_scalar(value));
}

static bool needs_array(mrac_value consumer, size_t operand) {
    if (consumer->operation == MRAC_OP_TABLE)
        return operand == MRAC_TABLE_ENTRIES;
    return !mrac_c_is_expression(consumer) && consumer->operation != MRAC_OP_JOIN &&
           consumer->operation != MRAC_OP_SCATTER;
}

/* A slice serves as an array, so what it is taken from must be one. A view or a number costs
 * nothing to repeat. Anything else is fused only where each entry is used
 * once. */
static bool can_fuse(mrac_value consumer, size_t k) {
    mrac_value operand = consumer->operands[k];
    if (needs_array(consumer, k))
        return mrac_eq_is_slice(operand);
    if (consumer->operation == MRAC_OP_VIEW)
        return operand->operation == MRAC_OP_VIEW && mrac_eq_is_vector(operand) &&
               !mrac_eq_is_slice(consumer);
    return operand->operation == MRAC_OP_VIEW || operand->numbers ||
           consumer->operation == MRAC_OP_JOIN ||
           (mrac_is_elementwise(consumer->operation) &&
            mrac_eq_size(consumer) == mrac_eq_size(operand));
}

static void count_consumers(mrac_c_graph *self, mrac_value_list all) {
    for (size_t i = 0; i < all.count; i++) {
        mrac_value value = all.items[i];
        for (size_t k = 0; k < value->count && value->operation != MRAC_OP_SEGMENT; k++) {
            mrac_c_node *operand = &self->nodes[value->operands[k]->id];
            operand->consumers++;
            operand->must_be_stored |= !can_fuse(value, k);
        }
    }
}

/* A table finds its own segment. */
static void choose_storage(mrac_c_graph *self, mrac_value value) {
    mrac_c_node *node = &self->nodes[value->id];
    size_t terms = 1;
    for (size_t k = 0; k < value->count; k++)
        terms += self->nodes[value->operands[k]->id].terms;
    bool is_cheap = value->operation == MRAC_OP_VIEW || value->numbers;
    bool stored = node->must_be_stored || value->name || !mrac_c_is_expression(value) ||
                  terms > MOST_TERMS || (node->consumers > 1 && !is_cheap);
    if (is_given(value) || value->operation == MRAC_OP_SEGMENT)
        return;
    node->is_stored = stored;
    node->is_fused = !stored;
    node->terms = stored ? 0 : terms;
}

mrac_c_graph *mrac_c_graph_new(mrac_c_unit *unit, mrac_graph *graph, mrac_c_struct *named,
                               const mrac_value *roots, size_t count) {
    mrac_c_graph *self = MRAC_NEW(unit->scope, mrac_c_graph, 1);
    *self = (mrac_c_graph){unit, graph, named, MRAC_NEW(unit->scope, mrac_c_node, graph->nodes)};
    mrac_value_list all = mrac_eq_walk(graph, roots, count);
    count_consumers(self, all);
    for (size_t i = 0; i < count; i++)
        self->nodes[roots[i]->id].consumers++;
    for (size_t i = 0; i < all.count; i++)
        choose_storage(self, all.items[i]);
    return self;
}

void mrac_c_bind(mrac_c_graph *self, mrac_value input, mrac_c_place place) {
    if (input && input->operation == MRAC_OP_INPUT)
        self->nodes[input->id].place = place;
}

/* ---- Functions ---- */

void mrac_c_begin(mrac_c_graph *self, const char *function, const char *parameters,
                  const char *arguments) {
    self->function = function;
    self->parameters = parameters;
    self->arguments = arguments;
    self->body = mrac_c_text_new(self->unit->scope);
    self->calls = mrac_c_text_new(self->unit->scope);
    self->lines = self->parts = 0;
    self->pass++;
}

static void add_function(const mrac_c_graph *self, const char *comment, const char *name,
                         const char *body) {
    mrac_c_function(self->unit, comment,
                    mrac_format(self->unit->scope, "static void %s(mrac_c_state *state%s)", name,
                                self->parameters),
                    body);
}

static void split_off_part(mrac_c_graph *self) {
    const char *name = mrac_format(self->unit->scope, "%s_part_%zu", self->function, ++self->parts);
    add_function(self, NULL, name, self->body.chars);
    mrac_c_line(&self->calls, "%s(state%s);", name, self->arguments);
    self->body = mrac_c_text_new(self->unit->scope);
    self->lines = 0;
}

void mrac_c_statement(mrac_c_graph *self, const char *lines) {
    if (self->lines >= MOST_LINES)
        split_off_part(self);
    mrac_c_line(&self->body, "%s", lines);
    for (; *lines; lines = mrac_c_next_line(lines))
        self->lines++;
}

void mrac_c_end(mrac_c_graph *self, const char *comment) {
    if (self->parts)
        split_off_part(self);
    add_function(self, comment, self->function, self->parts ? self->calls.chars : self->body.chars);
}

void mrac_c_keep_results(mrac_c_graph *self) {
    self->kept_pass = self->pass;
}

static void begin_statement(mrac_c_graph *self, const char *name, const char *quote) {
    if (self->lines >= USUAL_LINES)
        split_off_part(self);
    self->statement = name;
    if (quote)
        mrac_c_statement(self, mrac_format(self->unit->scope, "/* %s */",
                                           mrac_c_comment(self->unit->scope, quote)));
}

/* ---- Assignments ---- */

static void find_owners(mrac_c_graph *self, mrac_value_list all) {
    for (size_t i = 0; i < all.count; i++)
        self->nodes[all.items[i]->id].owner = all.items[all.items[i]->name ? i : all.count - 1];
    for (size_t i = all.count; i-- > 0;) {
        mrac_value owner = self->nodes[all.items[i]->id].owner;
        for (size_t k = 0; k < all.items[i]->count; k++) {
            mrac_c_node *operand = &self->nodes[all.items[i]->operands[k]->id];
            operand->owner = owner->id < operand->owner->id ? owner : operand->owner;
        }
    }
}

typedef struct {
    mrac_value owner, value;
} task;

/* Each named value comes straight after the intermediate results that it needs. */
static int by_owner(const void *left, const void *right) {
    const task *a = left, *b = right;
    bool earlier = a->owner == b->owner ? a->value->id < b->value->id : a->owner->id < b->owner->id;
    return earlier ? -1 : 1;
}

/* Lists the stored values that the root still needs, and returns how many there are. */
static size_t list_tasks(mrac_c_graph *self, mrac_value root, task **tasks) {
    mrac_value_list all = mrac_eq_walk(self->graph, &root, 1);
    find_owners(self, all);
    size_t count = 0;
    *tasks = MRAC_NEW(self->unit->scope, task, all.count);
    for (size_t i = 0; i < all.count; i++) {
        const mrac_c_node *node = &self->nodes[all.items[i]->id];
        bool known = node->pass && (node->pass == self->pass || node->pass == self->kept_pass);
        if (node->is_stored && !known)
            (*tasks)[count++] = (task){node->owner, all.items[i]};
    }
    qsort(*tasks, count, sizeof(task), by_owner);
    return count;
}

static void store(mrac_c_graph *self, mrac_value value) {
    mrac_c_node *node = &self->nodes[value->id];
    if (!node->place.name) {
        size_t count = mrac_eq_is_scalar(value) ? 0 : mrac_eq_size(value);
        mrac_c_member member = {"double",
                                value->name ? mrac_c_identifier(self->unit->scope, value->name)
                                            : mrac_c_temporary_name(self),
                                count, count ? mrac_eq_shape(self->graph, value) : NULL,
                                .used = true};
        node->place = (mrac_c_place){
            mrac_c_add_member(value->name ? self->named : self->unit->scratch, member), count > 0};
    }
    mrac_c_compute(self, value, node->place);
    node->pass = self->pass;
}

/* A root that nothing else uses is computed straight into the array. */
void mrac_c_assign(mrac_c_graph *self, mrac_c_place target, mrac_value root, const char *name,
                   const char *quote) {
    bool direct = is_given(root) ? root->operation == MRAC_OP_SCATTER
                                 : self->nodes[root->id].consumers == 1 &&
                                       (!root->name || strcmp(root->name, name) == 0);
    task *tasks;
    size_t count = list_tasks(self, root, &tasks);
    mrac_value owner = NULL, own = direct || !root->name ? root : NULL;
    for (const task *next = tasks; next < tasks + count; owner = next++->owner) {
        const char *named = next->owner->name;
        if (next->owner != owner && next->owner == own)
            begin_statement(self, name, quote);
        else if (next->owner != owner)
            begin_statement(self, named, self->quote ? self->quote(self, named) : NULL);
        if (!direct || next->value != root)
            store(self, next->value);
    }
    if (!owner || (owner != own && strcmp(self->statement, name) != 0))
        begin_statement(self, name, quote);
    (direct ? mrac_c_compute : mrac_c_copy)(self, root, target);
}
