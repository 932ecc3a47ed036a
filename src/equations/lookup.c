#include "equations/lookup.h"

double mrac_table_segment(mrac_value knots, double z) {
    return isnan(z) ? z : (double)mrac_knots_up_to(knots->numbers, mrac_eq_size(knots), z);
}

mrac_range mrac_table_segments(mrac_value knots, mrac_range z) {
    return (mrac_range){mrac_table_segment(knots, z.low), mrac_table_segment(knots, z.high),
                        z.maybe_nan};
}

/* Along one axis, the value is the weighted sum of those at two knots. */
typedef struct {
    size_t knots[2];
    double weights[2];
} neighbours;

/* It stays on the line of the segment even if z is outside that. */
static neighbours along(mrac_value table, size_t axis, size_t segment, double z) {
    mrac_value knots = table->operands[axis * MRAC_TABLE_PER_AXIS + MRAC_TABLE_KNOTS];
    size_t flags = table->detail.first >> axis;
    bool slope = flags & MRAC_TABLE_SLOPE;
    if (flags & MRAC_TABLE_FROM_BELOW && segment > 0 && segment <= mrac_eq_size(knots))
        segment -= z == knots->numbers[segment - 1];
    if (segment == 0 || segment >= mrac_eq_size(knots)) {
        size_t end = segment ? mrac_eq_size(knots) - 1 : 0;
        return (neighbours){{end, end}, {slope ? 0 : 1, 0}};
    }
    double start = knots->numbers[segment - 1], width = knots->numbers[segment] - start;
    double share = (slope ? 1 : z - start) / width;
    return (neighbours){{segment - 1, segment}, {(slope ? 0 : 1) - share, share}};
}

__attribute__((flatten)) double mrac_table_value(mrac_value table, const double *const *operands) {
    neighbours axes[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const double *const *own = operands + axis * MRAC_TABLE_PER_AXIS;
        double z = *own[MRAC_TABLE_ARGUMENT], segment = *own[MRAC_TABLE_SEGMENT];
        if (isunordered(z, segment))
            return NAN;
        axes[axis] = along(table, axis, segment > 0 ? (size_t)segment : 0, z);
    }
    neighbours x = axes[0], y = axes[1];
    size_t rows = table->operands[MRAC_TABLE_ENTRIES]->rows;
    double sum = 0;
    for (size_t k = 0; k < 4; k++)
        sum += y.weights[k % 2] * x.weights[k / 2] *
               operands[MRAC_TABLE_ENTRIES][y.knots[k % 2] + x.knots[k / 2] * rows];
    return sum;
}

/* ---- On intervals ---- */

/* The neighbours at one end of the part of an axis's range z that lies in a segment. */
static neighbours at_end(mrac_value table, size_t axis, size_t segment, mrac_range z, bool upper) {
    mrac_value knots = table->operands[axis * MRAC_TABLE_PER_AXIS + MRAC_TABLE_KNOTS];
    double high = segment < mrac_eq_size(knots) ? fmin(z.high, knots->numbers[segment]) : z.high;
    double low = segment ? fmax(z.low, knots->numbers[segment - 1]) : z.low;
    return along(table, axis, segment, upper ? high : low);
}

static mrac_range weighted_sum(neighbours x, neighbours y, const mrac_range *entries, size_t rows) {
    mrac_range sum = {0};
    for (size_t k = 0; k < 4; k++) {
        double weight = y.weights[k % 2] * x.weights[k / 2];
        double slack = weight == 0 ? 0 : 4 * DBL_EPSILON * fmax(fabs(weight), 1);
        mrac_range entry = entries[y.knots[k % 2] + x.knots[k / 2] * rows];
        sum = mrac_range_add(
            sum, mrac_range_multiply((mrac_range){weight - slack, weight + slack}, entry));
    }
    return sum;
}

/* Within one cell a table is bilinear, so its extremes are at the corners. */
mrac_range mrac_table_range(mrac_value table, const mrac_range *const *operands) {
    const mrac_range *const *x = operands, *const *y = operands + MRAC_TABLE_PER_AXIS;
    mrac_range across = *x[MRAC_TABLE_SEGMENT], down = *y[MRAC_TABLE_SEGMENT];
    if (isinf(across.high) || isinf(down.high))
        return MRAC_ANYTHING;
    size_t rows = table->operands[MRAC_TABLE_ENTRIES]->rows;
    mrac_range result = {INFINITY, -INFINITY, across.maybe_nan || down.maybe_nan};
    for (size_t i = (size_t)fmax(0, across.low); i <= (size_t)fmin(across.high, UINT32_MAX); i++)
        for (size_t j = (size_t)fmax(0, down.low); j <= (size_t)fmin(down.high, UINT32_MAX); j++)
            for (size_t corner = 0; corner < 4; corner++) {
                neighbours a = at_end(table, 0, i, *x[MRAC_TABLE_ARGUMENT], corner % 2);
                neighbours b = at_end(table, 1, j, *y[MRAC_TABLE_ARGUMENT], corner / 2);
                result =
                    mrac_range_hull(result, weighted_sum(a, b, operands[MRAC_TABLE_ENTRIES], rows));
            }
    return result;
}
