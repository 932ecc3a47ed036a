/* The steps of a design that the files of this folder share. Each mrac_add_ function adds a block
 * to a diagram, with its constants from the design. */
#pragma once

#include "controller/law/law.h"
#include "controller/law/standard_law.h"
#include "equations/algebra.h"
#include "loop/case/design.h"

/* These shorthands use the `diagram` of the function that they stand in. */
#define ADD(name, ...)                                                                             \
    mrac_diagram_add_shipped(diagram, "controller", name, (mrac_binding[]){__VA_ARGS__, {0}})
#define DECLARE(name, count, help) mrac_diagram_declare(diagram, name, count, 0, help)
#define STATE(block, name) mrac_diagram_state_named(diagram, block, name)
#define SIGNAL(name) mrac_diagram_signal_named(diagram, name)->input
#define READ(name) mrac_diagram_read(diagram, name)
#define ZEROS(rows) mrac_eq_filled(diagram->graph, rows, 1, 0)
#define NUMBER(number) mrac_eq_number(diagram->graph, number)
#define MATRIX(matrix) mrac_eq_matrix(diagram->graph, matrix)
#define COLUMN(values, count) MATRIX(((mrac_matrix){count, 1, (double *)(values)}))
#define USES(signal) MRAC_LAW_USES(MRAC_LAW_##signal)

/* Whether the law is the standard one with adaptation.hedge. */
static inline bool mrac_asks_for_hedge(const mrac_loop_design *design) {
    return design->law.type == &mrac_standard_law &&
           ((const mrac_standard_settings *)design->law.settings)->hedge;
}

/* ---- In wiring.c ---- */

/* Starts design->wiring with the signals and no block yet, and reads the scenario's own reference
 * and baseline, so that the law can be read. If `about_trim`, y counts from its value there. */
void mrac_wiring_start(mrac_loop_design *design, bool about_trim);

/* Completes it, once all else is designed. */
void mrac_wire_controller(mrac_loop_design *design);

/* ---- In checks.c ---- */

/* Shows the law the reference's names, and refuses it those that this reference does not give. */
void mrac_offer_reference(mrac_scope *scope, mrac_loop_design *design, const mrac_law *law);

/* Whether the control uses Kx and Kr, and so needs the matching condition. */
bool mrac_needs_matching(const mrac_loop_design *design);

/* Once the law is read: refuses parts that do not make up a controller. */
void mrac_check_controller(mrac_scope *scope, const mrac_loop_design *design);

/* ---- In blocks.c ---- */

/* What the shipped blocks see: all that a law does, and the functions that only they call. */
const mrac_names *mrac_block_names(mrac_scope *scope, const mrac_loop_design *design);

void mrac_add_reference(mrac_diagram *diagram, const mrac_loop_design *design, mrac_matrix L);
void mrac_add_prediction_filter(mrac_diagram *diagram, const mrac_loop_design *design);
void mrac_add_baseline(mrac_diagram *diagram, const mrac_loop_design *design);

/* The standard law, the user's equations or a plug-in. Returns its block. */
size_t mrac_add_law(mrac_diagram *diagram, const mrac_loop_design *design);

/* ---- In integrators.c ---- */

mrac_integrators mrac_find_integrators(mrac_scope *scope, const mrac_loop_design *design);
void mrac_add_integrators(mrac_diagram *diagram, const mrac_loop_design *design);

/* ---- In limiter_design.c and recovery_design.c. They see the nominal plant and hardware and the
 * ranges of the dispersions, but neither a seed nor the section `perturbation`. ---- */

/* Completes design->limiter, which has been read. The rest of the controller must be designed. */
void mrac_design_limiter(mrac_scope *scope, mrac_loop_design *design);

/* The state limiter's recovery, for all draws at once. The limiter must have its certificate. */
mrac_recovery mrac_design_recovery(mrac_scope *scope, const mrac_loop_design *design);

/* ---- In limiter_blocks.c ---- */

void mrac_add_reference_limiter(mrac_diagram *diagram, const mrac_loop_design *design);
void mrac_add_state_limiter(mrac_diagram *diagram, const mrac_loop_design *design);
void mrac_add_position_limit(mrac_diagram *diagram, const mrac_loop_design *design);
void mrac_add_model_hedge(mrac_diagram *diagram, const mrac_loop_design *design);

/* Returns the value for mrac_wiring.hedge_delays. */
const double *mrac_add_rate_hedge(mrac_diagram *diagram, const mrac_loop_design *design);

/* ---- In own_reference.c ---- */

/* Names are looked up in the reference first, unless it is NULL, and then among the others. */
const mrac_names *mrac_reference_names(const mrac_equations *reference, const mrac_names *behind);

/* Names are looked up in a copy of the bindings first, and then among the scenario's parameters, t
 * and x. */
const mrac_names *mrac_own_names(const mrac_diagram *diagram, const mrac_loop_design *design,
                                 mrac_value x, const mrac_binding *bindings);

/* A user's block, whose states are stored as states/NAME.STATE if `stored`. */
size_t mrac_add_own_block(mrac_diagram *diagram, const char *name, const char *help,
                          const mrac_equations *block, bool stored);

/* Reads the reference and the error into design->wiring.own, and gives the law its e. */
void mrac_read_own_reference(mrac_diagram *diagram, mrac_loop_design *design);

/* Each defines the signals xr and e, unless the linear reference model has done so. */
void mrac_add_own_reference(mrac_diagram *diagram, const mrac_loop_design *design);
void mrac_add_own_ideal_reference(mrac_diagram *diagram, const mrac_loop_design *design);

/* ---- In own_baseline.c ---- */

/* `applied` is the signal that it calls u_applied. */
const mrac_equations *mrac_read_baseline(const mrac_own_blocks *own, const mrac_diagram *diagram,
                                         const mrac_loop_design *design, mrac_value applied);

/* x, and below it the baseline's states that have a rate. */
mrac_value mrac_with_baseline_states(mrac_value x, const mrac_equations *baseline);

/* For `reference: baseline`: adds the designer's model and a copy of the baseline, and gives xr.
 * The copy's u reaches the model if the loop is `closed`, with `excess` added to it. */
void mrac_add_baseline_loop(mrac_diagram *diagram, const mrac_loop_design *design,
                            const mrac_own_blocks *own, mrac_value excess, bool closed);

/* That loop's linearisation, as the design that the law sees. */
mrac_design *mrac_baseline_loop_design(mrac_scope *scope, const mrac_loop_design *design);

/* ---- In taps.c ---- */

/* The `find` of mrac_loop_taps, whose context is the design. */
mrac_tap mrac_tap_signal(mrac_graph *asking, void *context, const char *name);

/* Copies the taps that name values of the reference into the ideal reference's diagram. */
void mrac_copy_reference_taps(mrac_diagram *ideal, const mrac_diagram *controller,
                              const mrac_equations *reference);
