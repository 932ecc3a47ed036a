/* A plug-in law: GP-MRAC, after Chowdhary, Kingravi, How and Vela, "Bayesian Nonparametric Adaptive
 * Control Using Gaussian Processes". f_hat is the mean of a Gaussian process,
 *
 *     f_hat = sum of alpha_i k_i(x)        k_i(x) = exp(-|x - c_i|^2 / (2 width^2))
 *
 * which learns from one sample each period by the recursion of Csato and Opper, "Sparse On-Line
 * Gaussian Processes". Its centres c_i come and go, which equations of fixed shape cannot say. */
#include <math.h>
#include <mrac/plugin.h>
#include <string.h>

enum { FILTERED, FEATURES };
static const char *const targets[] = {"filtered", "features", NULL};

typedef struct {
    double width, noise, period, novelty;
    size_t budget;
    int target;
} settings;

#define POSITIVE(field, value, text)                                                               \
    { MRAC_KEY(settings, field, MRAC_KEY_NUMBER), #value, text, .sign = MRAC_POSITIVE }

static const mrac_key keys[] = {
    POSITIVE(width, 1.2, "The kernel's standard deviation, in the units of x."),
    POSITIVE(noise, 0.03, "The standard deviation of a sample's error."),
    POSITIVE(period, 0.05, "The time between samples, in s."),
    POSITIVE(novelty, 0.01, "How much of a new centre's kernel the others must fail to span."),
    {MRAC_KEY(settings, budget, MRAC_KEY_COUNT), "100", "The most centres.", .sign = MRAC_POSITIVE,
     .most = 2000},
    {MRAC_KEY(settings, target, MRAC_KEY_CHOICE), "filtered",
     "What it learns: y_f, or Phi if you have put the true f there, as the authors do.",
     .choices = targets},
    {0}};

/* Each array has room for one centre more than the budget. */
typedef struct {
    const settings *given;
    size_t states, inputs, room, count;
    double *centres, *alpha; /* [room, states] and [room, inputs] */
    double *C, *Q;     /* [room, room] the covariance's correction, and the inverse Gram matrix */
    double *k, *v, *h; /* [room] scratch */
} process;

#define AT(matrix, i, j) (matrix)[(i)*gp->room + (j)]

static double kernel(const process *gp, size_t i, const double *x) {
    double square = 0;
    for (size_t j = 0; j < gp->states; j++)
        square += pow(x[j] - gp->centres[i * gp->states + j], 2);
    return exp(-square / (2 * pow(gp->given->width, 2)));
}

static double dot(const process *gp, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < gp->count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* matrix += factor a b' */
static void add_outer(const process *gp, double *matrix, double factor, const double *a,
                      const double *b) {
    for (size_t i = 0; i < gp->count; i++)
        for (size_t j = 0; j < gp->count; j++)
            AT(matrix, i, j) += factor * a[i] * b[j];
}

static void add_centre(process *gp, const double *x, double novelty) {
    size_t last = gp->count++;
    memcpy(gp->centres + last * gp->states, x, gp->states * sizeof *x);
    memset(gp->alpha + last * gp->inputs, 0, gp->inputs * sizeof *x);
    for (size_t i = 0; i <= last; i++)
        AT(gp->C, i, last) = AT(gp->C, last, i) = AT(gp->Q, i, last) = AT(gp->Q, last, i) = 0;
    gp->k[last] = 0;
    gp->v[last] = 1;
    gp->h[last] = -1;
    add_outer(gp, gp->Q, 1 / novelty, gp->h, gp->h);
}

static size_t least_useful(const process *gp) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < gp->count; i++) {
        double score = 0;
        for (size_t j = 0; j < gp->inputs; j++)
            score += fabs(gp->alpha[i * gp->inputs + j]) / AT(gp->Q, i, i);
        if (score < least) {
            least = score;
            best = i;
        }
    }
    return best;
}

/* Overwrites centre i with the last one. */
static void close_gap(process *gp, size_t i) {
    size_t last = --gp->count;
    memmove(gp->centres + i * gp->states, gp->centres + last * gp->states,
            gp->states * sizeof(double));
    memmove(gp->alpha + i * gp->inputs, gp->alpha + last * gp->inputs, gp->inputs * sizeof(double));
    for (size_t j = 0; j < last; j++) {
        AT(gp->C, i, j) = AT(gp->C, j, i) = AT(gp->C, last, j == i ? last : j);
        AT(gp->Q, i, j) = AT(gp->Q, j, i) = AT(gp->Q, last, j == i ? last : j);
    }
}

