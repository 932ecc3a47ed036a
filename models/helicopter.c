/* Pitch rate of a hovering helicopter. The numbers are second-hand, from public scripts.
 * Angles are in radians. The input gain is negative, so it stands in B and not in Lambda. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    double M_q, M_cyclic, effectiveness, friction, steepness;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, M_q, -0.61, "Pitch acceleration per pitch rate, in 1/s."),
    MRAC_PARAMETER(parameters, M_cyclic, -6.65, "Pitch acceleration per cyclic, in 1/s^2."),
    MRAC_PARAMETER(parameters, effectiveness, 1, "The cyclic's effectiveness Lambda."),
    MRAC_PARAMETER(parameters, friction, -0.01, "The value of f at a large pitch rate, in rad."),
    MRAC_PARAMETER(parameters, steepness, 360 / pi, "The factor on q inside f's tanh, in s/rad."),
    {0}};

static void arrays(const void *settings, const mrac_plant_arrays *out) {
    const parameters *c = settings;
    out->A[0] = c->M_q;
    out->B[0] = c->M_cyclic;
    out->effectiveness[0] = c->effectiveness;
}

static void uncertainty(const void *settings, double t, const double *x, double *out) {
    (void)t;
    const parameters *c = settings;
    out[0] = c->friction * tanh(c->steepness * x[0]);
}

const mrac_plant_type mrac_helicopter = {
    .name = "helicopter",
    .help = "Helicopter in hover: pitch rate in rad/s, longitudinal cyclic.",
    .states = 1,
    .inputs = 1,
    .state_names = (const char *const[]){"q"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .arrays = arrays,
    .f = uncertainty};

MRAC_EXPORT_PLANT(mrac_helicopter);
