/* The text of a constant matrix. */
#include "fuzz.h"
#include "scenario/expression.h"

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    (void)length;
    mrac_texts cells = mrac_eq_split(scope, (mrac_source){text});
    for (size_t i = 0; i < cells.count; i++)
        DEMAND(*cells.items[i], "a cell is empty");
    mrac_matrix matrix = mrac_constant_matrix(scope, mrac_symbols_new(scope, NULL),
                                              mrac_scalar_new(scope, text), "matrix");
    for (size_t i = 0; i < matrix.rows * matrix.columns; i++)
        DEMAND(isfinite(matrix.values[i]), text);
}
