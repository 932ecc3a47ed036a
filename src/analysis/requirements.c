/* The limits that each requirement sets, how often it is broken, and whether a case may win. */
#include "analysis/steps.h"

#include "equations/translate.h"
#include "scenario/maxima.h"
#include "scenario/symbols.h"

/* ---- The limits on metrics and signals, for figures to draw ----
 * Only comparisons with a constant, alone or joined by &&, are recognised. The run itself takes any
 * condition. */

/* `tree` < bound, or > bound if `sense` is -1. */
typedef struct {
    const mrac_syntax *tree;
    int sense;
    double bound;
} inequality;

typedef struct {
    mrac_scope *scope, *keeper; /* the first has the case's scenario, and the second lasts */
    mrac_requirement *requirement;
    size_t comparisons;
    const char *metric; /* the first that is bounded, or NULL */
    int sense;          /* of that bound */
} reader;

static double evaluate(mrac_scope *scope, const mrac_node *root, const mrac_syntax *tree) {
    scope->root = root;
    const mrac_scenario_names *names =
        mrac_scenario_names_new(scope, mrac_symbols_new(scope, NULL), NULL, NULL);
    mrac_value value = mrac_eq_translate(mrac_graph_new(scope), tree, &names->names);
    return value->numbers && mrac_eq_is_scalar(value) && !names->used_random ? value->numbers[0]
                                                                             : NAN;
}

/* NaN unless the expression has the same value in every run, and `fallback` if there is none. */
static double constant(const reader *self, const mrac_syntax *tree, double fallback) {
    mrac_error error;
    double value = fallback;
    if (tree && MRAC_TRY_APART(scope, &error, value = evaluate(scope, self->scope->root, tree)))
        return NAN;
    return value;
}

static bool joins_by(const mrac_syntax *tree, mrac_joint one, mrac_joint other) {
    return tree->kind == MRAC_SYNTAX_CHAIN && tree->first->next &&
           (tree->first->next->joint == one || tree->first->next->joint == other);
}

/* A name, or a name plus or minus constants, which is 0 where the name is at `centre`. */
static const char *shifted_name(const reader *self, const mrac_syntax *tree, double *centre) {
    *centre = 0;
    if (!joins_by(tree, MRAC_JOINT_PLUS, MRAC_JOINT_MINUS))
        return tree->kind == MRAC_SYNTAX_NAME ? mrac_format(self->keeper, "%s", tree->name) : NULL;
    const char *name = shifted_name(self, tree->first, centre);
    for (const mrac_syntax *term = tree->first->next; term; term = term->next)
        *centre += (term->joint == MRAC_JOINT_PLUS ? -1 : 1) * constant(self, term, NAN);
    return name;
}

/* The limit that peak, highest, lowest or settling puts on its signal, between its two times. */
static void add_signal_limit(reader *self, inequality at) {
    bool upper = at.sense > 0, settling = upper && mrac_is_call_of(at.tree, "settling");
    bool band = settling || (upper && mrac_is_call_of(at.tree, "peak"));
    if (!band && !mrac_is_call_of(at.tree, upper ? "highest" : "lowest"))
        return;
    const mrac_syntax *from = at.tree->first->next;
    double centre, reach = settling ? constant(self, from, NAN) : at.bound;
    from = settling && from ? from->next : from;
    mrac_signal_limit limit = {shifted_name(self, at.tree->first, &centre), -INFINITY, INFINITY,
                               constant(self, from, 0) + (settling ? at.bound : 0),
                               constant(self, from ? from->next : NULL, INFINITY)};
    *(upper ? &limit.high : &limit.low) = centre + reach;
    if (band)
        limit.low = centre - reach;
    mrac_requirement *of = self->requirement;
    if (limit.signal && isfinite(centre + reach) && limit.from <= limit.to)
        MRAC_APPEND(self->keeper, of->limits, of->limit_count, limit);
}

static void add_metric_limit(reader *self, const char *metric, double low, double high) {
    mrac_requirement *of = self->requirement;
    if (metric && !isnan(low) && !isnan(high) && (isfinite(low) || isfinite(high)))
        MRAC_APPEND(self->keeper, of->metric_limits, of->metric_limit_count,
                    (mrac_metric_limit){metric, low, high});
}

/* Moves the constants of a sum or a product to the other side. The result has no tree unless
 * exactly one term varies, and that is no divisor. */
