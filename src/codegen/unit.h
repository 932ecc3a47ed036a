/* The structs and functions of a controller's C code, while they are put together. */
#pragma once

#include "codegen/text.h"

/* Where C code finds a value. */
typedef struct {
    const char *name; /* such as "wires->e" */
    size_t length;    /* of that array: 0 for one number, and SIZE_MAX if C does not know it */
    size_t first;     /* the index at which the value starts */
    bool adds;        /* a value is added to what is there */
    bool is_local;    /* it is a local variable */
} mrac_c_place;

typedef struct mrac_c_struct mrac_c_struct;

typedef struct {
    const char *type; /* NULL for a real number */
    const char *name;
    size_t count;                /* of an array's entries; 0 for one value */
    const char *comment;         /* may be NULL */
    const char *value;           /* of a constant */
    const mrac_c_struct *nested; /* the struct that it is, if it is one */
    int rank;                    /* it follows the members of lower rank */
} mrac_c_member;

/* A struct of constants is an object, such as NETWORK. A struct of variables is a member of the
 * controller's state, and functions reach it through a pointer of the same name, such as wires. */
struct mrac_c_struct {
    const struct mrac_c_unit *unit;
    const char *type; /* NULL for constants */
    const char *name, *comment;
    size_t count;
    mrac_c_member *members;
    mrac_c_struct *next;
};

typedef struct mrac_c_unit {
    mrac_scope *scope;
    const char *prefix;
    bool single_precision;
    mrac_c_struct *structs; /* in the order of their making */
    mrac_c_struct *wires, *z, *next, *scratch, *constants, *arrays;
    mrac_c_text functions;
} mrac_c_unit;

mrac_c_unit *mrac_c_unit_new(mrac_scope *scope, const char *prefix, bool single_precision);

/* A number in the unit's precision. */
const char *mrac_c_literal(const mrac_c_unit *unit, double number);

mrac_c_struct *mrac_c_constants(mrac_c_unit *unit, const char *name, const char *comment);
mrac_c_struct *mrac_c_variables(mrac_c_unit *unit, const char *name, const char *comment);

/* These return the member, such as z->xr or ARRAYS.Ar. A name that is taken gets a suffix. A
 * `count` of 0 is one number, and no array. */
mrac_c_place mrac_c_add_member(mrac_c_struct *to, mrac_c_member member);
mrac_c_place mrac_c_variable(mrac_c_struct *to, const char *name, size_t count,
                             const char *comment);
mrac_c_place mrac_c_reals(mrac_c_struct *to, const char *name, const double *values, size_t count);
mrac_c_place mrac_c_sizes(mrac_c_struct *to, const char *name, const size_t *values, size_t count);

/* Adds `static void name(state parameters)`, where `parameters` is like ", mrac_real *x". */
void mrac_c_function(mrac_c_unit *unit, const char *comment, const char *name,
                     const char *parameters, const char *body);

/* The definitions of the structs of constants, or else of variables, that have members. */
const char *mrac_c_declare(const mrac_c_unit *unit, bool constants);

/* Its bytes where a size_t has 8. */
size_t mrac_c_bytes(const mrac_c_struct *which);
