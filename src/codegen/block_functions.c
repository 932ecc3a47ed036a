/* Writes each block of equations as up to three functions: its first values, its outputs and its
 * rates. The timed updates of all the blocks are written together. */
#include "base/random.h"
#include "codegen/controller_writer.h"
#include "controller/law/law_graph.h"

static void begin(const mrac_c_controller *c, size_t block, const char *suffix,
                  const char *subject) {
    const mrac_diagram_block *own = &c->diagram->blocks[block];
    c->writer->block = &c->writer->blocks[block];
    c->writer->function =
        (mrac_c_draft){mrac_format(c->scope, "%s_%s", own->name, suffix),
                       mrac_format(c->scope, "%s: %s.", own->help, subject), "", ""};
}

/* Writes the function and adds its call to a stage, unless it has no statement. */
static void end(const mrac_c_controller *c, mrac_c_text *stage) {
    if (mrac_c_write_function(c->writer))
        mrac_c_line(stage, "%s(state);", c->writer->function.name);
}

static void assign(const mrac_c_controller *c, mrac_c_place place, mrac_equation equation,
                   const char *prefix, const char *name) {
    mrac_c_draft *function = &c->writer->function;
    MRAC_APPEND(c->scope, function->assignments, function->count,
                (mrac_c_assignment){place, equation, mrac_format(c->scope, "%s%s", prefix, name)});
}

/* A compiler makes less code of an assignment than of memcpy. */
static const char *copy(const mrac_c_controller *c, mrac_c_place to, const char *from) {
    return mrac_format(c->scope,
                       to.length == 1 ? "%1$s[0] = %2$s[0];" : "memcpy(%1$s, %2$s, sizeof %1$s);",
                       to.name, from);
}

/* They may read the outputs of the blocks before, or else any output, from the states as they then
 * are. Those that only the first tick sets start as 0. */
static void write_first_values(mrac_c_controller *c, size_t block, bool restarting) {
    bool reads_signals = false, reads_ahead = false;
    begin(c, block, restarting ? "restart" : "start", "the first values");
    MRAC_C_EACH_STATE (own, c) {
        mrac_value first = own->is.first.value;
        if (own->block != block || own->restarts != restarting ||
            (!restarting && mrac_eq_is_all(first, 0)))
            continue;
        assign(c, mrac_c_place_of(c->writer, own->is.input), own->is.first, "first_", own->is.name);
        reads_signals |= !first->numbers;
        reads_ahead |= mrac_c_must_wait(c, first);
    }
    if (!mrac_c_write_function(c->writer))
        return;
    if (reads_ahead)
        mrac_c_line(&c->start, "compute_outputs(state);");
    else if (reads_signals)
        mrac_c_add(&c->start, "%s", c->output.chars + c->outputs_in_start);
    if (reads_signals)
        c->outputs_in_start = c->output.length;
    mrac_c_line(&c->start, "%s%s(state);",
                restarting ? "" : "if (state->tick == 0 && !state->is_on_baseline)\n    ",
                c->writer->function.name);
}

/* Writes those of a block's outputs that need not wait for another signal, and returns whether
 * there were any. A function that comes `late` is named after its first signal. */
static bool write_outputs(mrac_c_controller *c, size_t block, bool late) {
    const mrac_diagram_signal *u0 = mrac_diagram_signal_named(c->diagram, "u0");
    mrac_c_draft *function = &c->writer->function;
    bool gives_u0 = false;
    begin(c, block, "output", late ? "the outputs that wait for a later block" : "the outputs");
    function->lasts = true;
    for (size_t i = 0; i < c->diagram->signal_count; i++) {
        const mrac_diagram_signal *own = &c->diagram->signals[i];
        if (own->block != block || !c->awaited[i] || mrac_c_must_wait(c, own->value))
            continue;
        mrac_text_place line =
            mrac_equations_definition(c->writer->block->equations, own->name).place;
        assign(c, mrac_c_place_of(c->writer, own->input), (mrac_equation){own->value, line}, "",
               own->name);
        c->awaited[i] = false;
        gives_u0 |= own == u0;
    }
    if (!function->count)
        return false;
    if (late)
        function->name =
            mrac_format(c->scope, "%s_%s", function->name, function->assignments[0].name);
    end(c, &c->output);
    if (gives_u0)
        mrac_c_line(&c->output, "if (state->is_on_baseline)\n    %s",
                    copy(c, mrac_c_place_of(c->writer, u0->input), mrac_c_wire(c, "u_linear")));
    return true;
}

/* Two blocks may read each other's outputs, as the command limiter and `reference: baseline` do. So
 * after each block come the outputs of those before it that have waited for it. */
static void write_outputs_up_to(mrac_c_controller *c, size_t last) {
    write_outputs(c, last, false);
    for (size_t b = 0; b <= last;)
        b = write_outputs(c, b, true) ? 0 : b + 1;
}

/* An opaque block may read any signal of the blocks before it, and a rate any signal at all. */
static void require_outputs_before(const mrac_c_controller *c, size_t block) {
    for (size_t i = 0; i < c->diagram->signal_count; i++)
        if (c->awaited[i] && c->diagram->signals[i].block < block)
            mrac_fail(c->scope, MRAC_FAILURE,
                      "the controller's signal %s is read before it is known",
                      c->diagram->signals[i].name);
}

