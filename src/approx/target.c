/* The function to approximate. */
#include "approx/method.h"
#include "controller/domain.h"
#include "controller/reference.h"

typedef struct {
    double amplitude, phase;
    mrac_matrix omega;
} cosine;

static const mrac_key cosine_keys[] = {
    {MRAC_KEY(cosine, amplitude, MRAC_KEY_NUMBER), .fallback = "1"},
    {MRAC_KEY(cosine, omega, MRAC_KEY_MATRIX), .required = true,
     .help = "A term is amplitude cos(omega . x + phase)."},
    {MRAC_KEY(cosine, phase, MRAC_KEY_NUMBER), .fallback = "0"},
    {0}};

static const mrac_key as_cosines[] = {
    {"target", MRAC_KEY_LIST, .children = cosine_keys, .size = sizeof(cosine)}, {0}};
static const mrac_key as_expressions[] = {{"target", MRAC_KEY_EXPRESSIONS}, {0}};

static void read_cosines(mrac_scope *scope, mrac_symbols *symbols, mrac_target *target) {
    size_t n = target->dimension;
    mrac_list list;
    mrac_read_values(scope, symbols, scope->root, "", as_cosines, &list);
    mrac_matrix rows = target->cosines = mrac_zeros(scope, list.count, n + 2);
    for (size_t k = 0; k < rows.rows; k++) {
        const cosine *term = (const cosine *)list.items + k;
        const char *path = mrac_format(scope, "target.%zu.omega", k);
        const double *omega = mrac_as_matrix(scope, term->omega, n, 1, path).values;
        double *row = &MRAC_AT(rows, k, 0);
        for (size_t i = 0; i < n; i++)
            row[i] = omega[i] * target->extent[i];
        row[n] = remainder(term->phase + (term->amplitude < 0 ? M_PI : 0), 2 * M_PI);
        row[n + 1] = fabs(term->amplitude);
    }
    target->term = (mrac_plant_term){.count = 1};
}

static void read_expressions(mrac_scope *scope, mrac_symbols *symbols, mrac_target *target) {
    mrac_texts texts;
    mrac_read_values(scope, symbols, scope->root, "", as_expressions, &texts);
    if (texts.count == 0)
        mrac_refuse(scope, "target", "is empty; give an expression such as sin(x1)");
    target->term =
        (mrac_plant_term){texts.count, mrac_compile(scope, symbols, texts,
                                                    MRAC_USES_STATE | MRAC_USES_TIME, "target")};
}

static void read_plant(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                       size_t dimension, mrac_target *target) {
    mrac_plant plant = mrac_plant_read(scope, symbols, catalog);
    if (dimension && dimension != plant.states)
        mrac_refuse(scope, "dimension", "is %zu, but the plant has %zu states; leave it out",
                    dimension, plant.states);
    target->dimension = plant.states;
    size_t commands = mrac_reference_commands(scope, symbols, plant.states);
    target->commands = commands ? commands : plant.Bc.columns;
    target->term = plant.f;
    target->plant_has_equations = !mrac_plant_is_matched(&plant);
    if (plant.f.function && plant.time_varying)
        target->term.expressions.uses = MRAC_USES_TIME;
}

static void choose_source(mrac_scope *scope, mrac_symbols *symbols, bool has_base,
                          mrac_target *target) {
    const mrac_node *given = mrac_node_find(scope->root, "target.0");
    target->path = "target";
    if (given && given->kind == MRAC_MAP) {
        read_cosines(scope, symbols, target);
    } else if (mrac_node_entry(scope->root, "target")) {
        read_expressions(scope, symbols, target);
    } else if (!mrac_plant_term_is_zero(&target->term) && !target->plant_has_equations) {
        target->path = target->term.path;
    } else if (has_base) {
        target->path = "approx.base";
        target->is_base = true;
        target->term.count = 1;
    } else if (target->plant_has_equations) {
        mrac_refuse(scope, "target",
                    "is missing. The uncertainty of a plant with equations may depend on u, so it "
                    "is no function of x alone; give the function to approximate here");
    } else {
        mrac_refuse(scope, "target",
                    "is missing, and there is no plant.f to approximate in its place");
    }
}

