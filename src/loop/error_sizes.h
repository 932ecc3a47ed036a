/* The size against which each declared state has its error measured. It is the state's own peak,
 * with a floor for the time before it has moved. */
#ifndef MRAC_LOOP_ERROR_SIZES_H
#define MRAC_LOOP_ERROR_SIZES_H

#include "loop/draw.h"
#include "loop/layout.h"

typedef struct {
    const mrac_draw *draw;
    const mrac_declarations *declared;
    const mrac_system *system;
    /* How far each state moves when x moves by its expected size; indexed as the sizes are. It is
     * NULL if every state says how it is to be sized. */
    double *response;
    double *probe, *rate; /* [length] scratch */
} mrac_error_sizes;

mrac_error_sizes mrac_error_sizes_new(mrac_scope *scope, const mrac_draw *draw,
                                      const mrac_declarations *declared, const mrac_system *system);

/* Before a run that starts from z. It may evaluate the system. */
void mrac_error_sizes_start(mrac_error_sizes *sizes, const double *z);

/* What mrac_system's measure_sizes asks for. */
void mrac_measure_sizes(const mrac_error_sizes *sizes, double tolerance, const double *peak,
                        double *size);

#endif
