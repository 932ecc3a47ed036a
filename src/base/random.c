#include "base/random.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* The output function of SplitMix64, a bijection. */
static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

uint64_t mrac_hash(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t mrac_stream(uint64_t seed, const char *name) {
    return mix(mix(seed) ^ mrac_hash(MRAC_HASH_START, name, strlen(name)));
}

/* The index is mixed on its own first, so that no stream is a shifted copy of another. */
double mrac_uniform(uint64_t stream, uint64_t index) {
    uint64_t bits = mix(stream ^ mix((index + 1) * UINT64_C(0x9e3779b97f4a7c15)));
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

double mrac_normal(uint64_t stream, uint64_t index) {
    return gsl_cdf_ugaussian_Pinv(mrac_uniform(stream, index));
}

/* Each point has dimension + 1 numbers of the stream; the ball uses the last for its radius. */
void mrac_sphere_point(uint64_t stream, uint64_t index, size_t dimension, double *point) {
    double square = 0;
    for (size_t i = 0; i < dimension; i++) {
        point[i] = mrac_normal(stream, index * (dimension + 1) + i);
        square += point[i] * point[i];
    }
    for (size_t i = 0; i < dimension; i++)
        point[i] /= sqrt(square);
}

void mrac_ball_point(uint64_t stream, uint64_t index, size_t dimension, double *point) {
    mrac_sphere_point(stream, index, dimension, point);
    double uniform = mrac_uniform(stream, index * (dimension + 1) + dimension);
    double radius = pow(uniform, 1 / (double)dimension);
    for (size_t i = 0; i < dimension; i++)
        point[i] *= radius;
}
