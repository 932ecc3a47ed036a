/* CSV tables. One that is accepted must be two columns of numbers, in order of time. */
#include "scenario/table.h"
#include "fuzz.h"
#include "scenario/expression.h"
#include "scenario/matrix_text.h"

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    const char *points = mrac_table_points(scope, text, length, "fuzz.csv", "file");
    mrac_cells cells = mrac_split_matrix(scope, points, "points");
    DEMAND(cells.rows > 0 && cells.columns == 2, points);
    double earlier = 0;
    for (size_t i = 0; i < cells.rows; i++) {
        double time, value;
        DEMAND(mrac_plain_number(cells.entries[2 * i], &time) &&
                   mrac_plain_number(cells.entries[2 * i + 1], &value) &&
                   (i == 0 || time >= earlier),
               points);
        earlier = time;
    }
}
