/* The three files, from a controller whose parts have been written. */
#ifndef MRAC_CODEGEN_FILES_H
#define MRAC_CODEGEN_FILES_H

#include "codegen/parts.h"

#include <mrac/mrac.h>

/* What the simulated controller read and gave at its first ticks. */
typedef struct {
    const mrac_loop *loop;
    size_t ticks, room;
    size_t width; /* y, r and u */
    double *rows; /* [room, width] */
} mrac_c_recording;

/* Also marks the members that the code uses, so it comes before the other two. */
const char *mrac_c_source_file(const mrac_c_controller *c);

/* The controller's state, as a struct of the unit's structs of variables. */
mrac_c_struct *mrac_c_state_struct(const mrac_c_controller *c);

const char *mrac_c_header_file(const mrac_c_controller *c, const mrac_c_struct *state,
                               const mrac_model_info *model);
const char *mrac_c_test_file(const mrac_c_controller *c, const mrac_c_recording *recording);

/* The code in the unit's precision, with its long lines broken. */
const char *mrac_c_finish(const mrac_c_unit *unit, const char *code);

#endif
