#include "features/regressor.h"

#include "base/random.h"
#include "scenario/catalog.h"
#include "scenario/reader.h"
#include "simd/kernels.h"

static const mrac_key common_keys[] = {
    {MRAC_KEY(mrac_block, gain, MRAC_KEY_NUMBER), .sign = MRAC_NON_NEGATIVE,
     .help = "This block's adaptation gain (adaptation.gain)."},
    {MRAC_KEY(mrac_block, seed, MRAC_KEY_SEED),
     .help = "Draws this block with this seed in every run (the run's seed)."},
    {0}};

const mrac_key *mrac_feature_common_keys(void) {
    return common_keys;
}

/* `bias:` with nothing after it is the same as `bias: {}`. */
static mrac_block read_block(const mrac_feature_type *type, const mrac_node *node,
                             mrac_symbols *symbols, mrac_feature_setup setup) {
    mrac_scope *scope = setup.scope;
    mrac_block block = {type};
    setup.settings = mrac_allocate_array(scope, type->settings_size, 1);
    mrac_check_keys(scope, node, setup.path, type->keys, common_keys);
    mrac_read_values(scope, symbols, node, setup.path, common_keys, &block);
    mrac_read_values(scope, symbols, node, setup.path, type->keys, setup.settings);
    const mrac_node *seed = mrac_node_entry(node, "seed");
    block.seeded = seed && seed->kind != MRAC_EMPTY;
    block.setup = setup;
    block.count = type->prepare(&block.setup);
    mrac_rethrow_deferred(scope);
    if (block.count == 0 || block.count > UINT32_MAX)
        mrac_refuse(scope, setup.path, "gives %zu features", block.count);
    block.padded = mrac_padded(block.count);
    return block;
}

void mrac_regressor_push(mrac_regressor *regressor, mrac_block block) {
    if (regressor->block_count && regressor->blocks[regressor->block_count - 1].type == block.type)
        mrac_refuse(block.setup.scope, block.setup.path, "repeated key; keep one");
    block.offset = regressor->padded;
    regressor->blocks[regressor->block_count++] = block;
    regressor->count += block.expand ? block.full_count : block.count;
    regressor->padded += block.padded;
    regressor->time_varying |= block.setup.time_varying;
    bool is_ours = block.expand;
    for (const mrac_feature_type *const *own = mrac_built_in_features; *own; own++)
        is_ours |= *own == block.type;
    regressor->reads_command |= block.type == &mrac_command_block || !is_ours;
    if (block.type == &mrac_network_block)
        regressor->network = block.setup.settings;
}

static mrac_block read_named_network(const mrac_node *node, mrac_symbols *symbols,
                                     mrac_feature_setup setup) {
    setup.path = mrac_path(setup.scope, "networks", node->key);
    mrac_check_name(setup.scope, node->key, setup.path);
    if (mrac_node_entry(node, "gain"))
        mrac_refuse_block(&setup, "gain",
                          "a named network's weights are states of the law, so write their gain "
                          "in its equations");
    mrac_check_keys(setup.scope, node, setup.path, mrac_networks_keys, NULL);
    return read_block(&mrac_named_network, node, symbols, setup);
}

mrac_regressor mrac_regressor_read(mrac_scope *scope, mrac_symbols *symbols,
                                   const mrac_catalog *catalog, size_t commands,
                                   const double *extent) {
    const mrac_node *map =
        mrac_given_map(scope, "features", "of blocks, such as {bias: {}, state: {}}");
    const mrac_node *networks =
        mrac_given_map(scope, "networks", "of networks, such as {net1: {inputs: 2, width: 32}}");
    catalog = mrac_activations_read(scope, symbols, catalog);
    mrac_regressor regressor = {.blocks = MRAC_NEW(scope, mrac_block, map->count + networks->count),
                                .catalog = catalog};
    mrac_feature_setup setup = {symbols->states.count, commands,           extent,
                                .scope = scope,        .symbols = symbols, .catalog = catalog};
    for (const mrac_feature_type *const *type = catalog->entries.features; *type; type++)
        MRAC_EACH (node, map) {
            setup.path = mrac_path(scope, "features", node->key);
            if (mrac_find_features(scope, catalog, node->key, setup.path) == *type)
                mrac_regressor_push(&regressor, read_block(*type, node, symbols, setup));
        }
    MRAC_EACH (node, networks)
        regressor.blocks[regressor.block_count + regressor.named_count++] =
            read_named_network(node, symbols, setup);
    return regressor;
}

