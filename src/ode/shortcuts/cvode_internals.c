#include "ode/shortcuts/cvode_internals.h"

#include "ode/corrector.h"

#include <sundials/sundials_version.h>
#include <sunnonlinsol/sunnonlinsol_newton.h>

enum { NEWEST_TESTED_MAJOR = 7, NEWEST_TESTED_MINOR = 9 };

bool mrac_sundials_is_tested(void) {
    int major, minor, patch;
    char label[64];
    if (SUNDIALSGetVersionNumber(&major, &minor, &patch, label, sizeof label) != 0)
        return false;
    return major < NEWEST_TESTED_MAJOR ||
           (major == NEWEST_TESTED_MAJOR && minor <= NEWEST_TESTED_MINOR);
}

void mrac_erase_from_history(const mrac_space *space, size_t index) {
    for (size_t v = 0; v < space->count; v++)
        space->members[v][index] = 0;
}

N_Vector mrac_small_vector_new(mrac_space *space) {
    N_Vector vector = mrac_vector_new(space);
    ((mrac_vector *)vector)->length = space->small_padded;
    return vector;
}

static int solve_by_newton(SUNNonlinearSolver solver, N_Vector start, N_Vector result,
                           N_Vector weights, double tolerance, sunbooleantype setup, void *cvode) {
    int flag = SUNNonlinSolSolve_Newton(solver, start, result, weights, tolerance, setup, cvode);
    if (flag != 0)
        return flag;
    double size = N_VWrmsNorm(result, weights);
    return mrac_correction_shows_jump(size * size, tolerance) ? SUN_NLS_CONV_RECVR : 0;
}

void mrac_newton_refuse_jumps(SUNNonlinearSolver newton) {
    newton->ops->solve = solve_by_newton;
}
