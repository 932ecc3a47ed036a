#include "plant/plant_model.h"

#include "scenario/maxima.h"

/* The outputs of the program `fixed`. The checks follow them. */
enum { FIXED_A, FIXED_B, FIXED_BC, FIXED_X0, FIXED_MATRICES };

/* A matrix that the plant's rate does not use has x0 in its place. */
static mrac_value fixed_matrix(const mrac_plant_graph *graph, size_t index) {
    const mrac_value matrices[] = {graph->F ? NULL : graph->A, graph->F ? NULL : graph->B,
                                   graph->Bc, graph->x0};
    return matrices[index] ? matrices[index] : graph->x0;
}

static mrac_c_plant read_c_plant(mrac_scope *scope, const mrac_plant_source *source,
                                 mrac_symbols *symbols) {
    const mrac_plant_type *type = source->type;
    if (!type)
        return (mrac_c_plant){0};
    size_t n = type->states, inputs = type->inputs;
    mrac_c_plant plant = {mrac_allocate_small(scope, type->settings_size),
                          .A = mrac_zeros(scope, n, n),
                          .B = mrac_zeros(scope, n, inputs),
                          .Bc = mrac_zeros(scope, n, type->commands),
                          .effectiveness = mrac_zeros(scope, inputs, 1),
                          .x0 = mrac_zeros(scope, n, 1)};
    if (type->hybrid) {
        const mrac_hybrid *hybrid = plant.context = mrac_hybrid_new(scope, source, symbols);
        if (!source->trim.node) /* or else x0 is a deviation from that */
            memcpy(plant.x0.values, hybrid->x0, n * sizeof(double));
    } else {
        const mrac_node *given = mrac_given(scope, "plant.parameters");
        mrac_read_map(scope, symbols, given ? given : &(mrac_node){.kind = MRAC_MAP},
                      "plant.parameters", type->keys, plant.settings);
    }
    for (size_t i = 0; i < inputs; i++)
        plant.effectiveness.values[i] = 1;
    if (type->arrays)
        type->arrays(plant.settings,
                     &(mrac_plant_arrays){plant.A.values, plant.B.values, plant.Bc.values,
                                          plant.effectiveness.values, plant.x0.values});
    const mrac_matrix all[] = {plant.A, plant.B, plant.Bc, plant.x0};
    for (size_t i = 0; i < MRAC_LENGTH(all); i++)
        if (!mrac_all_finite(all[i].values, all[i].rows * all[i].columns))
            mrac_refuse(scope, "plant.parameters",
                        "these give the model a value that is not finite");
    if (!type->hybrid)
        plant.context = mrac_keep(scope, &plant, sizeof plant);
    return plant;
}

/* ---- Once for a case ---- */

static const mrac_program *compile_fixed(mrac_scope *scope, const mrac_plant_graph *graph) {
    mrac_program_output *outputs = NULL;
    size_t count = 0;
    while (count < FIXED_MATRICES)
        MRAC_APPEND(scope, outputs, count, (mrac_program_output){fixed_matrix(graph, count)});
    MRAC_EACH_ITEM (const mrac_value_check, check, graph->parameters->checks)
        MRAC_APPEND(scope, outputs, count, (mrac_program_output){check->value});
    return count > FIXED_MATRICES ? mrac_program_new(graph->graph, outputs, count) : NULL;
}

/* `second` may be NULL. */
static const mrac_program *compile(const mrac_plant_graph *graph, mrac_value first,
                                   mrac_value second) {
    return mrac_program_new(graph->graph, (mrac_program_output[]){{first}, {second}},
                            second ? 2 : 1);
}

static mrac_expressions compile_column(const mrac_plant_graph *graph, mrac_value column) {
    mrac_expressions list = {column->rows,      graph->states,
                             (int)column->uses, .constants = (double *)column->numbers,
                             .t = graph->t,     .x = graph->x};
    list.program = column->numbers ? NULL : compile(graph, column, NULL);
    list.cornered = list.program && list.program->calls_c;
    return list;
}

static void compile_terms(const mrac_plant_graph *graph, mrac_plant *plant) {
    const mrac_plant_source *source = graph->source;
    const mrac_plant_type *type = source->type ? source->type : &(mrac_plant_type){0};
    plant->effectiveness = compile_column(graph, graph->effectiveness);
    plant->f =
        (mrac_plant_term){graph->inputs, compile_column(graph, graph->f),
                          source->f.node ? NULL : type->f, .path = mrac_plant_path(source->f)};
    plant->d =
        (mrac_plant_term){graph->states, compile_column(graph, graph->d),
                          source->d.node ? NULL : type->d, .path = mrac_plant_path(source->d)};
    unsigned uses = graph->f->uses | graph->d->uses | graph->effectiveness->uses;
    plant->time_varying = type->time_varying || uses & MRAC_USES_TIME;
    plant->cornered = plant->f.function || plant->d.function || plant->f.expressions.cornered ||
                      plant->d.expressions.cornered;
}

