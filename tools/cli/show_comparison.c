/* The ranking, the ties and the verdict of a comparison. */
#include "show.h"

#include <math.h>

/* With more pairs than this, the text shows only those of the first in the ranking. */
enum { PAIRS_SHOWN = 15 };

static const mrac_case *case_at(const cli_view *view, size_t position) {
    return &view->contents->cases[view->analysis->comparison->ranking[position].case_index];
}

static const char *name_at(const cli_view *view, size_t position) {
    return cli_plain(case_at(view, position)->contender);
}

static bool tied(const mrac_comparison *comparison, size_t one, size_t other) {
    const mrac_pair *pair = mrac_comparison_pair(comparison, one, other);
    return pair && !pair->better;
}

/* Ranks, such as "1, 3-5". */
static const char *ties(const mrac_comparison *comparison, size_t position) {
    const char *list = "";
    for (size_t first = 0; first < comparison->count; first++) {
        if (!tied(comparison, position, first))
            continue;
        size_t last = first;
        while (tied(comparison, position, last + 1))
            last++;
        list = cli_join(list, ",", cli_format("%zu", first + 1));
        if (last > first)
            list = cli_format("%s-%zu", list, last + 1);
        first = last;
    }
    return *list ? list : "-";
}

static const char *median_of(const mrac_summary *summary, const char *metric) {
    const mrac_distribution *found = mrac_summary_find(summary, metric);
    return cli_number(found ? found->median : NAN);
}

static void print_ranking(const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    cli_table table = {0};
    cli_row(&table,
            "rank\tcase\t%s\t95%% interval\tties\tdiverged (95%%)\tfailed\tcontrol\tlimiter\t"
            "energy",
            view->analysis->metric);
    for (size_t i = 0; i < comparison->count; i++) {
        const mrac_summary *summary = &comparison->ranking[i];
        cli_row(&table, "%zu\t%s\t%s\t%s\t%s\t%s\t%zu\t%s\t%s\t%s", i + 1, name_at(view, i),
                cli_number(summary->ranked->median), cli_interval(summary->ranked->interval),
                ties(comparison, i), cli_share(summary->diverged), summary->failed.count,
                median_of(summary, "rms_control"), median_of(summary, "limiter_time"),
                median_of(summary, "mean_feature_energy"));
    }
    cli_print_table(&table);
    printf("Medians of %zu paired seeds. The last three are rms_control, limiter_time and "
           "mean_feature_energy.\n",
           comparison->ranking[0].runs);
    cli_limiter_rows(&table, comparison->ranking, comparison->count);
    cli_print_table(&table);
}

static void print_settings(const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    cli_table table = {0};
    cli_row(&table, "case\t%s, even seeds\tbest setting", comparison->tuning_metric);
    for (size_t i = 0; i < comparison->count; i++) {
        size_t index = comparison->ranking[i].case_index;
        cli_row(&table, "%zu\t%s\t%s", index, cli_number(comparison->tuning[index]),
                cli_plain(case_at(view, i)->label));
    }
    putchar('\n');
    cli_print_table(&table);
}

static const char *better_of(const cli_view *view, const mrac_pair *pair) {
    return pair->better ? name_at(view, pair->better < 0 ? pair->a : pair->b) : "tie";
}

static void print_pairs(const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    size_t count = comparison->pair_count,
           shown = count > PAIRS_SHOWN ? comparison->count - 1 : count;
    cli_table table = {0};
    cli_row(&table, "a\tb\tmedian a - b\t95%% interval\tp\tp (Holm)\tbetter");
    for (const mrac_pair *pair = comparison->pairs; pair < comparison->pairs + shown; pair++)
        cli_row(&table, "%s\t%s\t%s\t%s\t%.2g\t%.2g\t%s", name_at(view, pair->a),
                name_at(view, pair->b), cli_number(pair->difference), cli_interval(pair->interval),
                pair->p, pair->p_holm, better_of(view, pair));
    putchar('\n');
    cli_print_table(&table);
    if (shown < count)
        printf("These are %zu of the %zu pairs; --json gives them all.\n", shown, count);
}

void cli_print_comparison(const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    putchar('\n');
    cli_wrap(stdout, 0, cli_plain(comparison->verdict));
    if (comparison->outcome == MRAC_NO_SHARED_SEEDS)
        return;
    cli_wrap(stdout, 0, cli_plain(comparison->caveat));
    putchar('\n');
    print_ranking(view);
    if (comparison->tuned)
        print_settings(view);
    print_pairs(view);
}

static void add_ranked(json_object *cases, const cli_view *view, size_t position) {
    const mrac_comparison *comparison = view->analysis->comparison;
    json_object *object = cli_json_summary(cases, view, &comparison->ranking[position]);
    cli_json_integer(object, "rank", position + 1);
    json_object *labels = cli_json_list(object, "ties");
    for (size_t i = 0; i < comparison->count; i++)
        if (tied(comparison, position, i))
            cli_json_text(labels, NULL, case_at(view, i)->label);
}

static void add_pair(json_object *pairs, const cli_view *view, const mrac_pair *pair) {
    json_object *object = cli_json_object(pairs, NULL);
    const char *a = case_at(view, pair->a)->label, *b = case_at(view, pair->b)->label;
    cli_json_text(object, "a", a);
    cli_json_text(object, "b", b);
    cli_json_number(object, "difference", pair->difference);
    cli_json_interval(object, "interval", pair->interval);
    cli_json_number(object, "p", pair->p);
    cli_json_number(object, "p_holm", pair->p_holm);
    cli_json_text(object, "better", pair->better < 0 ? a : pair->better > 0 ? b : NULL);
}

void cli_json_comparison(json_object *root, const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    cli_json_text(root, "verdict", comparison->verdict);
    cli_json_text(root, "caveat", comparison->caveat);
    cli_json_text(root, "winner",
                  comparison->outcome == MRAC_FIRST_WINS ? case_at(view, 0)->label : NULL);
    json_object *cases = cli_json_list(root, "cases");
    for (size_t i = 0; i < comparison->count; i++)
        add_ranked(cases, view, i);
    json_object *pairs = cli_json_list(root, "pairs");
    for (size_t i = 0; i < comparison->pair_count; i++)
        add_pair(pairs, view, &comparison->pairs[i]);
    cli_json_text(root, "tuning_metric", comparison->tuned ? comparison->tuning_metric : NULL);
    json_object *tuning = cli_json_list(root, "tuning");
    for (size_t i = 0; comparison->tuned && i < view->contents->case_count; i++) {
        json_object *object = cli_json_case(tuning, view, i);
        cli_json_integer(object, "runs", comparison->tuning_runs);
        cli_json_number(object, "median", comparison->tuning[i]);
    }
}
