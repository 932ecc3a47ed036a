/* Initial weights that come from an earlier results file. */
#include "approx/method.h"
#include "base/random.h"
#include "results/reader.h"
#include "scenario/arrays/arrays.h"

#include <inttypes.h>

/* ---- Whether two scenarios have the same features, so that weights suit both ---- */

typedef struct {
    const mrac_node *root;
    mrac_target space; /* its sizes and extent alone */
    mrac_regressor regressor;
} basis;

static basis read_basis(mrac_scope *scope, const mrac_catalog *catalog) {
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_target space = mrac_target_read_space(scope, symbols, catalog);
    return (basis){scope->root, space,
                   mrac_regressor_read(scope, symbols, catalog, space.commands, space.extent)};
}

static const char *list_blocks(mrac_scope *scope, const mrac_regressor *regressor) {
    const char *list = regressor->block_count ? "" : "none";
    for (size_t b = 0; b < regressor->block_count; b++)
        list = mrac_format(scope, "%s%s%s (%zu)", list, b ? ", " : "",
                           regressor->blocks[b].type->name, regressor->blocks[b].count);
    return list;
}

/* "; KEY is A here and B there", or nothing if the two scenarios spell a block's key alike. */
static const char *compare_key(mrac_scope *scope, const basis *here, const basis *there,
                               const char *block, const char *key) {
    const char *path = mrac_path(scope, block, key), *typed[2];
    for (size_t side = 0; side < 2; side++) {
        const mrac_node *node = mrac_node_find((side ? there : here)->root, path);
        typed[side] = !node ? "not given" : node->kind == MRAC_SCALAR ? node->text : "a list";
    }
    if (strcmp(typed[0], typed[1]) == 0)
        return "";
    return mrac_format(scope, "; %s is %.60s here and %.60s there", path, typed[0], typed[1]);
}

static const char *explain(mrac_scope *scope, const basis *here, const basis *there,
                           const mrac_block *block) {
    const char *path = block->setup.path;
    const char *causes = mrac_format(scope, "%s gives other values", path);
    for (size_t i = 0; here->space.extent && there->space.extent && i < here->space.dimension; i++)
        if (here->space.extent[i] != there->space.extent[i])
            return mrac_format(scope, "%s; the domain reaches x%zu = %.15g here and %.15g there",
                               causes, i + 1, here->space.extent[i], there->space.extent[i]);
    for (const mrac_key *key = block->type->keys; key && key->name; key++)
        causes = mrac_join(scope, causes, "", compare_key(scope, here, there, path, key->name));
    return mrac_join(scope, causes, "",
                     block->seeded ? compare_key(scope, here, there, path, "seed") : "");
}

/* Another CPU may have rounded the features differently. */
static bool is_alike(const double *a, const double *b, size_t count) {
    double miss = 0;
    for (size_t j = 0; j < count; j++)
        miss = fmax(miss, fabs(a[j] - b[j]));
    return miss <= 1e-8 * mrac_largest_magnitude(b, count);
}

/* Compares the blocks' values at some states, commands and times. */
static const char *compare_values(mrac_scope *scope, const basis *here, const basis *there,
                                  uint64_t seed) {
    size_t n = here->space.dimension;
    mrac_features ours = mrac_features_new(scope, &here->regressor);
    mrac_features theirs = mrac_features_new(scope, &there->regressor);
    double *phi, *other;
    MRAC_NEW_ARRAYS(scope, here->regressor.padded, &phi, &other);
    double *point = MRAC_NEW(scope, double, n + here->space.commands + there->space.commands + 1);
    mrac_features_draw(&ours, seed);
    mrac_features_draw(&theirs, seed);
    for (uint64_t k = 0; k < 32; k++) {
        mrac_ball_point(mrac_stream(0, "basis match"), k, n + here->space.commands, point);
        for (size_t i = 0; here->space.extent && i < n; i++)
            point[i] *= here->space.extent[i];
        mrac_features_evaluate(&ours, 0.37 * (double)k, point, point + n, phi);
        mrac_features_evaluate(&theirs, 0.37 * (double)k, point, point + n, other);
        for (size_t b = 0; b < here->regressor.block_count; b++) {
            const mrac_block *block = &here->regressor.blocks[b];
            if (!is_alike(phi + block->offset, other + block->offset, block->count))
                return explain(scope, here, there, block);
        }
    }
    return NULL;
}

