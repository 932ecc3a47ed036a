#include "components/plant.h"

#include "scenario/catalog.h"
#include "scenario/maxima.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *model;
    mrac_matrix A, B, Bc, x0;
    mrac_texts effectiveness, f, d, states;
} plant_spec;

#define OWNER plant_spec
const mrac_key mrac_plant_keys[] = {
    {KEY_TEXT(model),
     .help = "A built-in or plugged-in plant; the other keys override its values."},
    {.name = "parameters", .type = MRAC_KEY_OPEN, .help = "The model's own parameters."},
    {KEY_MATRIX(A), .help = "The state matrix, n by n."},
    {KEY_MATRIX(B), .help = "The input matrix, n by l."},
    {KEY_MATRIX(Bc), .help = "Feeds the commands to integrator states, n by m (0)."},
    {KEY_EXPRESSIONS(effectiveness),
     .help =
         "The diagonal of Lambda, positive and unknown to the controller; may depend on t (1)."},
    {KEY_EXPRESSIONS(f),
     .help = "The matched uncertainty: an expression in x and t per input (0)."},
    {KEY_EXPRESSIONS(d), .help = "The unmatched term: an expression in x and t per state (0)."},
    {KEY_MATRIX(x0), .help = "The initial state (0)."},
    {MRAC_KEY(OWNER, states, MRAC_KEY_NAMES), .help = "Names for the states, beside x1 to xn."},
    {0}};
#undef OWNER

static void check_finite(mrac_scope *scope, const double *values, size_t count) {
    if (!mrac_all_finite(values, count))
        mrac_refuse(scope, "plant.parameters", "these give the model a value that is not finite");
}

static void load_model(mrac_scope *scope, mrac_symbols *symbols, const mrac_plant_type *type,
                       mrac_plant *plant, double **effectiveness) {
    size_t n = plant->states = type->states, inputs = plant->inputs = type->inputs;
    void *settings = mrac_allocate_small(scope, type->settings_size);
    const mrac_node *given = mrac_node_find(scope->root, "plant.parameters");
    mrac_read_map(scope, symbols,
                  given && given->kind != MRAC_EMPTY ? given : &(mrac_node){.kind = MRAC_MAP},
                  "plant.parameters", type->keys, settings);
    plant->A = mrac_zeros(scope, n, n);
    plant->B = mrac_zeros(scope, n, inputs);
    mrac_matrix Bc = mrac_zeros(scope, n, type->commands), x0 = mrac_zeros(scope, n, 1);
    *effectiveness = mrac_as_each(scope, (mrac_matrix){1, 1, &(double){1}}, inputs, "plant.model");
    type->arrays(settings, &(mrac_plant_arrays){plant->A.values, plant->B.values, Bc.values,
                                                *effectiveness, x0.values});
    check_finite(scope, plant->A.values, n * n);
    check_finite(scope, plant->B.values, n * inputs);
    check_finite(scope, Bc.values, n * type->commands);
    check_finite(scope, x0.values, n);
    plant->Bc = type->commands ? Bc : (mrac_matrix){0};
    plant->x0 = x0.values;
    plant->f = (mrac_plant_term){.function = type->f, .settings = settings, .path = "plant.model"};
    plant->d = (mrac_plant_term){.function = type->d, .settings = settings, .path = "plant.model"};
    plant->time_varying = type->time_varying;
}

static void find_sizes(mrac_scope *scope, const plant_spec *spec, mrac_plant *plant) {
    if (mrac_node_find(scope->root, "plant.parameters"))
        mrac_refuse(scope, "plant.parameters",
                    "belongs to plant.model; an inline plant uses the top-level parameters");
    if (!spec->A.rows || !spec->B.rows)
        mrac_refuse(scope, spec->A.rows ? "plant.B" : "plant.A",
                    "is missing. A plant needs A and B, or a model from `mrac list`");
    if (spec->A.rows != spec->A.columns)
        mrac_refuse(scope, "plant.A", "must be square, but is %zu by %zu; a semicolon ends a row",
                    spec->A.rows, spec->A.columns);
    if (spec->A.rows > MRAC_MAX_STATES)
        mrac_refuse(scope, "plant.A", "has %zu states; the limit is %d", spec->A.rows,
                    MRAC_MAX_STATES);
    plant->states = spec->A.rows;
    plant->inputs = mrac_columns_given(scope, spec->B, plant->states, "plant.B");
}

