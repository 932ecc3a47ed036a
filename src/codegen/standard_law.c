/* The standard law and the prediction filter. */
#include "components/standard_law.h"
#include "codegen/parts.h"

#include <inttypes.h>

void mrac_c_write_prediction(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_design *size = &c->design->nominal;
    mrac_c_real(mrac_c_constants(unit, NULL, "filter", "The prediction filter, in rad/s."), "omega",
                c->design->adaptation.spec.filter);
    mrac_c_variable(unit->z, "w", size->inputs, "of the prediction filter");
    mrac_c_variable(unit->z, "Phi_f", c->features ? c->features : 1, "the filtered features");
    mrac_c_variable(unit->scratch, "drift", size->states, NULL);
    mrac_c_start_from_outputs(unit);
    mrac_c_line(&unit->start, "mrac_prediction_start(&DESIGN, FILTER.omega, wires, z->w);");
    mrac_c_line(&unit->output,
                "mrac_prediction_output(&DESIGN, FILTER.omega, z->w, z->Phi_f, wires);");
    mrac_c_line(&unit->rate, "mrac_prediction_rate(&DESIGN, FILTER.omega, wires, scratch->drift, "
                             "dz->w, dz->Phi_f);");
}

static void write_constants(mrac_c_controller *c, const mrac_standard_constants *law) {
    mrac_c_struct *to =
        mrac_c_constants(c->unit, "mrac_standard_constants", "law", "The adaptive law.");
    mrac_c_pointer(to, c->unit->design);
    mrac_c_pointer(to, c->adaptation);
    MRAC_C_REAL(to, law, sigma);
    MRAC_C_REAL(to, law, nu);
    MRAC_C_REAL(to, law, dead_zone);
    MRAC_C_REAL(to, law, composite_gain);
    MRAC_C_REAL(to, law, concurrent_gain);
    MRAC_C_FLAG(to, law, hedges);
    MRAC_C_FLAG(to, law, has_dead_zone);
    MRAC_C_FLAG(to, law, leaks);
    MRAC_C_FLAG(to, law, is_composite);
    MRAC_C_FLAG(to, law, is_concurrent);
    MRAC_C_FLAG(to, law, is_plain);
}

static mrac_c_struct *write_history(mrac_c_controller *c, const mrac_concurrent_spec *given) {
    size_t size = given->size, inputs = c->design->nominal.inputs;
    mrac_c_struct *rules = mrac_c_constants(c->unit, "mrac_history_rules", "rules",
                                            "Which samples concurrent learning stores.");
    MRAC_C_SIZE(rules, given, size);
    mrac_c_size(rules, "length", c->features);
    mrac_c_size(rules, "inputs", inputs);
    MRAC_C_REAL(rules, given, novelty);
    mrac_c_struct *to = mrac_c_variables(c->unit, "mrac_history", "history",
                                         "The samples that concurrent learning has stored.");
    mrac_c_add_member(to, (mrac_c_member){"size_t", "count"});
    mrac_c_variable(to, "features", size * c->features, "one sample after another");
    mrac_c_variable(to, "targets", size * inputs, NULL);
    mrac_c_variable(to, "distance", size * size, "squared, between the samples' features");
    mrac_c_add_member(to, (mrac_c_member){"size_t", "age", size, "the order of their storing"});
    mrac_c_add_member(to, (mrac_c_member){"size_t", "offers", 0, "how many were ever stored"});
    mrac_c_variable(to, "candidate", size, "squared distances of the sample on offer");
    mrac_c_variable(to, "difference", c->features, NULL);
    mrac_c_line(&c->unit->update,
                "if (state->tick > 0 && state->tick %% %" PRIu64 " == 0 && wires->learning > 0)\n"
                "    (void)mrac_history_offer(&RULES, &work->history, wires->phi_f, wires->y_f);",
                mrac_c_ticks(c, given->period));
    return to;
}

static void write_work(mrac_c_controller *c, const mrac_concurrent_spec *concurrent) {
    const mrac_design *size = &c->design->nominal;
    size_t terms = mrac_standard_most_terms(concurrent->size);
    mrac_c_struct *history = concurrent->size ? write_history(c, concurrent) : NULL;
    mrac_c_struct *to = mrac_c_variables(c->unit, "mrac_standard_work", "work",
                                         "What the adaptive law works with.");
    mrac_c_variable(to, "error", size->states, "the tracking error that it learns from");
    mrac_c_variable(to, "gate", 0, "from 0 to 1, the share of adaptation that is on");
    mrac_c_variable(to, "leak", 0, "sigma + nu |B'P error|");
    mrac_c_variable(to, "drive", size->inputs, "gate B'P error");
    mrac_c_variable(to, "pull", size->inputs, "above 0 while the projection acts");
    if (history)
        mrac_c_nest(to, history);
    mrac_c_variable(to, "cut_off", size->inputs, "u_applied - u0");
    mrac_c_add_member(to, (mrac_c_member){"const double *", "terms", terms,
                                          "the vectors that a column's rate is made of"});
    mrac_c_variable(to, "factors", terms, "and their factors");
}

static void write_initial_weights(mrac_c_controller *c, mrac_matrix initial) {
    mrac_c_reals(mrac_c_constants(c->unit, NULL, "initial", "The first weights, input by input."),
                 "Theta", mrac_transpose(c->scope, initial).values, initial.rows * initial.columns);
    mrac_c_line(&c->unit->start, "memcpy(z->Theta, INITIAL.Theta, sizeof z->Theta);");
}

/* Without features there is nothing to adapt, and f_hat stays 0. */
void mrac_c_write_standard_law(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_design *nominal = &c->design->nominal;
    const mrac_standard_settings *given = c->design->law.settings;
    mrac_standard_constants law =
        mrac_standard_constants_of(given, nominal, &c->design->adaptation);
    if (!c->features)
        return;
    write_constants(c, &law);
    write_work(c, &given->concurrent);
    mrac_c_variable(unit->z, "Theta", c->features * nominal->inputs,
                    mrac_format(c->scope, "the weights, %zu by %zu", c->features, nominal->inputs));
    if (given->initial.rows)
        write_initial_weights(c, given->initial);
    mrac_c_line(&unit->output, "mrac_standard_output(&DESIGN, z->Theta, wires);");
    if (law.hedges) {
        mrac_c_variable(unit->z, "eta", nominal->states, "the error that the limits have caused");
        mrac_c_line(&unit->rate, "mrac_standard_hedge(&DESIGN, work, wires, z->eta, dz->eta);");
    }
    mrac_c_line(&unit->rate, "mrac_standard_drive(&LAW, work, wires);\n"
                             "mrac_standard_rate(&LAW, work, wires, z->Theta, dz->Theta);");
    if (c->design->adaptation.projects)
        mrac_c_line(&unit->finish,
                    "mrac_clip_columns(&ADAPTATION, z->Theta, DESIGN.features, DESIGN.inputs);");
}