/* How `here` differs from `there`, or NULL. Blocks without a seed of their own take `seed`. */
static const char *basis_difference(mrac_scope *scope, const basis *here, const basis *there,
                                    uint64_t seed) {
    if (here->space.dimension != there->space.dimension)
        return mrac_format(scope, "there are %zu states here and %zu there", here->space.dimension,
                           there->space.dimension);
    const char *ours = list_blocks(scope, &here->regressor),
               *theirs = list_blocks(scope, &there->regressor);
    if (strcmp(ours, theirs) != 0)
        return mrac_format(scope, "the features are %s here and %s there", ours, theirs);
    return compare_values(scope, here, there, seed);
}

/* ---- Taking the weights from a file ---- */

#define INITIAL "adaptation.initial"

typedef struct {
    mrac_scope *keeper; /* owns the tree, and outlives the open file */
    mrac_node *root;
    const mrac_catalog *catalog;
    const char *file, *choice; /* these three are the keys' */
    uint64_t seed;
    const char *path;
    mrac_results *results;
} source;

static const mrac_key source_keys[] = {
    {MRAC_KEY(source, file, MRAC_KEY_TEXT), .required = true,
     .help = "A results file made with --save all, beside the scenario."},
    {"case", MRAC_KEY_TEXT, offsetof(source, choice)},
    {MRAC_KEY(source, seed, MRAC_KEY_SEED)},
    {0}};

static size_t find_case(mrac_scope *scope, const source *from) {
    const mrac_contents *contents = &from->results->contents;
    const char *choice = from->choice;
    if (!choice && contents->case_count == 1)
        return 0;
    for (size_t i = 0; choice && i < contents->case_count; i++)
        if (!strcmp(choice, mrac_format(scope, "%zu", i)) ||
            !strcmp(choice, contents->cases[i].label))
            return i;
    mrac_refuse(scope, INITIAL ".case",
                "choose a case of %s with {file: ..., case: ...}: a number from 0 to %zu, or a "
                "label such as \"%.200s\"",
                from->path, contents->case_count - 1, contents->cases[0].label);
}

static size_t find_row(mrac_scope *scope, const source *from) {
    const mrac_contents *contents = &from->results->contents;
    bool given = mrac_node_find(from->root, INITIAL ".seed");
    if (!given && contents->seed_count == 1)
        return 0;
    for (size_t row = 0; given && row < contents->seed_count; row++)
        if (contents->seeds[row] == from->seed)
            return row;
    mrac_refuse(scope, INITIAL ".seed",
                "choose a seed of %s with {file: ..., seed: ...}: it holds %zu, from %" PRIu64
                " to %" PRIu64,
                from->path, contents->seed_count, contents->seeds[0],
                contents->seeds[contents->seed_count - 1]);
}

static mrac_matrix read_weights(mrac_scope *scope, const source *from, size_t index, size_t row) {
    const mrac_array *theta =
        mrac_record_find(&from->results->contents.cases[index].info.layout, "theta");
    if (!theta || theta->rank != 2)
        mrac_refuse(scope, INITIAL, "%s holds no weights; make it with features and --save all",
                    from->path);
    if (mrac_results_status(from->results, index)[row] != MRAC_DONE)
        mrac_refuse(scope, INITIAL, "that run of %s is pending, diverged or failed", from->path);
    if ((double)theta->shape[0] * (double)theta->shape[1] > MRAC_MAX_MATRIX_ENTRIES)
        mrac_refuse(scope, INITIAL, "%s has more than %d weights", from->path,
                    MRAC_MAX_MATRIX_ENTRIES);
    mrac_matrix weights = mrac_zeros(scope, theta->shape[0], theta->shape[1]);
    mrac_results_fetch(scope, from->results, index, "theta", row, 1, weights.values);
    return weights;
}

static basis read_origin(mrac_scope *scope, const source *from, size_t index) {
    const mrac_model_info *info = &from->results->contents.cases[index].info;
    mrac_node *root = mrac_yaml_read_file(scope, info->yaml, strlen(info->yaml), from->path);
    const mrac_node *method = mrac_node_find(root, "approx.method");
    if (!strcmp(info->kind, "approx") && method && method->text && strcmp(method->text, "fit") != 0)
        mrac_refuse(scope, INITIAL,
                    "%s was made by the method %.100s, whose network the loop does not draw; use "
                    "the method fit",
                    from->path, method->text);
    basis origin;
    MRAC_IN_TREE(scope, root, origin = read_basis(scope, from->catalog));
    return origin;
}

