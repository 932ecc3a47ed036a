/* What the designer knows of a plant in the general form: its trim and its linearisation. */
#include "equations/slopes.h"
#include "plant/plant_model.h"

/* A column of a plant's graph, as a function of a point as design/trim.h has it. */
typedef struct {
    const mrac_plant_graph *graph;
    mrac_workspace *work;
    mrac_value direction; /* NULL, or an input: the program gives the slopes along it alone */
    double *unit;         /* [point] room for that direction */
} function;

static size_t point_length(const mrac_plant_graph *graph) {
    return graph->states + graph->hidden + graph->inputs;
}

static function compile(const mrac_plant_graph *plant, const mrac_program_output *outputs,
                        size_t count) {
    const mrac_program *program = mrac_program_new(plant->graph, outputs, count);
    mrac_workspace *work =
        mrac_plant_workspace(plant->graph->scope, plant, program, plant->source->symbols);
    work->context = plant->source->c_plant.context;
    return (function){plant, work};
}

/* The Jacobian is transposed, so that its entries come row by row. Where corners are coupled, each
 * of its columns takes a run of its own. */
static function with_slopes(const mrac_plant_graph *plant, mrac_value column) {
    mrac_graph *graph = plant->graph;
    const mrac_value parts[] = {plant->x, mrac_plant_hidden(plant, MRAC_HIDDEN_NOW), plant->u};
    mrac_value by = mrac_eq_stack(graph, parts, 3), direction = NULL;
    if (mrac_eq_has_coupled_corners(graph, column, by, true))
        direction = mrac_eq_input(graph, "direction", by->rows, 1, 0);
    mrac_value slopes = direction ? mrac_eq_mean_slope(graph, column, by, direction)
                                  : mrac_eq_transpose(graph, mrac_eq_jacobian(graph, column, by));
    mrac_workspace *work = compile(plant, (mrac_program_output[]){{column}, {slopes}}, 2).work;
    return (function){plant, work, direction, MRAC_NEW(graph->scope, double, by->rows)};
}

static void run_at(const function *of, const double *point) {
    const mrac_plant_graph *graph = of->graph;
    mrac_workspace_set(of->work, graph->x, point);
    mrac_plant_set_hidden(graph, of->work, point + graph->states);
    mrac_workspace_set(of->work, graph->u, point + graph->states + graph->hidden);
    mrac_workspace_run(of->work, 0);
}

static void evaluate(void *context, const double *point, double *values, mrac_matrix slopes) {
    const function *of = context;
    for (size_t j = 0; of->direction && j < slopes.columns; j++) {
        of->unit[j] = 1;
        mrac_workspace_set(of->work, of->direction, of->unit);
        run_at(of, point);
        for (size_t i = 0; i < slopes.rows; i++)
            MRAC_AT(slopes, i, j) = mrac_workspace_output(of->work, 1)[i];
        of->unit[j] = 0;
    }
    if (!of->direction) {
        run_at(of, point);
        mrac_workspace_copy(of->work, 1, slopes.values);
    }
    mrac_workspace_copy(of->work, 0, values);
}

static mrac_matrix columns_of(mrac_scope *scope, mrac_matrix a, size_t first, size_t count) {
    mrac_matrix part = mrac_zeros(scope, a.rows, count);
    for (size_t i = 0; i < a.rows; i++)
        memcpy(&MRAC_AT(part, i, 0), &MRAC_AT(a, i, first), count * sizeof(double));
    return part;
}

/* The derivatives by x and then u of the first `rows` entries. `values` receives every entry. */
static mrac_matrix linearise(mrac_scope *scope, const mrac_trim *trim, function *of,
                             mrac_matrix values, size_t rows) {
    mrac_matrix slopes = mrac_zeros(scope, values.rows, point_length(of->graph));
    evaluate(of, trim->point ? trim->point : MRAC_NEW(scope, double, slopes.columns), values.values,
             slopes);
    slopes.rows = rows;
    return trim->point ? mrac_settled_slopes(scope, trim, slopes) : slopes;
}

/* A hybrid plant is linearised in the mode that it has at the point. */
static void enter_mode(mrac_scope *scope, const mrac_plant_model *model, const double *point) {
    if (model->source.whole)
        mrac_hybrid_settle(scope, model->source.c_plant.context, point);
}

