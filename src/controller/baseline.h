/* The sections `controller` and `baseline`, and the gains of models/controller/baseline.yaml. */
#pragma once

#include "diagram/component.h"

typedef enum { MRAC_EULER, MRAC_RK4 } mrac_digital_method;

/* The keys of the section `controller`. */
typedef struct {
    mrac_matrix Kx, Kr, effectiveness;
    double period; /* 0 for a continuous controller */
    double delay;
    int method; /* mrac_digital_method */
} mrac_controller_spec;

/* The second fills one text, which is the equations. */
extern const mrac_key mrac_controller_keys[], mrac_baseline_keys[];

mrac_controller_spec mrac_controller_spec_read(mrac_scope *scope, mrac_symbols *symbols,
                                               double duration);

/* Sets the design's Lambda-hat, and what follows from it and B. */
void mrac_assume_effectiveness(mrac_scope *scope, const mrac_controller_spec *spec,
                               mrac_design *design);

/* Sets the design's Kx and Kr: those given, or else those that bring the plant closest to the
 * reference. */
void mrac_choose_gains(mrac_scope *scope, const mrac_controller_spec *spec, mrac_design *design);

/* Refuses a plant that no gains can match to the reference, unless the scenario gives them. */
void mrac_require_matching(mrac_scope *scope, const mrac_controller_spec *spec,
                           const mrac_design *design);
