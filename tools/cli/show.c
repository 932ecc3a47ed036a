/* mrac summary, which also ends every command that makes a results file. */
#include "show.h"

#include "show_approx.h"
#include <inttypes.h>
#include <string.h>

static void free_analysis(void *analysis) {
    mrac_analysis_free(analysis);
}

static bool is_run(const cli_view *view) {
    const mrac_contents *contents = view->contents;
    return !strcmp(contents->origin.mode, "run") && contents->seed_count == 1 &&
           view->analysis->cases;
}

typedef struct {
    void (*print)(const cli_view *view);
    void (*json)(json_object *root, const cli_view *view);
} form;

static form form_of(const cli_view *view) {
    if (view->analysis->comparison)
        return (form){cli_print_comparison, cli_json_comparison};
    if (view->analysis->series)
        return (form){cli_print_approx, cli_json_approx};
    return (form){cli_print_batch, cli_json_batch};
}

size_t cli_count_status(const mrac_results *results, mrac_status status) {
    const mrac_contents *contents = mrac_results_contents(results);
    size_t count = 0;
    for (size_t i = 0; i < contents->case_count; i++)
        for (size_t row = 0; row < contents->seed_count; row++)
            count += mrac_results_status(results, i)[row] == status;
    return count;
}

static size_t count_runs(const cli_view *view) {
    return view->contents->case_count * view->contents->seed_count;
}

static void print_heading(const cli_view *view) {
    const mrac_contents *contents = view->contents;
    size_t diverged = cli_count_status(view->results, MRAC_DIVERGED),
           failed = cli_count_status(view->results, MRAC_FAILED);
    size_t pending = cli_count_status(view->results, MRAC_PENDING), runs = count_runs(view);
    if (diverged || failed)
        printf("%zu of %zu runs diverged and %zu failed; they count as the worst (inf).\n",
               diverged, runs - pending, failed);
    if (pending)
        printf("Unfinished: %zu of %zu runs are pending and are left out.\n", pending, runs);
    printf("%s: %zu case%s, %zu seed%s from %" PRIu64 " to %" PRIu64 "\n",
           cli_plain(contents->cases[0].info.name), contents->case_count,
           contents->case_count == 1 ? "" : "s", contents->seed_count,
           contents->seed_count == 1 ? "" : "s", contents->seeds[0],
           contents->seeds[contents->seed_count - 1]);
}

static void print_text(const cli_view *view, const mrac_record *last) {
    if (is_run(view)) {
        cli_print_run(view, last);
        return;
    }
    print_heading(view);
    form_of(view).print(view);
    mrac_texts warnings = view->analysis->warnings;
    for (size_t i = 0; i < warnings.count; i++) {
        putchar('\n');
        cli_wrap(stdout, 0, cli_format("Warning: %s", cli_plain(warnings.items[i])));
    }
    printf("\nResults: %s\n", cli_plain(view->path));
}

static void print_json(const cli_view *view, const mrac_record *last) {
    json_object *root = cli_json_new();
    cli_json_text(root, "file", view->path);
    cli_json_text(root, "mode", view->contents->origin.mode);
    cli_json_text(root, "name", view->contents->cases[0].info.name);
    cli_json_text(root, "metric", view->analysis->metric);
    cli_json_integer(root, "seeds", view->contents->seed_count);
    cli_json_integer(root, "pending", cli_count_status(view->results, MRAC_PENDING));
    cli_json_texts(root, "warnings", view->analysis->warnings);
    cli_json_texts(root, "findings", view->analysis->findings);
    if (is_run(view))
        cli_json_run(root, view, last);
    form_of(view).json(root, view);
    cli_json_print(root);
}

void cli_show(const cli_call *call, const char *path, const mrac_record *last) {
    bool json = cli_flag(call, &cli_option_json);
    if (!json && cli_flag(call, &cli_option_quiet))
        return;
    mrac_error error;
    mrac_results *results = cli_open_results(path);
    mrac_analysis *analysis = mrac_analyse(results, cli_value(call, &cli_option_metric), &error);
    cli_view view = {path, results, mrac_results_contents(results),
                     cli_own(analysis, free_analysis, &error)};
    (json ? print_json : print_text)(&view, last);
}

static int summary(const cli_call *call) {
    cli_show(call, call->operands.items[0], NULL);
    return 0;
}

const cli_command cli_command_summary = {
    .name = "summary",
    .operands = "RESULTS",
    .least = 1,
    .most = 1,
    .summary = "Summarise a results file, finished or not",
    .description = "Prints the summary of a run or a study from its results file "
                   "alone. The file may be unfinished, or still being written.",
    .example = "mrac summary wing_rock.h5 --metric max_error",
    .options = CLI_OPTIONS(&cli_option_metric, &cli_option_json),
    .run = summary};
