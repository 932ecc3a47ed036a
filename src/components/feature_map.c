#include "components/feature_map.h"

static void read_weights(void *features, const double *z, double *out) {
    (void)z;
    mrac_network_export(((const mrac_features *)features)->network, out, NULL);
}

static void read_biases(void *features, const double *z, double *out) {
    (void)z;
    mrac_network_export(((const mrac_features *)features)->network, NULL, out);
}

static void *create(const mrac_setup *setup) {
    const mrac_network_settings *network =
        ((const mrac_features *)setup->settings)->regressor->network;
    if (!network)
        return setup->settings;
    const mrac_stored stored[] = {
        {"network/scale", MRAC_ONCE, MRAC_SAVE_ALL, .values = &network->scale},
        {"network/weights",
         MRAC_AT_RUN_START,
         MRAC_SAVE_ALL,
         {{"unit", network->width}, {"state", network->states}},
         .read = read_weights},
        {"network/biases",
         MRAC_AT_RUN_START,
         MRAC_SAVE_ALL,
         {{"unit", network->width}},
         .read = read_biases},
    };
    for (size_t i = 0; i < MRAC_LENGTH(stored); i++)
        mrac_declare_stored(setup, stored[i]);
    return setup->settings;
}

static void costly_terms(void *features, const double *z, mrac_wires *wires) {
    (void)z;
    if (wires->phi)
        mrac_features_evaluate(features, wires->t, wires->x, wires->r, wires->phi);
}

static const char *find_nonfinite(void *features, const double *z, const mrac_wires *wires) {
    (void)z;
    const mrac_regressor *regressor = ((const mrac_features *)features)->regressor;
    for (size_t b = 0; wires->phi && b < regressor->block_count; b++)
        if (!mrac_all_finite(wires->phi + regressor->blocks[b].offset, regressor->blocks[b].count))
            return regressor->blocks[b].setup.path;
    return NULL;
}

const mrac_component_type mrac_feature_map = {.name = "features",
                                              .create = create,
                                              .costly_terms = costly_terms,
                                              .find_nonfinite = find_nonfinite};
