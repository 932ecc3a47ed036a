/* Closed-loop model reference adaptive control: scenario -> model -> runner -> record.
 * The library never prints, exits or handles a signal. */
#ifndef MRAC_H
#define MRAC_H

#include <mrac/plugin.h>

MRAC_API const char *mrac_version(void);

/* The vector instructions in use: "avx512", "avx2" or "portable". */
MRAC_API const char *mrac_simd(void);

/* ---- A scenario is a tree of keys that can be edited. Its values are checked by a model. ---- */

typedef struct mrac_scenario mrac_scenario;

MRAC_API mrac_scenario *mrac_scenario_load(const char *path, const mrac_catalog *catalog,
                                           mrac_error *error);
/* `origin` names the text in messages, and files that it mentions are found beside `origin`. */
MRAC_API mrac_scenario *mrac_scenario_parse(const char *text, size_t length, const char *origin,
                                            const mrac_catalog *catalog, mrac_error *error);
MRAC_API mrac_scenario *mrac_scenario_copy(const mrac_scenario *scenario, mrac_error *error);
MRAC_API void mrac_scenario_free(mrac_scenario *scenario);

/* Sets a dotted key, such as "command.0.omega", to a YAML value. "null" removes the key. */
MRAC_API mrac_code mrac_scenario_set(mrac_scenario *scenario, const char *key, const char *value,
                                     mrac_error *error);
/* The text at a dotted key: NULL if the key is absent, and empty for a map or a list. */
MRAC_API const char *mrac_scenario_get(const mrac_scenario *scenario, const char *key);

/* ---- A record is a list of named arrays. ---- */

typedef enum { MRAC_PENDING, MRAC_DONE, MRAC_DIVERGED, MRAC_FAILED } mrac_status;

/* Whether the state is certain to stay in the domain. */
typedef enum {
    MRAC_GUARANTEE_NONE,      /* no limiter that offers one */
    MRAC_GUARANTEE_VOID,      /* an assumption fails */
    MRAC_GUARANTEE_ESTIMATED, /* it holds if the bound found by search is a true bound */
    MRAC_GUARANTEE_HOLDS      /* it is proved */
} mrac_guarantee;

#define MRAC_MAX_RANK 3

typedef struct {
    const char *name; /* its path within a case of the results file, such as "signals/x" */
    int rank;         /* 0 for a scalar */
    size_t shape[MRAC_MAX_RANK];
    const char *axes[MRAC_MAX_RANK]; /* such as "time" and "state"; one length per name */
    double *values;                  /* row-major; NaN where nothing was computed */
} mrac_array;

typedef struct {
    size_t count;
    mrac_array *arrays;
    mrac_status status;
    char cause[256]; /* why and when the run diverged or failed */
    mrac_guarantee guarantee;
    char reason[256];    /* what the guarantee rests on, or why there is none */
    double clear_radius; /* 0, or, if the reference enters the limiter's band, the smallest
                            domain.radius with which it would not */
} mrac_record;

/* NULL if the record has no such array. */
MRAC_API const mrac_array *mrac_record_find(const mrac_record *record, const char *name);
MRAC_API size_t mrac_array_size(const mrac_array *array);

/* ---- A model is a checked scenario. It is read-only, and any number of threads may share it. --
 */

typedef struct mrac_model mrac_model;

/* The model of the closed loop. It does not refer to the scenario afterwards. */
MRAC_API mrac_model *mrac_model_new(const mrac_scenario *scenario, mrac_save save,
                                    mrac_error *error);
MRAC_API void mrac_model_free(mrac_model *model);

typedef struct {
    const char *kind;      /* "loop" or "approx" */
    const char *name;      /* the scenario's `name`, or else its file's */
    const char *yaml;      /* the scenario with edits applied and files inlined */
    uint64_t seed;         /* the scenario's `seed` */
    mrac_texts states;     /* a name for each state */
    mrac_record constants; /* the arrays that all runs share, such as "time" and "design/P" */
    mrac_record layout;    /* the arrays of one run's record, without values */
    mrac_texts files;      /* the paths of the files that the scenario names, such as tables */
    mrac_texts inputs;     /* a name for each input of the plant */
} mrac_model_info;

MRAC_API const mrac_model_info *mrac_model_describe(const mrac_model *model);

/* Checks the parameters that `seed` draws. It is free of cost when nothing is dispersed. */
MRAC_API mrac_code mrac_model_check_seed(const mrac_model *model, uint64_t seed, mrac_error *error);

/* ---- A runner holds one thread's working memory. Its model must outlive it. ---- */

typedef struct mrac_runner mrac_runner;

MRAC_API mrac_runner *mrac_runner_new(const mrac_model *model, mrac_error *error);
MRAC_API void mrac_runner_free(mrac_runner *runner);

/* Runs call `cancelled` now and then, and end with MRAC_INTERRUPTED once it returns true. */
MRAC_API void mrac_runner_watch(mrac_runner *runner, bool (*cancelled)(void *), void *context);

/* Replaces the values of the scenario's section `perturbation` in the runner's later runs. Returns
 * false, and changes nothing, if the scenario has no such section or the delay is negative. */
MRAC_API bool mrac_runner_perturb(mrac_runner *runner, double delay, double gain);

/* One run. A run that diverges or fails is still a record; NULL means that the call failed.
 * The record is valid until the runner's next call. */
MRAC_API const mrac_record *mrac_run(mrac_runner *runner, uint64_t seed, mrac_error *error);

/* The same record without simulating: the drawn parameters, the limiter and the guarantee. */
MRAC_API const mrac_record *mrac_check(mrac_runner *runner, uint64_t seed, mrac_error *error);

#endif
