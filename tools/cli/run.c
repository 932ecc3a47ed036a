/* mrac run, batch and compare: three plans of one study. */
#include "study.h"

static const cli_option activations = {"activations", 0, "A,B,...|all",
                                       "The activations to compare; `mrac list` names them."};

static int perform_and_show(const cli_call *call, const mrac_plan *plan) {
    cli_outcome outcome = cli_perform(call, plan);
    cli_show(call, outcome.path, &outcome.last);
    return outcome.status;
}

static int run(const cli_call *call) {
    mrac_plan plan = cli_plan(call, cli_scenario(call), "1");
    plan.save = (mrac_save)cli_choice(call, &cli_option_save, MRAC_SAVE_ALL);
    plan.seeds = (mrac_seeds){0};
    return perform_and_show(call, &plan);
}

static int batch(const cli_call *call) {
    mrac_plan plan = cli_plan(call, cli_scenario(call), NULL);
    return perform_and_show(call, &plan);
}

static int compare(const cli_call *call) {
    mrac_plan plan = cli_plan(call, cli_scenario(call), NULL);
    plan.activations = cli_value(call, &activations);
    if (!plan.activations)
        cli_fail(MRAC_BAD_INPUT, "compare needs --activations, such as tanh,relu or all");
    if (plan.sweeps.count && plan.seeds.count < 2 && !cli_flag(call, &cli_option_shard))
        cli_fail(MRAC_BAD_INPUT, "--seeds: a comparison with --sweep tunes on the even seeds and "
                                 "reports on the odd ones, so it needs at least 2");
    return perform_and_show(call, &plan);
}

const cli_command cli_command_run = {
    .name = "run",
    .operands = "SCENARIO",
    .least = 1,
    .most = 1,
    .summary = "Simulate a scenario once",
    .description = "Simulates one seed of a scenario, writes every signal to an HDF5 file, and "
                   "prints the outcome, the tracking error and whether the state is guaranteed to "
                   "stay in the domain. SCENARIO may also be a results file, whose stored scenario "
                   "is then run again.",
    .example = "mrac run wing_rock.yaml --set adaptation.gain=100 --seed 3",
    .options = CLI_OPTIONS(&cli_option_seed, &cli_option_set, &cli_option_output, &cli_option_force,
                           &cli_option_save, &cli_option_case, &cli_option_plugin, &cli_option_json,
                           &cli_option_quiet),
    .run = run};

const cli_command cli_command_batch = {
    .name = "batch",
    .operands = "SCENARIO --seeds K",
    .least = 1,
    .most = 1,
    .summary = "Run a scenario over many seeds and swept values",
    .description = "Runs every seed of every case into one file, and summarises each case. A seed "
                   "fixes the network, the dispersed parameters and the noise. Each run is stored "
                   "as it ends, so a batch that is stopped or killed can be resumed.",
    .example = "mrac batch wing_rock.yaml --seeds 100 --sweep adaptation.gain=50,500",
    .options = CLI_OPTIONS(CLI_STUDY_OPTIONS),
    .run = batch};

const cli_command cli_command_compare = {
    .name = "compare",
    .operands = "SCENARIO --activations A,B,... --seeds K",
    .least = 1,
    .most = 1,
    .summary = "Rank activations on paired seeds, with baselines and ties",
    .description = "Runs the same seeds with each activation, with no adaptation and with a bias "
                   "alone, ranks them by the median of a metric, and says which pairs can be told "
                   "apart. With --sweep, each one's best setting is chosen on the even seeds and "
                   "reported on the odd ones.",
    .example = "mrac compare wing_rock.yaml --activations all --seeds 100",
    .options = CLI_OPTIONS(&activations, CLI_STUDY_OPTIONS),
    .run = compare};
