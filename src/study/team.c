#include "study/team.h"

#include "base/coroutines.h"

#include <pthread.h>
#include <stdatomic.h>

struct mrac_team {
    const mrac_output_file *file;
    size_t threads;
    atomic_long idle; /* threads that may be started */
    atomic_bool stopped;
    pthread_mutex_t lock; /* guards the rest */
    mrac_error error;     /* the first failure */
    size_t planned, done; /* trials */
};

typedef struct {
    mrac_team *team;
    size_t count;
    void (*task)(mrac_worker *, size_t);
    void *context;
    _Atomic size_t next;
    pthread_t owner, *helpers; /* only the owner starts and joins helpers */
    size_t helper_room;
    _Atomic size_t helper_count;
} task_queue;

mrac_team *mrac_team_new(mrac_scope *scope, size_t threads, const mrac_output_file *file) {
    return MRAC_KEEP(scope, mrac_team, file, threads, (long)threads - 1,
                     .lock = PTHREAD_MUTEX_INITIALIZER);
}

static bool is_stopped(void *team) {
    const mrac_team *self = team;
    return self->stopped || mrac_output_cancelled(self->file);
}

static void *take_part(void *queue);

/* If the system grants no more threads, those that there are do the work. */
static void recruit(task_queue *queue, size_t wanted) {
    for (; wanted > 0 && queue->helper_count < queue->helper_room; wanted--) {
        if (queue->team->idle-- <= 0 ||
            pthread_create(&queue->helpers[queue->helper_count], NULL, take_part, queue) != 0) {
            queue->team->idle++;
            return;
        }
        queue->helper_count++;
    }
}

static void work(mrac_scope *scope, task_queue *queue) {
    scope->cancelled = is_stopped;
    scope->context = queue->team;
    mrac_worker worker = {scope, queue->context};
    for (size_t index; (index = queue->next++) < queue->count && !is_stopped(queue->team);) {
        mrac_begin_task(index);
        if (pthread_equal(pthread_self(), queue->owner))
            recruit(queue, queue->count - index - 1);
        queue->task(&worker, index);
    }
    mrac_poll(scope);
}

static void try_work(void *queue) {
    mrac_team *team = ((task_queue *)queue)->team;
    mrac_error error;
    if (MRAC_TRY_APART(scope, &error, work(scope, queue)) == MRAC_OK)
        return;
    pthread_mutex_lock(&team->lock);
    if (!atomic_exchange(&team->stopped, true))
        team->error = error;
    pthread_mutex_unlock(&team->lock);
}

/* A thread leaves the other threads their share, so that a few runs still use them all. */
static bool has_more(void *context, size_t started) {
    const task_queue *queue = context;
    return queue->next < queue->count && started * (1 + queue->helper_count) < queue->count;
}

/* The outer MRAC_TRY keeps the C locale for all the coroutines. The owner's thread is idle
 * afterwards too, until its helpers have ended. */
static void *take_part(void *queue) {
    mrac_error none;
    MRAC_TRY_APART(scope, &none, mrac_with_coroutines(try_work, has_more, queue));
    ((task_queue *)queue)->team->idle++;
    return NULL;
}

void mrac_team_share(mrac_scope *scope, mrac_team *team, size_t count,
                     void (*task)(mrac_worker *, size_t), void *context) {
    size_t room = count < team->threads ? count : team->threads;
    task_queue queue = {
        team, count, task, context, 0, pthread_self(), MRAC_NEW(scope, pthread_t, room), room};
    take_part(&queue);
    while (queue.helper_count)
        pthread_join(queue.helpers[--queue.helper_count], NULL);
    team->idle--;
    pthread_mutex_lock(&team->lock);
    *scope->error = team->error;
    pthread_mutex_unlock(&team->lock);
    if (scope->error->code != MRAC_OK)
        mrac_rethrow(scope);
}

mrac_runner *mrac_worker_runner(mrac_worker *worker, const mrac_model *model) {
    if (worker->runner && worker->runner->model == model)
        return worker->runner;
    if (worker->holder)
        mrac_scratch_end(worker->holder);
    worker->holder = mrac_scratch_begin(worker->scope);
    return worker->runner = mrac_inner_runner(worker->holder, model);
}

void mrac_team_count_trials(mrac_team *team, size_t planned, size_t done) {
    const mrac_output *output = &team->file->output;
    pthread_mutex_lock(&team->lock);
    team->planned += planned;
    team->done += done;
    if (output->preparing && !planned)
        output->preparing(output->context, "trials", team->done, team->planned);
    pthread_mutex_unlock(&team->lock);
}
