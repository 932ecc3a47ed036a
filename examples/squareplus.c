/* A plug-in activation: a smooth ReLU that needs only a square root. */
#include <math.h>
#include <mrac/plugin.h>

/* One call covers the whole network, so the compiler can vectorise the loop. */
static void apply(double *z, size_t count, double alpha, double scale) {
    for (size_t i = 0; i < count; i++)
        z[i] = scale * (z[i] + sqrt(z[i] * z[i] + alpha)) / 2;
}

static const mrac_activation_type squareplus = {.name = "squareplus",
                                                .help = "(z + sqrt(z^2 + alpha))/2",
                                                .smoothness = MRAC_SMOOTH,
                                                .has_alpha = true,
                                                .alpha = 4,
                                                .apply = apply};

MRAC_EXPORT_ACTIVATION(squareplus);
