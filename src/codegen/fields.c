/* Works out the fields of the templates in runtime/, and fills them in. */
#include "analysis/definitions.h"
#include "base/random.h"
#include "codegen/controller_writer.h"
#include "controller/law/law_graph.h"
#include "plant/plant_model.h"

/* ---- What the controller is ---- */

/* The entry of y that is an integrator's is not read. */
static bool is_integrated(const mrac_c_controller *c, size_t measurement) {
    const mrac_integrators *own = &c->design->integrators;
    for (size_t k = 0; k < own->count; k++)
        if (own->measured_at[own->states[k]] == measurement)
            return true;
    return false;
}

/* A name, with the scenario's unit for it, or else for the whole vector, if there is one. */
static const char *label(const mrac_c_controller *c, const char *name, const char *vector) {
    const char *shown = mrac_c_comment(c->scope, name),
               *unit = mrac_definition_text(c->scope->root, "units", name);
    unit = unit ? unit : mrac_definition_text(c->scope->root, "units", vector);
    return unit ? mrac_format(c->scope, "%s, in %s", shown, mrac_c_comment(c->scope, unit)) : shown;
}

static const char *measurement_label(const mrac_c_controller *c, size_t index) {
    const mrac_loop_design *design = c->design;
    const mrac_node *output = mrac_node_find(c->scope->root, "sensor.output");
    if (design->measures_state && index < design->nominal.states)
        return label(c, design->symbols->states.items[index], "y");
    if (output->kind == MRAC_SCALAR)
        return design->nominal.measurements == 1
                   ? label(c, output->text, "y")
                   : mrac_format(c->scope, "entry %zu of %s", index + 1,
                                 label(c, output->text, "y"));
    const mrac_node *entry =
        mrac_node_find(c->scope->root, mrac_path_item(c->scope, "sensor.output", index));
    return output->count == design->nominal.measurements && entry->kind == MRAC_SCALAR
               ? label(c, entry->text, "y")
               : mrac_format(c->scope, "entry %zu of sensor.output", index + 1);
}

/* The text is printable ASCII. */
static const char *xml_attribute(mrac_scope *scope, const char *text) {
    mrac_c_text safe = mrac_c_text_new(scope);
    for (; *text; text++)
        mrac_c_add(&safe, strchr("\"&<>", *text) ? "&#%d;" : "%c", *text);
    return safe.chars;
}

/* The entries of y, r and u, for the header and for the FMU. */
typedef struct {
    mrac_c_text comment, variables, unknowns;
    size_t count;
} signal_lists;

/* The variables are numbered as in runtime/fmu.c.in, but the list of outputs counts from 1. */
static void list_signal(signal_lists *to, char vector, size_t index, const char *label) {
    mrac_c_add(&to->comment, " *     %c[%zu]  %s\n", vector, index, label);
    mrac_c_line(&to->variables,
                "<ScalarVariable name=\"%c[%zu]\" valueReference=\"%zu\" description=\"%s\" "
                "causality=%s</ScalarVariable>",
                vector, index + 1, to->count++, xml_attribute(to->comment.scope, label),
                vector == 'u' ? "\"output\"><Real/>" : "\"input\"><Real start=\"0\"/>");
    if (vector == 'u')
        mrac_c_add(&to->unknowns, "<Unknown index=\"%zu\"/>", to->count);
}

static signal_lists list_signals(const mrac_c_controller *c) {
    static const char unread[] = " (not read, since the controller integrates it)";
    mrac_c_text empty = mrac_c_text_new(c->scope);
    signal_lists lists = {empty, empty, empty};
    for (size_t i = 0; i < c->design->nominal.measurements; i++)
        list_signal(&lists, 'y', i,
                    mrac_format(c->scope, "%s%s", measurement_label(c, i),
                                is_integrated(c, i) ? unread : ""));
    for (size_t i = 0; i < c->design->nominal.commands; i++)
        list_signal(&lists, 'r', i, label(c, mrac_format(c->scope, "r%zu", i + 1), "r"));
    for (size_t i = 0; i < c->design->nominal.inputs; i++)
        list_signal(&lists, 'u', i, label(c, c->design->symbols->inputs.items[i], "u"));
    return lists;
}

static const char *list_trim(const mrac_c_controller *c) {
    const mrac_plant_model *plant = c->design->environment.plant.model;
    const mrac_symbols *symbols = c->design->symbols;
    mrac_texts names = mrac_both_texts(c->scope, symbols->states, symbols->inputs);
    mrac_c_text text = mrac_c_text_new(c->scope);
    for (size_t i = 0; plant->graph->trim_x && i < names.count; i++) {
        size_t at = i < c->design->nominal.states ? i : i + plant->graph->hidden;
        mrac_c_add(&text, " *     %s = %s\n", mrac_c_comment(c->scope, names.items[i]),
                   mrac_c_number(c->scope, plant->trim.point[at], false));
    }
    return text.chars;
}

