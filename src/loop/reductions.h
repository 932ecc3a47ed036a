/* Reduces signals of a run to numbers, such as a peak or a settling time.
 *
 * Each solver step is covered by quartics through five values of the solution, and halved until
 * they fit. Integrals use Lobatto's rule, and the rest the quartics' own turning points. So the
 * result depends on neither the output samples nor the length of the solver's steps. */
#ifndef MRAC_LOOP_REDUCTIONS_H
#define MRAC_LOOP_REDUCTIONS_H

#include "base/scope.h"

typedef enum {
    MRAC_PEAK,
    MRAC_HIGHEST,
    MRAC_LOWEST,
    MRAC_MEAN,
    MRAC_RMS,
    MRAC_INTEGRAL,
    MRAC_FINAL,
    MRAC_VARIATION,
    MRAC_SETTLING
} mrac_reduction_kind;

/* The caller sets the first four members before a run. */
typedef struct {
    mrac_reduction_kind kind;
    double from, to, band;

    bool started, finite;
    double latest, lowest, highest, variation;
    double integral, square_integral;
    double last_outside; /* the last time at which the signal was beyond the band */
} mrac_reducer;

typedef struct {
    size_t count;
    mrac_reducer *items;
    /* Writes every signal [count] at a time within the present step. If `nudged`, it first changes
     * the state by a few hundred roundings. */
    void (*evaluate)(void *context, double t, bool nudged, double *values);
    void *context;
    double resolution; /* times closer than this are one */
    double *values;    /* [6, count] at five nodes and one more time */
    size_t pieces_left;
} mrac_reducers;

mrac_reducers mrac_reducers_new(mrac_scope *scope, size_t count);

void mrac_reducers_start(mrac_reducers *all);

/* Takes in the solver's step from `start` to `end`. */
void mrac_reducers_step(mrac_reducers *all, double start, double end);

/* NaN if the signal was not finite, or the run did not reach the window. A signal that has not
 * settled by the end has an infinite settling time. */
double mrac_reducer_result(const mrac_reducer *reducer);

#endif
