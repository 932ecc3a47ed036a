/* A scenario as a problem of approximation: a kind of model that any study can run. */
#include "approx/method.h"

const char *const mrac_approx_methods[] = {"fit",         "barron",    "mollified", "jones",
                                           "interpolate", "path_norm", NULL};

/* In the same order. */
static const mrac_approx_method *const methods[] = {
    &mrac_fit_method,   &mrac_barron_method,      &mrac_mollified_method,
    &mrac_jones_method, &mrac_interpolate_method, &mrac_path_norm_method};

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

static void start(mrac_runner *generic) {
    mrac_approx_runner *runner = (mrac_approx_runner *)generic;
    mrac_scope *scope = &generic->scope;
    const mrac_approx *approx = runner->approx = (const mrac_approx *)generic->model;
    runner->target = mrac_target_read(scope, mrac_symbols_new(scope, NULL), approx);
    if (runner->target.is_base)
        runner->target.base = mrac_layer_copy(scope, &approx->base);
    if (approx->method->uses_regressor)
        runner->features = mrac_features_new(scope, &approx->regressor);
}

static void run(mrac_runner *generic, uint64_t seed) {
    mrac_approx_runner *runner = (mrac_approx_runner *)generic;
    MRAC_WITH_SCRATCH(scratch, &generic->scope, runner->approx->method->run(scratch, runner, seed));
}

static const mrac_model_kind kind = {sizeof(mrac_approx_runner), start, run};

static void put(mrac_scope *scope, mrac_approx *approx, const char *path, const char *text) {
    mrac_node_put(scope, approx->root, path, text ? mrac_scalar_new(scope, text) : NULL);
}

/* The stored scenario then describes the Phi that the stored theta goes with. */
static void keep_network_only(mrac_scope *scope, mrac_approx *approx) {
    const char *blocks = "{bias: {}, state: {}}", *imposed = approx->method->activation;
    const mrac_node *given = mrac_node_find(approx->root, MRAC_NETWORK);
    if (!given)
        mrac_refuse(scope, MRAC_NETWORK, "is missing; give it a width");
    mrac_node *network = mrac_node_copy(scope, given);
    mrac_node_put(scope, approx->root, "features",
                  mrac_yaml_read(scope, blocks, strlen(blocks), "features"));
    mrac_node_put(scope, approx->root, MRAC_NETWORK, network);
    put(scope, approx, MRAC_NETWORK ".normalize", "none");
    put(scope, approx, MRAC_NETWORK ".inputs", NULL);
    put(scope, approx, MRAC_NETWORK ".sampling", NULL);
    put(scope, approx, MRAC_NETWORK ".seed", NULL);
    if (!imposed)
        return;
    /* A file's own activation is for its closed loop, but an override was meant for this. */
    const mrac_node *own = mrac_node_find(approx->root, MRAC_NETWORK ".activation");
    if (own && own->line == 0 && own->text && strcasecmp(own->text, imposed) != 0)
        mrac_refuse(scope, MRAC_NETWORK ".activation", "the method %s is for %s alone, not %.100s",
                    mrac_approx_methods[approx->spec.method], imposed, own->text);
    put(scope, approx, MRAC_NETWORK ".activation", imposed);
    put(scope, approx, MRAC_NETWORK ".sharpness", "1");
}

static void check_sizes(mrac_scope *scope, const mrac_approx *approx) {
    if (approx->regressor.count == 0)
        mrac_refuse(scope, "features", "is missing; add a block such as network: {width: 100}");
    if (approx->method->uses_regressor && approx->regressor.count > MRAC_MAX_FIT_FEATURES)
        mrac_refuse(scope, "features", "gives %zu features; a fit takes at most %d",
                    approx->regressor.count, MRAC_MAX_FIT_FEATURES);
    if (approx->regressor.network &&
        approx->regressor.network->width * approx->target.dimension > MRAC_MAX_POINT_NUMBERS)
        mrac_refuse(scope, MRAC_NETWORK ".width", "times the dimension must be at most %d",
                    MRAC_MAX_POINT_NUMBERS);
    if (approx->target.outputs > 1 && (!approx->method->uses_regressor || approx->spec.bounded))
        mrac_refuse(scope, approx->target.path,
                    "has %zu entries, and %s takes one; choose it with --set approx.input=1",
                    approx->target.outputs,
                    approx->method->uses_regressor ? "a bounded fit" : "every method but fit");
}