static inequality isolate(const reader *self, inequality given) {
    const mrac_syntax *varying = NULL, *first = given.tree->first;
    bool sum = joins_by(given.tree, MRAC_JOINT_PLUS, MRAC_JOINT_MINUS);
    double factor = 1, offset = 0;
    for (const mrac_syntax *term = first; term; term = term->next) {
        double value = constant(self, term, NAN);
        double sign = term != first && term->joint == MRAC_JOINT_MINUS ? -1 : 1;
        bool linear = sum || term == first || term->joint == MRAC_JOINT_PRODUCT;
        if (isnan(value) && linear && !varying) {
            varying = term;
            factor *= sign;
        } else if (isnan(value) || !(linear || term->joint == MRAC_JOINT_OVER)) {
            return (inequality){0};
        } else if (sum) {
            offset += sign * value;
        } else {
            factor *= linear ? value : 1 / value;
        }
    }
    return (inequality){factor != 0 ? varying : NULL, factor < 0 ? -given.sense : given.sense,
                        (given.bound - offset) / factor};
}

/* Works inwards, through constants and the definitions of metrics, to a reduction of a signal. */
static void read_inequality(reader *self, inequality at) {
    for (int depth = 0; at.tree && depth < MRAC_MAX_PARAMETER_DEPTH; depth++) {
        const mrac_syntax *tree = at.tree;
        if (tree->kind == MRAC_SYNTAX_NAME) {
            const char *name = mrac_format(self->keeper, "%s", tree->name);
            if (!self->metric) {
                self->metric = name;
                self->sense = at.sense;
            }
            add_metric_limit(self, name, at.sense < 0 ? at.bound : -INFINITY,
                             at.sense > 0 ? at.bound : INFINITY);
            at.tree = mrac_metric_definition(self->scope, self->scope->root, name);
        } else if (tree->kind == MRAC_SYNTAX_NEGATE) {
            at = (inequality){tree->first, -at.sense, -at.bound};
        } else if (tree->kind == MRAC_SYNTAX_CHAIN) {
            at = isolate(self, at);
        } else {
            double centre = 0;
            bool size = at.sense > 0 && mrac_is_call_of(tree, "abs");
            const char *name = size ? shifted_name(self, tree->first, &centre) : NULL;
            add_metric_limit(self, name, centre - at.bound, centre + at.bound);
            add_signal_limit(self, at);
            return;
        }
    }
}

static void read_condition(reader *self, const mrac_syntax *tree) {
    if (joins_by(tree, MRAC_JOINT_AND, MRAC_JOINT_EACH_AND)) {
        for (const mrac_syntax *part = tree->first; part; part = part->next)
            read_condition(self, part);
        return;
    }
    self->comparisons++;
    int sense = joins_by(tree, MRAC_JOINT_LESS, MRAC_JOINT_LESS_EQUAL) -
                joins_by(tree, MRAC_JOINT_GREATER, MRAC_JOINT_GREATER_EQUAL);
    if (!sense)
        return;
    const mrac_syntax *left = tree->first, *right = left->next;
    double value = constant(self, left, NAN);
    read_inequality(self, isnan(value) ? (inequality){left, sense, constant(self, right, NAN)}
                                       : (inequality){right, -sense, value});
}

/* ---- The runs that break them ---- */

const mrac_requirement *mrac_summary_requirement(const mrac_summary *summary, const char *name) {
    return MRAC_NAMED(summary->requirements, summary->requirement_count, name);
}

/* It leaves the condition's 1 or 0 for each run in self->spare. */
static mrac_share share_broken(mrac_analyser *self, size_t index, const char *folder,
                               const char *name) {
    size_t runs = mrac_sample_column(self, index, folder, name, self->spare), broken = 0;
    for (size_t i = 0; i < runs; i++)
        broken += self->spare[i] != 1;
    return mrac_share_of(broken, runs);
}

/* A lone bound on a metric orders the runs that break it, and otherwise the ranking metric does. A
 * run that diverged or failed is the worst either way. */
static void count_breaches(mrac_analyser *self, size_t index, const reader *read) {
    mrac_requirement *of = read->requirement;
    double *scores = self->values;
    of->broken = share_broken(self, index, MRAC_REQUIREMENTS, of->name);
    bool own = read->comparisons == 1 && read->metric &&
               mrac_sample_column(self, index, MRAC_METRICS, read->metric, scores);
    int sense = own ? read->sense : mrac_metric_sense(self->analysis.metric);
    mrac_sample_scores(self, index, own ? read->metric : self->analysis.metric, scores);
    for (size_t i = 0; i < self->runs; i++) {
        double score = isinf(scores[i]) ? INFINITY : sense * scores[i];
        scores[i] = self->spare[i] == 1 ? NAN : score;
    }
    of->worst_count = mrac_highest_seeds(self, scores, of->worst_seeds);
}

