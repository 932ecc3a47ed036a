/* models/plants/two_link_arm.yaml as a plug-in that gives F. */
#include <math.h>
#include <mrac/plugin.h>

typedef struct {
    double a1, a2, a3, a4;
} parameters;

static const mrac_key keys[] = {
    MRAC_PARAMETER(parameters, a1, 3.34, "The constant inertia about the shoulder, in kg m^2."),
    MRAC_PARAMETER(parameters, a2, 0.97, "The inertia about the elbow, in kg m^2."),
    MRAC_PARAMETER(parameters, a3, 0.6 * sqrt(3), "The coupling inertia on cos(q2), in kg m^2."),
    MRAC_PARAMETER(parameters, a4, 0.6, "The same on sin(q2), in kg m^2."),
    {0}};

static void rate(const void *settings, double t, const double *x, const double *u, double *out) {
    (void)t;
    const parameters *c = settings;
    double sine = sin(x[1]), cosine = cos(x[1]), w1 = x[2], w2 = x[3];
    double m = c->a3 * cosine + c->a4 * sine, h = c->a3 * sine - c->a4 * cosine;
    double H11 = c->a1 + 2 * m, H12 = c->a2 + m, H22 = c->a2, determinant = H11 * H22 - H12 * H12;
    double net1 = u[0] + h * w2 * (2 * w1 + w2), net2 = u[1] - h * w1 * w1;
    out[0] = w1;
    out[1] = w2;
    out[2] = (H22 * net1 - H12 * net2) / determinant;
    out[3] = (H11 * net2 - H12 * net1) / determinant;
}

static const mrac_plant_type arm_in_c = {.name = "arm_in_c",
                                         .help = "The two-link arm, written in C.",
                                         .states = 4,
                                         .inputs = 2,
                                         .state_names =
                                             (const char *const[]){"q1", "q2", "w1", "w2"},
                                         .input_names = (const char *const[]){"tau1", "tau2"},
                                         .keys = keys,
                                         .settings_size = sizeof(parameters),
                                         .F = rate};

MRAC_EXPORT_PLANT(arm_in_c);
