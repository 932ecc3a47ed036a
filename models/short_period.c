/* An aircraft's short-period motion, with the integral of alpha - r as the first state.
 * The derivatives are second-hand, from public scripts. Angles are in radians. */
#include <math.h>
#include <mrac/plugin.h>
#include <string.h>

typedef struct {
    double Z_alpha, Z_elevator, M_alpha, M_q, M_elevator, effectiveness;
    double k_alpha, k_q, bump, bump_centre, bump_width;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, Z_alpha, -0.806, "The rate of alpha per alpha, in 1/s."),
    MRAC_PARAMETER(parameters, Z_elevator, -0.04, "The rate of alpha per elevator, in 1/s."),
    MRAC_PARAMETER(parameters, M_alpha, -9.1486, "Pitch acceleration per alpha, in 1/s^2."),
    MRAC_PARAMETER(parameters, M_q, -4.59, "Pitch acceleration per q, in 1/s."),
    MRAC_PARAMETER(parameters, M_elevator, -4.59, "Pitch acceleration per elevator, in 1/s^2."),
    MRAC_PARAMETER(parameters, effectiveness, 1, "The elevator's effectiveness Lambda."),
    MRAC_PARAMETER(parameters, k_alpha, -13.7229, "The coefficient of alpha in f."),
    MRAC_PARAMETER(parameters, k_q, -2.295, "The coefficient of q in f, in s."),
    MRAC_PARAMETER(parameters, bump, 0, "The height of a Gaussian bump in f, in rad."),
    MRAC_PARAMETER(parameters, bump_centre, 0.035, "The alpha at the bump's peak, in rad."),
    {MRAC_KEY(parameters, bump_width, MRAC_KEY_NUMBER), .fallback = "0.012", .sign = MRAC_POSITIVE,
     .help = "The bump's standard deviation, in rad."},
    {0}};

static void arrays(const void *settings, const mrac_plant_arrays *out) {
    const parameters *c = settings;
    const double A[3][3] = {{0, 1, 0}, {0, c->Z_alpha, 1}, {0, c->M_alpha, c->M_q}};
    memcpy(out->A, A, sizeof A);
    out->B[1] = c->Z_elevator;
    out->B[2] = c->M_elevator;
    out->Bc[0] = -1;
    out->effectiveness[0] = c->effectiveness;
}

static void uncertainty(const void *settings, double t, const double *x, double *out) {
    (void)t;
    const parameters *c = settings;
    double alpha = x[1], q = x[2];
    double offset = (alpha - c->bump_centre) / c->bump_width;
    out[0] = c->k_alpha * alpha + c->k_q * q + c->bump * exp(-offset * offset / 2);
}

const mrac_plant_type mrac_short_period = {
    .name = "short_period",
    .help = "Short period with integral action: the integral of alpha - r, angle of attack and "
            "pitch rate in radians, one elevator.",
    .states = 3,
    .inputs = 1,
    .commands = 1,
    .state_names = (const char *const[]){"integral", "alpha", "q"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .arrays = arrays,
    .f = uncertainty};

MRAC_EXPORT_PLANT(mrac_short_period);
