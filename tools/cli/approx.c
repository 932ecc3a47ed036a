/* mrac approx: a study of approximation error against width. */
#include "study.h"

#include <mrac/approx.h>
#include <string.h>
#include <strings.h>

#define ACTIVATION "features.network.activation"
#define WIDTH "features.network.width"

static const cli_option method = {"method", 0, "METHOD", "How the network is made (fit).",
                                  mrac_approx_methods};
static const cli_option activations = {"activations", 0, "A,B,...|all",
                                       "The activations to study (the scenario's, or tanh)."};
static const cli_option widths = {
    "widths", 0, "R1,R2,...",
    "The widths to study (the scenario's; without one 16,64,256, or 64 for path_norm)."};
static const cli_option samples = {
    "samples", 0, "N1,N2,...",
    "For path_norm, the numbers of samples to study (approx.samples; without it 16,64,256,1024)."};
static const cli_option mollification = {
    "mollification", 0, "L1,L2,...",
    "The values of lambda to study (the scenario's, or the one that minimises the bound)."};

/* As in the scenario reader, letter case is free, and - or a space may stand for _. */
static bool is_method(const mrac_scenario *scenario, const char *name) {
    const char *typed = mrac_scenario_get(scenario, "approx.method");
    char *chosen = cli_format("%s", typed ? typed : "fit");
    for (char *gap = chosen; (gap = strpbrk(gap, "- "));)
        *gap = '_';
    return strcasecmp(chosen, name) == 0;
}

static bool is_covered(const mrac_scenario *scenario, const mrac_activation_type *activation) {
    if (is_method(scenario, "mollified"))
        return activation->smoothness != MRAC_JUMPING;
    return !is_method(scenario, "barron") || !activation->periodic;
}

static const char *all_activations(const cli_call *call, const mrac_scenario *scenario) {
    const char *covered = "", *left_out = "";
    for (const mrac_activation_type *const *each =
             mrac_catalog_entries(cli_catalog(call))->activations;
         *each; each++) {
        const char **list = is_covered(scenario, *each) ? &covered : &left_out;
        *list = cli_join(*list, ",", (*each)->name);
    }
    if (*left_out && !cli_flag(call, &cli_option_quiet))
        cli_message("Not covered by this method's theorems, and left out: %s", left_out);
    return covered;
}

static bool is_set(const mrac_plan *plan, const char *key) {
    size_t length = strlen(key);
    for (size_t i = 0; i < plan->sweeps.count; i++)
        if (strncmp(plan->sweeps.items[i], key, length) == 0 &&
            plan->sweeps.items[i][length] == '=')
            return true;
    return mrac_scenario_get(plan->scenario, key) != NULL;
}

/* `fallback` serves, unless it is NULL, when neither the scenario nor a --sweep sets the key. */
static void sweep(mrac_plan *plan, const char *key, const char *values, const char *fallback) {
    if (!values && !is_set(plan, key))
        values = fallback;
    if (values)
        cli_plan_sweep(plan, cli_format("%s=%s", key, values));
}

/* A fit with other blocks and no network is left as it is. */
static const char *default_widths(const cli_call *call, const mrac_scenario *scenario) {
    if (is_method(scenario, "fit") && mrac_scenario_get(scenario, "features") &&
        !mrac_scenario_get(scenario, "features.network") && !cli_flag(call, &activations))
        return NULL;
    return is_method(scenario, "path_norm") ? "64" : "16,64,256";
}

static void add_sweeps(const cli_call *call, mrac_plan *plan) {
    const char *names = cli_value(call, &activations);
    bool trains = is_method(plan->scenario, "path_norm");
    if (cli_flag(call, &samples) && !trains)
        cli_fail(MRAC_BAD_INPUT, "--samples is for --method path_norm; the number of points of a "
                                 "fit is approx.points");
    if (names && strcasecmp(names, "all") == 0)
        names = all_activations(call, plan->scenario);
    sweep(plan, "approx.samples", cli_value(call, &samples), trains ? "16,64,256,1024" : NULL);
    sweep(plan, WIDTH, cli_value(call, &widths), default_widths(call, plan->scenario));
    sweep(plan, "features.network.mollification", cli_value(call, &mollification), NULL);
    sweep(plan, ACTIVATION, names, NULL);
}

static int approx(const cli_call *call) {
    mrac_scenario *scenario = cli_scenario(call);
    if (cli_flag(call, &method))
        cli_set(scenario, "approx.method", mrac_approx_methods[cli_choice(call, &method, 0)]);
    mrac_plan plan = cli_plan(call, scenario, "1");
    if (!cli_flag(call, &cli_option_seeds) && cli_flag(call, &cli_option_shard))
        cli_fail(MRAC_BAD_INPUT, "--shard needs --seeds");
    if (!cli_flag(call, &cli_option_seeds))
        plan.seeds = (mrac_seeds){0};
    if (!cli_flag(call, &cli_option_metric))
        plan.origin.metric = "l2_error";
    plan.model_new = mrac_approx_new;
    add_sweeps(call, &plan);
    cli_outcome outcome = cli_perform(call, &plan);
    cli_show(call, outcome.path, NULL);
    return outcome.status;
}

const cli_command cli_command_approx = {
    .name = "approx",
    .operands = "SCENARIO",
    .least = 1,
    .most = 1,
    .summary = "Measure how well networks approximate f, beside the theory's bounds",
    .description = "Approximates the scenario's plant.f, or its target, on the domain, with a case "
                   "for each activation and width. Prints the error with its spread over the "
                   "seeds, its rate, and the bound where a theorem gives one. With --save all the "
                   "weights of a fit can start a closed-loop run, through adaptation.initial.",
    .example = "mrac approx wing_rock.yaml --activations tanh,relu --widths 16,64,256 --seeds 10",
    .options = CLI_OPTIONS(&method, &activations, &widths, &samples, &mollification,
                           &cli_option_seed, CLI_STUDY_OPTIONS),
    .run = approx};