static void read_matrices(mrac_scope *scope, const plant_spec *spec, mrac_plant *plant) {
    size_t n = plant->states;
    if (spec->A.rows)
        plant->A = mrac_as_matrix(scope, spec->A, n, n, "plant.A");
    if (spec->B.rows)
        plant->B = mrac_as_matrix(scope, spec->B, n, plant->inputs, "plant.B");
    if (spec->Bc.rows * spec->Bc.columns == 1 && spec->Bc.values[0] == 0)
        plant->Bc = (mrac_matrix){0};
    else if (spec->Bc.rows)
        plant->Bc = mrac_as_matrix(scope, spec->Bc, n,
                                   mrac_columns_given(scope, spec->Bc, n, "plant.Bc"), "plant.Bc");
    if (spec->x0.rows || !plant->x0)
        plant->x0 = mrac_as_matrix(scope, spec->x0, n, 1, "plant.x0").values;
    double size = mrac_matrix_norm((mrac_matrix){n, 1, (double *)plant->x0});
    if (size != 0 && (size < 1e-90 || size > 1e90))
        mrac_refuse(scope, "plant.x0",
                    "must be zero or have a norm from 1e-90 to 1e90; choose other units");
}

static void read_term(mrac_scope *scope, const mrac_symbols *symbols, mrac_texts texts,
                      size_t count, const char *path, mrac_plant_term *term) {
    if (texts.count) {
        texts = mrac_as_expressions(scope, texts, count, false, path);
        *term =
            (mrac_plant_term){.expressions = mrac_compile(scope, symbols, texts,
                                                          MRAC_USES_STATE | MRAC_USES_TIME, path),
                              .path = path};
    }
    term->count = count;
}

static mrac_expressions read_effectiveness(mrac_scope *scope, const mrac_symbols *symbols,
                                           mrac_texts texts, size_t inputs,
                                           const double *fallback) {
    const char *path = "plant.effectiveness", *one = "1";
    mrac_texts given = texts.count ? texts : (mrac_texts){1, &one};
    mrac_expressions list =
        mrac_compile(scope, symbols, mrac_as_expressions(scope, given, inputs, true, path),
                     MRAC_USES_TIME, path);
    if (fallback && !texts.count)
        memcpy(list.constants, fallback, inputs * sizeof *fallback);
    return list;
}

static const bool *find_linear_rows(mrac_scope *scope, const mrac_plant *plant, mrac_texts d) {
    bool *linear = MRAC_NEW(scope, bool, plant->states);
    d = mrac_as_expressions(scope, d, plant->states, false, "plant.d");
    for (size_t i = 0; i < plant->states; i++) {
        double value;
        linear[i] =
            d.count ? mrac_plain_number(d.items[i], &value) && value == 0 : !plant->d.function;
    }
    return linear;
}

mrac_plant mrac_plant_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog) {
    plant_spec given, *spec = &given;
    mrac_read_section(scope, symbols, "plant", mrac_plant_keys, spec);
    mrac_plant plant = {&mrac_matched_plant};
    mrac_texts names = spec->states;
    double *effectiveness = NULL;
    if (spec->model) {
        const mrac_plant_type *type = mrac_find_plant(scope, catalog, spec->model, "plant.model");
        load_model(scope, symbols, type, &plant, &effectiveness);
        if (!names.count && type->state_names)
            names = (mrac_texts){type->states, (const char **)type->state_names};
    } else {
        find_sizes(scope, spec, &plant);
    }
    read_matrices(scope, spec, &plant);
    mrac_symbols_set_states(scope, symbols, plant.states, names, "plant.states");
    read_term(scope, symbols, spec->f, plant.inputs, "plant.f", &plant.f);
    read_term(scope, symbols, spec->d, plant.states, "plant.d", &plant.d);
    plant.linear_rows = find_linear_rows(scope, &plant, spec->d);
    plant.effectiveness =
        read_effectiveness(scope, symbols, spec->effectiveness, plant.inputs, effectiveness);
    plant.time_varying |=
        (plant.f.expressions.uses | plant.d.expressions.uses | plant.effectiveness.uses) &
        MRAC_USES_TIME;
    plant.cornered = plant.f.function || plant.d.function || plant.f.expressions.cornered ||
                     plant.d.expressions.cornered;
    return plant;
}

void mrac_plant_term_evaluate(const mrac_plant_term *term, double t, const double *x, double *out) {
    if (term->expressions.count) {
        mrac_evaluate(&term->expressions, t, x, out);
        return;
    }
    for (size_t i = 0; i < term->count; i++)
        out[i] = 0;
    if (term->function)
        term->function(term->settings, t, x, out);
}

bool mrac_plant_term_is_zero(const mrac_plant_term *term) {
    const mrac_expressions *list = &term->expressions;
    return !term->function && !list->uses &&
           mrac_dot(list->constants, list->constants, list->count) == 0;
}
