#include "controller/limiter.h"

#include "scenario/expression.h"

static const char *const limiter_types[] = {"invariant", "radial", "reference",
                                            "none",      "shield", NULL};

#define OWNER mrac_limiter_design
const mrac_key mrac_limiter_keys[] = {
    {KEY_CHOICE(type, limiter_types),
     .help =
         "How the state is kept in the domain: on an invariant ellipsoid (the default for ideal "
         "hardware), by the shield (the default for other digital loops), at the ball's edge, "
         "only through the reference, or not at all."},
    {"reference", MRAC_KEY_FLAG, offsetof(OWNER, limits_reference), "true",
     .help =
         "Limit the reference before the state, so that the law is not asked for the impossible."},
    {KEY_FLAG(anti_windup, true),
     .help =
         "Hedge the model by what the limiter takes, and restart a law that is to blame for it."},
    {KEY_POSITIVE(band), .fallback = "0.1", .most = 1,
     .help = "The outer share of the ellipsoid, in which the limiter acts."},
    {KEY_EXPRESSIONS(bound), .fallback = "auto",
     .help = "The bound rho on the uncertainty: auto, or an expression in x per input."},
    {"effectiveness", MRAC_KEY_MATRIX, offsetof(OWNER, typed_effectiveness), .sign = MRAC_POSITIVE,
     .help = "The range [low, high] of Lambda to design for (the plant's, over all draws)."},
    {0}};
#undef OWNER

static void read_bound(mrac_scope *scope, const mrac_symbols *symbols, size_t inputs,
                       mrac_limiter_design *self) {
    self->constant_bound = true;
    if (self->bound.count == 1 && strcasecmp(self->bound.items[0], "auto") == 0) {
        self->bound = (mrac_texts){0};
        return;
    }
    self->bound = mrac_as_expressions(scope, self->bound, inputs, true, "limiter.bound");
    mrac_expressions bound =
        mrac_compile(scope, symbols, self->bound, MRAC_USES_STATE, "limiter.bound");
    self->constant_bound = !bound.uses;
    for (size_t i = 0; i < bound.count; i++)
        if (!bound.uses && !(bound.constants[i] >= 0 && isfinite(bound.constants[i])))
            mrac_refuse(scope, "limiter.bound", "must be finite and not negative, but is %g",
                        bound.constants[i]);
}

static const double *read_effectiveness(mrac_scope *scope, mrac_matrix given) {
    if (!given.rows)
        return NULL;
    const double *range = mrac_as_each(scope, given, 2, "limiter.effectiveness");
    if (range[0] > range[1])
        mrac_refuse(scope, "limiter.effectiveness", "must be [low, high], in that order");
    return range;
}

mrac_limiter_design mrac_limiter_read(mrac_scope *scope, mrac_symbols *symbols,
                                      const mrac_domain *domain, const mrac_design *nominal) {
    static const mrac_reason reasons[] = {[MRAC_RADIAL] = MRAC_RADIAL_LIMITER,
                                          [MRAC_REFERENCE_LIMITER] = MRAC_REFERENCE_ONLY,
                                          [MRAC_NO_LIMITER] = MRAC_WITHOUT_LIMITER,
                                          [MRAC_SHIELD] = MRAC_NO_REASON};
    mrac_limiter_design self = {0};
    mrac_read_section(scope, symbols, "limiter", mrac_limiter_keys, &self);
    if (!domain->extent && self.type != MRAC_NO_LIMITER && mrac_node_find(scope->root, "limiter"))
        mrac_refuse(scope, "limiter",
                    "needs a domain to keep the state in; add domain: {radius: ...}");
    if (self.type == MRAC_REFERENCE_LIMITER && !self.limits_reference)
        mrac_refuse(
            scope, "limiter.reference",
            "is false, but limiter.type is reference; for no limiter, set the type to none");
    read_bound(scope, symbols, nominal->inputs, &self);
    self.effectiveness = read_effectiveness(scope, self.typed_effectiveness);
    bool is_default = self.type < 0;
    if (is_default)
        self.type = domain->extent ? MRAC_INVARIANT : MRAC_NO_LIMITER;
    self.type_reason = reasons[self.type];
    self.may_change_type = is_default && self.type != MRAC_NO_LIMITER;
    return self;
}

void mrac_limiter_declare(const mrac_setup *setup, const mrac_limiter_design *design) {
    const mrac_recovery *recovery = &design->recovery;
    size_t n = setup->design->states, inputs = setup->design->inputs;
    bool shields = design->type == MRAC_SHIELD, recovers = design->limits_state && !shields;
    const mrac_range *ranges = shields ? design->shield.effectiveness : recovery->effectiveness;
    double *ends = MRAC_NEW(setup->scope, double, 2 * inputs);
    for (size_t k = 0; ranges && k < 2 * inputs; k++)
        ends[k] = k % 2 ? ranges[k / 2].high : ranges[k / 2].low;
    const mrac_stored arrays[] = {
        {"limiter/type", MRAC_ONCE, .values = MRAC_KEEP(setup->scope, double, design->type)},
        {MRAC_IF(!shields, "limiter/S"), MRAC_ONCE, .axes = {{"state", n}, {"state_column", n}},
         .values = design->certificate.S.values},
        {MRAC_IF(!shields, "limiter/semi_axes"), MRAC_ONCE, .axes = {{"axis", n}},
         .values = design->certificate.semi_axes},
        {MRAC_IF(!shields, "limiter/band"), MRAC_ONCE, .values = &design->band},
        {MRAC_IF(shields, "limiter/usable_radius"), MRAC_ONCE,
         .values = &design->shield.usable_radius},
        {MRAC_IF(design->largest_command, "limiter/largest_command"), MRAC_ONCE,
         .axes = {{"command", setup->design->commands}}, .values = design->largest_command},
        {MRAC_IF(design->limits_state, "limiter/effectiveness"), MRAC_ONCE,
         .axes = {{"input", inputs}, {"end", 2}}, .values = ends},
        {MRAC_IF(recovers, "limiter/alpha"), MRAC_AT_RUN_START, .values = &recovery->alpha},
        {MRAC_IF(recovers, "limiter/delta"), MRAC_AT_RUN_START, .values = &recovery->delta},
        {MRAC_IF(recovers, "limiter/kappa"), MRAC_AT_RUN_START, .axes = {{"input", inputs}},
         .values = recovery->kappa},
        {MRAC_IF(recovers && design->constant_bound, "limiter/bound"), MRAC_AT_RUN_START,
         .axes = {{"input", inputs}}, .values = recovery->rho},
        {MRAC_IF(recovers, "limiter/control"), MRAC_ONCE, .axes = {{"input", inputs}},
         .values = recovery->control},
        {MRAC_IF(recovers && recovery->bound_status == MRAC_BOUND_TOO_SMALL,
                 "limiter/counterexample"),
         MRAC_ONCE, .axes = {{"counterexample", MRAC_BROKEN_AT_X + n}},
         .values = recovery->counterexample}};
    if (design->type != MRAC_NO_LIMITER)
        MRAC_DECLARE_ARRAYS(setup, NULL, arrays);
}
