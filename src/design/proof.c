#include "design/recovery.h"

#include "equations/derivative.h"
#include "equations/equations.h"
#include "scenario/expression.h"

/* The operations on intervals that one attempt may take for all inputs: about 0.1 s. */
static const double budget = 4e6;

/* With many states the intervals stay wide. A rho this far above the largest value found, and
 * proved, serves better than a closer one that is not. */
static const double wide_margin = 2.5;

/* g is monotonic in Lambda, so it has a case for each end of that range, and for each sign. */
enum { CASES = 4 };

double mrac_bound_rounding(const mrac_certificate *certificate, const mrac_design *nominal,
                           const mrac_recovery *recovery, size_t input) {
    return 1e-9 * (recovery->rho[input] +
                   mrac_support(certificate->shape, &MRAC_AT(nominal->Kx, input, 0)));
}

/* One input's g, as  rest + (slope - ideal / Lambda)' x. */
typedef struct {
    mrac_value rest, slope, ideal;
} uncertainty;

static mrac_value row_of(mrac_graph *graph, mrac_matrix matrix, size_t row) {
    return mrac_eq_matrix(graph, (mrac_matrix){matrix.columns, 1, &MRAC_AT(matrix, row, 0)});
}

/* `gap` is (Ar - A)', which turns a row of B's pseudoinverse into that row of K*. If f is affine in
 * x, it joins the slope, whose maximum on the ellipsoid is known exactly. */
static uncertainty build_uncertainty(const mrac_proof *proof, mrac_value gap, size_t input) {
    mrac_graph *graph = proof->region->graph;
    mrac_value x = proof->region->names->x, f = mrac_eq_entry(graph, proof->f, input);
    uncertainty g = {f, row_of(graph, proof->nominal->Kx, input),
                     mrac_eq_product(graph, gap, row_of(graph, proof->certificate->B_pinv, input))};
    if (f->uses & MRAC_USES_STATE && !f->may_fail && mrac_eq_is_affine(graph, f, MRAC_USES_STATE)) {
        mrac_value slope = mrac_eq_gradient(graph, f, x, mrac_eq_number(graph, 1));
        mrac_value origin = mrac_eq_filled(graph, x->rows, 1, 0);
        g.rest = mrac_eq_substitute(graph, f, &x, &origin, 1);
        g.slope = mrac_eq_add(graph, g.slope, slope);
    }
    return g;
}

/* The function is g or -g, less a given bound. */
static mrac_maximum_problem pose(const mrac_proof *proof, const mrac_recovery *recovery,
                                 uncertainty g, size_t input, int which) {
    mrac_graph *graph = proof->region->graph;
    mrac_range lambda = recovery->effectiveness[input], added = recovery->disturbance[input];
    double sign = which % 2 ? -1 : 1, factor = -1 / (which / 2 ? lambda.high : lambda.low);
    mrac_value slope = mrac_eq_add(graph, g.slope, mrac_eq_affine(graph, factor, g.ideal, 0));
    mrac_maximum_problem problem = {
        mrac_eq_affine(graph, sign, g.rest, sign > 0 ? added.high : -added.low),
        mrac_eq_affine(graph, sign, slope, 0),
        .slack = mrac_bound_slack(proof->certificate, recovery, input), .enough = INFINITY,
        .budget = budget / CASES / (double)proof->nominal->inputs};
    if (proof->bound) {
        mrac_value rho = mrac_eq_entry(graph, proof->bound, input);
        problem.value =
            mrac_eq_subtract(graph, problem.value, mrac_eq_unary(graph, MRAC_OP_ABS, rho));
        problem.enough = mrac_bound_rounding(proof->certificate, proof->nominal, recovery, input);
    }
    return problem;
}

static int count_cases(const mrac_recovery *recovery, size_t input) {
    return recovery->effectiveness[input].low < recovery->effectiveness[input].high ? CASES : 2;
}

static mrac_reason status_of(mrac_maximum top) {
    return top.infinite ? MRAC_UNBOUNDED : top.closed ? MRAC_PROVED : MRAC_PROOF_UNFINISHED;
}

static mrac_reason test_given(const mrac_proof *proof, mrac_recovery *recovery, uncertainty g,
                              size_t input) {
    mrac_reason status = MRAC_PROVED;
    for (int which = 0; which < count_cases(recovery, input); which++) {
        mrac_maximum_problem problem = pose(proof, recovery, g, input, which);
        mrac_maximum top = mrac_maximise(proof->region, problem);
        if (top.found > problem.enough) {
            recovery->counterexample[MRAC_BROKEN_INPUT] = (double)input + 1;
            recovery->counterexample[MRAC_BROKEN_BY] = top.found;
            memcpy(recovery->counterexample + MRAC_BROKEN_AT_T, top.point,
                   (1 + proof->nominal->states) * sizeof(double));
            return MRAC_BOUND_TOO_SMALL;
        }
        status = mrac_worse_reason(status, status_of(top));
    }
    return status;
}

/* A case is tried with the wide margin only once it has failed with the usual one. */
static mrac_reason find_automatic(const mrac_proof *proof, mrac_recovery *recovery, uncertainty g,
                                  size_t input) {
    mrac_reason status = MRAC_PROVED;
    double found = recovery->rho[input] / MRAC_BOUND_MARGIN, widest = 0;
    for (int which = 0; which < count_cases(recovery, input); which++) {
        mrac_maximum_problem problem = pose(proof, recovery, g, input, which);
        problem.found = found;
        problem.share = MRAC_BOUND_MARGIN - 1;
        mrac_maximum top = mrac_maximise(proof->region, problem);
        if (status_of(top) == MRAC_PROOF_UNFINISHED && status == MRAC_PROVED) {
            problem.found = top.found;
            problem.share = wide_margin - 1;
            top = mrac_maximise(proof->region, problem);
            widest = fmax(widest, top.upper);
        }
        if (top.infinite)
            return MRAC_UNBOUNDED;
        status = mrac_worse_reason(status, status_of(top));
        found = top.found;
    }
    recovery->rho[input] = fmax(MRAC_BOUND_MARGIN * found, status == MRAC_PROVED ? widest : 0);
    return status;
}

void mrac_prove_bound(const mrac_proof *proof, mrac_recovery *recovery) {
    mrac_graph *graph = proof->region->graph;
    mrac_value gap = mrac_eq_transpose(
        graph, mrac_eq_subtract(graph, mrac_eq_matrix(graph, proof->nominal->Ar), proof->A));
    mrac_reason status = MRAC_PROVED;
    for (size_t i = 0; i < proof->nominal->inputs && status != MRAC_BOUND_TOO_SMALL; i++) {
        uncertainty g = build_uncertainty(proof, gap, i);
        status = mrac_worse_reason(
            status, (proof->bound ? test_given : find_automatic)(proof, recovery, g, i));
    }
    recovery->bound_status = status;
}
