#include "features/stack.h"

#include "base/random.h"
#include "scenario/catalog.h"
#include "scenario/reader.h"
#include "scenario/spec.h"
#include "simd/kernels.h"

#include <string.h>

/* `bias:` with nothing after it is the same as `bias: {}`. */
static mrac_block read_block(const mrac_feature_type *type, const mrac_node *node,
                             mrac_symbols *symbols, mrac_feature_setup setup) {
    mrac_scope *scope = setup.scope;
    const mrac_node empty = {.kind = MRAC_MAP};
    if (node->kind == MRAC_EMPTY)
        node = &empty;
    mrac_block_spec common;
    setup.settings = mrac_allocate_array(scope, type->settings_size, 1);
    mrac_check_keys(scope, node, setup.path, type->keys, mrac_feature_common_keys());
    mrac_read_values(scope, symbols, node, setup.path, mrac_feature_common_keys(), &common);
    mrac_read_values(scope, symbols, node, setup.path, type->keys, setup.settings);
    const mrac_node *seed = mrac_node_entry(node, "seed");
    mrac_block block = {type, setup, common.gain, seed && seed->kind != MRAC_EMPTY, common.seed};
    block.count = type->prepare(&block.setup);
    mrac_rethrow_deferred(scope);
    if (block.count == 0 || block.count > UINT32_MAX)
        mrac_refuse(scope, setup.path, "gives %zu features", block.count);
    block.padded = mrac_padded(block.count);
    return block;
}

void mrac_stack_push(mrac_stack *stack, mrac_block block) {
    if (stack->block_count && stack->blocks[stack->block_count - 1].type == block.type)
        mrac_refuse(block.setup.scope, block.setup.path, "repeated key; keep one");
    block.offset = stack->padded;
    stack->blocks[stack->block_count++] = block;
    stack->count += block.count;
    stack->padded += block.padded;
    stack->time_varying |= block.setup.time_varying;

    if (block.type == &mrac_network_block)
        stack->network = block.setup.settings;
}

mrac_stack mrac_stack_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           size_t commands, const double *extent) {
    const mrac_node *map = mrac_node_entry(scope->root, "features");
    if (!map || map->kind == MRAC_EMPTY)
        return (mrac_stack){0};
    if (map->kind != MRAC_MAP)
        mrac_refuse(scope, "features", "must be a map of blocks, such as {bias: {}, state: {}}");
    mrac_stack stack = {.blocks = MRAC_NEW(scope, mrac_block, map->count)};
    mrac_feature_setup setup = {symbols->states.count, commands,           extent,
                                .scope = scope,        .symbols = symbols, .catalog = catalog};
    for (const mrac_feature_type *const *type = mrac_catalog_entries(catalog)->features; *type;
         type++)
        MRAC_EACH (node, map) {
            setup.path = mrac_path(scope, "features", node->key);
            if (mrac_find_features(scope, catalog, node->key, setup.path) == *type)
                mrac_stack_push(&stack, read_block(*type, node, symbols, setup));
        }
    return stack;
}

void mrac_stack_pack(const mrac_stack *stack, const double *padded, double *packed, size_t stride) {
    for (size_t b = 0, j = 0; b < stack->block_count; b++)
        for (size_t i = 0; i < stack->blocks[b].count; i++)
            packed[stride * j++] = padded[stack->blocks[b].offset + i];
}

void mrac_stack_unpack(const mrac_stack *stack, const double *packed, size_t stride,
                       double *padded) {
    for (size_t b = 0, j = 0; b < stack->block_count; b++)
        for (size_t i = 0; i < stack->blocks[b].count; i++)
            padded[stack->blocks[b].offset + i] = packed[stride * j++];
}

mrac_features mrac_features_new(mrac_scope *scope, const mrac_stack *stack) {
    mrac_features features = {stack, MRAC_NEW(scope, void *, stack->block_count)};
    for (size_t b = 0; b < stack->block_count; b++) {
        const mrac_feature_type *type = stack->blocks[b].type;
        mrac_feature_setup setup = stack->blocks[b].setup;
        setup.scope = scope;
        features.states[b] = type->create ? type->create(&setup) : setup.settings;
        mrac_rethrow_deferred(scope);
        if (type == &mrac_network_block)
            features.network = features.states[b];
    }
    return features;
}

void mrac_features_draw(const mrac_features *features, uint64_t seed) {
    for (size_t b = 0; b < features->stack->block_count; b++) {
        const mrac_block *block = &features->stack->blocks[b];
        if (block->type->draw)
            block->type->draw(features->states[b],
                              mrac_stream(block->seeded ? block->seed : seed, block->type->name));
    }
}

void mrac_features_evaluate(const mrac_features *features, double t, const double *x,
                            const double *r, double *phi) {
    for (size_t b = 0; b < features->stack->block_count; b++) {
        const mrac_block *block = &features->stack->blocks[b];
        block->type->evaluate(features->states[b], t, x, r, phi + block->offset);
        for (size_t i = block->count; i < block->padded; i++)
            phi[block->offset + i] = 0;
    }
}
