/* What the methods of `mrac approx` share: the target, the model, a thread's runner, and the
 * measurements. They work on the unit ball, in y = x/(radius scale). */
#pragma once

#include "approx/keys.h"
#include "approx/layer.h"
#include "base/model.h"
#include "design/points.h"
#include "features/regressor.h"
#include "plant/plant.h"

#include <mrac/approx.h>

#define MRAC_NETWORK "features.network"

/* The function to approximate. It holds compiled expressions, so it belongs to one thread. */
typedef struct {
    const char *path; /* the key that it came from */
    size_t dimension, outputs;
    size_t commands;      /* the plant's, if there is one */
    const double *extent; /* [dimension] radius times scale */
    double time;
    /* One of these three gives its values. */
    mrac_plant_term term;
    mrac_matrix cosines; /* rows of omega [dimension], the phase and the amplitude */
    mrac_layer base;     /* set by the caller if `is_base` */
    bool is_base;
    bool plant_has_equations; /* so its f is not all of its uncertainty */
    size_t first;             /* the entry of `term` that is output 0 */
    double *x, *values;       /* scratch */
} mrac_target;

/* Points with the target's values. */
typedef struct {
    mrac_points points;
    mrac_matrix f; /* [points, outputs] */
} mrac_target_table;

/* A target as an affine part plus cosines. */
typedef struct {
    int order;          /* each cosine has the weight amplitude |omega|^order */
    mrac_matrix terms;  /* as a target's cosines */
    double *cumulative; /* [terms + 1] of the weights */
    double constant;    /* their sum: gamma_0, C_1 or C_2 */
    double *shift;      /* [1 + dimension] the affine part, with the Taylor terms below `order` */
    double remainder;   /* the L2 distance from the target to the terms */
    bool unsettled;     /* the target seems to be outside the class, or too fine for the grid */
} mrac_spectrum;

typedef struct {
    mrac_model model;
    mrac_node *root; /* the model's own copy of the scenario */
    const mrac_catalog *catalog;
    mrac_symbols *symbols; /* at their medians */
    mrac_approx_spec spec;
    const struct mrac_approx_method *method;
    mrac_target target; /* for set-up; a thread reads its own */
    mrac_regressor regressor;
    mrac_layer base; /* approx.base, or one drawn for the theory; of width 0 without either */
    mrac_target_table test;
    double target_rms;
    /* Each method prepares those of these that it needs. */
    mrac_spectrum spectrum;
    const struct mrac_theory *theory;
    mrac_target_table samples; /* of a fit */
    double radius;             /* that a fit keeps each output's weights within; may be infinite */
} mrac_approx;

typedef struct {
    mrac_runner runner;
    const mrac_approx *approx;
    mrac_target target;
    mrac_features features; /* if the method uses the regressor */
    double *mollified;      /* [inner test points] the mollified base, once a run has needed it */
} mrac_approx_runner;

typedef struct mrac_approx_method {
    /* Once per case: checks the scenario, and adds the method's constants. */
    void (*prepare)(mrac_scope *scope, mrac_approx *approx);
    /* Makes one seed's network, and measures it. The scope ends with the run. */
    void (*run)(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed);
    const char *metrics[4]; /* its own, then NULL */
    const char *activation; /* the only one that it works with, or NULL */
    bool uses_regressor;    /* Phi is the scenario's; otherwise it is 1, x and the method's layer */
} mrac_approx_method;

extern const mrac_approx_method mrac_fit_method, mrac_barron_method, mrac_mollified_method,
    mrac_jones_method, mrac_interpolate_method, mrac_path_norm_method;

/* ---- In model.c ---- */

/* Completes a model that has its root, catalog and symbols. */
void mrac_approx_build(mrac_approx *approx);

/* ---- In target.c ---- */

/* Reads `target`, or else plant.f, or else approx.base. Declares the states in `symbols`. */
mrac_target mrac_target_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_approx *approx);

/* Its first half: the dimension, the commands, the plant's f if there is a plant, and the extent if
 * there is a domain. */
mrac_target mrac_target_read_space(mrac_scope *scope, mrac_symbols *symbols,
                                   const mrac_catalog *catalog);

/* Writes x [dimension] into the target's scratch, and returns it. */
const double *mrac_target_state(const mrac_target *target, const double *y);

/* The values [outputs], valid until the next call. The second refuses one that is not finite. */
const double *mrac_target_try(const mrac_target *target, const double *y);
const double *mrac_target_value(mrac_scope *scope, const mrac_target *target, const double *y);

/* `count` comes from `key`. If it is 0, there are enough points for the model's features. */
mrac_target_table mrac_target_sample(mrac_scope *scope, const mrac_approx *approx, const char *key,
                                     size_t count);

/* Enough points to fit that many features. */
static inline size_t mrac_points_to_fit(size_t features) {
    return features > 1024 ? 4 * features : 4096;
}

/* ---- In measure.c ---- */

/* These are the arrays theory/NAME and metrics/NAME. */
void mrac_add_theory(mrac_approx *approx, const char *name, double value);
void mrac_add_metric(mrac_approx *approx, const char *name);
double *mrac_approx_metric(const mrac_approx_runner *runner, const char *name);

/* Writes its values [outputs] at y. */
typedef void mrac_approximant(const void *context, const double *y, double *values);

/* Sets l2_error and sup_error. Returns the values at the test points. */
const double *mrac_measure(mrac_scope *scope, mrac_approx_runner *runner,
                           mrac_approximant *approximant, const void *context);

/* The same for a layer of the scenario's width. It also stores it, if the record has room. */
const double *mrac_measure_layer(mrac_scope *scope, mrac_approx_runner *runner,
                                 const mrac_layer *layer);

/* The values of a scalar one at the inner test points. */
double *mrac_tabulate(mrac_scope *scope, const mrac_approx *approx, mrac_approximant *approximant,
                      const void *context);

/* The L2 distance between two such tables, over the inner points. */
double mrac_distance(const mrac_approx *approx, const double *a, const double *b);

/* ---- In spectrum.c and barron.c ---- */

/* Sets the model's spectrum, and adds its constants. The target has one output. */
void mrac_find_spectrum(mrac_scope *scope, mrac_approx *approx, int order);

/* Draws a layer from it: cosines for order 0, and otherwise the network's activation in place of
 * steps or ReLUs. */
mrac_layer mrac_barron_draw(mrac_scope *scope, const mrac_approx *approx, size_t width,
                            uint64_t stream);

/* The bound of Theorems 4 to 7 for such a layer, whose `values` are tabulated. It includes the
 * remainder and *delta, and is NaN if the spectrum is unsettled. */
double mrac_barron_bound(mrac_scope *scope, const mrac_approx *approx, const mrac_layer *layer,
                         const double *values, double *delta);

/* ---- In initial.c ---- */

/* If adaptation.initial names a results file, replaces it by that run's weights, and pins each
 * random feature block to the seed that drew it there. Refuses if the features then differ. */
void mrac_inline_initial(mrac_scope *scope, mrac_node *root, const mrac_catalog *catalog);
