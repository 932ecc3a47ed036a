/* The controller's values that outputs, metrics and requirements may name. Each becomes a signal of
 * a diagram, which nothing in the controller reads. */
#include "loop/case/blocks.h"

#define REFERENCE "reference."

static mrac_tap add_tap(mrac_diagram *diagram, const char *name, mrac_value value) {
    size_t size = mrac_eq_size(value);
    if (!READ(name)) {
        DECLARE(name, size, NULL);
        mrac_diagram_give(diagram, name, mrac_eq_reshape(diagram->graph, value, size, 1));
    }
    return (mrac_tap){name, value->rows, value->columns};
}

static mrac_tap tap_estimate(mrac_graph *asking, const mrac_loop_design *design) {
    mrac_diagram *diagram = design->wiring.diagram;
    size_t inputs = design->nominal.inputs;
    if (mrac_law_is_whole(design) && !design->reference.has_dynamics)
        mrac_eq_refuse(asking,
                       "this law defines u, so it has no f_hat; use its own names, as law.NAME");
    if (!READ("f_used"))
        DECLARE("f_used", inputs, "the law's estimate");
    return (mrac_tap){"f_used", inputs, 1};
}

static mrac_tap tap_member(mrac_graph *asking, const mrac_loop_design *design, const char *name,
                           const mrac_equations *block, const char *advice) {
    const char *member = strchr(name, '.') + 1;
    if (!block)
        mrac_eq_refuse(asking, "unknown name '%.100s'; %s", name, advice);
    mrac_value value = mrac_equations_value(block, member);
    if (value)
        return add_tap(design->wiring.diagram, name, value);
    mrac_texts known = block->names.list(asking->scope, block->names.context);
    mrac_eq_refuse(asking, "unknown name '%.100s'; %s", name,
                   mrac_suggest(asking->scope, member, known.items, known.count));
}

static mrac_tap find_tap(mrac_graph *asking, const mrac_loop_design *design, const char *name) {
    const mrac_own_blocks *own = &design->wiring.own;
    const mrac_law_graph *law =
        design->law.type == &mrac_equation_law ? design->law.settings : NULL;
    if (strcmp(name, "f") == 0 && !mrac_plant_is_matched(&design->environment.plant))
        mrac_eq_refuse(asking, "only a plant of the form A x + B Lambda (u + f) has an f; name the "
                               "uncertainty in plant.equations, and use that name");
    if (strcmp(name, "f") == 0)
        return (mrac_tap){name, design->nominal.inputs, 1};
    if (strcmp(name, "f_hat") == 0)
        return tap_estimate(asking, design);
    if (own->reference && mrac_equations_value(own->reference, name))
        name = mrac_format(asking->scope, REFERENCE "%s", name);
    if (mrac_after(REFERENCE, name))
        return tap_member(asking, design, name, own->reference, "the reference has no equations");
    if (mrac_after("baseline.", name))
        return tap_member(asking, design, name, own->baseline, "the scenario has no baseline");
    if (mrac_after("law.", name))
        return tap_member(asking, design, name, law ? law->block : NULL,
                          "only a law in equations has names, such as law: gradient");
    return (mrac_tap){0};
}

/* f is the plant's, and the reference's names are the ideal reference's. */
mrac_tap mrac_tap_signal(mrac_graph *asking, void *context, const char *name) {
    const mrac_loop_design *design = context;
    mrac_tap tap = find_tap(asking, design, name);
    tap.is_held = tap.signal && design->controller.period > 0 && strcmp(tap.signal, "f") != 0 &&
                  !mrac_after(REFERENCE, tap.signal);
    return tap;
}

void mrac_copy_reference_taps(mrac_diagram *ideal, const mrac_diagram *controller,
                              const mrac_equations *reference) {
    for (size_t i = 0; i < controller->signal_count; i++) {
        const char *name = controller->signals[i].name;
        if (mrac_after(REFERENCE, name))
            add_tap(ideal, name, mrac_equations_value(reference, name + strlen(REFERENCE)));
    }
}