mrac_matrix mrac_plant_linearise(mrac_scope *scope, const mrac_plant_model *model,
                                 const mrac_plant_graph *graph, mrac_value column,
                                 mrac_matrix values) {
    function of = with_slopes(graph, column);
    enter_mode(scope, model, model->trim.point);
    return columns_of(scope, linearise(scope, &model->trim, &of, values, column->rows), 0,
                      graph->states);
}

/* ---- The trim ---- */

static void copy_value(const mrac_plant_graph *graph, mrac_value value, const double *point,
                       double *out) {
    function of = compile(graph, &(mrac_program_output){value}, 1);
    run_at(&of, point);
    mrac_workspace_copy(of.work, 0, out);
}

static double *first_guess(mrac_scope *scope, const mrac_plant_graph *graph) {
    double *point = MRAC_NEW(scope, double, point_length(graph)), *hidden = point + graph->states;
    if (graph->trim_x) {
        copy_value(graph, graph->trim_x, point, point);
        copy_value(graph, graph->trim_u, point, hidden + graph->hidden);
    }
    if (graph->hidden)
        copy_value(graph, mrac_plant_hidden(graph, MRAC_HIDDEN_FIRST), point, hidden);
    return point;
}

/* The name of each entry of a point. */
static const char **name_entries(mrac_scope *scope, const mrac_plant_graph *graph, bool in_model) {
    const mrac_symbols *symbols = graph->views[in_model].own->symbols;
    const char **names = MRAC_NEW(scope, const char *, point_length(graph));
    memcpy(names, symbols->states.items, graph->states * sizeof *names);
    size_t j = graph->states;
    for (size_t k = 0; k < graph->block->state_count; k++)
        for (size_t i = 0; i < mrac_eq_size(graph->block->states[k].input); i++)
            names[j++] = graph->block->states[k].name;
    memcpy(names + j, symbols->inputs.items, graph->inputs * sizeof *names);
    return names;
}

/* Marks as free the entries that x, u or a name such as x2 stands for. Returns whether any is. */
static bool free_by_number(mrac_scope *scope, const char *name, char letter, size_t count,
                           bool *free) {
    bool found = false;
    for (size_t j = 0; j < count && name[0] == letter; j++)
        if (!name[1] || strcmp(name + 1, mrac_format(scope, "%zu", j + 1)) == 0)
            found = free[j] = true;
    return found;
}

static const bool *read_free(mrac_scope *scope, const mrac_plant_graph *graph,
                             mrac_plant_key trim) {
    mrac_plant_key key = mrac_plant_entry(scope, trim, "free");
    mrac_texts given = mrac_plant_texts(scope, key, MRAC_KEY_NAMES);
    const char **names = name_entries(scope, graph, key.in_model);
    size_t length = point_length(graph);
    bool *free = MRAC_NEW(scope, bool, length);
    for (size_t k = 0; k < given.count; k++) {
        const char *name = given.items[k];
        bool found = false;
        for (size_t j = 0; j < length; j++)
            if (strcmp(name, names[j]) == 0)
                found = free[j] = true;
        if (!found && !free_by_number(scope, name, 'x', graph->states, free) &&
            !free_by_number(scope, name, 'u', graph->inputs, free + length - graph->inputs))
            mrac_plant_refuse(scope, key, "'%.100s' is neither a state nor an input; %s", name,
                              mrac_suggest(scope, name, names, length));
    }
    return free;
}

/* The first value of a hidden state that is free was only the guess. */
static void start_at_trim(const mrac_plant_graph *graph, const double *point, const bool *free) {
    size_t j = graph->states;
    for (size_t k = 0; k < graph->block->state_count; k++) {
        mrac_equations_state *state = &graph->block->states[k];
        if (mrac_eq_size(state->input) && free[j])
            state->first.value = mrac_eq_constant(graph->graph, state->input->rows,
                                                  state->input->columns, point + j);
        j += mrac_eq_size(state->input);
    }
}

