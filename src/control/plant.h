/* The plant:  dx/dt = A x + B Lambda (input + f(x, t)) + Bc r + d(x, t). */
#ifndef MRAC_CONTROL_PLANT_H
#define MRAC_CONTROL_PLANT_H

#include "base/matrix.h"
#include "scenario/expression.h"
#include "scenario/spec.h"

/* f or d: the scenario's expressions, or else the model's function, or else zero. */
typedef struct {
    size_t count;
    mrac_expressions expressions;
    void (*function)(const void *settings, double t, const double *x, double *out);
    const void *settings;
    const char *path; /* the key that it came from */
} mrac_plant_term;

/* It holds compiled expressions, so it belongs to one thread. */
typedef struct {
    size_t states, inputs;
    mrac_matrix A, B;
    mrac_matrix Bc;                 /* [states, commands], or no rows */
    const double *x0;               /* [states] */
    mrac_expressions effectiveness; /* [inputs] of t */
    mrac_plant_term f, d;
    bool time_varying;
    bool cornered; /* f or d may have a corner or a jump in x */
} mrac_plant;

/* Also declares the states in `symbols`. */
mrac_plant mrac_plant_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           const mrac_plant_spec *spec);

void mrac_plant_term_evaluate(const mrac_plant_term *term, double t, const double *x, double *out);
bool mrac_plant_term_is_zero(const mrac_plant_term *term);

/* A x + B pushed + share Bc r + d, where `pushed` is Lambda (input + f). */
static inline void mrac_plant_rate(const mrac_plant *plant, const double *x, const double *pushed,
                                   double share, const double *r, const double *d, double *rate) {
    for (size_t i = 0; i < plant->states; i++)
        rate[i] = mrac_row_dot(plant->A, i, x) + mrac_row_dot(plant->B, i, pushed) + d[i];
    for (size_t i = 0; i < plant->Bc.rows; i++)
        rate[i] += share * mrac_row_dot(plant->Bc, i, r);
}

#endif
