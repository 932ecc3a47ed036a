#include "ode/shortcuts/cvode_internals.h"

#include <sundials/sundials_version.h>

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
    if (mrac_sundials_is_tested())
        ((mrac_vector *)vector)->length = space->small_padded;
    return vector;
}

/* ---- Lowering the order ----
 * Corrects a bug in how CVODE lowers the order of Adams' method. That saves up to a sixth of the
 * steps on the general path, and about 2% in the moving basis.
 *
 * Going down from order q, CVODE takes a multiple of its highest derivative from each lower one.
 * The multiples are the coefficients of q times the integral of u (u + x_1) ... (u + x_(q-2)),
 * where x_j is the last j steps together over the last one. It integrates that polynomial in place
 * from the low end, so from order 4 on each coefficient is made from the one that it has just
 * written. The history is then off by more than the tolerance, which costs steps.
 *
 * The multiples reach our vectors in one operation. They are replaced there only if every one
 * equals what that bug gives, so a SUNDIALS without it is left alone. */

/* Those multiples are recognised to this precision. CVODE and this file compute
 * them from the same steps, so they differ only by rounding. */
static const double agreement = 1e-10;

void mrac_note_adams_step(mrac_space *space, double step, int order) {
    space->newest_step = (space->newest_step + 1) % MRAC_STEPS_KEPT;
    space->steps[space->newest_step] = step;
    space->order = order;
}

/* Writes the coefficients [q] of u (u + x_1) ... (u + x_(q-2)), from the constant one up. */
static void expand_product(const mrac_space *space, double *product) {
    double span = 0;
    memset(product, 0, (size_t)space->order * sizeof *product);
    product[1] = 1;
    for (int j = 1; j <= space->order - 2; j++) {
        span += space->steps[(space->newest_step + MRAC_STEPS_KEPT + 1 - j) % MRAC_STEPS_KEPT];
        double x = span / space->steps[space->newest_step];
        for (int i = j + 1; i >= 1; i--)
            product[i] = x * product[i] + product[i - 1];
    }
}

/* Writes the exact multiples [q - 2]. Returns whether those given are the inexact ones. */
static bool find_exact_multiples(const mrac_space *space, const double *given, double *exact) {
    double product[MRAC_STEPS_KEPT], q = space->order;
    expand_product(space, product);
    double inexact = -product[1];
    for (int j = 1; j <= space->order - 2; j++) {
        inexact *= q / (j + 1);
        exact[j - 1] = -q * product[j] / (j + 1);
        if (!(fabs(given[j - 1] - inexact) <= agreement * fabs(inexact)))
            return false;
    }
    return true;
}

static int scale_add_multi(int count, double *a, N_Vector x, N_Vector *y, N_Vector *z) {
    const mrac_space *space = mrac_space_of(x);
    double exact[MRAC_STEPS_KEPT];
    bool lowers = count >= 2 && count == space->order - 2 && find_exact_multiples(space, a, exact);
    return mrac_simd_kernels()->vectors->nvscaleaddmulti(count, lowers ? exact : a, x, y, z);
}

void mrac_rely_on_internals(mrac_space *space) {
    if ((space->is_tested = mrac_sundials_is_tested()))
        space->operations.nvscaleaddmulti = scale_add_multi;
}
