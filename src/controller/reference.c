#include "controller/reference.h"

typedef struct {
    mrac_matrix Q, R;
} lqr_spec;

typedef struct {
    mrac_matrix A, B, x0, feedback;
    lqr_spec lqr;
    const char *equations;
    mrac_texts error;
    bool is_baseline; /* that word stands in place of the keys */
} reference_spec;

#define OWNER lqr_spec
static const mrac_key lqr_keys[] = {
    {KEY_MATRIX(Q), .required = true, .help = "The weight on the state, positive semidefinite."},
    {KEY_MATRIX(R), .fallback = "1", .help = "The weight on the input, positive definite."},
    {0}};
#undef OWNER

#define OWNER reference_spec
const mrac_key mrac_reference_keys[] = {
    {KEY_MATRIX(A), .help = "The reference model's state matrix Ar, which must be Hurwitz."},
    {KEY_SECTION(lqr), .help = "In place of A: the plant under its optimal state feedback."},
    {KEY_MATRIX(B), .help = "The reference model's input matrix Br, n by m (the plant's Bc)."},
    {KEY_MATRIX(x0), .help = "The reference model's initial state (the plant's)."},
    {KEY_MATRIX(feedback), .fallback = "0",
     .help = "The gain L from the error into a closed-loop reference model, in 1/s."},
    {KEY_TEXT(equations),
     .help =
         "In place of B: a model or a trajectory of your own, in t and r. With A it defines xr."},
    {KEY_EXPRESSIONS(error),
     .help =
         "The tracking error e: a column in the states, t, r and the equations' names (x - xr)."},
    {0}};
#undef OWNER

/* Without Ar, the loop is taken to settle within this share of a run. That only sets scales. */
static const double settling_share = 0.05;

/* An eigenvalue within this share of the matrix's size from zero may be rounding. */
static const double rounding = 1e-12;

static mrac_matrix optimal_loop(mrac_scope *scope, const lqr_spec *spec, mrac_matrix A,
                                mrac_matrix B) {
    mrac_matrix Q = mrac_as_square(scope, spec->Q, A.rows, "reference.lqr.Q");
    if (!mrac_is_symmetric(Q) ||
        !(mrac_eigenvalues(scope, Q)[0] >= -rounding * mrac_matrix_norm(Q)))
        mrac_refuse(scope, "reference.lqr.Q", "must be symmetric and positive semidefinite");
    mrac_matrix R = mrac_as_definite(scope, spec->R, B.columns, "reference.lqr.R");
    mrac_matrix K = mrac_lqr(scope, A, B, Q, R);
    if (!K.rows)
        mrac_refuse(scope, "reference.lqr",
                    "has no stabilising solution: the input must reach every unstable mode, and Q "
                    "must weigh every mode on the imaginary axis");
    return mrac_sum(scope, 1, A, -1, mrac_product(scope, B, K));
}

static mrac_spectrum_bounds require_hurwitz(mrac_scope *scope, mrac_matrix A, const char *path,
                                            const char *name) {
    mrac_spectrum_bounds bounds = mrac_eigenvalue_bounds(scope, A);
    if (!(bounds.abscissa < -rounding * bounds.radius))
        mrac_refuse(scope, path,
                    "%s must be Hurwitz, but has an eigenvalue with real part %.3g; each needs a "
                    "negative one",
                    name, bounds.abscissa);
    return bounds;
}

void mrac_set_error_dynamics(mrac_scope *scope, mrac_design *design, mrac_matrix Ar,
                             const char *path, const char *name) {
    mrac_spectrum_bounds bounds = require_hurwitz(scope, design->Ar = Ar, path, name);
    design->reference_rate = bounds.radius;
    design->reference_decay = -bounds.abscissa;
}