static const char *list_edits(mrac_scope *scope, mrac_texts edits) {
    mrac_c_text text = mrac_c_text_new(scope);
    for (size_t i = 0; i < edits.count; i++)
        mrac_c_add(&text, " *     With      %s\n", mrac_c_comment(scope, edits.items[i]));
    return text.chars;
}

static const char *law_name(const mrac_part *law) {
    if (law->type != &mrac_equation_law)
        return law->type->name;
    const char *name = ((const mrac_law_graph *)law->settings)->text.name;
    return name ? name : "adaptation.equations";
}

/* ---- The step, which follows loop/system/digital.c ---- */

/* It is the last of the unit's structs, and holds all the others. */
static const mrac_c_struct *declare_state(const mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_c_struct *z = unit->z;
    bool is_euler = c->design->controller.method == MRAC_EULER;
    const char *lost = unit->single_precision ? "what rounding kept out of z, per second" : NULL;
    const mrac_c_member members[] = {
        {"uint64_t", "tick", 0, "the steps taken"},
        {"uint64_t", "skipped", 0, "the calls whose y or r was not finite"},
        {"uint64_t", "fallbacks", 0, "the steps that the baseline took, as the law failed"},
        {"uint64_t", "restarts", 0, "the times that the limiter has restarted the law"},
        {"bool", "is_frozen", 0, "learning is switched off"},
        {"bool", "is_running", 0, "otherwise the law starts afresh at the next step"},
        {"bool", "is_on_baseline", 0, "the latest step fell back"},
        {NULL, "u", c->design->nominal.inputs, "the latest output"},
        {z->type, "dz", 0, is_euler && lost ? lost : "the rates of z", .nested = z, .rank = 1},
        {z->type, "z_start", 0, "z before a Runge-Kutta step", .nested = z, .rank = 1},
        {z->type, "mean", 0, lost ? lost : "the mean rate of its stages", .nested = z, .rank = 1}};
    mrac_c_struct *state = mrac_c_variables(
        unit, "state", "All of the controller's memory. It may be read, and copied.");
    for (size_t i = 0; i < MRAC_LENGTH(members) - (is_euler ? 2 : 0); i++)
        mrac_c_add_member(state, members[i]);
    for (const mrac_c_struct *each = unit->structs; each != state; each = each->next)
        if (each->type && each->count)
            mrac_c_add_member(state, (mrac_c_member){each->type, each->name, .nested = each});
    if (c->kept)
        mrac_c_variable(state, "before", c->kept, "the start of z, as it was before this tick");
    return state;
}

/* The entries of z up to the last that has a rate. Any other among them has the rate 0. */
static size_t integrated_entries(const mrac_c_controller *c) {
    size_t entries = 0, most = 0;
    for (size_t i = 0; i < c->unit->z->count; i++) {
        const mrac_c_member *member = &c->unit->z->members[i];
        entries += member->count;
        MRAC_C_EACH_STATE (own, c)
            if (own->is.rate.value && strcmp(mrac_c_state_name(c, own), member->name) == 0)
                most = entries;
    }
    return most;
}

/* The very time that the simulation has, if an equation reads it. That takes a division. */
static const char *time_of_tick(const mrac_c_controller *c) {
    mrac_period exact = mrac_period_of(c->design->controller.period);
    if (!mrac_c_names(c->unit->functions.chars, mrac_c_wire(c, "t")))
        return "";
    return mrac_format(c->scope, "(mrac_real)state->tick * %s / %s",
                       mrac_c_literal(c->unit, exact.seconds),
                       mrac_c_literal(c->unit, exact.ticks));
}

/* The simulation takes two times as equal if they are within its resolution. */
static const char *learning_at_tick(const mrac_c_controller *c) {
    double period = c->design->controller.period, freeze = c->design->adaptation.spec.freeze_at;
    double ticks = ceil((freeze - c->design->clock.resolution) / period);
    if (ticks <= 0)
        return "0";
    if (isinf(freeze))
        return "!state->is_frozen";
    return mrac_format(c->scope, "!state->is_frozen && state->tick < %" PRIu64,
                       mrac_c_ticks(c, ticks * period));
}

/* A test of each run of entries of y that are read. */
static const char *checks_of_y(const mrac_c_controller *c) {
    mrac_c_text text = mrac_c_text_new(c->scope);
    for (size_t i = 0, first = 0, count = c->design->nominal.measurements; i <= count; i++) {
        if (i < count && !is_integrated(c, i))
            continue;
        if (i > first)
            mrac_c_add(&text, " && mrac_all_finite(%s, %zu)",
                       mrac_c_pointer(c->scope, (mrac_c_place){"y", count, first}), i - first);
        first = i + 1;
    }
    return text.chars;
}

