/* The public functions that write a scenario's controller as C. */
#include "catalog/catalog.h"
#include "codegen/controller_writer.h"
#include "loop/runner.h"

#include <ctype.h>

enum {
    /* With "_state" and the like, a name stays within the 31 characters of an external identifier
     * that C99 guarantees. */
    LONGEST_NAME = 24,
    /* The test program's table then fits a microcontroller with 1 MB of flash. */
    MOST_RECORDED_NUMBERS = 60000
};

typedef struct {
    mrac_scope scope;
    mrac_generated result;
} generated;

/* A header with the name of a standard one could be included in its place. */
static void check_name(mrac_scope *scope, const char *name) {
    static const char *headers[] = {"float",  "math",  "stdbool", "stddef",
                                    "stdint", "stdio", "string"};
    if (!isalpha((unsigned char)*name) || strlen(name) > LONGEST_NAME ||
        name[mrac_name_length(name)])
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--name '%.100s': must be a letter and then letters, digits or _, and at most %d "
                  "in all",
                  name, LONGEST_NAME);
    if (mrac_has_text_in_any_case((mrac_texts){MRAC_LENGTH(headers), headers}, name))
        mrac_fail(scope, MRAC_BAD_INPUT, "--name %s: C has a header of that name", name);
    if (strncasecmp(name, "mrac_", strlen("mrac_")) == 0)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--name %s: the code's own functions start with mrac_; choose another name",
                  name);
}

/* What the simulated controller read and gave at its first ticks. */
typedef struct {
    const mrac_loop *loop;
    size_t ticks, room;
    size_t width; /* y, r and u */
    double *rows; /* [room, width] */
} recording;

static bool has_stepped_safely(const mrac_digital *digital) {
    return mrac_all_finite(digital->rate, digital->layout.length) &&
           mrac_all_finite(digital->z, digital->layout.length);
}

/* It stops before a tick that is not finite, or whose step is not, since generated code falls back
 * there. A run that is solved again is recorded again. */
static void record_tick(void *observer, const mrac_wires *wires) {
    recording *self = observer;
    const mrac_design *size = &self->loop->design->nominal;
    size_t tick = (size_t)round(wires->t / self->loop->design->controller.period);
    if (tick > self->ticks || tick == self->room)
        return;
    double *row = self->rows + tick * self->width;
    memcpy(row, self->loop->wires.y, size->measurements * sizeof *row);
    memcpy(row + size->measurements, wires->command, size->commands * sizeof *row);
    memcpy(row + size->measurements + size->commands, wires->u, size->inputs * sizeof *row);
    if (tick > 1 && !has_stepped_safely(self->loop->digital))
        self->ticks = tick - 1;
    else
        self->ticks = tick + mrac_all_finite(row, self->width);
}

/* Runs the model, adds the lines of the test's table, and returns how many ticks they are. */
static size_t record_run(mrac_c_text *table, mrac_runner *runner) {
    mrac_scope *scope = table->scope;
    mrac_loop *loop = mrac_runner_loop(runner);
    const mrac_design *size = &loop->design->nominal;
    size_t width = size->measurements + size->commands + size->inputs;
    recording *run = MRAC_KEEP(scope, recording, loop, 0, MOST_RECORDED_NUMBERS / width, width,
                               MRAC_NEW(scope, double, MOST_RECORDED_NUMBERS));
    loop->digital->observe = record_tick;
    loop->digital->observer = run;
    mrac_inner_run(scope, runner, runner->model->info.seed);
    if (run->ticks == 0)
        mrac_refuse(scope, "controller", "gives no finite u at its first tick: %s",
                    runner->record.cause);
    for (size_t k = 0; k < run->ticks * width; k++) {
        size_t i = k % width;
        bool starts_vector = i == size->measurements || i == width - size->inputs;
        const char *before = starts_vector ? "}, {" : ", ";
        mrac_c_add(table, "%s%s%s", i ? before : "    {{",
                   mrac_c_number(scope, run->rows[k], false), i + 1 < width ? "" : "}},\n");
    }
    return run->ticks;
}

static void refuse_command_rates(mrac_scope *scope, const mrac_diagram *diagram) {
    const mrac_diagram_signal *rate = mrac_diagram_signal_named(diagram, "der_command");
    if (rate)
        mrac_eq_refuse_at(scope, rate->asked_at,
                          "this needs der(r), and generated code is given only r. Pass the rate as "
                          "a further command, or filter r, as in tf([1 0], [0.01 1], r)");
}

static void generate(generated *all, const mrac_scenario *scenario, mrac_codegen_options options) {
    mrac_scope *scope = &all->scope;
    const char *name = options.name ? options.name : "controller";
    check_name(scope, name);
    const mrac_loop_model *model =
        (const mrac_loop_model *)mrac_inner_model(scope, scenario, MRAC_SAVE_METRICS);
    scope->root = model->base.scope.root;
    if (model->design.controller.period == 0)
        mrac_refuse(scope, "controller.period",
                    "is missing, and C code needs it. Add controller: {period: 0.01}, say, and "
                    "check the result with mrac run");
    refuse_command_rates(scope, model->design.wiring.diagram);
    mrac_runner *runner = mrac_inner_runner(scope, &model->base);
    mrac_c_controller c = {scope, mrac_c_unit_new(scope, name, options.single_precision),
                           mrac_runner_loop(runner)};
    c.start = c.output = c.update = c.next = c.rate = c.clip = mrac_c_text_new(scope);
    c.definitions = c.recording = mrac_c_text_new(scope);
    all->result.ticks = record_run(&c.recording, runner);
    c.design = c.loop->design;
    c.diagram = c.design->wiring.diagram;
    /* The model has run, so its graph may pass to this scope, in which any failure is reported. */
    c.diagram->graph->scope = scope;
    c.diagram->graph->budget = NULL;
    c.diagram->graph->arithmetic = 0;
    mrac_c_lay_out(&c);
    mrac_c_write_blocks(&c);
    mrac_c_write_files(&c, &model->base.info, options.edits, &all->result);
    all->result.inputs = model->base.info.files;
    all->result.run = &runner->record;
}

mrac_generated *mrac_codegen(const mrac_scenario *scenario, mrac_codegen_options options,
                             mrac_error *error) {
    generated *all = calloc(1, sizeof *all);
    return MRAC_CONSTRUCT(all, error, generate(all, scenario, options)) ? &all->result : NULL;
}

void mrac_generated_free(mrac_generated *code) {
    if (code)
        mrac_object_free((char *)code - offsetof(generated, result));
}
