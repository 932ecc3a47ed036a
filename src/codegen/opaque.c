/* The C for what is not equations: the opaque blocks, and the calls of law_functions.h. */
#include "codegen/controller_writer.h"
#include "controller/law/standard_law.h"

/* A digital controller has only two kinds: the features, and a law from a plug-in. */
void mrac_c_write_opaque(mrac_c_controller *c, size_t block) {
    const mrac_component_type *type = c->diagram->blocks[block].opaque;
    if (block == c->design->wiring.law)
        mrac_refuse(c->scope, "adaptation.law",
                    "'%.100s' is a plug-in's law, which cannot be written out as C; write it as "
                    "equations",
                    type->name);
    size_t output = 0;
    while (c->diagram->signals[output].block != block)
        output++;
    if (c->awaited[output])
        mrac_c_line(&c->output, "%s",
                    mrac_c_features(c, mrac_c_wire(c, "x"), mrac_c_wire(c, "Phi")));
    c->awaited[output] = false;
}

/* ---- Projection ---- */

static const char *constant(const mrac_c_controller *c, const char *name, double value) {
    return mrac_c_reals(c->unit->constants, name, &value, 0).name;
}

void mrac_c_write_clip(const mrac_c_controller *c, const mrac_diagram_state *state,
                       mrac_c_text *to) {
    mrac_value weights = state->is.input;
    if (state->keeper)
        mrac_c_line(to, "mrac_clip_columns(%s, %zu, %zu, %s);",
                    mrac_c_place_of(c->writer, weights).name, weights->rows, weights->columns,
                    constant(c, "bound", c->design->adaptation.spec.projection.bound));
}

/* A direction that is not an array, such as Gamma Theta, is worked out where it is used. */
static void project(const mrac_c_controller *c, mrac_value call, mrac_c_place place) {
    mrac_c_graph *writer = c->writer;
    const char *limit = constant(c, "bound", c->design->adaptation.spec.projection.bound);
    const char *margin = constant(c, "margin", c->design->adaptation.spec.projection.margin);
    const char *weights = mrac_c_address(writer, call->operands[0]);
    const char *rate = mrac_c_pointer(c->scope, place);
    size_t rows = call->rows;
    mrac_c_write(writer, call->operands[1], place);
    if (call->operands[2] == call->operands[0]) {
        mrac_c_statement(writer, "(void)mrac_project_columns(%s, %s, %zu, %zu, %s, %s, %s);",
                         weights, weights, rows, call->columns, limit, margin, rate);
        return;
    }
    const char *direction =
        mrac_c_expression(writer, (mrac_c_entry){call->operands[2], {.i = 1}, {.j = 1}});
    mrac_c_statement(writer,
                     "for (size_t j = 0; j < %zu; j++) {\n"
                     "const mrac_real *theta = %s + %zu * j;\n"
                     "mrac_real *rate = %s + %zu * j, along = 0;\n"
                     "mrac_real depth = mrac_projection_depth(theta, %zu, %s, %s);\n"
                     "mrac_real outward = depth > 0 ? mrac_dot(theta, rate, %zu) : 0;\n"
                     "if (!(outward > 0))\n"
                     "    continue;\n"
                     "for (size_t i = 0; i < %zu; i++)\n"
                     "    along += theta[i] * (%s);\n"
                     "for (size_t i = 0; i < %zu; i++)\n"
                     "    rate[i] -= depth * outward / along * (%s);\n"
                     "}",
                     call->columns, weights, rows, rate, rows, rows, limit, margin, rows, rows,
                     direction, rows, direction);
}

/* ---- Concurrent learning ---- */