/* In single precision, an Euler step leaves in dz what rounding lost, and the rate is added. */
static void write_rates(mrac_c_controller *c, size_t block) {
    bool adds = c->unit->single_precision && c->design->controller.method == MRAC_EULER;
    begin(c, block, "rates", "the rates");
    MRAC_C_EACH_STATE (own, c) {
        if (own->block != block || !own->is.rate.value)
            continue;
        mrac_c_place dz = {mrac_format(c->scope, "dz->%s", mrac_c_state_name(c, own)),
                           mrac_eq_size(own->is.input), .adds = adds};
        assign(c, dz, own->is.rate, "d", own->is.name);
        mrac_c_write_clip(c, own, &c->clip);
    }
    end(c, &c->rate);
}

/* ---- Updates ---- */

/* In ticks; 0 for a difference equation, and for a state without an update. */
static uint64_t period_of(const mrac_c_controller *c, const mrac_diagram_state *own) {
    return own->is.update.value ? mrac_c_ticks(c, own->is.period) : 0;
}

static uint64_t next_period(const mrac_c_controller *c, uint64_t after) {
    uint64_t least = 0;
    MRAC_C_EACH_STATE (own, c) {
        uint64_t ticks = period_of(c, own);
        least = ticks > after && (!least || ticks < least) ? ticks : least;
    }
    return least;
}

/* Writes the function that computes a block's updates with one period, and adds the lines that call
 * it and that apply them. */
static void write_next_values(mrac_c_controller *c, size_t block, uint64_t ticks,
                              mrac_c_text *calls, mrac_c_text *copies) {
    if (ticks)
        begin(c, block, mrac_format(c->scope, "next_every_%" PRIu64, ticks),
              "the next values of the states that have this period, in ticks");
    else
        begin(c, block, "next_values", "the difference equations");
    MRAC_C_EACH_STATE (own, c) {
        if (own->block != block || !own->is.update.value || period_of(c, own) != ticks)
            continue;
        mrac_c_place z = mrac_c_place_of(c->writer, own->is.input);
        mrac_c_place next =
            mrac_c_variable(c->unit->next, mrac_c_state_name(c, own), z.length, NULL);
        assign(c, next, own->is.update, "next_", own->is.name);
        mrac_c_line(copies, "%s", copy(c, z, next.name));
        mrac_c_write_clip(c, own, copies);
    }
    end(c, calls);
}

static void write_updates(mrac_c_controller *c) {
    mrac_c_text applying = mrac_c_text_new(c->scope);
    const char *any = NULL;
    for (uint64_t ticks = next_period(c, 0); ticks; ticks = next_period(c, ticks)) {
        const char *due = mrac_format(c->scope, "state->tick %% %" PRIu64 " == 0", ticks);
        mrac_c_text calls = mrac_c_text_new(c->scope), copies = mrac_c_text_new(c->scope);
        for (size_t b = 0; b < c->diagram->block_count; b++)
            write_next_values(c, b, ticks, &calls, &copies);
        mrac_c_line(&c->update, "if (%s) {\n%s}", due, calls.chars);
        mrac_c_line(&applying, "if (%s) {\n%s}", due, copies.chars);
        any = any ? mrac_format(c->scope, "%s || %s", any, due) : due;
    }
    if (any)
        mrac_c_add(&c->update, "%s    if (%s)\n        compute_outputs(state);\n", applying.chars,
                   any);
}

static mrac_c_block new_block(mrac_c_unit *unit, const mrac_diagram_block *block) {
    mrac_scope *scope = unit->scope;
    const char *upper = mrac_c_upper(scope, block->name);
    mrac_c_block own = {block->equations, block->is_shipped};
    own.named = mrac_c_variables(unit, block->name,
                                 mrac_format(scope, "%s: its named values.", block->help));
    own.constants =
        mrac_c_constants(unit, upper, mrac_format(scope, "%s: its numbers.", block->help));
    own.arrays = mrac_c_constants(unit, mrac_format(scope, "%s_ARRAYS", upper),
                                  mrac_format(scope, "%s: its arrays.", block->help));
    return own;
}

void mrac_c_write_blocks(mrac_c_controller *c) {
    const mrac_diagram *diagram = c->diagram;
    c->writer->blocks = MRAC_NEW(c->scope, mrac_c_block, diagram->block_count);
    for (size_t b = 0; b < diagram->block_count; b++)
        c->writer->blocks[c->writer->block_count++] = new_block(c->unit, &diagram->blocks[b]);
    c->writer->common_names = c->design->wiring.law_names->used;
    c->writer->stream = mrac_stream(c->loop->draw->seed, MRAC_LAW_STREAM);
    c->writer->controller = c;
    for (size_t b = 0; b < diagram->block_count; b++) {
        if (diagram->blocks[b].opaque) {
            require_outputs_before(c, b);
            mrac_c_write_opaque(c, b);
            continue;
        }
        write_first_values(c, b, false);
        write_first_values(c, b, true);
        write_outputs_up_to(c, b);
    }
    require_outputs_before(c, diagram->block_count);
    write_updates(c);
    for (size_t b = 0; b < diagram->block_count; b++)
        write_next_values(c, b, 0, &c->next, &c->clip);
    for (size_t b = 0; b < diagram->block_count; b++)
        write_rates(c, b);
}
