/* Lines of KEY=VALUE, applied to a sound scenario as --set does. */
#include "fuzz.h"

#include <string.h>

static const char base[] = "parameters: {k: 2}\n"
                           "plant: {A: [0 1; 0 0], B: [0, 1], f: k*x1, x0: [1, 0]}\n"
                           "reference: {A: [[0, 1], [-4, -3]], B: [0, 4]}\n"
                           "command: [{type: sine, omega: 1}]\n"
                           "features: {bias: {}}\n"
                           "adaptation: {gain: 10}\n"
                           "simulation: {duration: 1, sample: 0.1}\n";

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    mrac_error error;
    char *rest = mrac_copy_text(scope, text, length);
    mrac_scenario *scenario = mrac_scenario_parse(base, sizeof base - 1, "fuzz", NULL, &error);
    DEMAND(scenario, error.message);
    while (rest) {
        char *value = strsep(&rest, "\n"), *key = strsep(&value, "=");
        DEMAND(!value || mrac_scenario_set(scenario, key, value, &error) != MRAC_FAILURE,
               error.message);
    }
    exercise(scenario);
    mrac_scenario_free(scenario);
}
