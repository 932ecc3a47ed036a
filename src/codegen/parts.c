/* Goes through the simulated controller, and has each of its components written out. */
#include "codegen/parts.h"

#include "components/equation_law.h"
#include "components/standard_law.h"

#include <string.h>

/* By the name of the component's type. */
static const struct {
    const char *name;
    void (*write)(mrac_c_controller *c);
} writers[] = {
    {"integrators", mrac_c_write_integrators},
    {"reference", mrac_c_write_reference},
    {"features", mrac_c_write_features},
    {"prediction", mrac_c_write_prediction},
    {"baseline", mrac_c_write_baseline},
    {"reference limiter", mrac_c_write_reference_limiter},
    {"state limiter", mrac_c_write_state_limiter},
    {"position limit", mrac_c_write_position_limit},
    {"delay", mrac_c_write_hedge_delay},
    {"actuator", mrac_c_write_hedge_actuator},
};

uint64_t mrac_c_ticks(const mrac_c_controller *c, double time) {
    return (uint64_t)fmin(round(time / c->design->controller.period), (double)INT64_MAX);
}

static void write_design(mrac_c_controller *c) {
    const mrac_design *nominal = &c->design->nominal;
    mrac_c_struct *to = c->unit->design;
    MRAC_C_SIZE(to, nominal, states);
    MRAC_C_SIZE(to, nominal, inputs);
    MRAC_C_SIZE(to, nominal, commands);
    MRAC_C_SIZE(to, nominal, measurements);
    MRAC_C_SIZE(to, c, features);
    MRAC_C_REAL(to, nominal, period);
    mrac_c_assume(c->unit, "design->period > 0", true);
    MRAC_C_MATRIX(to, nominal, A);
    MRAC_C_MATRIX(to, nominal, B);
    MRAC_C_MATRIX(to, nominal, Bc);
    MRAC_C_REALS(to, nominal, effectiveness, nominal->inputs);
    MRAC_C_MATRIX(to, nominal, effective_B);
    MRAC_C_MATRIX(to, nominal, B_pinv);
    MRAC_C_MATRIX(to, nominal, Ar);
    MRAC_C_MATRIX(to, nominal, Br);
    MRAC_C_MATRIX(to, nominal, Ae);
    MRAC_C_MATRIX(to, nominal, Kx);
    MRAC_C_MATRIX(to, nominal, Kr);
    MRAC_C_MATRIX(to, nominal, BtP);
}

static void write_adaptation(mrac_c_controller *c) {
    const mrac_adaptation *given = &c->design->adaptation;
    mrac_c_text blocks = mrac_c_text_new(c->scope);
    for (size_t b = 0, offset = 0; b < given->block_count; b++) {
        size_t length = given->regressor->blocks[b].count;
        mrac_c_add(&blocks, "%s{.offset = %zu, .length = %zu, .gain = %s}", b ? ",\n        " : "",
                   offset, length, mrac_c_number(c->scope, given->blocks[b].gain));
        offset += length;
    }
    mrac_c_struct *to = c->adaptation = mrac_c_constants(c->unit, "mrac_adaptation", "adaptation",
                                                         "The gains Gamma, and the projection.");
    mrac_c_size(to, "length", c->features);
    MRAC_C_SIZE(to, given, block_count);
    mrac_c_add_member(to, (mrac_c_member){"mrac_gain_block", "blocks", given->block_count,
                                          .value = mrac_format(c->scope, "{%s}", blocks.chars)});
    MRAC_C_FLAG(to, given, projects);
    MRAC_C_REAL(to, given, bound);
    MRAC_C_REAL(to, given, margin);
    MRAC_C_REAL(to, given, inner_radius);
}

typedef struct {
    const char *name;
    const double *simulated;
    size_t count;
    const char *comment;
} wire;

