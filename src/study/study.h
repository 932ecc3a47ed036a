#ifndef MRAC_STUDY_STUDY_H
#define MRAC_STUDY_STUDY_H

#include "results/checkpoint.h"
#include <mrac/study.h>
#include <pthread.h>

struct mrac_study {
    mrac_scope scope;
    mrac_contents contents;
    const mrac_model **models; /* [cases] */
    const mrac_plan *plan;
    const struct mrac_case_search *searches; /* [cases], or NULL */
    mrac_output_file *file;
    mrac_writer *writer;
    mrac_checkpoint *checkpoint;
    void (*stored)(void *, const mrac_task *, const mrac_record *);
    void *context;
    pthread_mutex_t lock; /* guards `cursor` and calls of `stored` */
    size_t cursor;        /* the next position in the order of runs */
    _Atomic size_t finished;
};

#endif
