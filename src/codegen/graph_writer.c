/* Writes a function by its plan: each stored value's place and statements, under its equation. */
#include "codegen/graph_writer.h"

enum {
    LONGEST_LOCAL = 8, /* a longer array is kept in the state, and not on the stack */
    USUAL_LINES = 20,  /* a long function's part ends at the first new equation after this many */
    MOST_LINES = 40    /* and here at the latest */
};

/* ---- Lines ---- */

static void end_part_after(mrac_c_graph *self, size_t lines) {
    mrac_c_draft *own = &self->function;
    if (!own->is_long || own->depth || own->lines < lines)
        return;
    const char *name = mrac_format(self->scope, "%s_part_%zu", own->name, ++own->parts);
    mrac_c_function(self->unit, own->comment, name, own->parameters, own->body.chars);
    mrac_c_line(&own->calls, "%s(state%s);", name, own->arguments);
    own->body = mrac_c_text_new(self->scope);
    own->lines = 0;
}

/* A line that ends with { opens a block, and one that starts with } closes it. */
void mrac_c_statement(mrac_c_graph *self, const char *format, ...) {
    mrac_c_draft *own = &self->function;
    const char *text = MRAC_FORMATTED(self->scope, format);
    end_part_after(self, MOST_LINES);
    for (const char *line = text; *line; line = mrac_c_next_line(line), own->lines++) {
        int length = (int)strcspn(line, "\n");
        own->depth -= line[0] == '}';
        mrac_c_line(&own->body, "%*s%.*s", (int)own->depth * MRAC_C_INDENT, "", length, line);
        own->depth += line[length - 1] == '{';
    }
}

/* Quotes the equation, with the lines that continue it after "...", unless that was just done. */
static void introduce(mrac_c_graph *self, const char *name, mrac_equation equation) {
    const char *line = equation.place.quote;
    self->function.statement = name;
    if (!line || line == self->function.quoted)
        return;
    self->function.quoted = line;
    mrac_c_text text = mrac_c_text_new(self->scope);
    for (const char *dots = line; dots; line = mrac_c_next_line(line)) {
        dots = memmem(line, strcspn(line, "%#\r\n"), "...", strlen("..."));
        mrac_c_add_span(&text, line, dots ? dots : line + strcspn(line, "\r\n"));
    }
    end_part_after(self, USUAL_LINES);
    mrac_c_statement(self, "/* %s */", mrac_c_comment(text.scope, text.chars));
}

static void introduce_owner(mrac_c_graph *self, mrac_value value) {
    const mrac_c_use *use = &self->nodes[value->id].use;
    const mrac_c_assignment *own = &self->function.assignments[use->assignment];
    const mrac_c_block *block = mrac_c_block_naming(self, use->owner);
    const char *name = use->owner->name;
    if (block)
        introduce(self, name, mrac_equations_definition(block->equations, name));
    else if (use->owner == own->equation.value)
        introduce(self, own->name, own->equation);
    else
        introduce(self, name, (mrac_equation){0});
}

/* ---- The statements that compute one value ---- */

static void write_entry(mrac_c_graph *self, const char *loops, mrac_c_entry at, mrac_c_place place,
                        mrac_node_detail steps) {
    mrac_c_statement(self, "%s%s %s %s;", loops, mrac_c_element(self->scope, place, steps, at),
                     place.adds ? "+=" : "=", mrac_c_expression(self, at));
}

/* The opening of a loop, which names the array if it runs over all of it. */
static const char *loop(mrac_scope *scope, char counter, size_t count, mrac_c_place place) {
    const char *bound = count == place.length ? mrac_format(scope, "LENGTH(%s)", place.name)
                                              : mrac_format(scope, "%zu", count);
    return mrac_format(scope, "for (size_t %1$c = 0; %1$c < %2$s; %1$c++)\n    ", counter, bound);
}

/* `value` has the shape of `shape`, or is a scalar. Compilers unroll a loop of two, but may not
 * leave out its products with 0. So a sparse pair is written entry by entry. */
static void write_entries(mrac_c_graph *self, mrac_value value, mrac_value shape,
                          mrac_c_place place, mrac_node_detail steps) {
    const mrac_c_use *use = &self->nodes[value->id].use;
    mrac_c_entry at = {value, {.i = shape->rows > 1}, {.j = shape->columns > 1}};
    if (use->is_pending && use->is_sparse && mrac_eq_size(value) == 2) {
        write_entry(self, "", (mrac_c_entry){value}, place, steps);
        write_entry(self, "", (mrac_c_entry){value, {at.row.i}, {at.column.j}}, place, steps);
        return;
    }
    const char *outer = at.column.j ? loop(self->scope, 'j', shape->columns, place) : "";
    const char *inner = at.row.i ? loop(self->scope, 'i', shape->rows, place) : "";
    write_entry(self,
                mrac_format(self->scope, "%s%s%s", outer, inner, *outer && *inner ? "    " : ""),
                at, place, steps);
}

static void fill(mrac_c_graph *self, mrac_value value, mrac_value shape, mrac_c_place place) {
    write_entries(self, value, shape, place, (mrac_node_detail){0, 1, shape->rows});
}

static void scatter(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    if (!place.adds)
        mrac_c_statement(self, "memset(%s, 0, %zu * sizeof(mrac_real));",
                         mrac_c_pointer(self->scope, place), mrac_eq_size(value));
    place.adds = true;
    write_entries(self, value->operands[0], value->operands[0], place, value->detail);
}

static void write_value(mrac_c_graph *self, mrac_value value);

