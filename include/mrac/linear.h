/* The classical margins of the fixed linear loop: the designer's A and B Lambda-hat under u = Kx x,
 * behind the nominal hardware, with no adaptation and no limit reached. */
#ifndef MRAC_LINEAR_H
#define MRAC_LINEAR_H

#include <mrac/mrac.h>

#define MRAC_MAX_MARGIN_STATES 20 /* also inputs */

/* With the loop broken at one input, and the others closed. */
typedef struct {
    double gain_up, gain_down; /* the factors at which it fails; infinity and 0 if there is none */
    double phase;              /* rad; infinity if the loop's gain never passes 1 */
    double crossover;          /* rad/s, of that phase margin; NaN without one */
    double delay;              /* s */
} mrac_input_margins;

typedef struct {
    const char *absent; /* a constant sentence on why there are no margins, or NULL */
    size_t inputs;
    mrac_input_margins at[MRAC_MAX_MARGIN_STATES];
} mrac_linear_margins;

/* The model must be one of a closed loop. */
MRAC_API mrac_code mrac_find_linear_margins(const mrac_model *model, mrac_linear_margins *margins,
                                            mrac_error *error);

#endif
