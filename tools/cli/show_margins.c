#include "show_margins.h"

#include <math.h>
#include <mrac/linear.h>

static const double degrees = 180 / M_PI;

static mrac_linear_margins find(const mrac_model *model) {
    mrac_linear_margins margins;
    mrac_error error;
    cli_check(mrac_find_linear_margins(model, &margins, &error), &error);
    return margins;
}

static const char *factor(double value) {
    if (value == 0 || isinf(value))
        return "no limit";
    return cli_format("%.3g (%+.1f dB)", value, 20 * log10(value));
}

void cli_print_linear_margins(const mrac_model *model) {
    mrac_linear_margins margins = find(model);
    cli_table table = {0};
    printf("\nmargins of the fixed linear loop with its hardware, one input at a time\n");
    if (margins.absent)
        cli_row(&table, "  none: %s", margins.absent);
    else
        cli_row(&table, "  input\tgain up\tgain down\tphase\tdelay");
    for (size_t i = 0; i < margins.inputs; i++) {
        const mrac_input_margins *at = &margins.at[i];
        cli_row(&table, "  %zu\t%s\t%s\t%s", i + 1, factor(at->gain_up), factor(at->gain_down),
                isinf(at->phase) ? "no limit\tno limit"
                                 : cli_format("%.1f deg at %.3g rad/s\t%.3g s", degrees * at->phase,
                                              at->crossover, at->delay));
    }
    cli_print_table(&table);
}

void cli_json_linear_margins(json_object *root, const mrac_model *model) {
    mrac_linear_margins margins = find(model);
    json_object *list = cli_json_list(root, "linear_margins");
    for (size_t i = 0; i < margins.inputs; i++) {
        json_object *item = cli_json_object(list, NULL);
        cli_json_number(item, "gain_up", margins.at[i].gain_up);
        cli_json_number(item, "gain_down", margins.at[i].gain_down);
        cli_json_number(item, "phase", degrees * margins.at[i].phase);
        cli_json_number(item, "crossover", margins.at[i].crossover);
        cli_json_number(item, "delay", margins.at[i].delay);
    }
    cli_json_text(root, "linear_margins_absent", margins.absent);
}
