/* The scenario's section `approx`. model.c describes each field. */
#pragma once

#include "scenario/maxima.h"

#include <mrac/keys.h>

/* docs/approximation.md states each of these. */
enum {
    MRAC_MAX_FIT_FEATURES = 10000, /* also the widths of a base and of a trained network */
    MRAC_MAX_POINTS = 1000000,
    MRAC_MAX_POINT_NUMBERS = 10000000, /* points, or a network's width, times the dimension */
    MRAC_MAX_TRAINING_STEPS = 1000000,
    MRAC_MAX_FFT_DIMENSION = 3
};

typedef struct {
    mrac_matrix weights, biases, coefficients;
} mrac_base_spec;

typedef struct {
    int method; /* an index into mrac_approx_methods */
    size_t input, points, test_points, base_width, samples, steps;
    double time, regularisation, confidence, error, penalty, noise;
    bool within_projection, bounded;
    mrac_base_spec base;
} mrac_approx_spec;

extern const mrac_key mrac_approx_keys[];

/* A top-level key, whose field is a size_t. */
#define MRAC_DIMENSION_KEY                                                                         \
    {                                                                                              \
        "dimension", MRAC_KEY_COUNT,                                                               \
            .sign = MRAC_POSITIVE, .most = MRAC_MAX_STATES,                                        \
            .help = "For mrac approx without a plant: the number of the target's arguments."       \
    }
