#include "control/controller.h"

#include "scenario/reader.h"

#include <math.h>

static mrac_matrix command_matrix(mrac_scope *scope, const mrac_plant *plant, size_t commands) {
    return plant->Bc.rows ? plant->Bc : mrac_zeros(scope, plant->states, commands);
}

/* The K that brings have + input K closest to `want`. */
static mrac_matrix closest_gain(mrac_scope *scope, mrac_matrix have, mrac_matrix input,
                                mrac_matrix want) {
    return mrac_product(scope, mrac_pseudoinverse(scope, input),
                        mrac_sum(scope, 1, want, -1, have));
}

static double row_norm(mrac_matrix a, size_t row) {
    return mrac_matrix_norm((mrac_matrix){1, a.columns, &MRAC_AT(a, row, 0)});
}

/* The same, refused unless each row then agrees to the precision of a rounded matrix. */
static mrac_matrix matching_gain(mrac_scope *scope, mrac_matrix have, mrac_matrix input,
                                 mrac_matrix want, const char *path, const char *gain) {
    mrac_matrix K = closest_gain(scope, have, input, want), change = mrac_product(scope, input, K);
    mrac_matrix residual = mrac_sum(scope, 1, mrac_sum(scope, 1, have, 1, change), -1, want);
    size_t worst = 0;
    double worst_share = 0;
    for (size_t i = 0; i < want.rows; i++) {
        double size = fmax(row_norm(have, i), row_norm(want, i)) +
                      1e-9 * row_norm(input, i) * mrac_matrix_norm(K);
        double share = size > 0 ? row_norm(residual, i) / size : 0;
        if (!(share <= worst_share)) {
            worst = i;
            worst_share = share;
        }
    }
    if (!(worst_share <= 1e-3))
        mrac_refuse(scope, path,
                    "no gain %s matches the plant to it: row %zu is off by %.3g, and the input "
                    "cannot make that up. Change that row, or give controller.%s",
                    gain, worst + 1, row_norm(residual, worst), gain);
    return K;
}

mrac_gains mrac_controller_read(mrac_scope *scope, const mrac_controller_spec *spec,
                                const mrac_plant *nominal, const mrac_reference *reference,
                                mrac_matrix input) {
    size_t inputs = nominal->inputs, commands = reference->commands;
    mrac_gains gains;
    gains.Kx = spec->Kx.rows
                   ? mrac_as_matrix(scope, spec->Kx, inputs, nominal->states, "controller.Kx")
                   : matching_gain(scope, nominal->A, input, reference->A, "reference.A", "Kx");
    gains.Kr = spec->Kr.rows ? mrac_as_matrix(scope, spec->Kr, inputs, commands, "controller.Kr")
                             : matching_gain(scope, command_matrix(scope, nominal, commands), input,
                                             reference->B, "reference.B", "Kr");
    return gains;
}

mrac_gains mrac_ideal_gains(mrac_scope *scope, const mrac_plant *plant,
                            const mrac_reference *reference) {
    mrac_matrix Bc = command_matrix(scope, plant, reference->commands);
    return (mrac_gains){closest_gain(scope, plant->A, plant->B, reference->A),
                        closest_gain(scope, Bc, plant->B, reference->B)};
}
