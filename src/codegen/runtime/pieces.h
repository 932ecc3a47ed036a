/* The pieces that only generated code has. They are plain loops where the library has kernels. */

// piece: LENGTH
/* The number of entries in an array. */
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

// piece: ENTRIES
/* A struct of states holds only real numbers, so one loop can treat them all. */
#define ENTRIES(states) ((mrac_real *)(states))

// piece: mrac_any_dot
/* The dot product of any length. */
#define mrac_any_dot mrac_dot

// piece: mrac_all_finite
/* An infinity or a NaN, less itself, is NaN. That test is shorter than isfinite. */
static inline bool mrac_all_finite(const mrac_real *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] - values[i] != 0)
            return false;
    return true;
}

// piece: mrac_is_below
/* 1 or 0, or a NaN that either is. */
static inline mrac_real mrac_is_below(mrac_real a, mrac_real b) {
    return a < b ? 1 : a >= b ? 0 : a + b;
}

// piece: mrac_square
static inline mrac_real mrac_square(mrac_real a) {
    return a * a;
}

// piece: mrac_bilinear
/* x' a y */
static inline mrac_real mrac_bilinear(const mrac_real *x, const mrac_real *a, const mrac_real *y,
                                      size_t rows, size_t columns) {
    mrac_real sum = 0;
    for (size_t j = 0; j < columns; j++)
        sum += mrac_dot(x, a + j * rows, rows) * y[j];
    return sum;
}

// piece: mrac_add_multiple
/* z = x + a y */
static inline void mrac_add_multiple(const mrac_real *x, mrac_real a, const mrac_real *y,
                                     mrac_real *z, size_t count) {
    for (size_t i = 0; i < count; i++)
        z[i] = x[i] + a * y[i];
}

// piece: mrac_any_subtract
/* z = x - a y */
static inline void mrac_any_subtract(const mrac_real *x, mrac_real a, const mrac_real *y,
                                     mrac_real *z, size_t count) {
    for (size_t i = 0; i < count; i++)
        z[i] = x[i] - a * y[i];
}

// piece: mrac_add_compensated
/* z += time rate, as a compensated sum. What rounding keeps out of z stays in `rate`, and the next
 * rate is added to it, so increments below the resolution of z add up. `volatile` keeps
 * -ffast-math from taking the difference for the increment. */
static inline void mrac_add_compensated(mrac_real *z, mrac_real time, mrac_real *rate,
                                        size_t count) {
    const mrac_real per_time = 1 / time;
    for (size_t i = 0; i < count; i++) {
        volatile mrac_real sum = z[i] + time * rate[i], moved = sum - z[i];
        rate[i] -= moved * per_time;
        z[i] = sum;
    }
}

// piece: mrac_row_times
/* A row of a matrix that has `rows` rows, times the column x. */
static inline mrac_real mrac_row_times(const mrac_real *row, size_t rows, const mrac_real *x,
                                       size_t count) {
    mrac_real sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += row[k * rows] * x[k];
    return sum;
}

// piece: mrac_stored_errors
/* The sum of Phi_k (Theta' Phi_k - y_k)' over the stored samples. */
static inline void mrac_stored_errors(const mrac_history *history, const mrac_real *theta,
                                      size_t rows, size_t columns, mrac_real *out) {
    memset(out, 0, rows * columns * sizeof *out);
    for (size_t k = 0; k < history->count; k++)
        for (size_t j = 0; j < columns; j++) {
            const mrac_real *phi = history->features + k * rows;
            mrac_real error =
                mrac_dot(theta + j * rows, phi, rows) - history->targets[k * columns + j];
            mrac_add_multiple(out + j * rows, error, phi, out + j * rows, rows);
        }
}

// piece: mrac_knots_below
/* How many knots are below z. One at z counts too, unless `side` is negative. */
static inline size_t mrac_knots_below(const mrac_real *knots, size_t count, mrac_real z, int side) {
    size_t below = mrac_knots_up_to(knots, count, z);
    return side < 0 && below > 0 && knots[below - 1] == z ? below - 1 : below;
}

// piece: mrac_interpolate
/* The straight line between the entries on either side of z, which are `stride` apart. The end
 * values are held. If `slope` is 1 or -1, this gives the slope just above z or just below it. */
static inline mrac_real mrac_interpolate(const mrac_real *knots, size_t count,
                                         const mrac_real *entries, size_t stride, mrac_real z,
                                         int slope) {
    if (isnan(z))
        return z;
    size_t above = mrac_knots_below(knots, count, z, slope);
    if (above == 0 || above == count)
        return slope ? 0 : entries[above ? (count - 1) * stride : 0];
    mrac_real low = entries[(above - 1) * stride], high = entries[above * stride];
    mrac_real rise = (high - low) / (knots[above] - knots[above - 1]);
    return slope ? rise : low + rise * (z - knots[above - 1]);
}

// piece: mrac_interpolate_2
/* The same along x and y, for entries [rows, columns] with a row for each knot of y. */
static inline mrac_real mrac_interpolate_2(const mrac_real *x_knots, size_t columns,
                                           const mrac_real *y_knots, size_t rows,
                                           const mrac_real *entries, mrac_real x, mrac_real y,
                                           int x_slope, int y_slope) {
    size_t above = mrac_knots_below(y_knots, rows, y, y_slope);
    size_t row = above == 0 ? 0 : above == rows ? rows - 2 : above - 1;
    mrac_real pair[2];
    for (size_t i = 0; i < 2; i++)
        pair[i] = mrac_interpolate(x_knots, columns, entries + row + i, rows, x, x_slope);
    return mrac_interpolate(y_knots + row, 2, pair, 1, y, y_slope);
}

// piece: mrac_gaussians
/* Feature j is exp(-|(x - centre_j) / widths|^2 / 2), over the n states that the block sees. */
static inline void mrac_gaussians(const mrac_real *x, const size_t *states, const mrac_real *widths,
                                  size_t n, const mrac_real *centres, size_t count,
                                  mrac_real *phi) {
    for (size_t j = 0; j < count; j++) {
        mrac_real square = 0;
        for (size_t i = 0; i < n; i++) {
            mrac_real distance = (x[states[i]] - centres[j * n + i]) / widths[i];
            square += distance * distance;
        }
        phi[j] = MRAC_LIBM(exp)(-square / 2);
    }
}

// piece: mrac_monomials
/* Each of the first n monomials is the state that its pair starts with. Each later one is the
 * product of the two earlier ones that its pair names. */
static inline void mrac_monomials(const mrac_real *x, size_t n, const size_t *pairs, size_t count,
                                  mrac_real *phi) {
    for (size_t j = 0; j < count; j++)
        phi[j] = j < n ? x[pairs[2 * j]] : phi[pairs[2 * j]] * phi[pairs[2 * j + 1]];
}

// end of piece