static const char *square_of(const mrac_c_controller *c, const char *signal) {
    bool is_scalar = mrac_eq_is_scalar(mrac_diagram_signal_named(c->diagram, signal)->input);
    return mrac_format(c->scope,
                       is_scalar ? "mrac_square(%1$s[0])" : "mrac_dot(%1$s, %1$s, LENGTH(%1$s))",
                       mrac_c_wire(c, signal));
}

/* ---- The files ---- */

static const char *whole(const mrac_c_controller *c, uint64_t number) {
    return mrac_format(c->scope, "%" PRIu64, number);
}

void mrac_c_write_files(mrac_c_controller *c, const mrac_model_info *model, mrac_texts edits,
                        mrac_generated *code) {
    mrac_scope *scope = c->scope;
    const mrac_c_unit *unit = c->unit;
    const mrac_loop_design *design = c->design;
    bool single = unit->single_precision, is_euler = design->controller.method == MRAC_EULER;
    const char *name = unit->prefix, *title = mrac_c_comment(scope, model->name);
    signal_lists signals = list_signals(c);
    code->state_bytes = mrac_c_bytes(declare_state(c));
    /* The sum of the rates starts from 0, or in single precision from what rounding has lost. */
    if (single || !is_euler)
        mrac_c_line(single ? &c->start : &c->clip, "memset(&state->%1$s, 0, sizeof state->%1$s);",
                    is_euler ? "dz" : "mean");
    mrac_c_field fields[] = {
        {"guid"},
        {"name", name},
        {"NAME", mrac_c_upper(scope, name)},
        {"version", MRAC_VERSION},
        {"title", title},
        {"xmltitle", xml_attribute(scope, title)},
        {"file", mrac_c_comment(scope, basename(scope->root->text))},
        {"edits", list_edits(scope, edits)},
        {"seed", whole(c, c->loop->draw->seed)},
        {"law", mrac_c_comment(scope, law_name(&design->law))},
        {"trim", list_trim(c)},
        {"signals", signals.comment.chars},
        {"variables", signals.variables.chars},
        {"unknowns", signals.unknowns.chars},
        {"reals", whole(c, signals.count)},
        {"measurements", whole(c, design->nominal.measurements)},
        {"commands", whole(c, design->nominal.commands)},
        {"inputs", whole(c, design->nominal.inputs)},
        {"seconds", mrac_c_number(scope, design->controller.period, false)},
        {"period", mrac_c_literal(unit, design->controller.period)},
        {"real", single ? "float" : "double"},
        {"libm", single ? "name##f" : "name"},
        {"limits", single ? "FLT" : "DBL"},
        {"single", whole(c, single)},
        {"euler", whole(c, is_euler)},
        {"freezes", whole(c, c->can_stop_learning)},
        {"waits", whole(c, strstr(c->start.chars, "state->tick == 0") != NULL)},
        {"bytes", whole(c, code->state_bytes)},
        {"kept", whole(c, c->kept)},
        {"integrated", whole(c, integrated_entries(c))},
        {"structs", mrac_c_declare(unit, false)},
        {"constants", mrac_c_declare(unit, true)},
        {"definitions", c->definitions.chars},
        {"functions", unit->functions.chars},
        {"start", c->start.chars},
        {"outputs", c->output.chars},
        {"updates", c->update.chars},
        {"next", c->next.chars},
        {"rates", c->rate.chars},
        {"clip", c->clip.chars},
        {"time", time_of_tick(c)},
        {"learning", learning_at_tick(c)},
        {"checks", checks_of_y(c)},
        {"measurement", mrac_c_wire(c, "measurement")},
        {"ysquare", square_of(c, "y")},
        {"rsquare", square_of(c, "command")},
        {"r", mrac_c_wire(c, "command")},
        {"u", mrac_c_wire(c, "u")},
        {"linear", mrac_c_wire(c, "u_linear")},
        {"restart", mrac_c_wire(c, "restart")},
        {"recording", c->recording.chars}};
    const char *header = mrac_c_wrap(scope, mrac_c_fill(scope, "controller.h.in", fields));
    const char *source = mrac_c_source_file(unit, fields);
    const char *test = mrac_c_wrap(scope, mrac_c_fill(scope, "test.c.in", fields));
    fields[0].text = mrac_format(scope, "%016" PRIx64, mrac_stream(mrac_stream(0, header), source));
    code->files[0] = (mrac_generated_file){mrac_format(scope, "%s.h", name), header};
    code->files[1] = (mrac_generated_file){mrac_format(scope, "%s.c", name), source};
    code->files[2] = (mrac_generated_file){mrac_format(scope, "%s_test.c", name), test};
    code->fmu_source = (mrac_generated_file){mrac_format(scope, "%s_fmu.c", name),
                                             mrac_c_fill(scope, "fmu.c.in", fields)};
    code->fmu_description = (mrac_generated_file){
        "modelDescription.xml", mrac_c_fill(scope, "modelDescription.xml.in", fields)};
}
