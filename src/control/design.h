/* A scenario, checked and designed at its nominal parameters. All runs share it, read-only. */
#ifndef MRAC_CONTROL_DESIGN_H
#define MRAC_CONTROL_DESIGN_H

#include "control/law.h"
#include "control/limiter.h"

typedef struct {
    const mrac_catalog *catalog;
    mrac_spec spec;
    mrac_symbols *symbols; /* at their medians */
    bool dispersed;        /* some parameter is drawn per seed */
    mrac_clock clock;
    mrac_world nominal; /* for its sizes and matrices; a thread reads a world of its own */
    size_t states, inputs, commands;
    mrac_matrix input; /* [states, inputs] B Lambda-hat */
    mrac_matrix unmix; /* [inputs, states] its pseudoinverse, M */
    mrac_reference reference;
    mrac_gains gains;
    mrac_domain domain;
    mrac_limiter_design limiter;
    mrac_stack stack;
    mrac_law law;
} mrac_design;

/* Reads scope->root into *design, which must stay where it is. */
void mrac_design_read(mrac_scope *scope, const mrac_catalog *catalog, mrac_design *design);

/* The world with the given parameters, checked against the design. */
mrac_world mrac_design_world(mrac_scope *scope, const mrac_design *design, mrac_symbols *symbols);

#endif
