/* Whole scenario files. */
#include "fuzz.h"

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    mrac_scenario *scenario = mrac_scenario_parse(text, length, "fuzz", NULL, scope->error);
    if (!scenario)
        mrac_rethrow(scope);
    exercise(scenario);
    mrac_scenario_free(scenario);
}
