#include "approx/keys.h"

#include <mrac/approx.h>

const char *const mrac_approx_methods[] = {"fit",         "barron",    "mollified", "jones",
                                           "interpolate", "path_norm", NULL};

static const mrac_key base_keys[] = {
    {MRAC_KEY(mrac_base_spec, weights, MRAC_KEY_MATRIX), .required = true,
     .help = "The w of each unit, as rows; they act on x/(radius scale)."},
    {MRAC_KEY(mrac_base_spec, biases, MRAC_KEY_MATRIX), .required = true,
     .help = "The b of each unit."},
    {MRAC_KEY(mrac_base_spec, coefficients, MRAC_KEY_MATRIX), .required = true,
     .help = "The c of each unit."},
    {0}};

#define KEY(field, kind) MRAC_KEY(mrac_approx_spec, field, MRAC_KEY_##kind)
#define COUNT(field, limit) KEY(field, COUNT), .sign = MRAC_POSITIVE, .most = (limit)

const mrac_key mrac_approx_keys[] = {
    {KEY(method, CHOICE), .fallback = "fit", .choices = mrac_approx_methods,
     .help = "How the network is made."},
    {COUNT(input, 0), .help = "The one entry of the target to approximate, counted from 1 (all)."},
    {KEY(time, NUMBER), .help = "The time at which to take a target that depends on t, in s."},
    {COUNT(test_points, MRAC_MAX_POINTS),
     .help = "The points at which errors are measured (4096; for fit, at least 4 per feature)."},
    {COUNT(points, MRAC_MAX_POINTS),
     .help = "For fit: the points to fit at (4096, and at least 4 per feature)."},
    {KEY(regularisation, NUMBER), .sign = MRAC_NON_NEGATIVE, .most = 1e6,
     .help = "For fit: the level of the ridge penalty (the highest that costs 2% in error)."},
    {KEY(within_projection, FLAG), .fallback = "false",
     .help = "For fit: keep the weights where adaptation.projection leaves them alone."},
    {KEY(bounded, FLAG), .fallback = "false",
     .help = "For fit: keep each coefficient within the bound of Theorem 3."},
    {KEY(base, SECTION), .children = base_keys,
     .help = "The base approximation to mollify (one is drawn from the target's spectrum)."},
    {COUNT(base_width, MRAC_MAX_FIT_FEATURES), .fallback = "256",
     .help = "The width of a base approximation that is drawn."},
    {KEY(confidence, NUMBER), .fallback = "0.95", .sign = MRAC_POSITIVE, .most = 1,
     .help = "The probability 1 - nu with which Theorems 2 and 3 hold."},
    {KEY(error, NUMBER), .sign = MRAC_POSITIVE,
     .help = "The L2 error for which to find the width that Theorem 3 demands (the base's error "
             "plus a tenth of the target's rms value)."},
    {COUNT(samples, MRAC_MAX_POINTS), .fallback = "256",
     .help = "For path_norm: the number of samples to train on."},
    {KEY(noise, NUMBER), .fallback = "0", .sign = MRAC_NON_NEGATIVE,
     .help = "For path_norm: the standard deviation of the noise on each sample."},
    {KEY(penalty, NUMBER), .fallback = "0.002", .sign = MRAC_NON_NEGATIVE, .most = 1e6,
     .help = "For path_norm: the factor lambda on the path norm, for a target of rms value 1."},
    {COUNT(steps, MRAC_MAX_TRAINING_STEPS), .fallback = "1500",
     .help = "For path_norm: the steps of training."},
    {0}};
