/* The plant:  dx/dt = A x + B Lambda (input + f(x, t)) + Bc r + d(x, t). */
#ifndef MRAC_COMPONENTS_PLANT_H
#define MRAC_COMPONENTS_PLANT_H

#include "components/component.h"
#include "scenario/expression.h"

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
    const mrac_component_type *form; /* the component whose settings this is */
    size_t states, inputs;
    mrac_matrix A, B;
    mrac_matrix Bc;                 /* [states, commands], or no rows */
    const double *x0;               /* [states] */
    mrac_expressions effectiveness; /* [inputs] of t */
    mrac_plant_term f, d;
    const bool *linear_rows; /* [states] where the rate is just that row of A x + B (...) + Bc r */
    bool time_varying;
    bool cornered; /* f or d may have a corner or a jump in x */
} mrac_plant;

extern const mrac_key mrac_plant_keys[];

/* Also declares the states in `symbols`. */
mrac_plant mrac_plant_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog);

void mrac_plant_term_evaluate(const mrac_plant_term *term, double t, const double *x, double *out);
bool mrac_plant_term_is_zero(const mrac_plant_term *term);

/* ---- In matched_plant.c ---- */

extern const mrac_component_type mrac_matched_plant;

/* At the latest evaluation. f and d include the disturbances. */
typedef struct {
    double *lambda, *f; /* [inputs] */
    double *d;          /* [states] */
} mrac_plant_terms;

/* NULL for a plant of another form. */
const mrac_plant_terms *mrac_matched_terms(const mrac_component *component);

#endif
