/* What a search varies. Tuning takes the ranges of the section `tune`, on the even seeds, and a
 * worst case takes each dispersed parameter that has no `value`, on one seed. */
#include "scenario/reader.h"
#include "study/search.h"

/* More keys than this could not be tuned in any time that a user would wait. */
enum { MAX_RANGES = 20 };

/* A default range may be widened by this factor at either end. */
#define MOST_WIDENING 1000

static bool is_logarithmic(const mrac_key_range *of) {
    return of->low > 0 && of->high >= 10 * of->low;
}

static double value_in(const mrac_key_range *of, double level) {
    if (level == 1)
        return of->high;
    double value = is_logarithmic(of) ? of->low * pow(of->high / of->low, level)
                                      : of->low + (of->high - of->low) * level;
    return of->whole ? round(value) : value;
}

static double level_in(const mrac_key_range *of, double value) {
    return is_logarithmic(of) ? log(value / of->low) / log(of->high / of->low)
                              : (value - of->low) / (of->high - of->low);
}

static bool is_searched(const mrac_parameter *parameter) {
    return parameter->dispersed && !mrac_node_entry(parameter->node, "value");
}

/* The symbols give the values, as one parameter's range may depend on another's draw. */
static void draw_at(mrac_scope *scope, const double *point, double *values) {
    mrac_symbols *symbols = mrac_symbols_new(scope, &(uint64_t){0});
    double *positions = MRAC_NEW(scope, double, symbols->count);
    for (size_t i = 0; i < symbols->count; i++)
        positions[i] = is_searched(&symbols->parameters[i]) ? *point++ : 0;
    symbols->positions = positions;
    for (size_t i = 0; i < symbols->count; i++)
        if (is_searched(&symbols->parameters[i]))
            *values++ = mrac_parameter_value(scope, symbols, i);
}

double *mrac_values_at(mrac_scope *scope, const mrac_search *self, const double *point) {
    double *values = MRAC_NEW(scope, double, self->dimension);
    if (self->maximise)
        MRAC_IN_TREE(scope, self->scenario->root, draw_at(scope, point, values));
    else
        for (size_t i = 0; i < self->dimension; i++)
            values[i] = value_in(&self->ranges[i], point[i]);
    return values;
}

mrac_case mrac_case_at(mrac_scope *scope, const mrac_search *self, const double *values) {
    mrac_case item = self->item;
    for (size_t i = 0; i < self->dimension; i++)
        item = mrac_case_with(scope, item, self->ranges[i].name, mrac_exact_text(scope, values[i]));
    return item;
}

/* ---- Tuning ---- */

static void remove_range(mrac_search *self, const char *key) {
    size_t kept = 0;
    for (size_t i = 0; i < self->dimension; i++)
        if (strcasecmp(self->ranges[i].name, key) != 0)
            self->ranges[kept++] = self->ranges[i];
    self->dimension = kept;
}

/* A key that --sweep or --against sets keeps that value. A contender's own range always applies. */
static void add_range(mrac_scope *scope, mrac_search *self, mrac_key_range added, bool own) {
    remove_range(self, added.name);
    if (mrac_has_text_in_any_case(self->item.keys, added.name) ||
        !(own || mrac_contender_takes(scope, self->plan, &self->item, self->scenario, added.name)))
        return;
    if (self->dimension == MAX_RANGES)
        mrac_refuse(scope, "tune", "has more than the limit of %d ranges", MAX_RANGES);
    MRAC_APPEND(scope, self->ranges, self->dimension, added);
}

static mrac_key_range read_range(mrac_scope *scope, const char *key, const mrac_node *pair,
                                 const char *path) {
    if (pair->kind != MRAC_SEQUENCE || pair->count != 2)
        mrac_refuse(scope, path, "must be a range [low, high], such as [1, 1e4]");
    if (strcasecmp(key, "seed") == 0)
        mrac_refuse(scope, path, "the seed is no setting; give seeds with --seeds");
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    double low = mrac_read_number(scope, symbols, pair->first, path);
    double high = mrac_read_number(scope, symbols, pair->first->next, path);
    if (!(low < high && isfinite(high - low)))
        mrac_refuse(scope, path, "the low end %g must be below the high end %g, and both finite",
                    low, high);
    return (mrac_key_range){key, low, high};
}

/* Reads `tune` in the scenario, whose path `parent` is empty, or in a contender's entry. */
static void read_section(mrac_scope *scope, mrac_search *self, const mrac_node *map,
                         const char *parent) {
    for (const mrac_edit *edit = mrac_edits_list(scope, map, NULL); edit; edit = edit->next) {
        const char *path = mrac_path(scope, parent, edit->key), *dot = strchr(edit->key, '.');
        mrac_node_kind kind = edit->value->kind;
        if (strcasecmp(edit->key, "tune") == 0 && kind != MRAC_MAP && kind != MRAC_EMPTY)
            mrac_refuse(scope, path, "must be a map of ranges, such as {" MRAC_GAIN ": [1, 1e4]}");
        if (!dot || !mrac_is_under(edit->key, "tune"))
            continue;
        if (!*parent)
            mrac_check_key_used(scope, self->plan, "tune:", dot + 1);
        if (kind == MRAC_EMPTY)
            remove_range(self, dot + 1);
        else
            add_range(scope, self, read_range(scope, dot + 1, edit->value, path), *parent);
    }
}

static void add_default(mrac_scope *scope, mrac_search *self, const char *key, const double ends[2],
                        bool costly) {
    double reach = log(MOST_WIDENING) / log(ends[1] / ends[0]);
    add_range(scope, self, (mrac_key_range){key, ends[0], ends[1], reach, costly}, false);
}

