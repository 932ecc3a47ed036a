#include "equations/lookup.h"

double mrac_table_segment(mrac_value knots, double z) {
    return isnan(z) ? z : (double)mrac_knots_up_to(knots->numbers, mrac_eq_size(knots), z);
}

typedef struct {
    size_t knots[2];
    double weights[2];
} neighbours;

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

mrac_table_cell mrac_table_cell_at(mrac_value table, const size_t *segments, const double *z) {
    neighbours x = along(table, 0, segments[0], z[0]), y = along(table, 1, segments[1], z[1]);
    size_t rows = table->operands[MRAC_TABLE_ENTRIES]->rows;
    mrac_table_cell cell;
    for (size_t k = 0; k < 4; k++) {
        cell.entries[k] = y.knots[k % 2] + x.knots[k / 2] * rows;
        cell.weights[k] = y.weights[k % 2] * x.weights[k / 2];
    }
    return cell;
}

__attribute__((flatten)) double mrac_table_value(mrac_value table, const double *const *operands) {
    size_t segments[2];
    double z[2], sum = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        const double *const *own = operands + axis * MRAC_TABLE_PER_AXIS;
        z[axis] = *own[MRAC_TABLE_ARGUMENT];
        if (isunordered(z[axis], *own[MRAC_TABLE_SEGMENT]))
            return NAN;
        segments[axis] = *own[MRAC_TABLE_SEGMENT] > 0 ? (size_t)*own[MRAC_TABLE_SEGMENT] : 0;
    }
    mrac_table_cell cell = mrac_table_cell_at(table, segments, z);
    for (size_t k = 0; k < 4; k++)
        sum += cell.weights[k] * operands[MRAC_TABLE_ENTRIES][cell.entries[k]];
    return sum;
}
