/* The frequency response of the fixed linear loop, broken at its inputs. */
#ifndef MRAC_LOOP_LINEAR_LOOP_H
#define MRAC_LOOP_LINEAR_LOOP_H

#include "components/hardware_response.h"
#include "loop/design.h"

typedef struct {
    const mrac_design *design;
    mrac_hardware hardware;
    bool *integrated;                         /* [states] the controller works it out */
    double complex *matrix, *state, *sampled; /* scratch */
    size_t *pivots;
    double complex *gains; /* [inputs] the loop's at each input, with the others closed */
} mrac_linear_loop;

mrac_linear_loop mrac_linear_loop_new(mrac_scope *scope, const mrac_loop_design *design);

/* Sets `gains` at omega, and returns det(I + L). With `ideal` it leaves the hardware out. */
double complex mrac_linear_loop_at(const mrac_linear_loop *loop, double omega, bool ideal);

#endif
