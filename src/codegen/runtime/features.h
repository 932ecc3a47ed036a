/* What generated code has in place of the vector kernels behind the features. */

/* The sign of z, with a ramp over |z| < 1e-6. */
static inline double mrac_ramped_sign(double z) {
    return mrac_clamp(z * 1e6, -1, 1);
}

/* z above zero, and alpha z below. */
static inline double mrac_leaky_relu(double z, double alpha) {
    return z < 0 ? alpha * z : z;
}

/* z above zero, and height (exp(z/width) - 1) below. */
static inline double mrac_elu(double z, double height, double width) {
    return z < 0 ? height * expm1(z / width) : z;
}

static inline double mrac_selu(double z) {
    const double scale = 1.0507009873554805, alpha = 1.6732632423543772;
    return scale * mrac_elu(z, alpha, 1);
}

static inline double mrac_gelu(double z) {
    const double root_of_half = 0.7071067811865476;
    return 0.5 * z * (1 + erf(z * root_of_half));
}

/* Feature j is exp(-|(x - centre_j) / widths|^2 / 2), over the states that the block sees. */
static inline void mrac_gaussian_features(const mrac_rbf *rbf, const double *x, double *phi) {
    for (size_t j = 0; j < rbf->centres.rows; j++) {
        const double *centre = rbf->centres.values + j * rbf->centres.columns;
        double square = 0;
        for (size_t i = 0; i < rbf->centres.columns; i++) {
            double distance = (x[rbf->states[i]] - centre[i]) / rbf->widths[i];
            square += distance * distance;
        }
        phi[j] = exp(-square / 2);
    }
}
