/* An aircraft's lateral-directional motion. The derivatives are second-hand, from public scripts.
 * Angles are in radians. It has no uncertainty of its own: a scenario adds `f`. */
#include <mrac/plugin.h>
#include <string.h>

typedef struct {
    double Y_phi, Y_beta, Y_rudder;
    double L_beta, L_p, L_r, L_aileron, L_rudder;
    double N_beta, N_p, N_r, N_aileron, N_rudder;
    double aileron, rudder;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, Y_phi, 0.0487, "Gravity over airspeed, in 1/s."),
    MRAC_PARAMETER(parameters, Y_beta, -0.0829, "Sideslip rate per sideslip, in 1/s."),
    MRAC_PARAMETER(parameters, Y_rudder, 0.0116, "Sideslip rate per rudder, in 1/s."),
    MRAC_PARAMETER(parameters, L_beta, -4.546, "Roll acceleration per sideslip, in 1/s^2."),
    MRAC_PARAMETER(parameters, L_p, -1.699, "Roll acceleration per roll rate, in 1/s."),
    MRAC_PARAMETER(parameters, L_r, 0.1717, "Roll acceleration per yaw rate, in 1/s."),
    MRAC_PARAMETER(parameters, L_aileron, 27.276, "Roll acceleration per aileron, in 1/s^2."),
    MRAC_PARAMETER(parameters, L_rudder, 0.5758, "Roll acceleration per rudder, in 1/s^2."),
    MRAC_PARAMETER(parameters, N_beta, 3.382, "Yaw acceleration per sideslip, in 1/s^2."),
    MRAC_PARAMETER(parameters, N_p, -0.0654, "Yaw acceleration per roll rate, in 1/s."),
    MRAC_PARAMETER(parameters, N_r, -0.0893, "Yaw acceleration per yaw rate, in 1/s."),
    MRAC_PARAMETER(parameters, N_aileron, 0.3952, "Yaw acceleration per aileron, in 1/s^2."),
    MRAC_PARAMETER(parameters, N_rudder, -1.362, "Yaw acceleration per rudder, in 1/s^2."),
    MRAC_PARAMETER(parameters, aileron, 1, "The aileron's effectiveness."),
    MRAC_PARAMETER(parameters, rudder, 1, "The rudder's effectiveness."),
    {0}};

static void arrays(const void *settings, const mrac_plant_arrays *out) {
    const parameters *c = settings;
    const double A[4][4] = {{0, 0, 1, 0},
                            {c->Y_phi, c->Y_beta, 0, -1},
                            {0, c->L_beta, c->L_p, c->L_r},
                            {0, c->N_beta, c->N_p, c->N_r}};
    const double B[4][2] = {
        {0, 0}, {0, c->Y_rudder}, {c->L_aileron, c->L_rudder}, {c->N_aileron, c->N_rudder}};
    memcpy(out->A, A, sizeof A);
    memcpy(out->B, B, sizeof B);
    out->effectiveness[0] = c->aileron;
    out->effectiveness[1] = c->rudder;
}

const mrac_plant_type mrac_lateral_aircraft = {
    .name = "lateral_aircraft",
    .help = "Lateral-directional aircraft: bank, sideslip, roll rate and yaw rate in radians; "
            "aileron and rudder.",
    .states = 4,
    .inputs = 2,
    .state_names = (const char *const[]){"phi", "beta", "p", "r"},
    .keys = keys,
    .settings_size = sizeof(parameters),
    .arrays = arrays};

MRAC_EXPORT_PLANT(mrac_lateral_aircraft);