/* The other centres take over what they can of this one's part. */
static void remove_centre(process *gp, size_t i) {
    double *m = gp->h, *c = gp->v, Q_ii = AT(gp->Q, i, i);
    for (size_t j = 0; j < gp->count; j++) {
        m[j] = AT(gp->Q, j, i) / Q_ii;
        c[j] = AT(gp->C, j, i);
    }
    for (double *alpha = gp->alpha; alpha < gp->alpha + gp->inputs; alpha++) {
        double own = alpha[i * gp->inputs];
        for (size_t j = 0; j < gp->count; j++)
            alpha[j * gp->inputs] -= own * m[j];
    }
    add_outer(gp, gp->C, c[i], m, m);
    add_outer(gp, gp->C, -1, m, c);
    add_outer(gp, gp->C, -1, c, m);
    add_outer(gp, gp->Q, -Q_ii, m, m);
    close_gap(gp, i);
}

/* Moves the mean along v, by `step` times its error at the sample. */
static void correct_mean(process *gp, const double *y, double step) {
    for (size_t j = 0; j < gp->inputs; j++) {
        double error = y[j];
        for (size_t i = 0; i < gp->count; i++)
            error -= gp->k[i] * gp->alpha[i * gp->inputs + j];
        for (size_t i = 0; i < gp->count; i++)
            gp->alpha[i * gp->inputs + j] += step * error * gp->v[i];
    }
}

static void learn(process *gp, const double *x, const double *y) {
    for (size_t i = 0; i < gp->count; i++)
        gp->k[i] = kernel(gp, i, x);
    for (size_t i = 0; i < gp->count; i++) {
        gp->v[i] = dot(gp, &AT(gp->C, i, 0), gp->k);
        gp->h[i] = dot(gp, &AT(gp->Q, i, 0), gp->k);
    }
    double variance = pow(gp->given->noise, 2) + 1 + dot(gp, gp->k, gp->v);
    double novelty = 1 - dot(gp, gp->k, gp->h);
    if (novelty >= gp->given->novelty) {
        add_centre(gp, x, novelty);
    } else { /* the sample is projected on the centres that there are */
        variance -= novelty;
        for (size_t i = 0; i < gp->count; i++)
            gp->v[i] += gp->h[i];
    }
    correct_mean(gp, y, 1 / variance);
    add_outer(gp, gp->C, -1 / variance, gp->v, gp->v);
    if (gp->count > gp->given->budget)
        remove_centre(gp, least_useful(gp));
}

/* ---- The component ---- */

static void prepare(mrac_setup *setup) {
    bool filtered = ((const settings *)setup->settings)->target == FILTERED;
    setup->uses_prediction = setup->ignores_features = filtered;
    if (!filtered && setup->design->features < setup->design->inputs)
        mrac_component_refusal(setup, "target", "needs the true f in features.expressions");
}

static void read_count(void *self, const double *z, double *out) {
    (void)z;
    *out = (double)((const process *)self)->count;
}

static void *create(const mrac_setup *setup) {
    const settings *given = setup->settings;
    size_t n = setup->design->states, inputs = setup->design->inputs, room = given->budget + 1;
    process *gp = mrac_allocate(setup->scope, 1, sizeof *gp);
    if (!gp)
        return NULL;
    *gp = (process){.given = given, .states = n, .inputs = inputs, .room = room};
    double **arrays[] = {&gp->centres, &gp->alpha, &gp->C, &gp->Q, &gp->k, &gp->v, &gp->h};
    const size_t columns[] = {n, inputs, room, room, 1, 1, 1};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        *arrays[i] = mrac_allocate(setup->scope, room * columns[i], sizeof(double));
    mrac_declare_ticks(setup, given->period, true, "period");
    mrac_declare_stored(
        setup, (mrac_stored){"states/centres", MRAC_AT_RUN_END, MRAC_SAVE_ALL, .read = read_count});
    return gp;
}

static bool update(void *self, double *z, const mrac_wires *wires) {
    (void)z;
    process *gp = self;
    learn(gp, wires->x, gp->given->target == FILTERED ? wires->y_f : wires->phi);
    return true;
}

/* At t = 0 the filter has seen nothing yet, so y_f is no sample. */
static void start(void *self, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed;
    process *gp = self;
    gp->count = 0;
    if (gp->given->target == FEATURES && wires->learning)
        update(self, z, wires);
}

static void output(void *self, const double *z, mrac_wires *wires) {
    (void)z;
    const process *gp = self;
    memset(wires->f_hat, 0, gp->inputs * sizeof(double));
    for (size_t i = 0; i < gp->count; i++) {
        double k = kernel(gp, i, wires->x);
        for (size_t j = 0; j < gp->inputs; j++)
            wires->f_hat[j] += k * gp->alpha[i * gp->inputs + j];
    }
}

static const mrac_component_type gp_mrac = {.name = "gp_mrac",
                                            .help = "A Gaussian process with a budget of centres",
                                            .keys = keys,
                                            .settings_size = sizeof(settings),
                                            .prepare = prepare,
                                            .create = create,
                                            .start = start,
                                            .output = output,
                                            .update = update};

MRAC_EXPORT_LAW(gp_mrac);
