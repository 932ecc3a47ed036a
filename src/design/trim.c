/* Newton's method with a line search. Its steps come from a pseudoinverse, so the unknowns need not
 * be as many as the rates. */
#include "design/trim.h"

enum { MOST_ITERATIONS = 100, MOST_HALVINGS = 30 };

/* A rate counts as zero below this share of its own terms, or this share of any rate's. */
static const double share_of_terms = 1e-9, rounding = 1e-14;

typedef struct {
    const mrac_dynamics *dynamics;
    size_t count, length; /* of the rates, and of the point */
    bool *wanted;         /* [count] the rates that are to be zero */
    bool *free;           /* [length] */
    double *point, *rates;
    mrac_matrix slopes;
    const bool *listed;    /* [length] what the caller set free; may be NULL */
    const double *weights; /* [count] the rates' factors in the latest inverse_slopes */
    double largest_terms;  /* of any wanted rate at the guess */
} search;

/* a b, in which a zero cancels a factor that is not finite. */
static mrac_matrix product(mrac_scope *scope, mrac_matrix a, mrac_matrix b) {
    mrac_matrix result = mrac_zeros(scope, a.rows, b.columns);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.columns; j++)
            for (size_t k = 0; MRAC_AT(a, i, j) != 0 && k < b.columns; k++)
                if (MRAC_AT(b, j, k) != 0)
                    MRAC_AT(result, i, k) += MRAC_AT(a, i, j) * MRAC_AT(b, j, k);
    return result;
}

static void evaluate(const search *in, const double *point) {
    in->dynamics->evaluate(in->dynamics->context, point, in->rates, in->slopes);
}

static double terms_of(const search *in, size_t row) {
    double size = fabs(in->rates[row]);
    for (size_t j = 0; j < in->length; j++)
        if (isfinite(MRAC_AT(in->slopes, row, j)))
            size += fabs(MRAC_AT(in->slopes, row, j) * in->point[j]);
    return size;
}

/* Above 1 for a wanted rate that is not zero. */
static double miss(const search *in, size_t row) {
    if (!in->wanted[row] || in->rates[row] == 0)
        return 0;
    double allowed = share_of_terms * terms_of(in, row) + rounding * in->largest_terms;
    return isfinite(in->rates[row]) ? fabs(in->rates[row]) / allowed : INFINITY;
}

/* Divides each row by its largest entry, and returns the factors. */
static double *scale_rows(mrac_scope *scope, mrac_matrix a) {
    double *factors = MRAC_NEW(scope, double, a.rows);
    for (size_t i = 0; i < a.rows; i++) {
        double largest = 0;
        for (size_t j = 0; j < a.columns; j++)
            largest = fmax(largest, fabs(MRAC_AT(a, i, j)));
        factors[i] = isnormal(largest) ? 1 / largest : 0;
        for (size_t j = 0; j < a.columns; j++)
            MRAC_AT(a, i, j) *= factors[i];
    }
    return factors;
}

/* A hidden state that no hidden rate depends on, such as a constant or an integral, has no steady
 * state of its own. It must not be moved to balance the other rates, unless it is listed. */
static bool may_move(const search *in, size_t entry) {
    size_t first = in->dynamics->states;
    bool moves = entry < first || entry >= in->count || (in->listed && in->listed[entry]);
    for (size_t i = first; i < in->count; i++)
        moves |= in->wanted[i] && MRAC_AT(in->slopes, i, entry) != 0;
    return in->free[entry] && moves;
}

/* The pseudoinverse of the wanted rates' slopes by the free entries. Rows and columns are scaled
 * first, so that units do not matter. */
static mrac_matrix inverse_slopes(mrac_scope *scope, search *in) {
    mrac_matrix used = mrac_zeros(scope, in->count, in->length);
    for (size_t j = 0; j < in->length; j++)
        for (size_t i = 0, rows = may_move(in, j) ? in->count : 0; i < rows; i++)
            if (in->wanted[i] && isfinite(MRAC_AT(in->slopes, i, j)))
                MRAC_AT(used, i, j) = MRAC_AT(in->slopes, i, j);
    in->weights = scale_rows(scope, used);
    mrac_matrix transposed = mrac_transpose(scope, used);
    const double *units = scale_rows(scope, transposed);
    mrac_matrix inverse = mrac_transpose(scope, mrac_pseudoinverse(scope, transposed));
    for (size_t j = 0; j < in->length; j++)
        for (size_t i = 0; i < in->count; i++)
            MRAC_AT(inverse, j, i) *= units[j] * in->weights[i];
    return inverse;
}