static void put_trim(const mrac_plant_model *model, mrac_plant_graph *graph) {
    double *x = model->trim.point, *u = x + graph->states + graph->hidden;
    if (!graph->trim_x)
        return;
    graph->trim_x = mrac_eq_matrix(graph->graph, (mrac_matrix){graph->states, 1, x});
    graph->trim_u = mrac_eq_matrix(graph->graph, (mrac_matrix){graph->inputs, 1, u});
}

static mrac_value hidden_in_loop(const mrac_plant_graph *graph, mrac_hidden_part part) {
    return mrac_plant_in_loop(graph, mrac_plant_hidden(graph, part));
}

/* The rate of x in the loop, or its next value, without Bc r. */
static mrac_value with_d(const mrac_plant_graph *graph, mrac_value change) {
    return change ? mrac_eq_add(graph->graph, mrac_plant_in_loop(graph, change), graph->d) : NULL;
}

/* Returns the rate of x. */
static mrac_value compile_general(mrac_scope *scope, mrac_plant_model *model, mrac_plant *plant) {
    mrac_plant_graph *graph = model->graph;
    mrac_plant_design(scope, model);
    put_trim(model, graph);
    mrac_value rate = with_d(graph, graph->F);
    model->rate =
        compile(graph, rate, graph->hidden ? hidden_in_loop(graph, MRAC_HIDDEN_RATE) : NULL);
    if (graph->hidden || graph->next) {
        model->first_values = compile(graph, hidden_in_loop(graph, MRAC_HIDDEN_FIRST),
                                      mrac_plant_hidden(graph, MRAC_HIDDEN_DELAY));
        model->next_values =
            compile(graph, hidden_in_loop(graph, MRAC_HIDDEN_NEXT), with_d(graph, graph->next));
    }
    plant->form = &mrac_general_plant;
    plant->remembers = graph->remembers;
    plant->lacks_model = graph->is_discrete && !(graph->A && graph->B);
    plant->trim_x = graph->trim_x ? graph->trim_x->numbers : NULL;
    plant->trim_u = graph->trim_u ? graph->trim_u->numbers : NULL;
    plant->time_varying |= mrac_program_input(model->rate, graph->t) != MRAC_NO_STEP;
    plant->cornered |= model->rate->calls_c;
    return rate;
}

mrac_plant mrac_plant_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog) {
    mrac_plant_model *model =
        MRAC_KEEP(scope, mrac_plant_model, mrac_plant_source_read(scope, catalog));
    mrac_plant_source *source = &model->source;
    if (source->type && source->type->hybrid)
        mrac_hybrid_choose(scope, source);
    source->symbols = symbols;
    source->c_plant = read_c_plant(scope, source, symbols);
    const mrac_plant_graph *graph = model->graph = mrac_plant_graph_build(scope, source);
    bool *linear = MRAC_NEW(scope, bool, graph->states);
    mrac_plant *plant = &model->undrawn;
    *plant = (mrac_plant){&mrac_matched_plant, model, graph->states, graph->inputs,
                          .linear_rows = linear};
    model->fixed = compile_fixed(scope, graph);
    compile_terms(graph, plant);
    mrac_value rate = graph->F ? compile_general(scope, model, plant) : NULL;
    for (size_t i = 0; i < graph->states; i++)
        linear[i] = rate ? mrac_plant_is_linear(model, mrac_eq_entry(graph->graph, rate, i), i)
                         : mrac_eq_is_number(mrac_eq_entry(graph->graph, graph->d, i), 0) &&
                               !plant->d.function;
    return mrac_plant_draw(scope, plant, symbols);
}

mrac_plant_graph *mrac_plant_graph_new(mrac_scope *scope, const mrac_plant *plant) {
    mrac_plant_graph *graph = mrac_plant_graph_build(scope, &plant->model->source);
    if (graph->F) {
        put_trim(plant->model, graph);
        graph->A = mrac_eq_matrix(graph->graph, plant->A);
        graph->B = mrac_eq_matrix(graph->graph, plant->B);
    }
    return graph;
}

/* ---- For each draw ---- */

mrac_workspace *mrac_plant_workspace(mrac_scope *scope, const mrac_plant_graph *graph,
                                     const mrac_program *program, mrac_symbols *symbols) {
    if (!program)
        return NULL;
    mrac_workspace *work = mrac_workspace_new(scope, program, NULL);
    mrac_dispersed_set(scope, graph->scenario, symbols, work);
    mrac_workspace_start(work, 0);
    return work;
}

/* Evaluating a parameter refuses one that this draw leaves without a finite value. Returns the
 * workspace of `fixed`, once it has run. */
static mrac_workspace *check_draw(mrac_scope *scope, const mrac_plant_model *model,
                                  mrac_symbols *symbols) {
    const mrac_value *used = model->graph->scenario->values;
    for (size_t i = 0; used && i < symbols->count; i++)
        if (used[i] && !used[i]->numbers)
            mrac_parameter_value(scope, symbols, i);
    mrac_workspace *work = mrac_plant_workspace(scope, model->graph, model->fixed, symbols);
    if (!work)
        return NULL;
    mrac_workspace_run(work, 0);
    size_t output = FIXED_MATRICES;
    MRAC_EACH_ITEM (const mrac_value_check, check, model->graph->parameters->checks)
        mrac_check_numbers(scope, check, mrac_workspace_output(work, output++));
    return work;
}