static void find_trim(mrac_scope *scope, mrac_plant_model *model, function *rates) {
    mrac_plant_graph *graph = model->graph;
    mrac_plant_key key = model->source.trim;
    mrac_dynamics dynamics = {graph->states, graph->hidden, graph->inputs, evaluate, rates};
    const bool *free = key.node ? read_free(scope, graph, key) : NULL;
    mrac_trim *trim = &model->trim;
    trim->point = first_guess(scope, graph);
    for (int pass = model->source.whole ? 0 : 1; pass < 2; pass++) { /* the mode may change */
        enter_mode(scope, model, trim->point);
        *trim = mrac_find_trim(scope, &dynamics, trim->point, free);
    }
    if (trim->moving != SIZE_MAX)
        mrac_plant_refuse(scope, key,
                          "no equilibrium was found: the rate of %s stays at %.3g. List more "
                          "states or inputs under free, or start them from a closer guess",
                          name_entries(scope, graph, false)[trim->moving], trim->rate);
    if (free)
        start_at_trim(graph, trim->point, free);
}

/* The designer's A or B: the one that is given, or else the linearisation, which is checked. */
static mrac_matrix designers(mrac_scope *scope, const mrac_plant_model *model, bool is_B,
                             mrac_matrix linearised) {
    const mrac_plant_graph *graph = model->graph;
    mrac_value given = is_B ? graph->B : graph->A;
    if (given) {
        copy_value(graph, mrac_eq_transpose(graph->graph, given), model->trim.point,
                   linearised.values);
        return linearised;
    }
    if (graph->is_discrete && !isnormal(mrac_matrix_norm(linearised)))
        for (size_t k = 0; k < linearised.rows * linearised.columns; k++)
            linearised.values[k] = is_B; /* see lacks_model */
    mrac_plant_key key = is_B ? model->source.B : model->source.A;
    mrac_texts states = model->source.symbols->states;
    const char *where = graph->trim_x ? "the trim" : "x = 0 and u = 0";
    for (size_t i = 0; i < linearised.rows; i++)
        if (!mrac_all_finite(&MRAC_AT(linearised, i, 0), linearised.columns))
            mrac_plant_refuse(scope, key,
                              "is missing, and the rate of %s has no finite derivative at %s. Give "
                              "the designer's %s here, or a plant.trim elsewhere",
                              states.items[i], where, is_B ? "B" : "A");
    if (is_B && mrac_matrix_norm(linearised) == 0)
        mrac_plant_refuse(
            scope, key, "is missing, and the input has no effect on the rates at %s. %s", where,
            mrac_has_text(states, "u")
                ? "Here u is a state, so call the input u1, or name it in plant.inputs"
                : "Give the designer's B here, or a plant.trim elsewhere");
    return linearised;
}

void mrac_plant_design(mrac_scope *scope, mrac_plant_model *model) {
    const mrac_plant_graph *graph = model->graph;
    size_t n = graph->states;
    const mrac_value parts[] = {graph->F, mrac_plant_hidden(graph, MRAC_HIDDEN_DRIFT)};
    function rates = with_slopes(graph, mrac_eq_stack(graph->graph, parts, 2));
    find_trim(scope, model, &rates);
    mrac_matrix AB =
        linearise(scope, &model->trim, &rates, mrac_zeros(scope, n + graph->hidden, 1), n);
    model->undrawn.A = designers(scope, model, false, columns_of(scope, AB, 0, n));
    model->undrawn.B = designers(scope, model, true, columns_of(scope, AB, n, graph->inputs));
}

/* ---- Linear rows ---- */

/* A solved trim leaves rates of about this share of their terms. */
static const double trim_rounding = 1e-12;

bool mrac_plant_is_linear(const mrac_plant_model *model, mrac_value rate, size_t row) {
    mrac_graph *graph = model->graph->graph;
    mrac_value x = model->graph->x, origin = mrac_eq_filled(graph, x->rows, 1, 0);
    if ((model->graph->next && model->graph->steps[row]) ||
        rate->uses & ~(unsigned)MRAC_USES_STATE || !mrac_eq_is_affine(graph, rate, MRAC_USES_STATE))
        return false;
    const double *slopes = mrac_eq_jacobian(graph, rate, x)->numbers;
    const double *offset = mrac_eq_substitute(graph, rate, &x, &origin, 1)->numbers;
    double terms = 0;
    for (size_t j = 0; slopes && j < x->rows; j++) {
        if (slopes[j] != MRAC_AT(model->undrawn.A, row, j))
            return false;
        terms += fabs(slopes[j] * model->trim.point[j]);
    }
    return slopes && offset && fabs(*offset) <= trim_rounding * terms;
}