static double weighted_error(const search *in) {
    double norm = 0;
    for (size_t i = 0; i < in->count; i++)
        if (in->weights[i] != 0)
            norm = hypot(norm, in->weights[i] * in->rates[i]);
    return norm;
}

/* Returns false if no share of the step lowers the rates. */
static bool newton_step(mrac_scope *scope, search *in) {
    mrac_matrix rates = {in->count, 1, in->rates};
    const double *step = product(scope, inverse_slopes(scope, in), rates).values;
    double before = weighted_error(in), *trial = MRAC_NEW(scope, double, in->length);
    for (int halvings = 0; before > 0 && halvings < MOST_HALVINGS; halvings++) {
        for (size_t j = 0; j < in->length; j++)
            trial[j] = in->point[j] - ldexp(step[j], -halvings);
        evaluate(in, trial);
        if (weighted_error(in) < before) {
            memcpy(in->point, trial, in->length * sizeof *trial);
            return true;
        }
    }
    evaluate(in, in->point);
    return false;
}

/* Stops once the rates are down to rounding, or no step lowers them. */
static void solve(mrac_scope *scope, search *in, const double *guess) {
    memcpy(in->point, guess, in->length * sizeof *guess);
    evaluate(in, in->point);
    for (size_t i = 0; i < in->count; i++)
        if (in->wanted[i] && isfinite(in->rates[i]))
            in->largest_terms = fmax(in->largest_terms, terms_of(in, i));
    bool moved = true;
    for (int k = 0; k < MOST_ITERATIONS && moved; k++) {
        bool exact = true;
        for (size_t i = 0; i < in->count; i++)
            exact &= !in->wanted[i] || fabs(in->rates[i]) <= rounding * terms_of(in, i);
        if (exact)
            return;
        mrac_poll(scope);
        MRAC_WITH_SCRATCH(scratch, scope, moved = newton_step(scratch, in));
    }
}

/* The wanted rate from `first` up to `end` that is farthest from zero; SIZE_MAX if all are zero. */
static size_t worst_rate(const search *in, size_t first, size_t end) {
    size_t worst = SIZE_MAX;
    for (size_t i = first; i < end; i++)
        if (miss(in, i) > (worst == SIZE_MAX ? 1 : miss(in, worst)))
            worst = i;
    return worst;
}

/* With G the settled hidden states' rates, they follow x and u by -pinv(dG/dz) dG/d(x, u). */
static mrac_matrix find_response(mrac_scope *scope, search *in) {
    const mrac_dynamics *of = in->dynamics;
    mrac_matrix direct = mrac_zeros(scope, in->length, of->states + of->inputs);
    for (size_t k = 0; k < direct.columns; k++)
        MRAC_AT(direct, k < of->states ? k : k + of->hidden, k) = 1;
    if (!of->hidden)
        return direct;
    for (size_t j = 0; j < in->length; j++)
        in->free[j] &= j >= of->states && j < in->count;
    memset(in->wanted, 0, of->states * sizeof(bool));
    mrac_matrix slopes = product(scope, in->slopes, direct);
    return mrac_sum(scope, 1, direct, -1, product(scope, inverse_slopes(scope, in), slopes));
}

mrac_trim mrac_find_trim(mrac_scope *scope, const mrac_dynamics *dynamics, const double *guess,
                         const bool *free) {
    size_t states = dynamics->states, count = states + dynamics->hidden;
    size_t length = count + dynamics->inputs;
    search in = {dynamics, count, length, .slopes = mrac_zeros(scope, count, length), free};
    in.wanted = MRAC_NEW(scope, bool, count);
    in.free = MRAC_NEW(scope, bool, length);
    MRAC_NEW_ARRAYS(scope, length, &in.point, &in.rates);
    for (size_t j = 0; j < length; j++)
        in.free[j] = (j >= states && j < count) || (free && free[j]);
    for (size_t i = 0; i < count; i++)
        in.wanted[i] = i >= states || free;
    solve(scope, &in, guess);
    for (size_t unsettled; (unsettled = worst_rate(&in, states, count)) != SIZE_MAX;) {
        if (free && free[unsettled])
            break;
        in.wanted[unsettled] = in.free[unsettled] = false;
        solve(scope, &in, guess);
    }
    mrac_trim trim = {in.point, .moving = worst_rate(&in, 0, count)};
    trim.rate = trim.moving == SIZE_MAX ? 0 : in.rates[trim.moving];
    trim.response = find_response(scope, &in);
    return trim;
}

/* A slope that is not finite matters only if its entry of the point responds. */
mrac_matrix mrac_settled_slopes(mrac_scope *scope, const mrac_trim *trim, mrac_matrix slopes) {
    return product(scope, slopes, trim->response);
}
