/* The tables of an approximation study, and the notes below them. */
#include "show_approx.h"

#include <float.h>
#include <math.h>
#include <mrac/approx.h>
#include <string.h>

/* A term this far below the largest is what an FFT leaves of an exact zero. */
#define ROUNDING 1e-12

/* cli_number shows so many digits, so only a smaller width can be given as a whole number. */
enum { DIGITS_SHOWN = 4 };

typedef enum { VALUE, SPREAD, RMS, POWER } form;

/* A column is left out if no case has a value for it. */
typedef struct {
    const char *heading, *name;
    form form;
} column;

static const column errors[] = {
    {"l2 error", "metrics/l2_error"},       {"5% to 95%", "metrics/l2_error", SPREAD},
    {"rms", "metrics/l2_error", RMS},       {"bound", "theory/log10_bound", POWER},
    {"bound", "metrics/bound", RMS},        {"bound", "metrics/bound"},
    {"Delta", "metrics/delta", RMS},        {"Delta", "metrics/delta"},
    {"sup error", "metrics/sup_error"},     {"Lip(f)/m", "theory/sup_bound"},
    {"sum |c|", "metrics/coefficient_sum"}, {"|theta|", "metrics/weight_norm"},
    {"path norm", "metrics/path_norm"},     {0}};

static const column chain[] = {{"lambda", "theory/mollification"},
                               {"base to mollified", "metrics/mollified_error"},
                               {"Theorem 1", "theory/mollified_bound"},
                               {"to random", "metrics/random_error"},
                               {"Theorem 2", "theory/log10_random_bound", POWER},
                               {"max |c|", "metrics/max_coefficient"},
                               {"its bound", "theory/log10_coefficient_bound", POWER},
                               {"best lambda", "theory/best_mollification"},
                               {0}};

static const column risks[] = {{"training risk", "metrics/training_risk"},
                               {"test risk", "metrics/test_risk"},
                               {"5% to 95%", "metrics/test_risk", SPREAD},
                               {"Rademacher complexity / Q", "metrics/rademacher"},
                               {0}};

static const char *power_of_ten(double exponent) {
    return exponent > DBL_MAX_10_EXP ? cli_format("10^%.1f", exponent)
                                     : cli_number(pow(10, exponent));
}

static const char *cell(const cli_series *series, size_t k, const column *of) {
    double value = cli_series_value(series, k, of->name);
    const mrac_distribution *metric = cli_series_metric(series, k, of->name);
    if (of->form == SPREAD && !isnan(value))
        return cli_format("%.3g to %.3g", metric->q05, metric->q95);
    if (of->form == RMS)
        return cli_number(metric ? metric->rms : NAN);
    return of->form == POWER ? power_of_ten(value) : cli_number(value);
}

static bool is_shown(const cli_series *series, const column *of) {
    if ((of->form == SPREAD || of->form == RMS) && series->view->contents->seed_count == 1)
        return false;
    for (size_t k = 0; k < series->of->count; k++)
        if (!isnan(cli_series_value(series, k, of->name)))
            return true;
    return false;
}

/* Of neighbours with one heading, the first that has values is shown. */
static void print_table(const cli_series *series, const column *columns) {
    const char **rows = cli_allocate(series->of->count, sizeof *rows), *heading = series->of->size;
    const column *last = NULL;
    for (size_t k = 0; k < series->of->count; k++)
        rows[k] = cli_format("%.0f", cli_series_value(series, k, series->of->size));
    for (const column *of = columns; of->name; of++) {
        if (!is_shown(series, of) || (last && strcmp(last->heading, of->heading) == 0))
            continue;
        last = of;
        heading = cli_join(heading, "\t", of->heading);
        for (size_t k = 0; k < series->of->count; k++)
            rows[k] = cli_join(rows[k], "\t", cell(series, k, of));
    }
    cli_table table = {0};
    for (size_t k = 0; last && k <= series->of->count; k++)
        cli_row(&table, "  %s", k ? rows[k - 1] : heading);
    if (last)
        cli_print_table(&table);
}

static void rate_row(cli_table *table, const cli_series *series) {
    const char *rates = "";
    for (size_t i = 0; i < series->of->rate_count; i++) {
        const mrac_rate *rate = &series->of->rates[i];
        if (!isnan(rate->exponent))
            rates = cli_join(
                rates, ", ",
                cli_format("%s ~ %s^%.2f", rate->metric, series->of->size, rate->exponent));
    }
    if (*rates)
        cli_row(table, "  rate\t%s", rates);
}

static void lipschitz_row(cli_table *table, const cli_series *series) {
    double lipschitz = cli_series_value(series, 0, "theory/target_lipschitz");
    if (isinf(lipschitz))
        cli_row(table, "  Lip(f)\tgrows with the grid, so the target seems not to be Lipschitz, or "
                       "is too fine for the grid");
    else if (!isnan(lipschitz))
        cli_row(table, "  Lip(f)\t%s, with the domain scaled to [-1, 1]", cli_number(lipschitz));
}

