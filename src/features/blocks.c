#include "features/blocks.h"

#include "scenario/expression.h"
#include "simd/kernels.h"

const mrac_feature_type *const mrac_built_in_features[] = {
    &mrac_bias_block,       &mrac_state_block, &mrac_command_block, &mrac_expressions_block,
    &mrac_polynomial_block, &mrac_rbf_block,   &mrac_network_block, NULL};

void mrac_refuse_block(const mrac_feature_setup *setup, const char *key, const char *format, ...) {
    const char *path = key ? mrac_path(setup->scope, setup->path, key) : setup->path;
    mrac_refuse(setup->scope, path, "%s", MRAC_FORMATTED(setup->scope, format));
}

void mrac_defer_refusal(mrac_scope *scope, const char *path, const char *key, const char *format,
                        va_list arguments) {
    MRAC_TRY(scope, scope->error,
             mrac_refuse(scope, key ? mrac_path(scope, path, key) : path, "%s",
                         mrac_format_va(scope, format, arguments)));
    scope->deferred = true;
}

void mrac_feature_refusal(const mrac_feature_setup *setup, const char *key, const char *format,
                          ...) {
    va_list arguments;
    va_start(arguments, format);
    mrac_defer_refusal(setup->scope, setup->path, key, format, arguments);
    va_end(arguments);
}

void mrac_require_domain(const mrac_feature_setup *setup) {
    if (!setup->extent)
        mrac_refuse_block(setup, NULL, "needs a domain to cover; add domain: {radius: ...}");
}

static size_t pick_state(const mrac_feature_setup *setup, const char *name) {
    const mrac_texts *states = &setup->symbols->states;
    double number;
    if (!mrac_plain_number(name, &number))
        number = (double)mrac_state_number(name);
    for (size_t i = 0; i < states->count; i++)
        if (number == (double)(i + 1) || strcmp(name, states->items[i]) == 0)
            return i;
    mrac_refuse_block(
        setup, "inputs", "'%.100s' is not a state's name or a number from 1 to %zu; %s", name,
        states->count, mrac_suggest(setup->scope, name, states->items, states->count));
}

mrac_inputs mrac_all_inputs(mrac_scope *scope, size_t states) {
    mrac_inputs inputs = {states, MRAC_NEW(scope, size_t, states)};
    for (size_t i = 0; i < states; i++)
        inputs.states[i] = i;
    return inputs;
}

mrac_inputs mrac_pick_inputs(const mrac_feature_setup *setup, mrac_texts names) {
    mrac_inputs inputs = mrac_all_inputs(setup->scope, names.count ? names.count : setup->states);
    for (size_t i = 0; i < names.count; i++) {
        inputs.states[i] = pick_state(setup, names.items[i]);
        for (size_t k = 0; k < i; k++)
            if (inputs.states[k] == inputs.states[i])
                mrac_refuse_block(setup, "inputs", "has '%s' twice", names.items[i]);
    }
    return inputs;
}

mrac_ridges mrac_ridges_new(mrac_scope *scope, mrac_inputs inputs, size_t count) {
    mrac_ridges ridges = {inputs, mrac_padded(count)};
    ridges.rows = MRAC_NEW(scope, double, (inputs.count + 1) * ridges.stride);
    ridges.point = MRAC_NEW(scope, double, inputs.count + 1);
    return ridges;
}

void mrac_ridges_copy(const mrac_ridges *from, size_t j, const mrac_ridges *to, size_t k) {
    for (size_t i = 0; i <= from->inputs.count; i++)
        MRAC_RIDGE_AT(to, i, k) = MRAC_RIDGE_AT(from, i, j);
}

void mrac_ridges_evaluate(const mrac_ridges *ridges, const double *x,
                          const mrac_activation_type *sigma, double alpha, double scale,
                          double *phi) {
    enum { CHUNK = 128 }; /* so short that its loads overlap the activation of the one before */
    const mrac_kernels *kernels = mrac_simd_kernels();
    for (size_t i = 0; i < ridges->inputs.count; i++)
        ridges->point[i] = x[ridges->inputs.states[i]];
    ridges->point[ridges->inputs.count] = 1;
    for (size_t first = 0; first < ridges->stride; first += CHUNK) {
        size_t count = ridges->stride - first < CHUNK ? ridges->stride - first : CHUNK;
        kernels->combine_rows(ridges->inputs.count + 1, ridges->point, ridges->rows + first,
                              ridges->stride, phi + first, count);
        if (sigma)
            mrac_activate(sigma, phi + first, count, alpha, scale);
    }
}