/* Its members are those of mrac_history, with arrays in place of pointers. */
static void write_history(mrac_c_controller *c, size_t length, size_t inputs) {
    const mrac_concurrent_spec *given =
        &((const mrac_standard_settings *)c->design->law.settings)->concurrent;
    size_t size = given->size;
    const mrac_c_member members[] = {
        {"size_t", "count"},
        {NULL, "features", size * length, "one sample after another"},
        {NULL, "targets", size * inputs},
        {NULL, "distance", size * size, "squared, between the samples' features"},
        {"size_t", "age", size, "the order of their storing"},
        {"size_t", "offers", 0, "how many were ever stored"},
        {NULL, "candidate", size, "squared distances of the sample on offer"},
        {NULL, "difference", length}};
    mrac_c_struct *to =
        mrac_c_variables(c->unit, "history", "The samples that concurrent learning has stored.");
    for (size_t i = 0; i < MRAC_LENGTH(members); i++)
        mrac_c_add_member(to, members[i]);
    c->has_history = true;
    mrac_c_add(&c->definitions, "\ntypedef %s mrac_history;\n", to->type);
    mrac_c_line(&c->start, "history->count = 0;");
    mrac_c_line(&c->update,
                "if (state->tick %% %" PRIu64 " == 0 && wires->learning > 0) {\n"
                "    static const mrac_history_rules rules = {.size = %zu, .length = %zu, "
                ".inputs = %zu, .novelty = %s};\n"
                "    (void)mrac_history_offer(&rules, history, %s, %s);\n"
                "}",
                mrac_c_ticks(c, given->period), size, length, inputs,
                mrac_c_literal(c->unit, given->novelty), mrac_c_wire(c, "Phi_f"),
                mrac_c_wire(c, "y_f"));
}

/* ---- Calls ---- */

static void stored_errors(mrac_c_controller *c, mrac_value call, const char *out) {
    if (!c->has_history)
        write_history(c, call->rows, call->columns);
    mrac_c_statement(c->writer, "mrac_stored_errors(history, %s, %zu, %zu, %s);",
                     mrac_c_address(c->writer, call->operands[0]), call->rows, call->columns, out);
}

/* The shield's model is a constant of the function that calls it. The rollout's arrays are only as
 * long as this model needs. */
static void roll_out(mrac_c_controller *c, mrac_value call, const char *out) {
    const mrac_shield_model *model = call->detail.native->data;
    size_t n = model->states, l = model->inputs;
    mrac_c_struct *to = mrac_c_constants(c->unit, "ROLLOUT", "The shield's model, in radii.");
    mrac_c_add(&c->definitions, "\nenum { MRAC_SHIELD_MOST = %zu }; /* states and inputs */\n",
               n + l);
    mrac_c_text operands = mrac_c_text_new(c->scope);
    for (size_t k = 0; k < call->count; k++)
        mrac_c_add(&operands, "%s, ", mrac_c_address(c->writer, call->operands[k]));
    mrac_c_reals(to, "K", model->K, l * (n + l));
    mrac_c_reals(to, "Lambda", model->Lambda, 2 * l);
    for (size_t k = 0; k < 2; k++) {
        mrac_c_reals(to, k ? "plant_stride" : "plant_tick", model->plant[k], n * (l + n));
        mrac_c_reals(to, k ? "servo_stride" : "servo_tick", model->servo[k], l * MRAC_STEP_COLUMNS);
    }
    mrac_c_statement(c->writer,
                     "static const mrac_shield_model model = {\n"
                     ".states = %zu, .inputs = %zu, .delay = %zu, .strides = %zu, .level = %s,\n"
                     ".K = ROLLOUT.K, .Lambda = ROLLOUT.Lambda,\n"
                     ".plant = {ROLLOUT.plant_tick, ROLLOUT.plant_stride},\n"
                     ".servo = {ROLLOUT.servo_tick, ROLLOUT.servo_stride}\n"
                     "};\n"
                     "mrac_rollout(&model, %s%s);",
                     n, l, model->delay, model->strides, mrac_c_literal(c->unit, model->level),
                     operands.chars, out);
}

void mrac_c_write_call(mrac_c_controller *c, mrac_value call, mrac_c_place place) {
    const mrac_native *native = call->detail.native;
    const char *out = mrac_c_pointer(c->scope, place);
    if (mrac_c_is_projection(call))
        project(c, call, place);
    else if (native == &mrac_features_call)
        mrac_c_statement(c->writer, "%s",
                         mrac_c_features(c, mrac_c_address(c->writer, call->operands[0]), out));
    else if (native == &mrac_stored_errors_call)
        stored_errors(c, call, out);
    else if (strcmp(native->name, MRAC_ROLLOUT) == 0)
        roll_out(c, call, out);
    else
        mrac_refuse(c->scope, "adaptation", "'%.100s' cannot be written out as C", native->name);
}