static void pin_blocks(mrac_scope *scope, const source *from, const mrac_regressor *origin,
                       uint64_t seed) {
    for (size_t b = 0; b < origin->block_count; b++) {
        const mrac_block *block = &origin->blocks[b];
        const char *path = mrac_path(scope, block->setup.path, "seed");
        if (!block->type->draw || !mrac_node_find(from->root, block->setup.path) ||
            mrac_given(scope, path))
            continue;
        const char *text =
            mrac_format(from->keeper, "%" PRIu64, block->seeded ? block->seed : seed);
        mrac_node_put(from->keeper, from->root, path, mrac_scalar_new(from->keeper, text));
    }
}

static void take_weights(mrac_scope *scope, source *from) {
    from->results = mrac_results_open(from->path, scope->error);
    if (!from->results)
        mrac_refuse(scope, INITIAL, "%s", scope->error->message);
    mrac_own_object(scope, from->results);
    size_t index = find_case(scope, from), row = find_row(scope, from);
    mrac_matrix weights = read_weights(scope, from, index, row);
    uint64_t seed = from->results->contents.seeds[row];
    basis there = read_origin(scope, from, index);
    pin_blocks(scope, from, &there.regressor, seed);
    basis here = read_basis(scope, from->catalog);
    const char *difference = basis_difference(scope, &here, &there, seed);
    if (difference)
        mrac_refuse(scope, INITIAL, "the weights in %s are for other features: %s", from->path,
                    difference);
    if (weights.columns != here.space.term.count)
        mrac_refuse(scope, INITIAL, "%s has weights for %zu inputs, and the plant has %zu",
                    from->path, weights.columns, here.space.term.count);
    mrac_stored_array array = {
        INITIAL, 2, {weights.rows, weights.columns}, false, {'f', sizeof(double)}, weights.values};
    mrac_node *node = mrac_node_find(from->root, INITIAL);
    node->text = mrac_array_node(from->keeper, &array)->text;
    *node = (mrac_node){MRAC_SCALAR, .line = node->line, node->column,
                        node->key,   node->text,         .next = node->next};
}

static bool has_hdf5_ending(const char *text) {
    const char *dot = strrchr(text, '.');
    return dot && (!strcasecmp(dot, ".h5") || !strcasecmp(dot, ".hdf5"));
}

/* Any other text is a matrix. No number or expression ends in one of these ways. */
static bool names_a_file(mrac_scope *scope, const mrac_node *node) {
    return has_hdf5_ending(node->text) ||
           (*node->text != '[' && mrac_is_results_file(mrac_named_file(scope, node)));
}

/* An HDF5 file without a `name` is a results file, unless it holds just one array. */
static bool take_array(mrac_scope *scope, mrac_node *node) {
    const mrac_node *file = node && node->kind == MRAC_MAP ? mrac_node_entry(node, "file") : node;
    if (!file || file->kind != MRAC_SCALAR || !mrac_is_array_file(file->text))
        return false;
    mrac_code code = MRAC_TRY(scope, scope->error, mrac_inline_array(scope, node, INITIAL));
    if (code && (mrac_node_entry(node, "name") || !has_hdf5_ending(file->text)))
        mrac_rethrow(scope);
    return code == MRAC_OK;
}

void mrac_inline_initial(mrac_scope *scope, mrac_node *root, const mrac_catalog *catalog) {
    mrac_node *node = mrac_node_find(root, INITIAL);
    source from = {scope, root, catalog};
    if (take_array(scope, node))
        return;
    if (node && node->kind == MRAC_MAP)
        mrac_read_map(scope, mrac_symbols_new(scope, NULL), node, INITIAL, source_keys, &from);
    else if (node && node->kind == MRAC_SCALAR && names_a_file(scope, node))
        from.file = node->text;
    if (!from.file || !mrac_node_entry(root, "plant"))
        return;
    from.path =
        mrac_named_file(scope, node->kind == MRAC_MAP ? mrac_node_entry(node, "file") : node);
    mrac_note_file(scope, from.path);
    MRAC_WITH_SCRATCH(scratch, scope, take_weights(scratch, &from));
}
