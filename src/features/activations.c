/* The activations, and their values on numbers or in a graph. */
#include "features/activations.h"

#include "equations/compute.h"
#include "equations/equations.h"
#include "scenario/catalog.h"
#include "simd/kernels.h"

/* ---- The built-in ones, whose arithmetic is in simd/kernels.c ---- */

#define ACTIVATION(id, kind, ...)                                                                  \
    static void apply_##id(double *z, size_t count, double alpha, double scale) {                  \
        mrac_simd_kernels()->id(z, count, alpha, scale);                                           \
    }                                                                                              \
    static const mrac_activation_type id##_type = {                                                \
        .name = #id, .smoothness = (kind), .apply = apply_##id, __VA_ARGS__}

ACTIVATION(step, MRAC_JUMPING, .help = "0 below zero and 1 above, with a ramp over |z| < 1e-6");
ACTIVATION(sign, MRAC_JUMPING, .help = "-1 below zero and 1 above, with a ramp over |z| < 1e-6");
ACTIVATION(sigmoid, MRAC_SMOOTH, .help = "1/(1 + exp(-z))");
ACTIVATION(tanh, MRAC_SMOOTH, .help = "tanh(z)");
ACTIVATION(relu, MRAC_KINKED, .help = "max(z, 0)");
ACTIVATION(leaky_relu, MRAC_KINKED, .help = "z above zero, alpha z below", .has_alpha = true,
           .alpha = 0.01);
ACTIVATION(elu, MRAC_KINKED, .help = "z above zero, alpha (exp(z) - 1) below", .has_alpha = true,
           .alpha = 1);
ACTIVATION(celu, MRAC_KINKED, .help = "z above zero, alpha (exp(z/alpha) - 1) below",
           .has_alpha = true, .alpha = 1);
ACTIVATION(selu, MRAC_KINKED, .help = "1.0507 times elu with alpha = 1.6733");
ACTIVATION(gelu, MRAC_SMOOTH, .help = "z (1 + erf(z/sqrt(2)))/2");
ACTIVATION(silu, MRAC_SMOOTH, .help = "z/(1 + exp(-z))");
ACTIVATION(softplus, MRAC_SMOOTH, .help = "log(1 + exp(z))");
ACTIVATION(cos, MRAC_SMOOTH, .help = "cos(z), with a uniform random phase", .periodic = true);

const mrac_activation_type *const mrac_built_in_activations[] = {
    &step_type, &sign_type, &sigmoid_type, &tanh_type, &relu_type,     &leaky_relu_type, &elu_type,
    &celu_type, &selu_type, &gelu_type,    &silu_type, &softplus_type, &cos_type,        NULL};

/* ---- Reading those that are expressions ---- */

/* A formula is evaluated on this many entries at a time, with its results on the stack. */
enum { CHUNK = 128, MOST_NODES = 100 };

/* The context is the values of z and of alpha, which may be NULL. */
static mrac_value find_argument(mrac_graph *graph, void *context, const char *name) {
    (void)graph;
    const mrac_value *arguments = context;
    return strcmp(name, "z") == 0 ? arguments[0] : strcmp(name, "alpha") == 0 ? arguments[1] : NULL;
}

bool mrac_formula_compile(mrac_graph *graph, mrac_activation_formula *self, mrac_value result) {
    self->program = mrac_program_new(graph, &(mrac_program_output){result}, 1);
    self->nodes = mrac_eq_walk(graph, &result, 1);
    self->elementwise = true;
    bool fits = self->nodes.count <= MOST_NODES;
    for (size_t i = 0; i < self->nodes.count; i++) {
        mrac_value node = self->nodes.items[i];
        self->elementwise &=
            mrac_eq_is_scalar(node) && (!node->count || mrac_is_elementwise(node->operation));
        fits &= node->numbers || mrac_eq_room(node) <= CHUNK;
    }
    return fits;
}

static const mrac_activation_type *read_formula(mrac_scope *scope, mrac_symbols *symbols,
                                                const mrac_node *node, const char *path) {
    if (node->kind != MRAC_SCALAR)
        mrac_refuse(
            scope, path,
            "must be an expression in z, such as z + sin(z)^2; put one that has a colon in quotes");
    mrac_graph *graph = mrac_symbols_graph(scope, symbols);
    mrac_activation_formula *self =
        MRAC_KEEP(scope, mrac_activation_formula, {node->key, node->text},
                  mrac_eq_input(graph, "z", 1, 1, 0));
    mrac_names names = {find_argument, .context = (mrac_value[]){self->z, NULL},
                        .behind = &mrac_scenario_names_new(scope, symbols, NULL, NULL)->names};
    mrac_value result = mrac_eq_read(graph, mrac_source_at(scope->root, path, node->text), &names);
    if (!mrac_eq_is_scalar(result))
        mrac_refuse(scope, path, "must give one number for one z, but is %s",
                    mrac_eq_shape(graph, result));
    if (!mrac_formula_compile(graph, self, result))
        mrac_refuse(scope, path,
                    "has more than the limit of %d operations and numbers, or a vector of more "
                    "than %d entries",
                    MOST_NODES, CHUNK);
    return &self->type;
}

