/* Minimises a score over the unit cube with a fixed budget. A survey of evenly spread points finds
 * the basins, and NLopt's simplex methods descend from the best of them. They only compare scores,
 * so they cope with the cliff at which a loop goes unstable, and the best gain usually lies there.
 * A descent may leave the cube along a setting whose range was only a guess. */
#pragma once

#include "study/cases.h"
#include "study/survival.h"
#include "study/team.h"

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

/* One searched key. A worst case gives only its name, as its dispersion says the rest. */
typedef struct {
    const char *name;
    double low, high;
    double reach; /* of a descent beyond either end, in lengths of the range */
    bool costly;  /* runs slow down as it rises, so a descent ends once its best is at the top */
    bool whole;   /* the key takes whole numbers only, as a width does */
} mrac_key_range;

/* The search of one case. */
typedef struct {
    mrac_team *team;
    const mrac_plan *plan;
    const struct mrac_journal *journal;
    mrac_case item; /* without the searched settings */
    size_t budget;
    bool maximise; /* then the survey also takes the cube's corners */
    double allow;  /* a trial that is failing by more loses to any that is not */

    const mrac_scenario *scenario; /* which gives the ranges */
    size_t dimension;
    mrac_key_range *ranges; /* [dimension] */
    mrac_seeds seeds;       /* those of each trial */
    const double *start;    /* a point to try first, or NULL */

    uint64_t identity;      /* a hash of the scenario, the search and the version of mrac */
    _Atomic size_t weakest; /* the row of the seed that last failed with the delay */
    bool thorough;          /* trials get the thorough test of survival, and exact metrics */
    bool loosens;           /* their other runs have a looser tolerance */
    bool spares_fit;        /* nothing reads their domain_fit_error */
    mrac_trial *trials;     /* [budget], of which `count` were made */
    size_t count, best;
} mrac_search;

/* In trials.c. Searches every case, or recalls the searches of a file that is being resumed. Adds
 * what it finds to the case's settings, and the arrays under trials/ to its constants. */
void mrac_run_searches(mrac_scope *scope, const mrac_plan *plan, const mrac_output_file *file,
                       mrac_contents *contents);

/* ---- In search.c ---- */

void mrac_search_run(mrac_scope *scope, mrac_search *search);

/* -1 or 1 if a coordinate is at the low or the high end, and otherwise 0. */
int mrac_edge_of(double coordinate, double low, double high);

/* ---- In ranges.c. Any thread may call the last two. ---- */

/* Sets the scenario, the ranges, the seeds and the start. */
void mrac_find_ranges(mrac_scope *scope, mrac_search *self);

/* The settings at a point, and the case that has such settings. */
double *mrac_values_at(mrac_scope *scope, const mrac_search *self, const double *point);
mrac_case mrac_case_at(mrac_scope *scope, const mrac_search *self, const double *values);

/* ---- In score.c, for any thread ---- */

/* The first may leave `failing` as NaN, for the costly second to find if the trial can win. */
mrac_score mrac_score_trial(mrac_scope *scope, const mrac_search *search, const double *values);
double mrac_test_trial(mrac_scope *scope, const mrac_search *search, const mrac_trial *trial);

/* ---- In journal.c ----
 * Scores are kept in a hidden file beside the output, so that a resumed search finds them. `key` is
 * a hash of all that a score depends on. Any thread may find and add. */

typedef struct mrac_journal mrac_journal;
const mrac_journal *mrac_journal_open(mrac_scope *scope, const mrac_output_file *file);
bool mrac_journal_find(const mrac_journal *journal, uint64_t key, mrac_score *score);
void mrac_journal_add(const mrac_journal *journal, uint64_t key, mrac_score score);