/* A network's own gain takes the place of adaptation.gain. A higher gain makes a continuous loop
 * faster, and so slower to solve. */
static void add_default_ranges(mrac_scope *scope, mrac_search *self) {
    static const double gains[] = {1, 1e4}, sharpnesses[] = {0.3, 30};
    const mrac_scenario *scenario = self->scenario;
    const char *own_gain = MRAC_NETWORK ".gain";
    bool own = mrac_scenario_get(scenario, own_gain) && mrac_law_uses(scope, scenario, own_gain);
    bool adapts = mrac_scenario_get(scenario, "features") || self->item.baseline ||
                  !mrac_has_standard_law(scenario);
    if (own || (adapts && mrac_law_uses(scope, scenario, MRAC_GAIN))) {
        mrac_matrix suggested = mrac_law_gain_range(scope, scenario);
        add_default(scope, self, own ? own_gain : MRAC_GAIN,
                    suggested.rows ? suggested.values : gains,
                    !mrac_scenario_get(scenario, "controller.period"));
    }
    mrac_texts networks = mrac_used_networks(scope, scenario);
    for (size_t i = 0; i < networks.count; i++)
        add_default(scope, self, mrac_path(scope, networks.items[i], "sharpness"), sharpnesses,
                    false);
}

/* Only the reader knows which keys are counts, a law's parameters among them. So it is offered a
 * fraction for each key whose range has whole ends. */
static void find_whole_keys(mrac_search *self) {
    double values[MAX_RANGES];
    for (size_t i = 0; i < self->dimension; i++) {
        mrac_key_range *of = &self->ranges[i];
        of->whole = of->low == round(of->low) && of->high == round(of->high);
        values[i] = value_in(of, 0.5);
    }
    for (size_t i = 0; i < self->dimension; i++) {
        mrac_key_range *of = &self->ranges[i];
        mrac_error error;
        values[i] += values[i] < of->high ? 0.5 : -0.5;
        of->whole = of->whole && MRAC_TRY_APART(scope, &error, {
                        mrac_case item = mrac_case_at(scope, self, values);
                        mrac_case_model(scope, self->plan, &item, MRAC_SAVE_METRICS, 0);
                    });
        values[i] = value_in(of, 0.5);
    }
}

/* The scenario's own settings where they are plain numbers in range, so that tuning cannot end
 * worse than it began; and otherwise the middle. */
static void find_start(mrac_scope *scope, mrac_search *self) {
    double *point = MRAC_NEW(scope, double, self->dimension);
    for (size_t i = 0; i < self->dimension; i++) {
        const mrac_key_range *of = &self->ranges[i];
        double level = level_in(of, mrac_number_in(mrac_scenario_get(self->scenario, of->name)));
        point[i] = fabs(level - 0.5) <= 0.5 + of->reach ? level : 0.5;
        if (point[i] != 0.5)
            self->start = point;
    }
}

static mrac_seeds even_seeds(mrac_scope *scope, mrac_seeds all) {
    if (all.count < 2 || all.stride != 1)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--seeds: tuning chooses on the even seeds and reports on the odd ones, so it "
                  "needs at least 2 in a row");
    uint64_t odd = all.first % 2, count = (all.count - odd + 1) / 2;
    return (mrac_seeds){all.first + odd,
                        count < MRAC_MAX_TUNING_SEEDS ? count : MRAC_MAX_TUNING_SEEDS, 2};
}

static void find_settings(mrac_scope *scope, mrac_search *self) {
    const mrac_plan *plan = self->plan;
    const char *contender = self->item.contender;
    self->scenario = mrac_contender_start(scope, plan, &self->item);
    const mrac_node *section = mrac_node_entry(plan->scenario->root, "tune");
    if (!section || section->kind == MRAC_EMPTY)
        add_default_ranges(scope, self);
    read_section(scope, self, plan->scenario->root, "");
    read_section(scope, self, mrac_contender_entry(plan, contender),
                 mrac_path(scope, "contenders", contender));
    if (self->dimension == 0 && !*contender)
        mrac_refuse(scope, "tune",
                    "there is nothing to tune; give a range for each key, such as "
                    "tune: {" MRAC_GAIN ": [1, 1e4]}");
    self->seeds = even_seeds(scope, plan->search.seeds);
    find_whole_keys(self);
    find_start(scope, self);
}

/* ---- The worst case ---- */

static void find_dispersions(mrac_scope *scope, mrac_search *self) {
    const mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    for (const mrac_parameter *of = symbols->parameters; of < symbols->parameters + symbols->count;
         of++)
        if (is_searched(of))
            MRAC_APPEND(scope, self->ranges, self->dimension,
                        (mrac_key_range){mrac_format(scope, "parameters.%s.value", of->name)});
    if (self->dimension == 0)
        mrac_refuse(scope, "parameters",
                    "there is no dispersion to search; give a parameter a range, such as "
                    "{lam: {uniform: [0.4, 1]}}, and no value");
}

void mrac_find_ranges(mrac_scope *scope, mrac_search *self) {
    const mrac_plan *plan = self->plan;
    if (!self->maximise) {
        find_settings(scope, self);
        return;
    }
    self->scenario = mrac_case_scenario(scope, plan, &self->item);
    MRAC_IN_TREE(scope, self->scenario->root, find_dispersions(scope, self));
    uint64_t own = mrac_case_model(scope, plan, &self->item, plan->save, 0)->info.seed;
    self->seeds = (mrac_seeds){plan->seeds.count ? plan->seeds.first : own, 1, 1};
}