static const char *constant_source(const cli_series *series) {
    double growth = cli_series_value(series, 0, "theory/constant_growth");
    if (isnan(growth))
        return "exact for these cosines";
    if (cli_series_value(series, 0, "theory/settled") == 1)
        return "an upper estimate by FFT";
    return cli_format(
        "by FFT; %s, so the target seems to be outside the class or too fine for the "
        "grid, and no bound rests on it",
        growth > MRAC_SETTLED_GROWTH
            ? cli_format("it grows by %.0f%% when the grid doubles", 100 * (growth - 1))
            : "it still grows at the grid's highest frequencies or beyond them");
}

static void constant_row(cli_table *table, const cli_series *series) {
    static const char *const names[] = {"gamma_0", "C_f,1", "C_f,2"};
    double order = cli_series_value(series, 0, "theory/order");
    if (!isnan(order))
        cli_row(table, "  %s\t%s, %s", names[(int)order],
                cli_number(cli_series_value(series, 0, "theory/constant")),
                constant_source(series));
}

static void shift_row(cli_table *table, const cli_series *series) {
    const cli_view *view = series->view;
    size_t index = series->of->cases[series->of->count - 1];
    const mrac_array *array = mrac_record_find(&view->contents->cases[index].info.layout, "shift");
    if (!(cli_series_value(series, 0, "theory/order") > 0) || !array)
        return;
    mrac_error error;
    double *shift = cli_allocate(array->shape[0], sizeof *shift);
    cli_check(mrac_results_read(view->results, index, "shift", 0, 1, shift, &error), &error);
    double rounding = 0;
    for (size_t i = 0; i < array->shape[0]; i++)
        rounding = fmax(rounding, ROUNDING * fabs(shift[i]));
    const char *text = cli_number(fabs(shift[0]) > rounding ? shift[0] : 0);
    for (size_t i = 1; i < array->shape[0]; i++)
        if (fabs(shift[i]) > rounding)
            text = cli_format("%s %c %s x%zu", text, shift[i] < 0 ? '-' : '+',
                              cli_number(fabs(shift[i])), i);
    cli_row(table, "  affine shift\t%s (last width, first seed)", text);
}

static void base_rows(cli_table *table, const cli_series *series) {
    double error = cli_series_value(series, 0, "theory/base_error");
    double bound = cli_series_value(series, 0, "theory/base_bound");
    double exponent = cli_series_value(series, 0, "theory/log10_width_needed");
    const char *goal = cli_number(cli_series_value(series, 0, "theory/error"));
    if (isnan(error))
        return;
    cli_row(table, "  base\terror %s%s, sum |c| %s", cli_number(error),
            isnan(bound) ? "" : cli_format(" (bound %s)", cli_number(bound)),
            cli_number(cli_series_value(series, 0, "theory/base_coefficient_sum")));
    if (isnan(exponent))
        cli_row(table, "  width needed\tnone gives an error of %s, as the base's is not below it",
                goal);
    else
        cli_row(table, "  width needed\t%s, at lambda = %s, for Theorem 3 to give an error of %s",
                exponent < DIGITS_SHOWN ? cli_number(ceil(pow(10, exponent)))
                                        : power_of_ten(exponent),
                cli_number(cli_series_value(series, 0, "theory/mollification_needed")), goal);
}

static void print_series(const cli_series *series) {
    printf("\n%s: %s%s\n", cli_plain(series->of->method), cli_plain(series->of->label),
           series->view->contents->seed_count > 1 ? " (medians over the seeds)" : "");
    const column *const tables[] = {errors, chain, risks};
    for (size_t i = 0; i < CLI_LENGTH(tables); i++)
        print_table(series, tables[i]);
    cli_table table = {0};
    rate_row(&table, series);
    cli_row(&table, "  target\trms value %s",
            cli_number(cli_series_value(series, 0, "theory/target_rms")));
    lipschitz_row(&table, series);
    constant_row(&table, series);
    shift_row(&table, series);
    base_rows(&table, series);
    cli_print_table(&table);
}

static void note(const char *text) {
    putchar('\n');
    cli_wrap(stdout, 0, text);
}

/* What the bounds mean, and where they come from. */
static void print_notes(const cli_series *first) {
    double confidence = cli_series_value(first, 0, "theory/confidence");
    if (!isnan(confidence))
        note(cli_format("The bound is Theorem 3's. It is on the l2 error, not the sup error, and "
                        "holds with probability %g.",
                        confidence));
    else if (!isnan(cli_series_value(first, 0, "metrics/bound")))
        note("The bound is that of Theorems 4 to 7, plus the measured Delta of Corollary 1. It is "
             "on the rms of the l2 error over all draws, not on one seed or on the sup error. "
             "So the bound and Delta are rms values over the seeds too.");
    else
        return;
    note("The theorems are those of Lekang and Lamperski, \"Function Approximation with Randomly "
         "Initialized Neural Networks for Approximate Model Reference Adaptive Control\".");
}

void cli_print_approx(const cli_view *view) {
    for (size_t s = 0; s < view->analysis->series_count; s++)
        print_series(&(cli_series){view, &view->analysis->series[s]});
    print_notes(&(cli_series){view, view->analysis->series});
}