static mrac_matrix read_input_matrix(mrac_scope *scope, mrac_matrix given, bool is_needed,
                                     size_t channels, const mrac_design *design) {
    if (!given.rows && !design->Bc.rows && is_needed && channels)
        mrac_refuse(scope, "reference.B",
                    "is missing. It feeds the commands to the reference model");
    if (!given.rows)
        return design->Bc.rows ? design->Bc
                               : mrac_zeros(scope, design->states, channels ? channels : 1);
    size_t commands = mrac_columns_given(scope, given, design->states, "reference.B");
    if (design->Bc.rows && design->Bc.columns != commands)
        mrac_refuse(scope, "reference.B", "has %zu columns, one for each command, but Bc has %zu",
                    commands, design->Bc.columns);
    return mrac_as_matrix(scope, given, design->states, commands, "reference.B");
}

static reference_spec read_spec(mrac_scope *scope, mrac_symbols *symbols) {
    const mrac_node *node = mrac_given(scope, "reference");
    reference_spec spec = {.is_baseline = node && node->kind == MRAC_SCALAR};
    if (spec.is_baseline && strcasecmp(node->text, "baseline") != 0)
        mrac_refuse(scope, "reference",
                    "must be a map of keys, such as A and B, or the word baseline");
    mrac_read_map(scope, symbols, spec.is_baseline ? NULL : node, "reference", mrac_reference_keys,
                  &spec);
    return spec;
}

static void refuse_linear_key(mrac_scope *scope, bool given, const char *path) {
    if (given)
        mrac_refuse(scope, path,
                    "belongs to a linear model, which has A or lqr and no equations; remove it");
}

static mrac_reference read_kind(mrac_scope *scope, const reference_spec *spec) {
    mrac_reference self = {.has_dynamics = spec->A.rows || spec->lqr.Q.rows, spec->equations};
    self.error = spec->error.count ? mrac_given(scope, "reference.error") : NULL;
    if (spec->A.rows && spec->lqr.Q.rows)
        mrac_refuse(scope, "reference", "needs either A or lqr, and not both");
    if (self.has_dynamics && !self.equations)
        return self;
    self.kind = spec->is_baseline ? MRAC_BASELINE_LOOP : MRAC_OWN_REFERENCE;
    if (!spec->is_baseline && !self.equations && !self.error)
        mrac_refuse(scope, "reference",
                    "needs either A or lqr for a linear model, or else equations or an error");
    refuse_linear_key(scope, spec->B.rows, "reference.B");
    refuse_linear_key(scope, spec->x0.rows, "reference.x0");
    refuse_linear_key(scope, mrac_matrix_norm(spec->feedback) > 0, "reference.feedback");
    return self;
}

mrac_reference mrac_reference_read(mrac_scope *scope, mrac_symbols *symbols, size_t channels,
                                   double duration, mrac_design *design) {
    size_t n = design->states;
    reference_spec spec = read_spec(scope, symbols);
    mrac_reference self = read_kind(scope, &spec);
    if (self.has_dynamics) {
        mrac_matrix Ar = spec.A.rows
                             ? mrac_as_matrix(scope, spec.A, n, n, "reference.A")
                             : optimal_loop(scope, &spec.lqr, design->A, design->effective_B);
        mrac_set_error_dynamics(scope, design, Ar, "reference.A", "it");
    }
    design->Br = read_input_matrix(scope, spec.B, self.kind == MRAC_LINEAR_MODEL, channels, design);
    design->commands = design->Br.columns;
    if (!self.has_dynamics) {
        design->Ar = design->Ae = design->A;
        design->reference_decay = 1 / (settling_share * duration);
        design->reference_rate =
            fmax(design->reference_decay, mrac_eigenvalue_bounds(scope, design->A).radius);
        return self;
    }
    mrac_matrix L = mrac_as_square(scope, spec.feedback, n, "reference.feedback");
    design->Ae = mrac_sum(scope, 1, design->Ar, -1, L);
    require_hurwitz(scope, design->Ae, "reference.feedback", "Ar - L");
    self.L = mrac_matrix_norm(L) > 0 ? L : (mrac_matrix){0};
    self.x0 = spec.x0.rows ? mrac_as_matrix(scope, spec.x0, n, 1, "reference.x0").values : NULL;
    return self;
}

size_t mrac_reference_commands(mrac_scope *scope, mrac_symbols *symbols, size_t states) {
    reference_spec spec = read_spec(scope, symbols);
    return spec.B.rows ? mrac_columns_given(scope, spec.B, states, "reference.B") : 0;
}
