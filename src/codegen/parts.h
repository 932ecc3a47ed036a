/* The parts of the controller, as C. Each writer stands for one component, and adds to the unit
 * that component's constants, its variables and the calls of its portable code. */
#ifndef MRAC_CODEGEN_PARTS_H
#define MRAC_CODEGEN_PARTS_H

#include "codegen/unit.h"
#include "loop/loop.h"

typedef struct {
    mrac_scope *scope;
    mrac_c_unit *unit;
    const mrac_loop *loop; /* as drawn for the seed */
    const mrac_loop_design *design;
    mrac_texts edits; /* of the scenario, for the header */
    size_t features;  /* the length of Phi, which has no padding here */
    mrac_c_struct *adaptation;
    mrac_c_struct *actuator; /* NULL until a part needs it */
} mrac_c_controller;

/* In parts.c: all the components of the loop's controller, in their order. */
void mrac_c_write_parts(mrac_c_controller *c);

/* The ticks in a time that is a multiple of the period. */
uint64_t mrac_c_ticks(const mrac_c_controller *c, double time);

void mrac_c_write_integrators(mrac_c_controller *c);
void mrac_c_write_reference(mrac_c_controller *c);
void mrac_c_write_features(mrac_c_controller *c);
void mrac_c_write_prediction(mrac_c_controller *c);
void mrac_c_write_standard_law(mrac_c_controller *c);
void mrac_c_write_equation_law(mrac_c_controller *c);
void mrac_c_write_baseline(mrac_c_controller *c);
void mrac_c_write_reference_limiter(mrac_c_controller *c);
void mrac_c_write_state_limiter(mrac_c_controller *c);
void mrac_c_write_position_limit(mrac_c_controller *c);
void mrac_c_write_hedge_delay(mrac_c_controller *c);
void mrac_c_write_hedge_actuator(mrac_c_controller *c);

/* In reference.c: whether an entry of y is an integrator's, and so is not read. */
bool mrac_c_is_integrated(const mrac_c_controller *c, size_t measurement);

/* In features.c: writes `void function(state, const double *x, double *out)` for a scenario's list
 * of expressions in t and x. */
void mrac_c_write_expressions(mrac_c_controller *c, const char *function, mrac_texts texts,
                              const char *path);

/* In step.c: the two public functions, and those that gather the parts' lines. */
void mrac_c_write_step(mrac_c_controller *c);

#endif
