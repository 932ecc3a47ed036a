/* An activation function for the `network` feature block. */
#ifndef MRAC_ACTIVATION_H
#define MRAC_ACTIVATION_H

#include <mrac/common.h>

typedef enum {
    MRAC_SMOOTH, /* every derivative is continuous */
    MRAC_KINKED, /* continuous, with a jump in some derivative */
    MRAC_JUMPING /* a jump, rounded off to a narrow ramp */
} mrac_smoothness;

typedef struct {
    const char *name;
    const char *help;
    mrac_smoothness smoothness;
    bool has_alpha; /* whether the key `alpha` applies */
    double alpha;   /* its default */
    bool periodic;  /* period 2 pi: the network then draws its phases uniformly */
    /* Replaces each z[i] by scale * sigma(z[i]). `z` is aligned to 64 bytes and `count` is a
     * multiple of 8. It is called from several threads at once. */
    void (*apply)(double *z, size_t count, double alpha, double scale);
} mrac_activation_type;

#endif