#define WIRE(name, count, comment)                                                                 \
    { #name, wires->name, count, comment }

/* Where a component is absent, two of the simulated wires are one array, and so they are here. */
static void add_wire(mrac_c_controller *c, const wire *all, size_t count, const wire *own) {
    const char *comment = own->comment;
    for (const wire *other = all; own->simulated && other < all + count; other++) {
        if (other == own || other->simulated != own->simulated || !other->count)
            continue;
        if (other < own) {
            mrac_c_rename(c->unit, mrac_format(c->scope, "wires->%s", own->name),
                          mrac_format(c->scope, "wires->%s", other->name));
            return;
        }
        comment = mrac_format(c->scope, "%s%s %s", comment,
                              comment == own->comment ? "; also" : ",", other->name);
    }
    mrac_c_variable(c->unit->wires, own->name, own->count, comment);
}

static void write_array_wires(mrac_c_controller *c) {
    const mrac_wires *wires = &c->loop->controller.wires;
    const mrac_design *size = &c->design->nominal;
    const wire all[] = {
        WIRE(x, size->states, "the measured state"),
        WIRE(y, size->measurements, "the measurements"),
        WIRE(r, size->commands, "the command that the model follows"),
        WIRE(command, size->commands, "the command, as it was given"),
        WIRE(xr, size->states, "the state of the reference model"),
        WIRE(e, size->states, "x - xr"),
        WIRE(v, size->inputs, "the reference limiter's push on xr"),
        WIRE(phi, c->features, "the features"),
        WIRE(y_f, size->inputs, "the filtered target that goes with phi_f"),
        WIRE(f_hat, size->inputs, "the law's estimate of the uncertainty"),
        WIRE(u_linear, size->inputs, "Kx x + Kr r"),
        WIRE(u, size->inputs, "the command to the actuator"),
        WIRE(u0, size->inputs, "u before the limiter"),
        WIRE(u_applied, size->inputs, "u within the position limit"),
        WIRE(u_expected, size->inputs, "what the nominal actuator delivers"),
        WIRE(r_fed, size->commands, "the command that the integrators receive"),
    };
    for (const wire *each = all; each < all + MRAC_LENGTH(all); each++)
        add_wire(c, all, MRAC_LENGTH(all), each);
}

static void write_wires(mrac_c_controller *c) {
    const mrac_wires *wires = &c->loop->controller.wires;
    mrac_c_struct *to = c->unit->wires;
    mrac_c_variable(to, "t", 0, "the time since the first step");
    mrac_c_variable(to, "learning", 0, "1, and 0 once adaptation is frozen");
    write_array_wires(c);
    mrac_c_add_member(to, (mrac_c_member){"const double *", "phi_f", 0, "the filtered features"});
    mrac_c_variable(to, "mu", 0, "the state limiter's share of the control");
    mrac_c_variable(to, "limiter_level", 0, "above 1 while a limiter acts");
    mrac_c_assume(c->unit, "wires->x", c->design->measures_state);
    mrac_c_assume(c->unit, "wires->v", wires->v);
    mrac_c_assume(c->unit, "wires->u_expected", wires->u_expected);
    mrac_c_assume(c->unit, "wires->e", c->design->measures_state);
}

static void write_law(mrac_c_controller *c, const mrac_component_type *type) {
    if (type == &mrac_standard_law)
        mrac_c_write_standard_law(c);
    else if (type == &mrac_equation_law)
        mrac_c_write_equation_law(c);
    else
        mrac_refuse(c->scope, "adaptation.law",
                    "'%.100s' is a plug-in's law, which cannot be written out as C; write it as "
                    "equations",
                    type->name);
}

static void write_part(mrac_c_controller *c, const mrac_component *part) {
    if (part == c->loop->controller.own) {
        write_law(c, part->type);
        return;
    }
    for (size_t i = 0; i < MRAC_LENGTH(writers); i++)
        if (strcmp(writers[i].name, part->type->name) == 0) {
            writers[i].write(c);
            return;
        }
    mrac_fail(c->scope, MRAC_FAILURE, "the component '%s' cannot be written out as C",
              part->type->name);
}

void mrac_c_write_parts(mrac_c_controller *c) {
    const mrac_controller *controller = &c->loop->controller;
    const mrac_stage *stages[] = {&controller->reference, &controller->features, &controller->law};
    c->features = c->design->nominal.features ? c->design->regressor.count : 0;
    write_design(c);
    write_adaptation(c);
    write_wires(c);
    for (size_t s = 0; s < MRAC_LENGTH(stages); s++)
        for (size_t i = 0; i < stages[s]->count; i++)
            write_part(c, &stages[s]->parts[i]);
}
