#include "base/coroutines.h"

#include <sys/mman.h>
#include <ucontext.h>

/* These are NULL unless the program has the address sanitizer, which must know of each stack. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t); // NOLINT
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **,
                                                           size_t *); // NOLINT

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 1 << 16 };

typedef struct {
    enum { READY, WAITING, ENDED } state;
    ucontext_t registers;
    const void *stack;
    size_t stack_bytes;
    size_t task;
    const void *key; /* these four are the arguments of mrac_gather */
    void *item;
    size_t most;
    void (*work)(void **, size_t);
} coroutine;

typedef struct {
    void (*body)(void *);
    bool (*has_more)(void *, size_t);
    void *context;
    coroutine all[MRAC_MOST_COROUTINES]; /* the first has the thread's own stack */
    coroutine *end, *running, *previous;
} scheduler;

static _Thread_local scheduler *current;

static void arrive(void *sanitizer_state) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(sanitizer_state, &current->previous->stack,
                                        &current->previous->stack_bytes);
}

static void switch_to(coroutine *next) {
    void *sanitizer_state = NULL;
    volatile bool resumed = false;
    getcontext(&current->running->registers);
    if (resumed) {
        arrive(sanitizer_state);
        return;
    }
    resumed = true;
    current->previous = current->running;
    current->running = next;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&sanitizer_state, next->stack, next->stack_bytes);
    setcontext(&next->registers);
}

static coroutine *first_that_is(unsigned state) {
    coroutine *first = NULL;
    for (coroutine *own = current->all; own < current->end; own++)
        if (own->state == state && (!first || own->task < first->task))
            first = own;
    return first;
}

static void schedule(void);

static void begin(void) {
    arrive(NULL);
    current->body(current->context);
    current->running->state = ENDED;
    schedule();
}

/* A stack takes memory only as it grows. If none can be mapped, the group stays smaller. */
static bool start_another(size_t most) {
    coroutine *own = current->end;
    size_t count = (size_t)(own - current->all);
    if (count >= most || count == MRAC_MOST_COROUTINES ||
        !current->has_more(current->context, count))
        return false;
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    *own = (coroutine){READY, .stack = stack, .stack_bytes = STACK_BYTES};
    getcontext(&own->registers);
    own->registers.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&own->registers, begin, 0);
    current->end++;
    return true;
}

static void serve(const coroutine *first) {
    void *items[MRAC_MOST_COROUTINES];
    size_t count = 0;
    for (coroutine *own = current->all; own < current->end; own++)
        if (own->state == WAITING && own->key == first->key) {
            own->state = READY;
            items[count++] = own->item;
        }
    first->work(items, count);
}

/* Returns once the caller is ready again. After its own end, the first returns when all end. */
static void schedule(void) {
    coroutine *next, *waiting;
    while (!(next = first_that_is(READY)) && (waiting = first_that_is(WAITING)))
        if (!start_another(waiting->most))
            serve(waiting);
    if (!next)
        next = current->all;
    if (next != current->running)
        switch_to(next);
}

void mrac_with_coroutines(void (*body)(void *), bool (*has_more)(void *, size_t), void *context) {
    scheduler self = {body, has_more, context, .end = self.all + 1, .running = self.all};
    scheduler *outer = current;
    current = &self;
    body(context);
    self.all->state = ENDED;
    schedule();
    while (--self.end > self.all)
        munmap((void *)self.end->stack, STACK_BYTES);
    current = outer;
}

void mrac_begin_task(size_t number) {
    current->running->task = number;
}

void mrac_gather(const void *key, void *item, size_t most,
                 void (*work)(void **items, size_t count)) {
    if (!current) {
        work(&item, 1);
        return;
    }
    coroutine *own = current->running;
    own->state = WAITING;
    own->key = key;
    own->item = item;
    own->most = most;
    own->work = work;
    schedule();
}