static void read_base(mrac_scope *scope, mrac_approx *approx) {
    const mrac_base_spec *spec = &approx->spec.base;
    size_t n = approx->target.dimension;
    size_t width = spec->coefficients.rows * spec->coefficients.columns;
    if (!approx->regressor.network)
        mrac_refuse(scope, "approx.base", "takes its activation from features.network; add that");
    if (approx->target.is_base && approx->method->activation)
        mrac_refuse(scope, "target",
                    "is missing; approx.base cannot serve, as this method sets its own activation");
    if (width > MRAC_MAX_FIT_FEATURES)
        mrac_refuse(scope, "approx.base", "has %zu units; the limit is %d", width,
                    MRAC_MAX_FIT_FEATURES);
    mrac_matrix c = mrac_as_matrix(scope, spec->coefficients, width, 1, "approx.base.coefficients");
    mrac_matrix w = mrac_as_matrix(scope, spec->weights, width, n, "approx.base.weights");
    mrac_matrix b = mrac_as_matrix(scope, spec->biases, width, 1, "approx.base.biases");
    double unit[MRAC_MAX_STATES + 1];
    approx->target.base = approx->base = mrac_layer_new(scope, approx->regressor.network, width);
    for (size_t j = 0; j < width; j++) {
        memcpy(unit, &MRAC_AT(w, j, 0), n * sizeof *unit);
        unit[n] = b.values[j];
        mrac_layer_set(&approx->base, j, unit, c.values[j]);
    }
}

static void sample_target(mrac_scope *scope, mrac_approx *approx) {
    approx->test =
        mrac_target_sample(scope, approx, "approx.test_points", approx->spec.test_points);
    size_t count = approx->test.points.inner;
    const double *f = approx->test.f.values;
    double total = mrac_absolute_sum(f, count * approx->target.outputs);
    if (total > 0 && total < 1e-100 * (double)count) /* the squares of its errors would vanish */
        mrac_refuse(scope, approx->target.path,
                    "averages less than 1e-100 on the domain; give it in smaller units");
    approx->target_rms = sqrt(mrac_dot(f, f, count * approx->target.outputs) / (double)count);
    mrac_add_theory(approx, "target_rms", approx->target_rms);
}

static void add_common_metrics(mrac_scope *scope, mrac_approx *approx) {
    mrac_add_metric(approx, "l2_error");
    mrac_add_metric(approx, "sup_error");
    mrac_add_metric(approx, "coefficient_sum");
    if (approx->method->uses_regressor)
        return;
    mrac_add_metric(approx, "path_norm");
    mrac_record_add(scope, &approx->model.info.layout, "shift",
                    MRAC_AXES({"affine", 1 + approx->target.dimension}), NULL);
}

static void add_weights(mrac_scope *scope, mrac_approx *approx) {
    mrac_record *layout = &approx->model.info.layout;
    const mrac_network_settings *network = approx->regressor.network;
    mrac_axis feature = {"feature", approx->regressor.count};
    mrac_axis input = {"input", approx->target.outputs};
    mrac_record_add(scope, layout, "theta", MRAC_AXES(feature, input), NULL);
    if (!network)
        return;
    mrac_axis unit = {"unit", network->width}, state = {"state", network->states};
    mrac_record_add(scope, layout, "network/weights", MRAC_AXES(unit, state), NULL);
    mrac_record_add(scope, layout, "network/biases", MRAC_AXES(unit), NULL);
    mrac_record_add(scope, &approx->model.info.constants, "network/scale", NULL, &network->scale);
}

/* The method and the activation are spelled out, so that readers of the file need no defaults. */
static void describe(mrac_scope *scope, mrac_approx *approx) {
    const mrac_network_settings *network = approx->regressor.network;
    double width = (double)(network ? network->width : approx->regressor.count);
    mrac_record_add(scope, &approx->model.info.constants, "width", NULL, &width);
    put(scope, approx, "approx.method", mrac_approx_methods[approx->spec.method]);
    if (network)
        put(scope, approx, MRAC_NETWORK ".activation", network->sigma->name);
}

void mrac_approx_build(mrac_approx *approx) {
    mrac_scope *scope = &approx->model.scope;
    approx->model.kind = &kind;
    approx->model.info.kind = "approx";
    mrac_read_section(scope, approx->symbols, "approx", mrac_approx_keys, &approx->spec);
    approx->method = methods[approx->spec.method];
    approx->target = mrac_target_read(scope, approx->symbols, approx);
    if (!approx->method->uses_regressor)
        keep_network_only(scope, approx);
    approx->regressor = mrac_regressor_read(scope, approx->symbols, approx->catalog,
                                            approx->target.commands, approx->target.extent);
    mrac_symbols_complete(scope, approx->symbols);
    check_sizes(scope, approx);
    if (approx->spec.base.weights.rows)
        read_base(scope, approx);
    sample_target(scope, approx);
    add_common_metrics(scope, approx);
    approx->method->prepare(scope, approx);
    for (const char *const *name = approx->method->metrics; *name; name++)
        mrac_add_metric(approx, *name);
    if (approx->model.save >= MRAC_SAVE_ALL)
        add_weights(scope, approx);
    describe(scope, approx);
}
