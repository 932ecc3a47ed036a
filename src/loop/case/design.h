/* A scenario, checked and designed at its nominal parameters. All runs share it, read-only. */
#pragma once

#include "base/memo.h"
#include "controller/baseline.h"
#include "controller/gradient/gradient_search.h"
#include "controller/law/law_names.h"
#include "controller/limiter.h"
#include "controller/reference.h"
#include "loop/case/environment.h"
#include "loop/metrics/criteria.h"

typedef struct {
    double duration, sample, tolerance, escape, frozen_from;
    int method; /* mrac_method_choice */
    size_t max_steps, fit_points;
    bool subspace, shortcuts;
} mrac_simulation_spec;

extern const mrac_key mrac_simulation_keys[];

/* The states of the plant's model that the controller works out itself. See integrators.c. */
typedef struct {
    size_t count;
    size_t *states;      /* [count] which they are */
    size_t *measured_at; /* [states] the entry of y that is this state, or SIZE_MAX */
} mrac_integrators;

/* The blocks that a scenario writes itself: reference.equations, reference.error and the baseline.
 * Each is read anew for every diagram that has it. */
typedef struct {
    mrac_value x, y; /* the plant's states as far as they are known, and the measurement */
    const mrac_equations *reference, *baseline; /* each may be NULL */
    mrac_value xr;                              /* NULL unless `reference` defines it */
    mrac_value error; /* NULL where it is the x - xr of a shipped reference */
    /* [errors, states] its derivative by x, with NaN where that is not a constant. */
    mrac_matrix slopes;
} mrac_own_blocks;

/* The blocks of models/controller/ and the law, joined into one diagram. */
typedef struct {
    mrac_diagram *diagram;
    mrac_law_symbols *law_names;
    mrac_own_blocks own;
    size_t law; /* its block */
    /* [inputs] from u to the hedge's u_delayed, in s. NULL if there are none, or the controller is
     * digital. */
    const double *hedge_delays;

    /* Any weights in gradient form. The simulation keeps them outside its diagram. */
    const mrac_found_weights *weights;
    const mrac_diagram_programs *programs;
    /* The ideal reference model, driven by the command alone, from which errors are measured. NULL
     * if the controller's own model is never hedged or limited, and so is the same. */
    const mrac_diagram_programs *ideal;
} mrac_wiring;

typedef struct mrac_loop_design {
    const mrac_catalog *catalog;
    mrac_symbols *symbols; /* at their medians */
    bool dispersed;        /* some parameter is drawn per seed */
    bool perturbed;        /* the scenario has the section `perturbation` */
    mrac_simulation_spec simulation;
    mrac_clock clock;
    mrac_environment environment;          /* the nominal one; a thread reads its own */
    const mrac_diagram_programs *actuator; /* NULL if it is no more than a delay */

    mrac_design nominal; /* what the controller knows */
    mrac_controller_spec controller;
    /* What the law knows. That is `nominal`, but under `reference: baseline` it has the baseline's
     * states appended. */
    mrac_design *law_model;
    const char *baseline;         /* its equations; NULL for Kx x + Kr r */
    mrac_matrix y_at_trim;        /* a column */
    bool measures_state;          /* y starts with x, and is not just some outputs */
    mrac_integrators integrators; /* none in an ideal loop, where the plant's own are the same */
    mrac_reference reference;
    mrac_domain domain;
    mrac_regressor regressor;
    mrac_adaptation adaptation;
    mrac_setup law_traits; /* what the law says of itself */
    mrac_part law;
    mrac_limiter_design limiter;
    mrac_wiring wiring; /* all of those, as one graph */

    const mrac_criteria *criteria; /* NULL if the scenario has none */
} mrac_loop_design;

/* Whether the law's output is u itself, and not a correction to a baseline. */
static inline bool mrac_law_is_whole(const mrac_loop_design *design) {
    return design->law_traits.defines_u && !design->baseline &&
           !design->adaptation.spec.authority.rows;
}

/* Whether the tracking error is other than x less the state of a shipped reference. */
static inline bool mrac_has_own_error(const mrac_loop_design *design) {
    return design->reference.kind == MRAC_OWN_REFERENCE || design->reference.error;
}

/* The length of that error. */
static inline size_t mrac_error_count(const mrac_loop_design *design) {
    return design->reference.error ? design->wiring.own.slopes.rows : design->nominal.states;
}

static inline mrac_axis mrac_error_axis(const mrac_loop_design *design) {
    return (mrac_axis){design->reference.error ? "error" : "state", mrac_error_count(design)};
}

/* Reads scope->root into *design, which must stay where it is. */
void mrac_loop_design_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           mrac_loop_design *design);

/* The environment with the given parameters, checked against the design. */
mrac_environment mrac_design_environment(mrac_scope *scope, const mrac_loop_design *design,
                                         mrac_symbols *symbols);

/* In wiring.c. The same controller with no law and no limiter, in a graph of its own. */
const mrac_diagram *mrac_fixed_controller(mrac_scope *scope, const mrac_loop_design *design);

/* ---- In ranges.c ----
 * The environments at which the limiter is designed: the medians, and corners of the dispersed
 * parameters' ranges. They do not depend on any seed. */

typedef struct {
    mrac_symbols *symbols;
    mrac_environment environment;
} mrac_extreme_draw;

typedef struct {
    size_t count;
    mrac_extreme_draw *items; /* the medians first; every input of each has the nominal sign */
} mrac_extreme_draws;

/* The corners of the ranges, then `more` random draws per dispersed parameter, for up to five. */
mrac_extreme_draws mrac_find_extreme_draws(mrac_scope *scope, const mrac_loop_design *design,
                                           size_t more);

/* The scenario's text without some top-level keys, whose list ends with NULL. Cases that agree in
 * it have the same draws, and so may share a design. */
mrac_bytes mrac_scenario_without(mrac_scope *scope, const char *const *keys);

/* ---- In shield/shield_design.c ----
 * Designs the shield of a case. docs/appendix.md has the method. */

/* Fills design->limiter.shield and returns MRAC_SHIELDED, or else returns why there is none. */
mrac_reason mrac_design_shield(mrac_scope *scope, mrac_loop_design *design);

/* Whether the shield accepts its backup's output at x, in the plant's units, with the actuators at
 * rest at `u` (NULL for zeros). The gauge may reach the fraction `share` of the shield's level. */
bool mrac_shield_holds(mrac_scope *scope, const mrac_loop_design *design, const double *x,
                       const double *u, double share);
