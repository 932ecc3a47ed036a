/* How well a network approximates f, and what that promises for tracking. */
#ifndef MRAC_APPROX_H
#define MRAC_APPROX_H

#include <mrac/mrac.h>

/* The values of the key approx.method, then NULL. */
MRAC_API const char *const mrac_approx_methods[];

/* A spectral constant that gains more than this factor when its grid doubles gives no bound. */
#define MRAC_SETTLED_GROWTH 1.02

/* A model of kind "approx". Each of its runs makes one network and measures its error. It takes
 * mrac_model_new's place in a study. docs/approximation.md lists the arrays of its records. */
MRAC_API mrac_model *mrac_approx_new(const mrac_scenario *scenario, mrac_save save,
                                     mrac_error *error);

#define MRAC_MAX_BROKEN_ASSUMPTIONS 20

/* rms |e| <= model_gain (a + sqrt(a^2 + (v0/duration + leak)/q)) + model_gap, with
 * a = coupling sup_error/q. */
typedef struct {
    double rms_error; /* simulated; NaN if the run diverged or failed */
    size_t broken_count;
    const char *broken[MRAC_MAX_BROKEN_ASSUMPTIONS]; /* constant sentences */
    /* These are NaN if any assumption is broken. */
    double bound;
    double sup_error; /* the largest |Lambda (f - Theta*' Phi)| that a search found */
    double a, v0;
    double weight_norm; /* the largest of Theta*'s columns */
    /* These are always set. */
    double q;        /* the least eigenvalue of Q */
    double coupling; /* |P B| */
    double duration;
    double model_gain; /* 1, or more with reference.feedback */
    /* These too are NaN if any assumption is broken. */
    double leak;      /* what sigma adds to dV/dt */
    double radius;    /* V falls while the controller's error is larger */
    double model_gap; /* the rms distance by which the reference limiter holds the model back */
    double unadapted_error; /* the rms error with no features; infinite if that run is lost */
} mrac_tracking;

/* Simulates one seed of a closed-loop scenario, and bounds its tracking error. */
MRAC_API mrac_code mrac_bound(const mrac_scenario *scenario, mrac_tracking *tracking,
                              mrac_error *error);

#endif
