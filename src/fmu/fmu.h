/* An FMU for model exchange, of FMI 2 or 3, as a hybrid plant. load.c unpacks it and loads it for
 * each thread, description.c reads its variables, and instance.c calls it. */
#pragma once

#include "scenario/files.h"

#include <mrac/plant.h>
#include <pthread.h>
#include <stdatomic.h>

/* A numeric variable. */
typedef struct {
    const char *name;
    uint32_t reference;
    size_t size, columns; /* `columns` is 0 unless it has two axes */
    const char *accessor; /* what follows Get and Set in the names of its functions */
    mrac_number_type type;
    bool is_input;
    bool has_slope; /* it is a continuous output */
} mrac_fmu_variable;

/* Its functions, whose first argument is the instance. Most of FMI 3's differ from FMI 2's only by
 * a bool for an int, or by further arguments at the end. Linux passes those alike, so one signature
 * serves both. */
typedef int mrac_fmu_transfer(void *, const uint32_t *references, size_t count, void *values,
                              size_t entries);
typedef int mrac_fmu_experiment(void *, int has_tolerance, double tolerance, double start,
                                int has_stop, double stop);

typedef struct {
    void *instantiate, *update_discrete_states, *get_slope; /* these differ by more */
    int (*set_logging)(void *, int on, size_t count, const char **categories);
    mrac_fmu_experiment *set_up_experiment, *enter_initialization;
    int (*completed_step)(void *, int is_final, int *wants_event, int *stop);
    mrac_fmu_transfer *get_reals, *set_reals, **get, **set; /* the last two are [variables] */
    void (*free_instance)(void *);
    int (*reset)(void *), (*exit_initialization)(void *);
    int (*enter_event_mode)(void *), (*enter_continuous_mode)(void *);
    int (*set_time)(void *, double), (*set_states)(void *, const double *, size_t);
    int (*get_states)(void *, double *, size_t), (*get_rates)(void *, double *, size_t);
    int (*get_indicators)(void *, double *, size_t);
} mrac_fmu_functions;

typedef struct {
    mrac_hybrid_plant hybrid; /* first, so that a mrac_plant_point leads here */
    mrac_plant_type type;     /* its settings are a mrac_matrix for each variable */
    int version;
    const char *identifier, *token, *resources;
    bool logs_errors;             /* it has that category */
    mrac_fmu_variable *variables; /* in the order of hybrid.variables */
    /* The references of the states and then the continuous inputs, and those of the rates. An array
     * is one variable with several entries. */
    uint32_t *knowns, *rates;
    size_t state_count, input_count, input_entries;
    size_t largest;            /* size of a variable */
    const char *path, *binary; /* where the copies of its binary go, and the contents */
    size_t binary_length, copies;
    pthread_key_t instance; /* each thread's */
    pthread_mutex_t lock;   /* for the rest */
    mrac_scope scope;
    struct mrac_fmu_instance *instances; /* the newest */
} mrac_fmu;

typedef struct mrac_fmu_instance {
    const mrac_fmu *fmu;
    mrac_fmu_functions call;
    double *u;    /* [input_entries] as the FMU has them */
    void *values; /* [largest] room for a variable in its own type */
    struct mrac_fmu_instance *older;
    atomic_bool is_taken;
    void *component; /* NULL until its first run */
    bool has_failed;
    struct {
        void (*log)(void *, const char *, int, const char *, const char *, ...);
        void *(*allocate)(size_t, size_t);
        void (*free)(void *), (*step_finished)(void *, int), *environment;
    } callbacks; /* of FMI 2 */
    char logged[160], failure[256];
} mrac_fmu_instance;

/* Unpacks and loads it. `scope` owns it, and its folder. */
const mrac_plant_type *mrac_fmu_load(mrac_scope *scope, const char *path);

/* Fills in all that modelDescription.xml says. */
void mrac_fmu_describe(mrac_scope *scope, mrac_fmu *fmu, const char *xml, size_t length);

/* This thread's instance. It is made on the first call, which may fail and return NULL. */
mrac_fmu_instance *mrac_fmu_own_instance(mrac_fmu *fmu, mrac_error *error);

/* The functions of instance.c, with which fmu->hybrid starts. */
extern const mrac_hybrid_plant mrac_fmu_plant;

/* dlopen, for as long as the scope lasts. */
void *mrac_open_library(mrac_scope *scope, const char *path);