const mrac_catalog *mrac_activations_read(mrac_scope *scope, mrac_symbols *symbols,
                                          const mrac_catalog *catalog) {
    const mrac_node *map = mrac_given_map(scope, "activations",
                                          "of names to expressions, such as {snake: z + sin(z)^2}");
    if (!map->count)
        return catalog;
    size_t count = mrac_entry_count(catalog->entries.activations);
    const mrac_activation_type **all =
        MRAC_NEW(scope, const mrac_activation_type *, count + map->count + 1);
    memcpy(all, catalog->entries.activations, count * sizeof(void *));
    MRAC_EACH (node, map) {
        const char *path = mrac_path(scope, "activations", node->key);
        mrac_check_name(scope, node->key, path);
        for (size_t i = 0; i < count; i++)
            if (strcasecmp(all[i]->name, node->key) == 0)
                mrac_refuse(scope, path, "%s is an activation already; choose another name",
                            all[i]->name);
        all[count++] = read_formula(scope, symbols, node, path);
    }
    mrac_catalog *extended = MRAC_KEEP(scope, mrac_catalog, .entries = catalog->entries);
    extended->entries.activations = all;
    return extended;
}

/* ---- On numbers ---- */

/* `count` is 1 unless the formula is elementwise. */
static void activate_chunk(const mrac_activation_formula *self, double *z, size_t count,
                           double scale) {
    _Alignas(64) double results[MOST_NODES][CHUNK];
    const double *values[MOST_NODES], *operands[CHUNK], *last = z;
    for (size_t i = 0; i < self->nodes.count; i++) {
        mrac_value node = self->nodes.items[i];
        last = values[i] = node->numbers ? node->numbers : node->count ? results[i] : z;
        unsigned scalars = 0;
        for (size_t k = 0; k < node->count; k++) {
            operands[k] = values[node->operands[k]->position];
            scalars |= self->elementwise && node->operands[k]->numbers ? 1U << k : 0;
        }
        if (node->count && self->elementwise)
            mrac_eq_compute_each(node, operands, scalars, results[i], count);
        else if (node->count)
            mrac_eq_compute(node, operands, results[i]);
    }
    bool is_constant = self->nodes.items[self->nodes.count - 1]->numbers;
    mrac_simd_kernels()->arrays->elementwise[MRAC_KERNEL_MULTIPLY]((const double *[]){&scale, last},
                                                                   is_constant ? 3 : 1, z, count);
}

void mrac_activate(const mrac_activation_type *sigma, double *z, size_t count, double alpha,
                   double scale) {
    const mrac_activation_formula *formula = mrac_formula_of(sigma);
    if (!formula) {
        sigma->apply(z, count, alpha, scale);
        return;
    }
    size_t chunk = formula->elementwise ? CHUNK : 1;
    for (size_t first = 0; first < count; first += chunk)
        activate_chunk(formula, z + first, count - first < chunk ? count - first : chunk, scale);
}

/* ---- In a graph ---- */

/* z is a scalar unless the formula is elementwise. */
static mrac_value copy_formula(mrac_graph *graph, const mrac_activation_formula *self,
                               mrac_value z) {
    mrac_value *copies = mrac_eq_list(graph, self->nodes.count);
    for (size_t i = 0; i < self->nodes.count; i++) {
        mrac_value node = self->nodes.items[i], *operands = mrac_eq_list(graph, node->count);
        for (size_t k = 0; k < node->count; k++)
            operands[k] = copies[node->operands[k]->position];
        copies[i] = node->numbers
                        ? mrac_eq_constant(graph, node->rows, node->columns, node->numbers)
                    : node->count ? mrac_eq_rebuild(graph, node, operands)
                                  : z;
    }
    return mrac_eq_spread(graph, copies[self->nodes.count - 1], z->rows, z->columns);
}

static mrac_value formula_value(mrac_graph *graph, const mrac_activation_formula *self,
                                mrac_value z) {
    if (self->elementwise)
        return copy_formula(graph, self, z);
    mrac_value *entries = mrac_eq_list(graph, mrac_eq_size(z));
    for (size_t i = 0; i < mrac_eq_size(z); i++)
        entries[i] = copy_formula(graph, self, mrac_eq_entry(graph, z, i));
    return mrac_eq_join(graph, z->rows, z->columns, entries, mrac_eq_size(z));
}

typedef struct {
    mrac_native native;
    double alpha;
} plugin_call;

static void call_plugin(const mrac_native *self, void *context, const double *const *z, double *out,
                        size_t count) {
    (void)context;
    memmove(out, z[0], count * sizeof *out);
    memset(out + count, 0, (mrac_padded(count) - count) * sizeof *out);
    mrac_activate(self->data, out, mrac_padded(count), ((const plugin_call *)self)->alpha, 1);
}

/* A built-in activation is the language's function of the same name. */
mrac_value mrac_activation_value(mrac_graph *graph, const mrac_activation_type *sigma, double alpha,
                                 mrac_value z) {
    graph->has_units = true;
    z = mrac_eq_dense(graph, z);
    if (mrac_formula_of(sigma))
        return formula_value(graph, mrac_formula_of(sigma), z);
    const char *call =
        mrac_format(graph->scope, "%s(z%s)", sigma->name, sigma->has_alpha ? ", alpha" : "");
    mrac_names names = {find_argument, .context = (mrac_value[]){z, mrac_eq_number(graph, alpha)}};
    for (const mrac_activation_type *const *own = mrac_built_in_activations; *own; own++)
        if (*own == sigma)
            return mrac_eq_read(graph, (mrac_source){call}, &names);
    plugin_call *plugin = MRAC_KEEP(graph->scope, plugin_call,
                                    {sigma->name, call_plugin, sigma, .elementwise = true}, alpha);
    return mrac_eq_call(graph, &plugin->native, z->rows, z->columns, &z, 1);
}
