/* A plant written in C. With Lambda = diag(effectiveness), it has one of two forms:
 *
 *     dx/dt = A x + B Lambda (u + f(x, t)) + Bc r + d(x, t)
 *     dx/dt = F(x, Lambda u, t) + Bc r                                                          */
#ifndef MRAC_PLANT_H
#define MRAC_PLANT_H

#include <mrac/keys.h>

/* Row-major arrays for a plant to fill. They start as zeros, and `effectiveness` as ones. */
typedef struct {
    double *A;             /* [states, states] */
    double *B;             /* [states, inputs] */
    double *Bc;            /* [states, commands] */
    double *effectiveness; /* [inputs] */
    double *x0;            /* [states] */
} mrac_plant_arrays;

/* The functions are called from several threads at once, so they must keep no state. */
typedef struct {
    const char *name;
    const char *help;
    size_t states, inputs;
    size_t commands;                /* the columns of Bc; 0 for a plant without one */
    const char *const *state_names; /* [states], or NULL */
    const mrac_key *keys;           /* what `plant.parameters` takes, or NULL */
    size_t settings_size;           /* bytes of the struct that `keys` fills */
    bool time_varying;              /* whether f, d or F depends on t */
    void (*arrays)(const void *settings, const mrac_plant_arrays *out);
    /* The matched term [inputs] and the unmatched one [states]. NULL stands for zero. */
    void (*f)(const void *settings, double t, const double *x, double *out);
    void (*d)(const void *settings, double t, const double *x, double *out);
    /* In place of f and d: the whole rate [states]. A and B are then the designer's model, and are
     * F's linearisation if `arrays` is NULL or leaves B at zero. */
    void (*F)(const void *settings, double t, const double *x, const double *u, double *out);
    const char *const *input_names; /* [inputs], or NULL */
} mrac_plant_type;

#endif
