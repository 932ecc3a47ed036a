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
    ((mrac_vector *)vector)->length = space->small_padded;
    return vector;
}
