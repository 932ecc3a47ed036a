/* Matrix text, and each entry as a constant expression. */
#include "fuzz.h"
#include "scenario/expression.h"
#include "scenario/matrix_text.h"

#include <math.h>

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    (void)length;
    mrac_cells cells = mrac_split_matrix(scope, text, "matrix");
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    for (size_t i = 0; i < cells.rows * cells.columns; i++) {
        DEMAND(*cells.entries[i], "an entry is empty");
        DEMAND(isfinite(mrac_constant(scope, symbols, cells.entries[i], "matrix")),
               cells.entries[i]);
    }
}