mrac_regressor mrac_regressor_without_phi(const mrac_regressor *regressor) {
    return (mrac_regressor){.blocks = regressor->blocks + regressor->block_count,
                            .named_count = regressor->named_count,
                            .catalog = regressor->catalog};
}

static size_t all_blocks(const mrac_regressor *regressor) {
    return regressor->block_count + regressor->named_count;
}

void mrac_regressor_pack(const mrac_regressor *regressor, const double *padded, double *packed,
                         size_t stride) {
    for (size_t b = 0, j = 0; b < regressor->block_count; b++) {
        const mrac_block *block = &regressor->blocks[b];
        const double *values = padded + block->offset;
        if (block->expand)
            values = block->expand(block->setup.settings, values);
        for (size_t i = 0; i < (block->expand ? block->full_count : block->count); i++)
            packed[stride * j++] = values[i];
    }
}

void mrac_regressor_unpack(const mrac_regressor *regressor, const double *packed, size_t stride,
                           double *padded) {
    for (size_t b = 0, j = 0; b < regressor->block_count; b++)
        for (size_t i = 0; i < regressor->blocks[b].count; i++)
            padded[regressor->blocks[b].offset + i] = packed[stride * j++];
}

static void *create_block(mrac_scope *scope, const mrac_block *block) {
    mrac_feature_setup setup = block->setup;
    setup.scope = scope;
    void *state = block->type->create ? block->type->create(&setup) : setup.settings;
    mrac_rethrow_deferred(scope);
    return state;
}

mrac_features mrac_features_new(mrac_scope *scope, const mrac_regressor *regressor) {
    mrac_features features = {regressor, MRAC_NEW(scope, void *, all_blocks(regressor))};
    for (size_t b = 0; b < all_blocks(regressor); b++)
        features.states[b] = create_block(scope, &regressor->blocks[b]);
    features.network = mrac_features_state(&features, &mrac_network_block);
    return features;
}

void *mrac_features_state(const mrac_features *features, const mrac_feature_type *type) {
    for (size_t b = 0; b < features->regressor->block_count; b++)
        if (features->regressor->blocks[b].type == type)
            return features->states[b];
    return NULL;
}

const mrac_network *mrac_features_network(const mrac_features *features,
                                          const mrac_network_settings *given) {
    size_t b = 0;
    while (features->regressor->blocks[b].setup.settings != given)
        b++;
    return features->states[b];
}

mrac_features mrac_features_copy(mrac_scope *scope, const mrac_features *features,
                                 const mrac_feature_type *type) {
    const mrac_regressor *regressor = features->regressor;
    mrac_features copy = *features;
    copy.states = MRAC_NEW(scope, void *, all_blocks(regressor));
    for (size_t b = 0; b < all_blocks(regressor); b++)
        copy.states[b] = regressor->blocks[b].type == type
                             ? create_block(scope, &regressor->blocks[b])
                             : features->states[b];
    return copy;
}

void mrac_features_draw(const mrac_features *features, uint64_t seed) {
    for (size_t b = 0; b < all_blocks(features->regressor); b++) {
        const mrac_block *block = &features->regressor->blocks[b];
        const char *stream = block->type->name ? block->type->name : block->setup.path;
        if (block->type->draw)
            block->type->draw(features->states[b],
                              mrac_stream(block->seeded ? block->seed : seed, stream));
    }
}

void mrac_features_evaluate(const mrac_features *features, double t, const double *x,
                            const double *r, double *phi) {
    for (size_t b = 0; b < features->regressor->block_count; b++) {
        const mrac_block *block = &features->regressor->blocks[b];
        block->type->evaluate(features->states[b], t, x, r, phi + block->offset);
        for (size_t i = block->count; i < block->padded; i++)
            phi[block->offset + i] = 0;
    }
}