/* Where the condition may lie between 0 and 1, the first branch gives the blend. */
static void choose(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    mrac_c_branch *const *sides = self->nodes[value->id].use.sides;
    mrac_c_statement(self, "if (%s) {", mrac_c_condition(self, (mrac_c_entry){value->operands[0]}));
    for (size_t k = 1; k <= 2; k++) {
        for (mrac_value next = sides[k] ? sides[k]->first : NULL; next;
             next = self->nodes[next->id].use.next)
            write_value(self, next);
        introduce_owner(self, value);
        mrac_value side = k == 1 && !sides[2] ? value : value->operands[k];
        if (side == value || mrac_eq_size(side) < mrac_eq_size(value))
            fill(self, side, value, place);
        else
            mrac_c_write(self, side, place);
        mrac_c_statement(self, k == 1 ? "} else {" : "}");
    }
}

static void solve(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    const char *a = mrac_c_address(self, value->operands[0]);
    const char *b = mrac_c_address(self, value->operands[1]);
    mrac_c_statement(self, "mrac_solve_square(%s, %s, %zu, %zu, %s, %s);", a, b, value->rows,
                     value->columns, mrac_c_elimination_room(self, value->operands[0]),
                     mrac_c_pointer(self->scope, place));
}

/* A constant scatter, such as a diagonal, needs no table of zeros. */
void mrac_c_write(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    bool is_pending = self->nodes[value->id].use.is_pending;
    if (value->operation == MRAC_OP_SCATTER && (is_pending || value->numbers))
        scatter(self, value, place);
    else if (!is_pending || mrac_c_is_expression(self, value))
        fill(self, value, value, place);
    else if (value->operation == MRAC_OP_SELECT)
        choose(self, value, place);
    else if (value->operation == MRAC_OP_SOLVE)
        solve(self, value, place);
    else if (value->operation == MRAC_OP_CALL)
        mrac_c_write_call(self->controller, value, place);
    else /* it is a join */
        for (size_t k = 0; k < value->count; place.first += mrac_eq_size(value->operands[k++]))
            mrac_c_write(self, value->operands[k], place);
}

/* ---- Where values are stored ---- */

const char *mrac_c_temporary_name(mrac_c_graph *self) {
    return mrac_format(self->scope, "%s_%zu",
                       mrac_c_identifier(self->scope, self->function.statement),
                       ++self->function.temporaries);
}

const char *mrac_c_elimination_room(mrac_c_graph *self, mrac_value matrix) {
    mrac_c_place room = mrac_c_variable(self->unit->scratch, mrac_c_temporary_name(self),
                                        mrac_eq_size(matrix), "for Gaussian elimination");
    return room.name;
}

/* A local variable must hide no other name of the function. */
static bool is_free(const mrac_c_graph *self, const char *name) {
    for (const mrac_c_struct *each = self->unit->structs; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return false;
    return !mrac_is_among(name, "state i j x out") &&
           !mrac_c_names(self->function.body.chars, name);
}

/* A user's named values stay in the state, where a program or a debugger can read them. */
static mrac_c_place new_place(mrac_c_graph *self, mrac_value value) {
    const mrac_c_block *block = mrac_c_block_naming(self, value);
    size_t length = mrac_eq_is_scalar(value) ? 0 : mrac_eq_size(value);
    bool is_local = !self->function.is_long && length <= LONGEST_LOCAL &&
                    (!block || block->is_shipped) &&
                    !(self->function.lasts && self->nodes[value->id].later_uses > 0);
    const char *name = block ? mrac_c_identifier(self->scope, value->name) : NULL;
    if (!name || (is_local && !is_free(self, name)))
        name = mrac_c_temporary_name(self);
    if (is_local)
        return (mrac_c_place){name, length, .is_local = true};
    return mrac_c_variable(block ? block->named : self->unit->scratch, name, length,
                           length ? mrac_eq_shape(self->graph, value) : NULL);
}

/* A local number that one expression gives is declared by its assignment. */
static void write_value(mrac_c_graph *self, mrac_value value) {
    mrac_c_node *node = &self->nodes[value->id];
    introduce_owner(self, value);
    if (!node->use.is_stored)
        return;
    if (!node->place.name)
        node->place = new_place(self, value);
    mrac_c_place place = node->place;
    if (place.is_local && !place.length && mrac_c_is_expression(self, value))
        place.name = mrac_format(self->scope, "const mrac_real %s", place.name);
    else if (place.is_local)
        mrac_c_statement(self, place.length ? "mrac_real %s[%zu];" : "mrac_real %s;", place.name,
                         place.length);
    mrac_c_write(self, value, place);
    node->use.is_pending = false;
    node->is_ready = self->function.lasts && !node->use.branch->parent && !place.is_local;
}

/* ---- The function ---- */

static void write_assignments(mrac_c_graph *self) {
    mrac_value next = self->function.top.first;
    for (size_t k = 0; k < self->function.count; k++) {
        const mrac_c_assignment *own = &self->function.assignments[k];
        for (; next && self->nodes[next->id].use.assignment == k;
             next = self->nodes[next->id].use.next)
            write_value(self, next);
        if (self->nodes[own->equation.value->id].place.name == own->target.name)
            continue;
        introduce(self, own->name, own->equation);
        mrac_c_write(self, own->equation.value, own->target);
    }
}

bool mrac_c_write_function(mrac_c_graph *self) {
    mrac_c_draft *own = &self->function;
    own->body = own->calls = mrac_c_text_new(self->scope);
    mrac_c_plan(self);
    if (own->loop)
        mrac_c_statement(self, "%s", own->loop);
    write_assignments(self);
    if (own->loop)
        mrac_c_statement(self, "}");
    if (own->parts)
        end_part_after(self, 1);
    const mrac_c_text *body = own->parts ? &own->calls : &own->body;
    if (body->length)
        mrac_c_function(self->unit, own->comment, own->name, own->parameters, body->chars);
    return body->length;
}
