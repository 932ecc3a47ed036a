/* The built-in feature blocks, and what they share. */
#pragma once

#include "base/matrix.h"
#include "features/activations.h"

extern const mrac_feature_type mrac_bias_block, mrac_state_block, mrac_command_block,
    mrac_expressions_block, mrac_polynomial_block, mrac_rbf_block, mrac_network_block;

/* It ends with NULL. */
extern const mrac_feature_type *const mrac_built_in_features[];

/* The column of an `expressions` block at t and x, in a graph of your own. */
mrac_value mrac_expression_terms(mrac_graph *graph, const mrac_feature_setup *setup, mrac_value t,
                                 mrac_value x);

/* The states that a block sees. */
typedef struct {
    size_t count;
    size_t *states; /* [count] from 0 */
} mrac_inputs;

#define MRAC_INPUTS_KEY(owner)                                                                     \
    {                                                                                              \
        MRAC_KEY(owner, inputs, MRAC_KEY_NAMES),                                                   \
            .help = "The states that it sees, by name or number (all)."                            \
    }

mrac_inputs mrac_all_inputs(mrac_scope *scope, size_t states);
mrac_inputs mrac_pick_inputs(const mrac_feature_setup *setup, mrac_texts names);

/* mrac_feature_refuse for the built-in blocks, which may jump out of their own frames. */
_Noreturn void mrac_refuse_block(const mrac_feature_setup *setup, const char *key,
                                 const char *format, ...) MRAC_PRINTF(3, 4);

/* Records a refusal of `key` at `path`, or of `path` itself, on behalf of a plug-in. */
void mrac_defer_refusal(mrac_scope *scope, const char *path, const char *key, const char *format,
                        va_list arguments) MRAC_PRINTF(4, 0);

/* Refuses a scenario that has no domain. */
void mrac_require_domain(const mrac_feature_setup *setup);

/* Features of the form sigma(weights . x + bias), stored for the vector kernels. */
typedef struct {
    mrac_inputs inputs;
    size_t stride; /* the padded count of features */
    double *rows;  /* [inputs + 1, stride] the weights on each input, then the biases */
    double *point; /* [inputs + 1] the inputs, then 1 */
} mrac_ridges;

/* The weight of feature j on input i, or its bias if i is the number of inputs. */
#define MRAC_RIDGE_AT(ridges, i, j) ((ridges)->rows[(i) * (ridges)->stride + (j)])

mrac_ridges mrac_ridges_new(mrac_scope *scope, mrac_inputs inputs, size_t count);

/* Makes feature k of `to` the same as feature j of `from`. */
void mrac_ridges_copy(const mrac_ridges *from, size_t j, const mrac_ridges *to, size_t k);

/* phi = scale sigma(weights . x + bias), or just the argument if sigma is NULL. */
void mrac_ridges_evaluate(const mrac_ridges *ridges, const double *x,
                          const mrac_activation_type *sigma, double alpha, double scale,
                          double *phi);

/* ---- The block of monomials, once it is prepared, in classical.c ---- */

typedef struct {
    size_t degree;
    mrac_texts inputs;
    size_t variables, count;
    size_t *states;          /* [variables] those that it sees */
    size_t *parent, *factor; /* [count] a monomial is an earlier one times input number `factor` */
} mrac_polynomial;

/* ---- The block of radial basis functions, as it was drawn for a run, in rbf.c ---- */

/* Feature j is exp(-|(x - centres_j) / widths|^2 / 2), over the states that it sees. */
typedef struct {
    mrac_inputs seen;
    double *widths;      /* [seen.count] */
    mrac_matrix centres; /* [features, seen.count] */
} mrac_gaussians;

/* `state` is one thread's state of the block. */
mrac_gaussians mrac_rbf_export(mrac_scope *scope, const void *state);
