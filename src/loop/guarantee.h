/* Tunes the limiter to one environment, and judges whether its guarantee holds there. */
#ifndef MRAC_LOOP_GUARANTEE_H
#define MRAC_LOOP_GUARANTEE_H

#include "loop/survey.h"

/* `ideal` is K* for this environment. */
mrac_limiter mrac_limiter_tune(mrac_scope *scope, const mrac_loop_design *loop,
                               const mrac_environment *environment, const mrac_survey *survey,
                               mrac_matrix ideal);

#endif