static void find_worst_value(mrac_analyser *self, size_t index, mrac_metric_limit *limit) {
    double least = NAN, most = NAN, *values = self->values;
    for (size_t i = mrac_sample_column(self, index, MRAC_METRICS, limit->metric, values); i--;) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    bool below = isinf(limit->high) || limit->low - least > most - limit->high;
    limit->worst = below ? least : most;
}

/* The last of a name that was added is the one that counts. */
static void find_condition(mrac_analyser *self, const mrac_node *root, mrac_requirement *of) {
    const char *text = mrac_definition_text(root, "requirements", of->name);
    mrac_texts added = self->contents->added_requirements;
    for (size_t i = 0; i < added.count; i++) {
        const char *rest = mrac_after(of->name, added.items[i]);
        if (rest && *rest == ':') {
            text = rest + 1;
            of->added = true;
        }
    }
    of->condition = text ? mrac_trimmed(&self->scope, text, strchr(text, 0)) : "";
}

/* All that needs the case's scenario, which lasts only as long as `scratch`. */
static void describe_each(mrac_scope *scratch, mrac_analyser *self, mrac_summary *summary) {
    size_t index = summary->case_index;
    scratch->root = mrac_stored_scenario(scratch, self->results, index)->root;
    for (size_t i = 0; i < summary->requirement_count; i++) {
        mrac_requirement *of = &summary->requirements[i];
        find_condition(self, scratch->root, of);
        /* A condition that an older version took may not parse, and then has no limits. */
        reader read = {scratch, &self->scope, of};
        mrac_source source = {of->condition};
        mrac_error error;
        MRAC_TRY(scratch, &error, read_condition(&read, mrac_condition_parse(scratch, &source)));
        count_breaches(self, index, &read);
        for (size_t k = 0; k < of->metric_limit_count; k++)
            find_worst_value(self, index, &of->metric_limits[k]);
    }
    for (size_t i = 0; i < summary->metric_count; i++) {
        mrac_distribution *of = &summary->metrics[i];
        if (of->worst == INFINITY && mrac_is_settling_time(scratch, scratch->root, of->name))
            for (size_t k = mrac_sample_column(self, index, MRAC_METRICS, of->name, self->values);
                 k--;)
                of->unsettled += self->values[k] == INFINITY;
    }
}

static double delayed_median(mrac_analyser *self, size_t index) {
    size_t runs = mrac_sample_column(self, index, MRAC_DELAYED MRAC_METRICS, self->analysis.metric,
                                     self->values);
    for (size_t i = 0; i < runs; i++)
        self->values[i] = fmin(self->values[i], INFINITY); /* which takes NaN's place */
    return mrac_median(self->values, runs);
}

void mrac_describe_requirements(mrac_analyser *self, mrac_summary *summary) {
    const mrac_case *item = mrac_case_of(self, summary);
    summary->delay_margin = strtod(item->delay_margin, NULL);
    summary->delayed_median = delayed_median(self, summary->case_index);
    summary->delay_failures = share_broken(self, summary->case_index, "", MRAC_SURVIVES_DELAY);
    mrac_texts names = mrac_names_under(&self->scope, &item->info.layout, MRAC_REQUIREMENTS);
    for (size_t i = 0; i < names.count; i++)
        MRAC_APPEND(&self->scope, summary->requirements, summary->requirement_count,
                    (mrac_requirement){names.items[i]});
    bool needs_scenario = summary->requirement_count;
    for (size_t i = 0; i < summary->metric_count; i++)
        needs_scenario |= summary->metrics[i].worst == INFINITY;
    if (needs_scenario)
        MRAC_WITH_SCRATCH(scratch, &self->scope, describe_each(scratch, self, summary));
}

bool mrac_is_eligible(mrac_analyser *self, size_t index) {
    const mrac_case *item = &self->contents->cases[index];
    const mrac_record *layout = &item->info.layout;
    double allow = strtod(item->allow, NULL);
    if (item->searched.count)
        return mrac_best_trial(self, index, "trials/failing") <= allow;
    for (size_t i = 0; i < layout->count; i++)
        if (mrac_is_condition(&layout->arrays[i]) &&
            share_broken(self, index, "", layout->arrays[i].name).share > allow)
            return false;
    return true;
}
