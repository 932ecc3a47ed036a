/* The searches of a study: their checks, and what the results file keeps of them. */
#include "study/search.h"

#include "base/random.h"
#include <inttypes.h>

static double *values_along_diagonal(mrac_scope *scope, const mrac_search *search, double level) {
    double *point = MRAC_NEW(scope, double, search->dimension);
    for (size_t i = 0; i < search->dimension; i++)
        point[i] = level;
    return mrac_values_at(scope, search, point);
}

/* A mistake in any case should show before the first search takes its time. */
static void check_middle(mrac_scope *scope, mrac_search *self) {
    const mrac_plan *plan = self->plan;
    mrac_case item = mrac_case_at(scope, self, values_along_diagonal(scope, self, 0.5));
    const mrac_model *model = mrac_checked_case_model(scope, plan, &item);
    self->identity = mrac_stream(mrac_stream(0, mrac_version()), model->info.yaml);
    const mrac_node *root = model->scope.root;
    bool tunes_loop = !self->maximise && mrac_node_find(root, "simulation.duration");
    self->loosens = tunes_loop && !mrac_node_find(root, "simulation.tolerance");
    self->spares_fit = tunes_loop && !strstr(model->info.yaml, "domain_fit_error") &&
                       strcmp(plan->origin.metric, "domain_fit_error") != 0;
    for (size_t row = 0; row < self->seeds.count; row++)
        mrac_case_check_seed(scope, &item, model, self->seeds.first + row * self->seeds.stride);
}

/* Two files hold the same search if they agree on this and on the scenario. */
static const char *describe(mrac_scope *scope, const mrac_search *self) {
    const char *text = mrac_format(
        scope, "the %s %s in %zu trials, on %" PRIu64 " seed%s from %" PRIu64,
        self->maximise ? "highest" : "lowest median", self->plan->origin.metric, self->budget,
        self->seeds.count, mrac_plural(self->seeds.count), self->seeds.first);
    const double *low = values_along_diagonal(scope, self, 0);
    const double *high = values_along_diagonal(scope, self, 1);
    for (size_t i = 0; i < self->dimension; i++)
        text = mrac_format(scope, "%s; %s from %.15g to %.15g", text, self->ranges[i].name, low[i],
                           high[i]);
    return text;
}

static void prepare(mrac_scope *scope, mrac_search *self, const char *plugin_digest) {
    self->maximise = self->plan->search.goal == MRAC_FIND_WORST;
    self->allow = self->maximise ? 1 : self->plan->allow;
    mrac_find_ranges(scope, self);
    MRAC_WITH_SCRATCH(scratch, scope, check_middle(scratch, self));
    size_t size = self->dimension, room = size ? self->budget : 0;
    self->item.search = describe(scope, self);
    self->item.searched = MRAC_NAMES_OF(scope, self->ranges, size);
    self->identity = mrac_stream(mrac_stream(self->identity, self->item.search), plugin_digest);
    double *numbers = MRAC_NEW(scope, double, (2 * size * room));
    self->trials = MRAC_NEW(scope, mrac_trial, room);
    for (size_t k = 0; k < room; k++)
        self->trials[k] = (mrac_trial){numbers + 2 * k * size, numbers + (2 * k + 1) * size};
    mrac_team_count_trials(self->team, room, 0);
}

static void search_case(mrac_worker *worker, size_t index) {
    mrac_search *search = (mrac_search *)worker->context + index;
    if (search->dimension)
        mrac_search_run(worker->scope, search);
}

