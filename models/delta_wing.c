/* Roll of a delta wing at a high angle of attack: example 9.3 of Lavretsky and Wise, taken
 * second-hand from public scripts that cite the book. Angles are in radians. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    double stiffness, damping, angle_damping, rate_damping, cubic, effectiveness;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, stiffness, -0.018, "Roll acceleration per phi, in 1/s^2."),
    MRAC_PARAMETER(parameters, damping, 0.015, "Roll acceleration per p, in 1/s."),
    MRAC_PARAMETER(parameters, angle_damping, -0.062, "The same per |phi| p, in 1/(rad s)."),
    MRAC_PARAMETER(parameters, rate_damping, 0.009, "The same per |p| p, in 1/rad."),
    MRAC_PARAMETER(parameters, cubic, 0.021, "The same per phi^3, in 1/(rad s)^2."),
    MRAC_PARAMETER(parameters, effectiveness, 0.75, "The aileron's effectiveness Lambda."),
    {0}};

static void arrays(const void *settings, const mrac_plant_arrays *out) {
    const parameters *c = settings;
    out->A[1] = 1;
    out->A[2] = c->stiffness;
    out->A[3] = c->damping;
    out->B[1] = 1;
    out->effectiveness[0] = c->effectiveness;
    out->x0[0] = 0.17453292519943295; /* 10 degrees */
}

/* The airflow does not weaken with the aileron, so the Lambda that multiplies f is divided out. */
static void rolling_moment(const void *settings, double t, const double *x, double *out) {
    (void)t;
    const parameters *c = settings;
    double phi = x[0], p = x[1];
    double damping = c->angle_damping * fabs(phi) + c->rate_damping * fabs(p);
    out[0] = (damping * p + c->cubic * phi * phi * phi) / c->effectiveness;
}

const mrac_plant_type mrac_delta_wing = {
    .name = "delta_wing",
    .help = "Delta wing of Lavretsky and Wise: roll angle and roll rate in radians, one aileron.",
    .states = 2,
    .inputs = 1,
    .state_names = (const char *const[]){"phi", "p"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .arrays = arrays,
    .f = rolling_moment};

MRAC_EXPORT_PLANT(mrac_delta_wing);
