/* Work whose memory and handles should not outlive it. */
#ifndef MRAC_RESULTS_SCRATCH_H
#define MRAC_RESULTS_SCRATCH_H

#include "base/scope.h"

/* mrac_try in a scope of its own, which is cleared afterwards. */
static inline mrac_code mrac_try_apart(mrac_error *error, void (*body)(mrac_scope *, void *),
                                       void *context) {
    mrac_scope scope = {0};
    mrac_code code = mrac_try(&scope, error, body, context);
    mrac_scope_clear(&scope);
    return code;
}

#endif
