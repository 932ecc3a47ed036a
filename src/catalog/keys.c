/* The top-level keys of a scenario. Each section's own are beside the code that reads them. */
#include "approx/keys.h"
#include "catalog/catalog.h"
#include "controller/law/standard_law.h"
#include "loop/case/design.h"

#include <pthread.h>

/* The keys that every law takes, and then the standard law's own. */
enum { MOST_ADAPTATION_KEYS = 32 };
static mrac_key adaptation_keys[MOST_ADAPTATION_KEYS];

static void join_adaptation_keys(void) {
    mrac_key *out = adaptation_keys;
    for (const mrac_key *key = mrac_adaptation_keys; key->name; key++)
        *out++ = *key;
    for (const mrac_key *key = mrac_standard_keys; key->name; key++)
        *out++ = *key;
}

#define SECTION(section) #section, MRAC_KEY_SECTION, .children = mrac_##section##_keys
#define SIGNALS(list)                                                                              \
#list, MRAC_KEY_LIST, .children = mrac_##list##_keys, .size = sizeof(mrac_signal_spec)

static const mrac_key scenario_keys[] = {
    {MRAC_KEY(mrac_model_info, name, MRAC_KEY_TEXT),
     .help = "A title for summaries and plots (the file's name)."},
    {MRAC_KEY(mrac_model_info, seed, MRAC_KEY_SEED), .fallback = "0",
     .help = "Fixes everything random in a run."},
    {"functions", MRAC_KEY_OPEN, .help = "MATLAB files, whose functions any expression may call."},
    {"parameters", MRAC_KEY_OPEN,
     .help = "Named constants for expressions, or distributions drawn once per seed."},
    {SECTION(plant), .required = true,
     .help = "The system under control. A scenario with only a target is for mrac approx."},
    {SECTION(reference), .required = true,
     .help = "What the plant should follow. The word baseline makes that the baseline's own loop."},
    {SECTION(baseline), .help = "A fixed controller of your own, in place of Kx x + Kr r."},
    {SECTION(controller), .help = "The fixed part of the control law, and its timing."},
    {SIGNALS(command), .help = "Signals that add up to the command r."},
    {SIGNALS(disturbance), .help = "Signals that add to f or d."},
    {SECTION(domain), .help = "The ball that the features cover and the limiter keeps x in."},
    {SECTION(limiter), .help = "Keeps the state in the domain."},
    {"features", MRAC_KEY_OPEN, .help = "The blocks of Phi, by name; with none, nothing adapts."},
    {"networks", MRAC_KEY_OPEN, .children = mrac_networks_keys,
     .help = "Networks that a law's equations call, by name."},
    {"activations", MRAC_KEY_OPEN, .help = "Activations of your own, by name: expressions in z."},
    {"adaptation", MRAC_KEY_SECTION, .children = adaptation_keys, .help = "The adaptive law."},
    {"actuator", MRAC_KEY_LIST, .children = mrac_actuator_keys, .size = sizeof(mrac_actuator_spec),
     .help =
         "What lies between u and the plant: one map for all inputs, or a list with one for each."},
    {SECTION(sensor), .help = "What lies between the plant and the controller."},
    {SECTION(perturbation),
     .help = "A factor and an extra delay on u, of which the design knows nothing."},
    {SECTION(simulation), .required = true, .help = "The run and the solver."},
    {"outputs", MRAC_KEY_OPEN,
     .help = "Signals of your own, by name: expressions in t, the plant's names, and xr, e, r, u, "
             "u_actual, y, mu, f, f_hat, law.NAME, baseline.NAME and reference.NAME."},
    {"metrics", MRAC_KEY_OPEN,
     .help = "Metrics of your own, by name: expressions of peak, highest, lowest, mean, rms, "
             "integral, final, variation and settling."},
    {"requirements", MRAC_KEY_OPEN,
     .help = "Conditions on the metrics that a run must meet, by name."},
    {"units", MRAC_KEY_OPEN,
     .help = "For figures and tables: the unit of each state, output, metric or parameter, by "
             "name."},
    {"tune", MRAC_KEY_OPEN,
     .help = "For mrac tune and compare --tune: a range [low, high] for each dotted key."},
    {"contenders", MRAC_KEY_OPEN,
     .help = "For mrac compare: by name, the keys that each contender changes, and its own tune."},
    {"target", MRAC_KEY_OPEN,
     .help = "For mrac approx, in place of plant.f: an expression in x, or a list of cosine terms "
             "{amplitude, omega, phase}."},
    MRAC_DIMENSION_KEY,
    {SECTION(approx), .help = "The settings of mrac approx; a closed loop ignores them."},
    {0}};

const mrac_key *mrac_scenario_keys(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join_adaptation_keys);
    return scenario_keys;
}

/* Reads the value of one key only to see that it is valid. */
static void check_value(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map,
                        const char *path, const mrac_key *key) {
    const mrac_node *node = mrac_node_entry(map, key->name);
    if (key->type != MRAC_KEY_SECTION) {
        mrac_key alone[] = {*key, {0}};
        mrac_matrix largest_field;
        alone[0].offset = 0;
        mrac_read_values(scope, symbols, map, path, alone, &largest_field);
    } else if (node && node->kind != MRAC_EMPTY &&
               !(key->children == mrac_reference_keys && node->kind == MRAC_SCALAR)) {
        path = mrac_path(scope, path, key->name);
        mrac_check_keys(scope, node, path, key->children, NULL);
        for (const mrac_key *child = key->children; child->name; child++)
            check_value(scope, symbols, node, path, child);
    }
}

void mrac_check_scenario(mrac_scope *scope, mrac_symbols *symbols, bool closed_loop,
                         mrac_model_info *info) {
    const mrac_key *keys = mrac_scenario_keys();
    const mrac_node *root = scope->root;
    mrac_check_keys(scope, root, "", keys, NULL);
    mrac_read_key(scope, symbols, root, "", keys, "name", info);
    mrac_read_key(scope, symbols, root, "", keys, "seed", info);
    if (!info->name)
        info->name = mrac_scenario_stem(scope);
    for (const mrac_key *key = keys; closed_loop && key->name; key++)
        if (key->required && !mrac_given(scope, key->name))
            mrac_refuse(scope, key->name, "is missing. %s", key->help);
    mrac_check_keys(scope, mrac_node_entry(root, "adaptation"), "adaptation", adaptation_keys,
                    NULL);
    for (const mrac_key *key = keys; key->name; key++)
        if ((!closed_loop && key->children != mrac_plant_keys) ||
            mrac_is_among(key->name, "approx dimension"))
            check_value(scope, symbols, root, "", key);
}
