/* Wing rock of a slender wing. The coefficients are Chowdhary's, taken second-hand from public
 * scripts that cite that work; other published variants differ. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    double trim, stiffness, damping, angle_damping, rate_damping, cubic, effectiveness;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, trim, 0.8, "The constant rolling moment."),
    MRAC_PARAMETER(parameters, stiffness, 0.2314, "The coefficient of phi."),
    MRAC_PARAMETER(parameters, damping, 0.6918, "The coefficient of p."),
    MRAC_PARAMETER(parameters, angle_damping, -0.6245, "The coefficient of |phi| p."),
    MRAC_PARAMETER(parameters, rate_damping, 0.0095, "The coefficient of |p| p."),
    MRAC_PARAMETER(parameters, cubic, 0.0214, "The coefficient of phi^3."),
    MRAC_PARAMETER(parameters, effectiveness, 1, "The aileron's effectiveness Lambda."),
    {0}};

static void arrays(const void *settings, const mrac_plant_arrays *out) {
    const parameters *c = settings;
    out->A[1] = 1;
    out->B[1] = 1;
    out->effectiveness[0] = c->effectiveness;
    out->x0[0] = 1;
}

static void rolling_moment(const void *settings, double t, const double *x, double *out) {
    (void)t;
    const parameters *c = settings;
    double phi = x[0], p = x[1];
    out[0] = c->trim + (c->stiffness + c->cubic * phi * phi) * phi +
             (c->damping + c->angle_damping * fabs(phi) + c->rate_damping * fabs(p)) * p;
}

const mrac_plant_type mrac_wing_rock = {
    .name = "wing_rock",
    .help = "Wing rock with Chowdhary's coefficients: roll angle and roll rate, one aileron.",
    .states = 2,
    .inputs = 1,
    .state_names = (const char *const[]){"phi", "p"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .arrays = arrays,
    .f = rolling_moment};

MRAC_EXPORT_PLANT(mrac_wing_rock);
