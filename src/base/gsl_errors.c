#include "base/gsl_errors.h"

#include <gsl/gsl_errno.h>
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t threads_inside;
static gsl_error_handler_t *_Atomic host_handler; /* NULL for GSL's default */
static _Thread_local size_t depth;

/* These are NULL unless the process has OpenBLAS. */
int openblas_get_num_threads(void) __attribute__((weak));
void openblas_set_num_threads(int count) __attribute__((weak));
static int host_blas_threads;

/* Returns the number that it had. */
static int set_blas_threads(int count) {
    if (!openblas_get_num_threads || !openblas_set_num_threads)
        return count;
    int before = openblas_get_num_threads();
    if (before != count)
        openblas_set_num_threads(count);
    return before;
}

static void handle(const char *reason, const char *file, int line, int code) {
    if (depth > 0)
        return;
    gsl_error_handler_t *handler = host_handler;
    if (handler) {
        handler(reason, file, line, code);
        return;
    }
    /* The host's own error gets what GSL's default would have given it. */
    gsl_set_error_handler(NULL);
    gsl_error(reason, file, line, code);
}

void mrac_gsl_enter(void) {
    if (depth++ > 0)
        return;
    pthread_mutex_lock(&lock);
    if (threads_inside++ == 0) {
        host_handler = gsl_set_error_handler(handle);
        host_blas_threads = set_blas_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

void mrac_gsl_leave(void) {
    if (--depth > 0)
        return;
    pthread_mutex_lock(&lock);
    if (--threads_inside == 0) {
        gsl_set_error_handler(host_handler);
        set_blas_threads(host_blas_threads);
    }
    pthread_mutex_unlock(&lock);
}
