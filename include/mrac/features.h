/* A block of features: a whole Psi(t, x, r) that the adaptive law puts weights on. */
#ifndef MRAC_FEATURES_H
#define MRAC_FEATURES_H

#include <mrac/keys.h>

/* The owner of memory and errors while a block is set up. */
typedef struct mrac_scope mrac_scope;

typedef struct {
    size_t states, commands;
    const double *extent; /* [states] domain.radius times domain.scale; NULL without a domain */
    void *settings;       /* the struct that the block's keys filled */
    const char *path;     /* the block's place in the scenario, such as "features.rbf" */
    mrac_scope *scope;
    const struct mrac_symbols *symbols; /* the names known to expressions; opaque */
    const struct mrac_catalog *catalog;
    bool time_varying; /* `prepare` sets this if the features depend on t */

} mrac_feature_setup;

typedef struct {
    const char *name;
    const char *help;
    const mrac_key *keys; /* the block's own keys, or NULL */
    size_t settings_size; /* bytes of the struct that `keys` fills */
    /* Once per case: checks the settings, may complete them, and returns the feature count. */
    size_t (*prepare)(mrac_feature_setup *setup);
    /* Once per thread: returns that thread's state, and leaves the settings unchanged.
     * If NULL, the state is the settings, which all threads share. */
    void *(*create)(const mrac_feature_setup *setup);
    /* Once per run: draws whatever is random from `stream`. May be NULL. */
    void (*draw)(void *state, uint64_t stream);
    /* Writes the features at time t, state x and command r. It must not allocate. `phi` is aligned
     * to 64 bytes and has room for the count rounded up to a multiple of 8. */
    void (*evaluate)(void *state, double t, const double *x, const double *r, double *phi);
} mrac_feature_type;

/* Zeroed memory, aligned to 64 bytes, that is freed with its scope. If memory has run out it
 * returns NULL, and the set-up fails once the plug-in's function has returned. */
MRAC_API void *mrac_allocate(mrac_scope *scope, size_t count, size_t size);

/* Refuses the scenario, pointing at `key` of this block (NULL for the block itself), and returns 0
 * from the function that it stands in, which is `prepare` or `create`. */
#define mrac_feature_refuse(setup, key, ...)                                                       \
    do {                                                                                           \
        mrac_feature_refusal(setup, key, __VA_ARGS__);                                             \
        return 0;                                                                                  \
    } while (0)

/* The same without the return. The set-up fails once the plug-in's function has returned. */
MRAC_API __attribute__((format(printf, 3, 4))) void
mrac_feature_refusal(const mrac_feature_setup *setup, const char *key, const char *format, ...);

/* Number `index` of a random stream: uniform on (0, 1), or standard normal. */
MRAC_API double mrac_uniform(uint64_t stream, uint64_t index);
MRAC_API double mrac_normal(uint64_t stream, uint64_t index);

#endif
