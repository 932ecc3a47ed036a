/* mrac check: the design and the guarantee, without a run. */
#include "show.h"
#include "show_limiter.h"
#include "show_margins.h"

#include <inttypes.h>
#include <math.h>

static const char *const groups[] = {"trim", "design", "domain", "limiter", "parameters"};

static void free_model(void *model) {
    mrac_model_free(model);
}

static void free_runner(void *runner) {
    mrac_runner_free(runner);
}

/* A row of the table for each row of a matrix. An array that does not apply is all NaN. */
static void array_rows(cli_table *table, const char *name, const mrac_array *array) {
    size_t columns = array->rank ? array->shape[array->rank - 1] : 1;
    for (size_t start = 0; start < mrac_array_size(array); start += columns) {
        const char *cells = "";
        bool known = false;
        for (const double *value = array->values + start; value < array->values + start + columns;
             value++) {
            known |= !isnan(*value);
            cells = cli_format("%s%13.6g", cells, *value + 0.0); /* -0 + 0 is 0 */
        }
        if (known)
            cli_row(table, "  %-12s%s", start ? "" : name, cells);
    }
}

static void print_group(const char *group, const mrac_record *const records[2]) {
    cli_table table = {0};
    for (size_t k = 0; k < 2; k++)
        for (size_t i = 0; i < records[k]->count; i++)
            if (cli_name_in(group, &records[k]->arrays[i]) &&
                !cli_is_described_limiter_array(records[k]->arrays[i].name))
                array_rows(&table, cli_name_in(group, &records[k]->arrays[i]),
                           &records[k]->arrays[i]);
    if (table.stream) {
        printf("\n%s\n", group);
        cli_print_table(&table);
    }
}

static void print_text(const mrac_model *model, const mrac_record *record) {
    const mrac_model_info *info = mrac_model_describe(model);
    cli_table table = {0};
    const char *states = "";
    for (size_t i = 0; i < info->states.count; i++)
        states = cli_join(states, ", ", info->states.items[i]);
    cli_row(&table, "%s, seed %" PRIu64 ": the scenario is valid", cli_plain(info->name),
            info->seed);
    cli_row(&table, "  states\t%s", states);
    cli_limiter_design_rows(&table, &info->constants);
    cli_guarantee_rows(&table, record);
    cli_print_table(&table);
    cli_print_linear_margins(model);
    for (size_t i = 0; i < CLI_LENGTH(groups); i++)
        print_group(groups[i], (const mrac_record *[]){&info->constants, record});
    if (mrac_record_find(&info->constants, "limiter/semi_axes"))
        puts("The limiter's ellipsoid is x'Sx <= 1; its semi-axes are fractions of the radius.");
}

static void print_json(const mrac_model *model, const mrac_record *record) {
    const mrac_model_info *info = mrac_model_describe(model);
    json_object *root = cli_json_new();
    cli_json_text(root, "name", info->name);
    cli_json_integer(root, "seed", info->seed);
    cli_json_texts(root, "states", info->states);
    cli_json_guarantee(root, record);
    cli_json_linear_margins(root, model);
    for (size_t i = 0; i < CLI_LENGTH(groups); i++) {
        cli_json_group(root, groups[i], &info->constants);
        cli_json_group(root, groups[i], record);
    }
    cli_json_print(root);
}

static int check(const cli_call *call) {
    mrac_error error;
    const mrac_model *model =
        cli_own(mrac_model_new(cli_scenario(call), MRAC_SAVE_METRICS, &error), free_model, &error);
    const mrac_model_info *info = mrac_model_describe(model);
    cli_check(mrac_model_check_seed(model, info->seed, &error), &error);
    mrac_runner *runner = cli_own(mrac_runner_new(model, &error), free_runner, &error);
    const mrac_record *record = mrac_check(runner, info->seed, &error);
    if (!record)
        cli_fail(error.code, "%s", error.message);
    if (cli_flag(call, &cli_option_json))
        print_json(model, record);
    else if (!cli_flag(call, &cli_option_quiet))
        print_text(model, record);
    return 0;
}

const cli_command cli_command_check = {
    .name = "check",
    .operands = "SCENARIO",
    .least = 1,
    .most = 1,
    .summary = "Check a scenario and print its gains, ellipsoid and guarantee",
    .description = "Checks a scenario without running it. Prints the gains Kx and Kr, the Lyapunov "
                   "matrix P, the gain, phase and delay margins of the fixed linear loop, the "
                   "limiter's ellipsoid, and whether the state is guaranteed to stay "
                   "in the domain. It writes no file.",
    .example = "mrac check wing_rock.yaml --set domain.radius=2",
    .options = CLI_OPTIONS(&cli_option_seed, &cli_option_set, &cli_option_case, &cli_option_plugin,
                           &cli_option_json, &cli_option_quiet),
    .run = check};
