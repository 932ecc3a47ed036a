/* A plug-in block of features: a Fourier series in a state that is an angle. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    size_t angle, order;
} settings;

static const mrac_key keys[] = {
    {MRAC_KEY(settings, angle, MRAC_KEY_COUNT), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "The state that is an angle in radians, counted from 1."},
    {MRAC_KEY(settings, order, MRAC_KEY_COUNT), .fallback = "3", .sign = MRAC_POSITIVE,
     .most = 1000, .help = "The highest harmonic."},
    {0}};

/* The table has checked each key by itself. What depends on the plant is checked here. */
static size_t prepare(mrac_feature_setup *setup) {
    const settings *s = setup->settings;
    if (s->angle > setup->states)
        mrac_feature_refuse(setup, "angle", "must be from 1 to %zu", setup->states);
    return 2 * s->order;
}

/* There is no `create`, so the state is the settings. */
static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)r;
    const settings *s = state;
    for (size_t k = 0; k < s->order; k++) {
        double phase = (double)(k + 1) * x[s->angle - 1];
        phi[2 * k] = sin(phase);
        phi[2 * k + 1] = cos(phase);
    }
}

static const mrac_feature_type harmonics = {.name = "harmonics",
                                            .help = "sin(k x) and cos(k x) for k = 1 to order.",
                                            .keys = keys,
                                            .settings_size = sizeof(settings),
                                            .prepare = prepare,
                                            .evaluate = evaluate};

MRAC_EXPORT_FEATURES(harmonics);
