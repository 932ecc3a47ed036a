/* Evaluates a diagram. Its blocks are joined into one program, which a component runs. */
#pragma once

#include "diagram/diagram.h"

/* Once for a case. Output i of each program belongs to state i, and is the number 0 if that has no
 * such equation. In `flow` a delay has its update in place of a rate, and the signals follow. The
 * other two read the signals that it has left. */
typedef struct {
    const mrac_diagram *diagram;
    const mrac_program *flow, *first_values, *updates;
    const mrac_program *probe; /* of the signal that is `probed`, or NULL */
    mrac_value *joined;        /* [signals] each one's value in `flow` */
} mrac_diagram_programs;

const mrac_diagram_programs *mrac_diagram_compile(const mrac_diagram *diagram);

/* Whether any of the programs reads a signal that C code supplies. */
bool mrac_diagram_needs(const mrac_diagram_programs *programs, const char *name);

/* Where C code keeps a signal that it supplies. The pointer may change between evaluations. The
 * command's does not, and its derivatives follow it in the same array. A list of them ends with a
 * NULL name. */
typedef struct {
    const char *name;
    double *const *array;
} mrac_supply;

typedef struct {
    const mrac_diagram_programs *programs;
    const mrac_supply *supplies;
    void *context;      /* of the C functions that the graph calls */
    const char *stream; /* of rand and randn in first values */
    /* Called before a block's first values, to bring the signals that they read up to date. If it
     * is NULL, they may read only supplied ones. */
    void (*refresh)(void *owner, const double *z);
    void *owner;
} mrac_diagram_settings;

/* Its settings need last only until it is created. Its `rate` runs the last stage alone. */
extern const mrac_component_type mrac_diagram_component;

/* That component's `self`. */
typedef struct mrac_diagram_run mrac_diagram_run;

void mrac_diagram_run_stage(const mrac_diagram_run *self, mrac_diagram_stage stage,
                            const double *z);

/* The signal that is `probed`, from the states and the supplied signals alone. */
const double *mrac_diagram_probe(const mrac_diagram_run *self, const double *z);

/* Gives their first values again to the states that are marked `restarts`. */
void mrac_diagram_restart(const mrac_diagram_run *self, double *z);

/* The first runs the last stage. The second writes the rates that that stage last gave. */
void mrac_diagram_rates(const mrac_diagram_run *self, const double *z, double *dz);
void mrac_diagram_copy_rates(const mrac_diagram_run *self, double *dz);

/* Every stage and the rates, where all that the opaque blocks supply is known beforehand. */
void mrac_diagram_run_all(const mrac_diagram_run *self, const double *z, double *dz);

/* A signal as of the latest evaluation, or NULL if the diagram has no such signal. The array stays
 * where it is, unless the signal is a state with `one_norm`, or a supplied one that moves. */
double *mrac_diagram_array(const mrac_diagram_run *self, const char *name);

/* These three are for the state of that number. */
const size_t *mrac_diagram_offset(const mrac_diagram_run *self, size_t number);
const double *mrac_diagram_first_value(const mrac_diagram_run *self, size_t number);
const double *mrac_diagram_rate(const mrac_diagram_run *self, size_t number);