static void draw_matrices(mrac_scope *scope, mrac_plant *plant, const mrac_workspace *fixed,
                          const mrac_c_plant *c_plant) {
    const mrac_plant_graph *graph = plant->model->graph;
    const mrac_plant_source *source = graph->source;
    const mrac_plant_key keys[] = {source->A, source->B, source->Bc, source->x0};
    mrac_matrix drawn[] = {c_plant->A, c_plant->B, c_plant->Bc, c_plant->x0};
    for (size_t i = 0; i < FIXED_MATRICES; i++) {
        mrac_value value = fixed_matrix(graph, i);
        const double *numbers = fixed ? mrac_workspace_output(fixed, i) : value->numbers;
        if (keys[i].node || !source->type)
            drawn[i] = mrac_transpose(
                scope, (mrac_matrix){value->columns, value->rows, (double *)numbers});
    }
    plant->A = graph->F ? plant->A : drawn[FIXED_A];
    plant->B = graph->F ? plant->B : drawn[FIXED_B];
    plant->Bc = graph->Bc ? drawn[FIXED_BC] : (mrac_matrix){0};
    plant->x0 = drawn[FIXED_X0].values;
    double size = mrac_matrix_norm(drawn[FIXED_X0]);
    if (size != 0 && (size < 1e-90 || size > 1e90))
        mrac_refuse(scope, "plant.x0",
                    "must be zero or have a norm from 1e-90 to 1e90; choose other units");
}

static void draw_column(mrac_scope *scope, const mrac_plant_graph *graph, mrac_expressions *list,
                        mrac_symbols *symbols) {
    mrac_workspace *work = mrac_plant_workspace(scope, graph, list->program, symbols);
    if (!work)
        return;
    mrac_workspace_run(work, 0);
    list->constants = mrac_copy_numbers(scope, mrac_workspace_output(work, 0), list->count);
    list->work = list->uses ? work : NULL;
    list->program = list->uses ? list->program : NULL;
}

mrac_plant mrac_plant_draw(mrac_scope *scope, const mrac_plant *nominal, mrac_symbols *symbols) {
    const mrac_plant_model *model = nominal->model;
    const mrac_plant_graph *graph = model->graph;
    mrac_plant plant = model->undrawn;
    mrac_c_plant c_plant = read_c_plant(scope, &model->source, symbols);
    plant.f.settings = plant.d.settings = c_plant.settings;
    plant.context = c_plant.context;
    symbols->states = model->source.symbols->states;
    draw_matrices(scope, &plant, check_draw(scope, model, symbols), &c_plant);
    draw_column(scope, graph, &plant.effectiveness, symbols);
    draw_column(scope, graph, &plant.f.expressions, symbols);
    draw_column(scope, graph, &plant.d.expressions, symbols);
    if (model->source.type && !model->source.effectiveness.node)
        plant.effectiveness.constants = c_plant.effectiveness.values;
    plant.rate = mrac_plant_workspace(scope, graph, model->rate, symbols);
    plant.first_values = mrac_plant_workspace(scope, graph, model->first_values, symbols);
    plant.next_values = mrac_plant_workspace(scope, graph, model->next_values, symbols);
    plant.hidden = graph->hidden ? MRAC_NEW(scope, double, graph->hidden) : NULL;
    mrac_plant_start_hidden(&plant, symbols->seed);
    return plant;
}

void mrac_plant_term_evaluate(const mrac_plant_term *term, double t, const double *x, double *out) {
    if (term->expressions.uses && !term->function) {
        mrac_evaluate(&term->expressions, t, x, out);
        return;
    }
    for (size_t i = 0; i < term->count; i++)
        out[i] = term->expressions.constants[i];
    if (term->function)
        term->function(term->settings, t, x, out);
}

bool mrac_plant_term_is_zero(const mrac_plant_term *term) {
    const mrac_expressions *list = &term->expressions;
    return !term->function && !list->uses &&
           mrac_dot(list->constants, list->constants, list->count) == 0;
}

const char *mrac_plant_nonfinite_term(const mrac_plant *plant, const mrac_wires *wires) {
    double values[MRAC_MAX_STATES];
    mrac_evaluate(&plant->effectiveness, wires->t, NULL, values);
    if (!mrac_all_finite(values, plant->inputs))
        return "plant.effectiveness";
    mrac_plant_term_evaluate(&plant->f, wires->t, wires->x, values);
    if (!mrac_all_finite(values, plant->inputs))
        return plant->f.path;
    mrac_plant_term_evaluate(&plant->d, wires->t, wires->x, values);
    return mrac_all_finite(values, plant->states) ? NULL : plant->d.path;
}
