/* A plug-in plant: an inverted pendulum on a pivot that shakes up and down. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    double length, friction, shake;
} parameters;

/* What `plant.parameters` takes. `mrac list` prints this table. */
static const mrac_key keys[] = {
    {MRAC_KEY(parameters, length, MRAC_KEY_NUMBER), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "The length, in m."},
    MRAC_PARAMETER(parameters, friction, 0.2, "The viscous friction, in 1/s."),
    MRAC_PARAMETER(parameters, shake, 1, "The pivot's peak acceleration at 5 rad/s, in m/s^2."),
    {0}};

/* The part that the controller's designer knows: a double integrator, released at 0.3 rad. */
static void arrays(const void *settings, const mrac_plant_arrays *out) {
    (void)settings;
    out->A[1] = 1;
    out->B[1] = 1;
    out->x0[0] = 0.3;
}

/* The part that adaptation has to cancel. */
static void torque(const void *settings, double t, const double *x, double *out) {
    const parameters *c = settings;
    double gravity = 9.81 + c->shake * sin(5 * t);
    out[0] = gravity / c->length * sin(x[0]) - c->friction * x[1];
}

static const mrac_plant_type pendulum = {
    .name = "pendulum",
    .help = "An inverted pendulum: angle and rate in radians, driven by a torque per unit inertia.",
    .states = 2,
    .inputs = 1,
    .state_names = (const char *const[]){"angle", "rate"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .time_varying = true,
    .arrays = arrays,
    .f = torque};

MRAC_EXPORT_PLANT(pendulum);
