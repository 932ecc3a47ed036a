/* The states of the plant's model that are really the controller's integrators. A state is one if
 * Bc feeds it, no input, disturbance or dispersion acts on it, and its rate uses only measured
 * states and other integrators. The controller works it out from its own measurements, and never
 * reads the sensor's entry for it. */
#include "loop/case/blocks.h"

enum { TEST_DRAWS = 3 };

static bool row_is_zero(mrac_matrix a, size_t row) {
    return mrac_row_dot(a, row, &MRAC_AT(a, row, 0)) == 0;
}

static size_t find_measurement(mrac_matrix C, size_t state) {
    for (size_t j = 0; j < C.rows; j++)
        if (MRAC_AT(C, j, state) == 1 && mrac_row_dot(C, j, &MRAC_AT(C, j, 0)) == 1)
            return j;
    return SIZE_MAX;
}

static bool same_row(mrac_matrix a, mrac_matrix b, size_t row) {
    return !a.rows || !memcmp(&MRAC_AT(a, row, 0), &MRAC_AT(b, row, 0), a.columns * sizeof(double));
}

/* A row that differs between draws is uncertain, so the controller must not rely on it. */
static void drop_dispersed(mrac_scope *scope, const mrac_plant *nominal, uint64_t seed,
                           bool *candidate) {
    mrac_plant drawn = mrac_plant_draw(scope, nominal, mrac_symbols_new(scope, &seed));
    for (size_t i = 0; i < nominal->states; i++)
        candidate[i] &= same_row(drawn.A, nominal->A, i) && same_row(drawn.B, nominal->B, i) &&
                        same_row(drawn.Bc, nominal->Bc, i) && drawn.x0[i] == nominal->x0[i];
}

/* Drops each candidate whose rate needs a state that is neither measured nor a candidate. Returns
 * whether it dropped one. */
static bool drop_unknowable(mrac_matrix A, const size_t *measured_at, bool *candidate) {
    bool dropped = false;
    for (size_t i = 0; i < A.rows; i++)
        for (size_t j = 0; j < A.rows && candidate[i]; j++)
            if (MRAC_AT(A, i, j) != 0 && !candidate[j] && measured_at[j] == SIZE_MAX) {
                candidate[i] = false;
                dropped = true;
            }
    return dropped;
}

mrac_integrators mrac_find_integrators(mrac_scope *scope, const mrac_loop_design *design) {
    const mrac_design *model = &design->nominal;
    const mrac_plant *plant = &design->environment.plant;
    const mrac_signals *disturbance = &design->environment.disturbance;
    bool *candidate = MRAC_NEW(scope, bool, plant->states);
    mrac_integrators found = {.measured_at = MRAC_NEW(scope, size_t, plant->states)};
    for (size_t i = 0; i < plant->states; i++) {
        found.measured_at[i] = find_measurement(model->C, i);
        candidate[i] =
            plant->linear_rows[i] && !row_is_zero(model->Bc, i) && row_is_zero(model->B, i);
    }
    for (size_t k = 0; k < disturbance->count; k++)
        if (disturbance->items[k].spec.state)
            candidate[disturbance->items[k].spec.state - 1] = false;
    for (uint64_t seed = 0; design->dispersed && plant->Bc.rows && seed < TEST_DRAWS; seed++)
        MRAC_WITH_SCRATCH(scratch, scope, drop_dispersed(scratch, plant, seed, candidate));
    while (drop_unknowable(model->A, found.measured_at, candidate))
        continue;
    for (size_t i = 0; i < plant->states; i++)
        if (candidate[i])
            MRAC_APPEND(scope, found.states, found.count, i);
    return found;
}

/* of_x and of_y say where each entry of x and of y comes from. They are indices, counted from 1,
 * into the column [measurement; q; 0], where q is the integrators. */
void mrac_add_integrators(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_scope *scope = diagram->graph->scope;
    const mrac_design *model = &design->nominal;
    size_t n = model->states, p = model->measurements, count = design->integrators.count;
    const size_t *measured_at = design->integrators.measured_at;
    double *q0, *of_x, *of_y;
    MRAC_NEW_ARRAYS(scope, n + p, &q0, &of_x, &of_y);
    mrac_matrix rows = mrac_zeros(scope, count, n), scale = mrac_zeros(scope, count, n + 1);
    for (size_t j = 0; j < p; j++)
        of_y[j] = (double)j + 1;
    for (size_t i = 0; i < n; i++)
        of_x[i] = (double)(measured_at[i] == SIZE_MAX ? p + count : measured_at[i]) + 1;
    for (size_t k = 0; k < count; k++) {
        size_t i = design->integrators.states[k];
        q0[k] = design->environment.plant.x0[i];
        of_x[i] = (double)(p + k + 1);
        if (measured_at[i] != SIZE_MAX)
            of_y[measured_at[i]] = of_x[i];
        MRAC_AT(rows, k, i) = MRAC_AT(scale, k, i) = 1;
    }
    DECLARE("q", count, "the integrators");
    size_t block =
        ADD("integrators", {"q0", COLUMN(q0, count)}, {"entries_of_y", COLUMN(of_y, p)},
            {"entries_of_x", COLUMN(of_x, n)}, {"Aq", MATRIX(mrac_product(scope, rows, model->A))},
            {"Bq", MATRIX(mrac_product(scope, rows, model->Bc))});
    STATE(block, "q")->scale = scale;
}
