/* Tables that are interpolated linearly along one or two axes, and hold their end values.
 * The operands of MRAC_OP_TABLE are, for each axis, the argument, its segment and the knots, and
 * then the entries [y knots, x knots]. A table with one axis has a single y knot. */
#pragma once

#include "equations/interval.h"
#include "equations/value.h"

enum { MRAC_TABLE_ARGUMENT, MRAC_TABLE_SEGMENT, MRAC_TABLE_KNOTS, MRAC_TABLE_PER_AXIS };
enum { MRAC_TABLE_ENTRIES = 2 * MRAC_TABLE_PER_AXIS, MRAC_TABLE_OPERANDS };

/* The flags of detail.first, each shifted left by the axis that it applies to. */
enum {
    MRAC_TABLE_SLOPE = 1,     /* the node is the table's slope */
    MRAC_TABLE_FROM_BELOW = 4 /* on a knot, the slope is that of the segment below */
};

/* How many of the knots are at or below z. */
double mrac_table_segment(mrac_value knots, double z);
mrac_range mrac_table_segments(mrac_value knots, mrac_range z);

double mrac_table_value(mrac_value table, const double *const *operands);
mrac_range mrac_table_range(mrac_value table, const mrac_range *const *operands);