mrac_target mrac_target_read_space(mrac_scope *scope, mrac_symbols *symbols,
                                   const mrac_catalog *catalog) {
    static const mrac_key keys[] = {MRAC_DIMENSION_KEY, {0}};
    size_t dimension;
    mrac_read_values(scope, symbols, scope->root, "", keys, &dimension);
    mrac_target target = {.dimension = dimension};
    if (mrac_node_entry(scope->root, "plant"))
        read_plant(scope, symbols, catalog, dimension, &target);
    else if (!dimension)
        mrac_refuse(scope, "dimension",
                    "is missing. Without a plant, give target, dimension and domain");
    else
        mrac_symbols_set_states(scope, symbols, dimension, (mrac_texts){0}, "dimension");
    target.extent = mrac_domain_read(scope, symbols, target.dimension).extent;
    return target;
}

mrac_target mrac_target_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_approx *approx) {
    const mrac_approx_spec *spec = &approx->spec;
    mrac_target target = mrac_target_read_space(scope, symbols, approx->catalog);
    if (!target.extent)
        mrac_refuse(scope, "domain",
                    "is missing; add domain: {radius: ...}, the ball to approximate on");
    choose_source(scope, symbols, spec->base.weights.rows, &target);
    if (spec->input > target.term.count)
        mrac_refuse(scope, "approx.input", "must be at most %zu, the number of entries of %s",
                    target.term.count, target.path);
    if (target.term.expressions.uses & MRAC_USES_TIME && isnan(spec->time))
        mrac_refuse(scope, target.path,
                    "depends on t, and a network sees only x; set approx.time to take it at one "
                    "moment");
    target.first = spec->input ? spec->input - 1 : 0;
    target.outputs = spec->input ? 1 : target.term.count;
    target.time = isnan(spec->time) ? 0 : spec->time;
    MRAC_NEW_ARRAYS(scope, target.dimension + target.term.count, &target.x, &target.values);
    return target;
}

const double *mrac_target_state(const mrac_target *target, const double *y) {
    for (size_t i = 0; i < target->dimension; i++)
        target->x[i] = y[i] * target->extent[i];
    return target->x;
}

static double cosine_sum(mrac_matrix cosines, const double *y) {
    size_t n = cosines.columns - 2;
    double sum = 0;
    for (size_t k = 0; k < cosines.rows; k++) {
        const double *row = &MRAC_AT(cosines, k, 0);
        sum += row[n + 1] * cos(mrac_dot(row, y, n) + row[n]);
    }
    return sum;
}

const double *mrac_target_try(const mrac_target *target, const double *y) {
    if (target->is_base)
        mrac_layer_evaluate(&target->base, y, target->values);
    else if (target->cosines.rows)
        target->values[0] = cosine_sum(target->cosines, y);
    else
        mrac_plant_term_evaluate(&target->term, target->time, mrac_target_state(target, y),
                                 target->values);
    return target->values + target->first;
}

/* Squares of the values are summed, so these must stay well within a double's range. */
const double *mrac_target_value(mrac_scope *scope, const mrac_target *target, const double *y) {
    const double *values = mrac_target_try(target, y);
    if (mrac_absolute_sum(values, target->outputs) < 1e100)
        return values;
    const char *point = "";
    for (size_t i = 0; i < target->dimension; i++)
        point = mrac_format(scope, "%s%s%g", point, i ? ", " : "", y[i] * target->extent[i]);
    mrac_refuse(scope, target->path,
                "has no finite value below 1e100 at x = (%s), which is in the domain", point);
}

mrac_target_table mrac_target_sample(mrac_scope *scope, const mrac_approx *approx, const char *key,
                                     size_t count) {
    const mrac_target *target = &approx->target;
    size_t outputs = target->outputs;
    if (count == 0)
        count = mrac_points_to_fit(approx->method->uses_regressor ? approx->regressor.count : 0);
    if (count * (target->dimension + outputs) > MRAC_MAX_POINT_NUMBERS)
        mrac_refuse(scope, key, "%zu points of %zu numbers each pass the limit of %d numbers",
                    count, target->dimension + outputs, MRAC_MAX_POINT_NUMBERS);
    mrac_points points = mrac_points_new(scope, key, count, target->dimension, 0);
    mrac_matrix f = mrac_zeros(scope, points.y.rows, outputs);
    for (size_t k = 0; k < f.rows; k++)
        memcpy(&MRAC_AT(f, k, 0), mrac_target_value(scope, target, mrac_point(&points, k)),
               outputs * sizeof(double));
    return (mrac_target_table){points, f};
}
