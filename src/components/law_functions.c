#include "components/law_functions.h"

#include "components/law_names.h"

#include <string.h>

static bool has_inner_padding(const mrac_regressor *regressor) {
    const mrac_block *last = regressor->blocks + regressor->block_count;
    return regressor->block_count > 1 && last[-1].offset + last[-1].count > regressor->count;
}

const double *mrac_without_padding(const mrac_regressor *regressor, const double *wire,
                                   double *room) {
    if (!has_inner_padding(regressor))
        return wire;
    for (size_t b = 0, used = 0; b < regressor->block_count; used += regressor->blocks[b++].count)
        memcpy(room + used, wire + regressor->blocks[b].offset,
               regressor->blocks[b].count * sizeof *room);
    return room;
}

static void features(const mrac_native *self, void *context, const double *const *arguments,
                     double *out, size_t count) {
    (void)self, (void)count;
    const mrac_law_context *law = context;
    const mrac_regressor *regressor = law->features->regressor;
    double *padded = has_inner_padding(regressor) ? law->padded : out;
    mrac_features_evaluate(law->features, law->wires->t, arguments[0], law->wires->r, padded);
    mrac_without_padding(regressor, padded, out);
}

const mrac_native mrac_features_call = {"features", features,
                                        .uses = MRAC_LAW_USES(MRAC_LAW_FEATURES)};

static void project(const mrac_native *self, void *context, const double *const *arguments,
                    double *out, size_t count) {
    mrac_law_context *law = context;
    size_t rows = ((mrac_value)self->data)->rows;
    law->projecting |= mrac_project_columns(law->adaptation, arguments[0], arguments[1],
                                            arguments[2], rows, count / rows, out);
}

const mrac_native *mrac_projection_call(mrac_scope *scope, mrac_value weights) {
    mrac_native *call = MRAC_NEW(scope, mrac_native, 1);
    *call = (mrac_native){"proj", project, weights};
    return call;
}
