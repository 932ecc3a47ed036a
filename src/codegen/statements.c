/* The C statements that compute one value. */
#include "codegen/graph_writer.h"

/* Where the entries of a value go: to place[first + i down + j across]. */
typedef struct {
    mrac_c_place place;
    mrac_node_detail steps;
    const char *assignment;
    bool fills; /* the whole place */
} destination;

/* A loop over a vector names the array that it fills, or else the one that it reads. */
static const char *loop_bound(const mrac_c_graph *self, mrac_value value, destination to,
                              size_t count) {
    mrac_scope *scope = self->unit->scope;
    if (!mrac_eq_is_vector(value))
        return mrac_format(scope, "%zu", count);
    return mrac_c_length(scope, to.fills ? to.place : self->nodes[value->id].place, value);
}

static void write_loop(mrac_c_graph *self, mrac_value value, destination to, bool defining) {
    mrac_scope *scope = self->unit->scope;
    mrac_c_index row = {.i = value->rows > 1}, column = {.j = value->columns > 1};
    mrac_c_text text = mrac_c_text_new(scope);
    int depth = 0;
    if (column.j)
        mrac_c_add(&text, "%*sfor (size_t j = 0; j < %s; j++)\n", MRAC_C_INDENT * depth++, "",
                   loop_bound(self, value, to, value->columns));
    if (row.i)
        mrac_c_add(&text, "%*sfor (size_t i = 0; i < %s; i++)\n", MRAC_C_INDENT * depth++, "",
                   loop_bound(self, value, to, value->rows));
    mrac_c_add(&text, "%*s%s %s %s;", MRAC_C_INDENT * depth, "",
               mrac_c_element(scope, to.place, to.steps, row, column), to.assignment,
               mrac_c_entry(self, value, row, column, defining));
    mrac_c_statement(self, text.chars);
}

static destination in_order(mrac_c_place place, size_t first, mrac_value value) {
    return (destination){place, {first, 1, value->rows}, "="};
}

static destination filling(mrac_c_place place, mrac_value value) {
    return (destination){place, {0, 1, value->rows}, "=", .fills = true};
}

void mrac_c_copy(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    write_loop(self, value, filling(place, value), false);
}

static void join(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    for (size_t k = 0, first = 0; k < value->count; first += mrac_eq_size(value->operands[k++]))
        write_loop(self, value->operands[k], in_order(place, first, value->operands[k]), false);
}

static void scatter(mrac_c_graph *self, mrac_value value, mrac_c_place place, const char *out) {
    mrac_c_statement(self, mrac_format(self->unit->scope, "memset(%s, 0, %zu * sizeof(double));",
                                       out, mrac_eq_size(value)));
    write_loop(self, value->operands[0], (destination){place, value->detail, "+="}, false);
}

static const char *product(const mrac_c_graph *self, mrac_value value, const char *const *x,
                           const char *scalar, const char *out) {
    mrac_scope *scope = self->unit->scope;
    mrac_value right = value->operands[1];
    if (mrac_eq_is_scalar(value))
        return mrac_format(scope, "%s = mrac_dot(%s, %s, %s);", scalar, x[0], x[1],
                           mrac_c_length(scope, self->nodes[right->id].place, right));
    return mrac_format(scope, "mrac_multiply%s(%s, %s, %zu, %zu, %zu, %s);",
                       value->operation == MRAC_OP_PRODUCT ? "" : "_transposed", x[0], x[1],
                       value->rows, right->rows, value->columns, out);
}

static const char *elimination(mrac_c_graph *self, mrac_value value, const char *const *x,
                               const char *scalar, const char *out) {
    mrac_scope *scope = self->unit->scope;
    size_t n = value->operands[0]->rows;
    const char *room = mrac_c_variable(self->unit->scratch, mrac_c_temporary_name(self), n * n,
                                       "for Gaussian elimination");
    if (value->operation == MRAC_OP_DETERMINANT)
        return mrac_format(scope, "%s = mrac_determinant(%s, %zu, %s);", scalar, x[0], n, room);
    return mrac_format(scope, "mrac_solve_square(%s, %s, %zu, %zu, %s, %s);", x[0], x[1], n,
                       value->columns, room, out);
}

/* The operations that take whole arrays. */
static const char *call(mrac_c_graph *self, mrac_value value, mrac_c_place place, const char *out) {
    mrac_scope *scope = self->unit->scope;
    const char **x = MRAC_NEW(scope, const char *, value->count);
    for (size_t k = 0; k < value->count; k++)
        x[k] = mrac_c_address(self, value->operands[k]);
    const char *scalar = place.is_array ? mrac_format(scope, "%s[0]", place.name) : place.name;
    if (value->operation == MRAC_OP_CALL)
        return self->call(self, value, x, out);
    if (value->operation == MRAC_OP_SOLVE || value->operation == MRAC_OP_DETERMINANT)
        return elimination(self, value, x, scalar, out);
    return product(self, value, x, scalar, out);
}

void mrac_c_compute(mrac_c_graph *self, mrac_value value, mrac_c_place place) {
    const char *out =
        place.is_array ? place.name : mrac_format(self->unit->scope, "&%s", place.name);
    if (mrac_c_is_expression(value))
        write_loop(self, value, filling(place, value), true);
    else if (value->operation == MRAC_OP_JOIN)
        join(self, value, place);
    else if (value->operation == MRAC_OP_SCATTER)
        scatter(self, value, place, out);
    else
        mrac_c_statement(self, call(self, value, place, out));
}
