/* Refuses a reference, a baseline, a law and a sensor that do not make up a controller. */
#include "loop/case/blocks.h"

/* ---- What the law may name ---- */

/* Why a law cannot use a name, or NULL if it can. `needs_state` is for a shipped law, whose e must
 * have an entry for each state. */
static const char *absence(const mrac_loop_design *design, const char *name, bool needs_state) {
    bool is_own = design->reference.kind == MRAC_OWN_REFERENCE;
    if (is_own && !design->reference.has_dynamics && mrac_is_among(name, "P Q Ar Kx"))
        return "which comes from reference.A; give that, with equations that define xr";
    if (is_own && mrac_is_among(name, "Br Kr"))
        return "which only a linear reference model has; use a law that defines f_hat without it";
    if (is_own && !design->wiring.own.xr && strcmp(name, "xr") == 0)
        return "which reference.equations does not define";
    if (needs_state && strcmp(name, "e") == 0 && mrac_error_count(design) != design->nominal.states)
        return "as a column with an entry for each state, which reference.error is not. To judge "
               "a run by another error, put that under metrics";
    return NULL;
}

static mrac_value refuse_at_line(mrac_graph *graph, void *design, const char *name) {
    const char *cause = absence(design, name, false);
    if (cause)
        mrac_eq_refuse(graph, "the law uses %s, %s", name, cause);
    return NULL;
}

static void require_name(mrac_scope *scope, const mrac_loop_design *design, const char *name) {
    const char *cause = absence(design, name, true);
    if (cause)
        mrac_refuse(scope, "reference", "the adaptive law uses %s, %s", name, cause);
}

static mrac_value refuse_at_key(mrac_graph *graph, void *design, const char *name) {
    require_name(graph->scope, design, name);
    return NULL;
}

/* A shipped law does not see the reference's names, since they could hide those that it uses. */
void mrac_offer_reference(mrac_scope *scope, mrac_loop_design *design, const mrac_law *law) {
    const mrac_names **front = &design->wiring.law_names->front;
    const mrac_equations *reference = design->wiring.own.reference;
    *front = MRAC_KEEP(scope, mrac_names, law->text.shipped ? refuse_at_key : refuse_at_line, NULL,
                       design, .behind = *front);
    if (!law->text.shipped)
        *front = mrac_reference_names(reference, *front);
    if (law->type != &mrac_equation_law &&
        (law->type != &mrac_standard_law || design->regressor.count)) {
        require_name(scope, design, "P");
        require_name(scope, design, "e");
    }
}

/* ---- The whole controller ---- */

bool mrac_needs_matching(const mrac_loop_design *design) {
    return mrac_law_is_whole(design) ? !design->law_traits.ignores_gains
                                     : !design->baseline || design->law_traits.defines_u;
}

static void check_designers_model(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_texts used = design->wiring.law_names->used;
    if (design->environment.plant.lacks_model &&
        (mrac_needs_matching(design) || design->law_traits.uses_prediction ||
         design->reference.kind == MRAC_BASELINE_LOOP || mrac_has_text(used, "A") ||
         mrac_has_text(used, "B") || mrac_node_find(scope->root, "reference.lqr")))
        mrac_refuse(scope, "plant.equations",
                    "has only difference equations, and so gives no designer's A and B, which this "
                    "controller needs. Write a law or a baseline that defines u without them");
}

static void check_output_feedback(mrac_scope *scope, const mrac_loop_design *design) {
    const mrac_setup *law = &design->law_traits;
    bool is_idle = design->law.type == &mrac_standard_law && !design->regressor.count;
    bool needs_gains = design->baseline ? law->defines_u : !mrac_law_is_whole(design);
    bool law_needs_x = needs_gains || !(law->ignores_state || is_idle) || law->uses_prediction;
    if (law_needs_x || design->reference.L.rows)
        mrac_refuse(scope, law_needs_x ? "adaptation" : "reference.feedback",
                    mrac_has_own_error(design)
                        ? "needs states that sensor.output does not measure. Write the law in "
                          "terms of y, or of an e that depends only on what is measured"
                        : "needs the whole state, but sensor.output does not measure it. For "
                          "output feedback, set adaptation.law to observer");
}

void mrac_check_controller(mrac_scope *scope, const mrac_loop_design *design) {
    const mrac_setup *law = &design->law_traits;
    bool has_gains = mrac_has_error_dynamics(&design->reference);
    check_designers_model(scope, design);
    if (!has_gains && design->adaptation.spec.authority.rows)
        mrac_refuse(scope, "adaptation.authority",
                    "needs reference.A or reference: baseline, to keep the law from winding up");
    if (!has_gains && law->defines_u == (design->baseline != NULL))
        mrac_refuse(scope, law->defines_u ? "baseline" : "reference",
                    law->defines_u ? "defines u, and so does the law; have the law define f_hat"
                                   : "has no A to design a controller from; give that, a baseline, "
                                     "or a law that defines u");
    if (design->law.type != &mrac_equation_law && law->defines_u && !law->ignores_gains)
        require_name(scope, design, "Kr");
    if (mrac_needs_matching(design))
        mrac_require_matching(scope, &design->controller, &design->nominal);
    if (!design->measures_state)
        check_output_feedback(scope, design);
}
