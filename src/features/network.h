/* The random-feature network: Psi_j(x) = c sigma(beta (w_j . y + b_j)), y = x/(radius scale).
 * Lekang and Lamperski, "Function Approximation with Randomly Initialized Neural Networks for
 * Approximate Model Reference Adaptive Control". */
#pragma once

#include "features/blocks.h"

typedef enum { MRAC_BOX, MRAC_SPHERE, MRAC_GAUSSIAN } mrac_sampling;

typedef struct {
    const char *activation;
    size_t width;
    double sharpness, alpha, mollification;
    int sampling;       /* mrac_sampling */
    int normalize;      /* 0 for rms */
    mrac_texts inputs;  /* of features.network */
    mrac_matrix radius; /* these two are a named network's */
    uint64_t seed;
    /* Completed when the block is prepared. */
    const char *name; /* its last key: "network", or a named one's own */
    const mrac_activation_type *sigma;
    mrac_inputs seen;
    size_t states;
    const double *extent; /* [states] */
    double mean_square;   /* of sigma, over the domain and the sampling law */
    double scale;         /* c */
    mrac_native layer;    /* gives a graph the inner layer, once a law has called the network */
} mrac_network_settings;

/* One thread's state of the block. */
typedef struct {
    const mrac_network_settings *given;
    mrac_ridges ridges; /* beta, the radius and the scale are folded in */
} mrac_network;

/* Makes unit j of `ridges` the one that the numbers in ridges->point, uniform on (0, 1), draw. */
void mrac_network_place(const mrac_network_settings *given, const mrac_ridges *ridges, size_t j);

/* Writes weights [width, states] and biases [width], with Psi_j = c sigma(weights_j . x +
 * biases_j). Either may be NULL. */
void mrac_network_export(const mrac_network *network, double *weights, double *biases);

/* Writes the inner layer [width, seen.count + 1] column by column, with the biases last. */
void mrac_network_layer(const mrac_network *network, double *layer);

/* Whether the solver must see the activation's operations in each unit. */
static inline bool mrac_network_is_watched(const mrac_network_settings *given) {
    return mrac_formula_of(given->sigma) && mrac_formula_of(given->sigma)->stride == 0;
}

/* An entry of the section `networks`. It is no part of Phi: a law calls it, by its name. */
extern const mrac_feature_type mrac_named_network;
extern const mrac_key mrac_networks_keys[];

static inline bool mrac_network_is_named(const mrac_network_settings *given) {
    return given->radius.rows > 0;
}
