#include "study/team.h"

#include "base/coroutines.h"

#include <pthread.h>
#include <stdatomic.h>

struct mrac_team {
    const mrac_output_file *file;
    size_t threads;
    atomic_long idle; /* threads that may be started */
    atomic_bool stopped;
    _Atomic size_t expected;
    pthread_mutex_t lock; /* guards the rest */
    mrac_error error;     /* the first failure */
    size_t done;
};

struct mrac_queue {
    mrac_team *team;
    size_t count;
    void (*work)(mrac_scope *, mrac_queue *, void *);
    void *context;
    _Atomic size_t next;
    pthread_t owner, *helpers; /* only the owner starts and joins helpers */
    size_t helper_room;
    _Atomic size_t helper_count;
};

mrac_team *mrac_team_new(mrac_scope *scope, size_t threads, const mrac_output_file *file) {
    return MRAC_KEEP(scope, mrac_team, file, threads, (long)threads - 1,
                     .lock = PTHREAD_MUTEX_INITIALIZER);
}

static bool is_stopped(void *team) {
    const mrac_team *self = team;
    return self->stopped || mrac_output_cancelled(self->file);
}

static void call_work(mrac_scope *scope, mrac_queue *queue) {
    scope->cancelled = is_stopped;
    scope->context = queue->team;
    queue->work(scope, queue, queue->context);
    mrac_poll(scope);
}

static void try_work(void *queue) {
    mrac_team *team = ((mrac_queue *)queue)->team;
    mrac_error error;
    if (MRAC_TRY_APART(scope, &error, call_work(scope, queue)) == MRAC_OK)
        return;
    pthread_mutex_lock(&team->lock);
    if (!atomic_exchange(&team->stopped, true))
        team->error = error;
    pthread_mutex_unlock(&team->lock);
}

/* A thread leaves the other threads their share, so that a few runs still use them all. */
static bool has_more(void *context, size_t started) {
    const mrac_queue *queue = context;
    return queue->next < queue->count && started * (1 + queue->helper_count) < queue->count;
}

/* The outer MRAC_TRY keeps the C locale for all the coroutines. The owner's thread is idle
 * afterwards too, until its helpers have ended. */
static void *take_part(void *queue) {
    mrac_error none;
    MRAC_TRY_APART(scope, &none, mrac_with_coroutines(try_work, has_more, queue));
    ((mrac_queue *)queue)->team->idle++;
    return NULL;
}

/* If the system grants no more threads, those that there are do the work. */
static void recruit(mrac_queue *queue, size_t wanted) {
    for (; wanted > 0 && queue->helper_count < queue->helper_room; wanted--) {
        if (queue->team->idle-- <= 0 ||
            pthread_create(&queue->helpers[queue->helper_count], NULL, take_part, queue) != 0) {
            queue->team->idle++;
            return;
        }
        queue->helper_count++;
    }
}

bool mrac_queue_take(mrac_queue *queue, size_t *index) {
    *index = queue->next++;
    if (*index >= queue->count || is_stopped(queue->team))
        return false;
    mrac_begin_task(*index);
    if (pthread_equal(pthread_self(), queue->owner))
        recruit(queue, queue->count - *index - 1);
    return true;
}

void mrac_team_share(mrac_scope *scope, mrac_team *team, size_t count,
                     void (*work)(mrac_scope *, mrac_queue *, void *), void *context) {
    size_t room = count < team->threads ? count : team->threads;
    mrac_queue queue = {
        team, count, work, context, 0, pthread_self(), MRAC_NEW(scope, pthread_t, room), room};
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

void mrac_team_expect(mrac_team *team, size_t trials) {
    team->expected += trials;
}

void mrac_team_advance(mrac_team *team, size_t trials) {
    const mrac_output *output = &team->file->output;
    pthread_mutex_lock(&team->lock);
    team->done += trials;
    if (output->preparing)
        output->preparing(output->context, "trials", team->done, team->expected);
    pthread_mutex_unlock(&team->lock);
}
