#include "controller/baseline.h"

#include "design/matching.h"
#include "diagram/delay.h"
#include "scenario/maxima.h"

static const char *const methods[] = {"euler", "rk4", NULL};

#define OWNER mrac_controller_spec
const mrac_key mrac_controller_keys[] = {
    {KEY_MATRIX(Kx), .help = "The feedback gain, l by n (from the matching condition)."},
    {KEY_MATRIX(Kr), .help = "The feedforward gain, l by m (from the matching condition)."},
    {KEY_MATRIX(effectiveness), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "The diagonal of the Lambda that the controller assumes."},
    {KEY_NON_NEGATIVE(period), .fallback = "0",
     .help = "The time between a digital controller's ticks, in s; 0 for a continuous one."},
    {KEY_NON_NEGATIVE(delay), .fallback = "0",
     .help = "The time that it takes to compute u, in s."},
    {KEY_CHOICE(method, methods), .fallback = "euler",
     .help = "How a digital controller advances its states from tick to tick."},
    {0}};
#undef OWNER

const mrac_key mrac_baseline_keys[] = {
    {"equations", MRAC_KEY_TEXT, .required = true,
     .help = "They define u from t, r, y, x and the reference's names."},
    {"parameters", MRAC_KEY_OPEN, .help = "Named constants for those equations."},
    {0}};

mrac_controller_spec mrac_controller_spec_read(mrac_scope *scope, mrac_symbols *symbols,
                                               double duration) {
    mrac_controller_spec spec;
    mrac_read_section(scope, symbols, "controller", mrac_controller_keys, &spec);
    if (spec.period > 0 && duration / spec.period > MRAC_MAX_EDGES)
        mrac_refuse(scope, "controller.period", "gives %.3g ticks in a run; the limit is %d",
                    duration / spec.period, MRAC_MAX_EDGES);
    mrac_check_delay(scope, spec.delay, spec.period, "controller.delay");
    return spec;
}

void mrac_assume_effectiveness(mrac_scope *scope, const mrac_controller_spec *spec,
                               mrac_design *design) {
    design->effectiveness =
        mrac_as_each(scope, spec->effectiveness, design->inputs, "controller.effectiveness");
    mrac_matrix B =
        mrac_product(scope, design->B, mrac_diagonal(scope, design->effectiveness, design->inputs));
    if (!isnormal(mrac_dot(B.values, B.values, B.rows * B.columns)))
        mrac_refuse(scope, "plant.B", "is zero, or too small or large to compute with");
    design->effective_B = B;
    design->B_pinv = mrac_pseudoinverse(scope, B);
}

void mrac_choose_gains(mrac_scope *scope, const mrac_controller_spec *spec, mrac_design *design) {
    mrac_matrix Kx = spec->Kx, Kr = spec->Kr, B = design->effective_B;
    design->Kx = Kx.rows ? mrac_as_matrix(scope, Kx, B.columns, design->states, "controller.Kx")
                         : mrac_closest_gain(scope, design->A, B, design->Ar);
    design->Kr = Kr.rows ? mrac_as_matrix(scope, Kr, B.columns, design->commands, "controller.Kr")
                         : mrac_closest_gain(scope, design->Bc, B, design->Br);
}

void mrac_require_matching(mrac_scope *scope, const mrac_controller_spec *spec,
                           const mrac_design *design) {
    mrac_matrix B = design->effective_B;
    if (!spec->Kx.rows)
        mrac_matching_gain(scope, &(mrac_matching){design->A, B, design->Ar, "reference.A", "Kx"});
    if (!spec->Kr.rows)
        mrac_matching_gain(scope, &(mrac_matching){design->Bc, B, design->Br, "reference.B", "Kr"});
}
