/* Minimises a score over the unit cube with a fixed budget. A survey of evenly spread points finds
 * the basins, and NLopt's simplex methods descend from the best of them. They only compare scores,
 * so they cope with the cliff at which a loop goes unstable, and the best gain usually lies there.
 * A descent may leave the cube along a setting whose range was only a guess. */
#pragma once

#include "study/team.h"

#include <mrac/study.h>

/* What a disturbed run is compared with: the steps of an undisturbed one, and the variation of its
 * control in the last quarter. */
typedef struct {
    double steps, variation;
} mrac_calm_run;

typedef struct {
    double metric; /* NaN if the settings were refused */
    /* The largest share of runs that broke a requirement, or else that failed with the delay. */
    double failing;
    double unfinished;  /* the share that diverged or failed without the delay */
    mrac_calm_run calm; /* the most steps and the least variation among those runs */
    bool delayed;       /* `failing` is about the delay */
} mrac_score;

typedef struct {
    double *point;  /* [dimension] in the unit cube, or within its reach */
    double *values; /* [dimension] the settings, rounded to few digits before they are tried */
    mrac_score score;
} mrac_trial;

/* How a descent may widen the range of one setting. */
typedef struct {
    double reach; /* beyond either end, in lengths of the range */
    bool costly;  /* runs slow down as it rises, so a descent ends once its best is at the top */
} mrac_widening;

/* The search of one case. */
typedef struct mrac_search {
    mrac_team *team;
    const mrac_plan *plan;
    mrac_case item; /* without the searched settings */
    const mrac_journal *journal;
    size_t dimension, budget;
    bool maximise;                 /* then the survey also takes the cube's corners */
    double allow;                  /* a trial that is failing by more loses to any that is not */
    mrac_texts keys;               /* [dimension] */
    mrac_seeds seeds;              /* those of each trial */
    const double *start;           /* a point to try first, or NULL */
    const mrac_widening *widening; /* [dimension], or NULL to keep to the cube */
    /* Any thread may call it, with a scope that lasts for one trial. */
    void (*values_at)(mrac_scope *, const struct mrac_search *, const double *point,
                      double *values);
    const void *space; /* what that needs */

    uint64_t identity;      /* a hash of the scenario, the search and the version of mrac */
    _Atomic size_t weakest; /* the row of the seed that last failed with the delay */
    bool thorough;          /* trials get the thorough test of survival, and exact metrics */
    bool loosens;           /* their other runs have a looser tolerance */
    bool spares_fit;        /* nothing reads their domain_fit_error */
    mrac_trial *trials;     /* [budget], of which `count` were made */
    size_t count, best;
} mrac_search;

void mrac_search_run(mrac_scope *scope, mrac_search *search);

/* Gives the ends of one coordinate's range, widened to hold every trial. Returns -1 or 1 if the
 * best trial is at the low or the high one, and otherwise 0. */
int mrac_search_extent(const mrac_search *search, size_t index, double *low, double *high);

/* The shortest text that reads back as the value. */
const char *mrac_exact_text(mrac_scope *scope, double value);

/* In tuning.c and worst.c. Each sets the keys, the seeds, the space and `values_at`. */
void mrac_prepare_tuning(mrac_scope *scope, mrac_search *self);
void mrac_prepare_worst(mrac_scope *scope, mrac_search *self);

/* In score.c, for any thread. The first may leave `failing` as NaN, for the costly second to find
 * if the trial can win. */
mrac_score mrac_score_trial(mrac_scope *scope, const mrac_search *search, const double *values);
double mrac_test_trial(mrac_scope *scope, const mrac_search *search, const mrac_trial *trial);

/* ---- In trials.c ---- */

/* The case with these settings. */
mrac_case mrac_case_at(mrac_scope *scope, const mrac_search *self, const double *values);

/* Searches every case of `contents`, and adds what it finds to the case's settings. A file that is
 * being resumed has them already. */
const mrac_search *mrac_run_searches(mrac_scope *scope, const mrac_plan *plan,
                                     const mrac_output_file *file, mrac_contents *contents);

/* Adds the arrays under trials/ to a case's constants. */
void mrac_trials_store(mrac_scope *scope, const mrac_search *search, mrac_record *constants);
