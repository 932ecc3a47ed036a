#include "approx/basis_match.h"

#include "base/random.h"
#include "scenario/reader.h"

#include <math.h>
#include <string.h>

mrac_basis mrac_basis_read(mrac_scope *scope, const mrac_node *root, const mrac_catalog *catalog) {
    const mrac_node *outer = scope->root;
    scope->root = root;
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_basis basis = {root, mrac_target_read_space(scope, symbols, catalog)};
    basis.regressor =
        mrac_regressor_read(scope, symbols, catalog, basis.space.commands, basis.space.extent);
    scope->root = outer;
    return basis;
}

static const char *list_blocks(mrac_scope *scope, const mrac_regressor *regressor) {
    const char *list = regressor->block_count ? "" : "none";
    for (size_t b = 0; b < regressor->block_count; b++)
        list = mrac_format(scope, "%s%s%s (%zu)", list, b ? ", " : "",
                           regressor->blocks[b].type->name, regressor->blocks[b].count);
    return list;
}

static const char *typed(const mrac_basis *basis, const char *path) {
    const mrac_node *node = mrac_node_find(basis->root, path);
    return !node ? "not given" : node->kind == MRAC_SCALAR ? node->text : "a list";
}

/* Appends the key to `causes` if the two scenarios spell it differently. */
static const char *compare_key(mrac_scope *scope, const mrac_basis *here, const mrac_basis *there,
                               const char *path, const char *causes) {
    if (strcmp(typed(here, path), typed(there, path)) == 0)
        return causes;
    return mrac_format(scope, "%s; %s is %.60s here and %.60s there", causes, path,
                       typed(here, path), typed(there, path));
}

static const char *explain(mrac_scope *scope, const mrac_basis *here, const mrac_basis *there,
                           const mrac_block *block) {
    const char *path = block->setup.path;
    const char *causes = mrac_format(scope, "%s gives other values", path);
    for (size_t i = 0; here->space.extent && there->space.extent && i < here->space.dimension; i++)
        if (here->space.extent[i] != there->space.extent[i])
            return mrac_format(scope, "%s; the domain reaches x%zu = %.15g here and %.15g there",
                               causes, i + 1, here->space.extent[i], there->space.extent[i]);
    for (const mrac_key *key = block->type->keys; key && key->name; key++)
        causes = compare_key(scope, here, there, mrac_path(scope, path, key->name), causes);
    if (block->seeded)
        causes = compare_key(scope, here, there, mrac_path(scope, path, "seed"), causes);
    return causes;
}

/* Another CPU may have rounded the features differently. */
static bool is_alike(const mrac_block *block, const double *a, const double *b) {
    double miss = 0, size = 0;
    for (size_t j = block->offset; j < block->offset + block->count; j++) {
        miss = fmax(miss, fabs(a[j] - b[j]));
        size = fmax(size, fabs(b[j]));
    }
    return miss <= 1e-8 * size;
}

static const mrac_block *first_unlike(mrac_scope *scope, const mrac_basis *here,
                                      const mrac_basis *there, uint64_t seed) {
    size_t n = here->space.dimension, padded = here->regressor.padded;
    mrac_features both[] = {mrac_features_new(scope, &here->regressor),
                            mrac_features_new(scope, &there->regressor)};
    double *phi = MRAC_NEW(scope, double, 2 * padded);
    double *point = MRAC_NEW(scope, double, n + here->space.commands + there->space.commands + 1);
    uint64_t stream = mrac_stream(0, "basis match");
    mrac_features_draw(&both[0], seed);
    mrac_features_draw(&both[1], seed);
    for (uint64_t k = 0; k < 32; k++) {
        mrac_ball_point(stream, k, n + here->space.commands, point);
        for (size_t i = 0; here->space.extent && i < n; i++)
            point[i] *= here->space.extent[i];
        for (size_t side = 0; side < 2; side++)
            mrac_features_evaluate(&both[side], 0.37 * (double)k, point, point + n,
                                   phi + side * padded);
        for (size_t b = 0; b < here->regressor.block_count; b++)
            if (!is_alike(&here->regressor.blocks[b], phi, phi + padded))
                return &here->regressor.blocks[b];
    }
    return NULL;
}

const char *mrac_basis_difference(mrac_scope *scope, const mrac_basis *here,
                                  const mrac_basis *there, uint64_t seed) {
    if (here->space.dimension != there->space.dimension)
        return mrac_format(scope, "there are %zu states here and %zu there", here->space.dimension,
                           there->space.dimension);
    const char *ours = list_blocks(scope, &here->regressor),
               *theirs = list_blocks(scope, &there->regressor);
    if (strcmp(ours, theirs) != 0)
        return mrac_format(scope, "the features are %s here and %s there", ours, theirs);
    const mrac_block *block = first_unlike(scope, here, there, seed);
    return block ? explain(scope, here, there, block) : NULL;
}