/* The ranges are stored widened to hold every trial. */
static void store_trials(mrac_scope *scope, const mrac_search *search, mrac_record *record) {
    const size_t size = search->dimension, count = search->count;
    double *settings = MRAC_NEW(scope, double, (count * size));
    double *metric, *failing, *unfinished, *low, *high, *edge;
    MRAC_NEW_ARRAYS(scope, count, &metric, &failing, &unfinished);
    MRAC_NEW_ARRAYS(scope, size, &low, &high, &edge);
    for (size_t k = 0; k < count; k++) {
        memcpy(settings + k * size, search->trials[k].values, size * sizeof *settings);
        metric[k] = search->trials[k].score.metric;
        failing[k] = search->trials[k].score.failing;
        unfinished[k] = search->trials[k].score.unfinished;
    }
    for (size_t i = 0; i < size; i++) {
        high[i] = 1;
        for (size_t k = 0; k < count; k++) {
            low[i] = fmin(low[i], search->trials[k].point[i]);
            high[i] = fmax(high[i], search->trials[k].point[i]);
        }
        edge[i] = mrac_edge_of(search->trials[search->best].point[i], low[i], high[i]);
    }
    const mrac_axis *trials = MRAC_AXES({"trial", count}), *keys = MRAC_AXES({"setting", size});
    mrac_record_add(scope, record, "trials/settings", MRAC_AXES(*trials, *keys), settings);
    mrac_record_add(scope, record, "trials/metric", trials, metric);
    mrac_record_add(scope, record, "trials/failing", trials, failing);
    mrac_record_add(scope, record, "trials/unfinished", trials, unfinished);
    mrac_record_add(scope, record, "trials/low", keys, mrac_values_at(scope, search, low));
    mrac_record_add(scope, record, "trials/high", keys, mrac_values_at(scope, search, high));
    mrac_record_add(scope, record, "trials/edge", keys, edge);
    mrac_record_add(scope, record, "trials/best", NULL, &(double){(double)search->best});
    mrac_record_add(scope, record, "trials/seeds", NULL, &(double){(double)search->seeds.count});
}

/* Each search gets one trial: the stored best. The writer checks the rest of the study later. */
static void recall_settings(mrac_scope *scope, const char *path, mrac_search *all, size_t count) {
    const mrac_contents *found = &mrac_results_borrow(scope, path)->contents;
    for (size_t i = 0; i < count; i++) {
        const mrac_case *stored = found->case_count == count ? &found->cases[i] : NULL;
        size_t size = all[i].dimension;
        if (!stored || strcmp(stored->search, all[i].item.search) != 0 ||
            stored->values.count < size)
            mrac_fail(scope, MRAC_BAD_INPUT,
                      "%s: it has a different search from this study; it was made with: %s", path,
                      found->origin.command);
        const char **values = stored->values.items + stored->values.count - size;
        for (size_t k = 0; k < size; k++)
            all[i].trials->values[k] = strtod(values[k], NULL);
    }
}

void mrac_run_searches(mrac_scope *scope, const mrac_plan *plan, const mrac_output_file *file,
                       mrac_contents *contents) {
    if (plan->search.trials < 1 || plan->search.trials > MRAC_MAX_TRIALS)
        mrac_fail(scope, MRAC_BAD_INPUT, "--trials: expected 1 to %d", MRAC_MAX_TRIALS);
    size_t count = contents->case_count;
    mrac_team *team = mrac_team_new(scope, plan->search.threads, file);
    mrac_search *all = MRAC_NEW(scope, mrac_search, count);
    const mrac_journal *journal = mrac_journal_open(scope, file);
    for (size_t i = 0; i < count; i++) {
        mrac_output_advance(scope, file, "cases checked", i, count);
        all[i] = (mrac_search){team, plan, journal, contents->cases[i], plan->search.trials};
        prepare(scope, &all[i], contents->plugin_digest);
    }
    if (file->draft)
        mrac_team_share(scope, team, count, search_case, all);
    else
        MRAC_WITH_SCRATCH(scratch, scope, recall_settings(scratch, file->output.path, all, count));
    for (size_t i = 0; i < count; i++) {
        const double *best = all[i].dimension ? all[i].trials[all[i].best].values : NULL;
        contents->cases[i] = mrac_case_at(scope, &all[i], best);
        if (all[i].count)
            store_trials(scope, &all[i], &contents->cases[i].info.constants);
    }
}
