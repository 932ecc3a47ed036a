#include "base/scope.h"

#include <gsl/gsl_errno.h>
#include <pthread.h>

/* ---- The settings of the whole process that GSL depends on ----
 * They are changed while any thread is inside this library, and the host's are then put back.
 *
 * GSL's error handler aborts by default. Ours ignores errors on the library's threads, whose code
 * checks each return value, and passes the others on.
 *
 * GSL calls OpenBLAS under conda, or if the host links it. Its rounding depends on its number of
 * threads, so it is held to one. */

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

static void handle_gsl_error(const char *reason, const char *file, int line, int code) {
    if (depth > 0)
        return;
    gsl_error_handler_t *handler = host_handler;
    if (!handler) /* so that gsl_error does what it does by default */
        gsl_set_error_handler(NULL);
    (handler ? handler : gsl_error)(reason, file, line, code);
}

static void enter_library(void) {
    if (depth++ > 0)
        return;
    pthread_mutex_lock(&lock);
    if (threads_inside++ == 0) {
        host_handler = gsl_set_error_handler(handle_gsl_error);
        host_blas_threads = set_blas_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

static void leave_library(void) {
    if (--depth > 0)
        return;
    pthread_mutex_lock(&lock);
    if (--threads_inside == 0) {
        gsl_set_error_handler(host_handler);
        set_blas_threads(host_blas_threads);
    }
    pthread_mutex_unlock(&lock);
}

/* ---- Failures ---- */

/* Ends the scratch scopes that were begun after `kept`, or all of them if that is NULL. */
static void end_scratch_after(mrac_scope *scope, const mrac_scope *kept) {
    while (scope->scratch && scope->scratch != kept) {
        mrac_scope *newest = scope->scratch;
        scope->scratch = newest->older_scratch;
        mrac_object_free(newest);
    }
}

bool mrac_try_begin(mrac_try_frame *frame, mrac_scope *scope, mrac_error *error) {
    locale_t neutral = scope ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    frame->scope = neutral ? scope : NULL;
    frame->error = error;
    if (!neutral)
        return false;
    frame->outer_exit = scope->exit;
    frame->outer_error = scope->error;
    frame->outer_scratch = scope->scratch;
    frame->outer_locale = uselocale(neutral);
    scope->exit = &frame->exit;
    scope->error = error;
    enter_library();
    return true;
}

mrac_code mrac_try_end(const mrac_try_frame *frame) {
    if (!frame->scope)
        return mrac_set_error(frame->error, MRAC_FAILURE, "out of memory");
    end_scratch_after(frame->scope, frame->outer_scratch);
    leave_library();
    frame->scope->exit = frame->outer_exit;
    frame->scope->error = frame->outer_error;
    freelocale(uselocale(frame->outer_locale));
    return frame->error->code;
}

mrac_scope *mrac_scratch_begin(mrac_scope *scope) {
    mrac_scope *scratch = malloc(sizeof *scratch);
    if (!scratch)
        mrac_fail(scope, MRAC_FAILURE, "out of memory");
    *scratch = (mrac_scope){
        .exit = scope->exit, .error = scope->error, .root = scope->root, .parent = scope};
    scratch->older_scratch = scope->scratch;
    return scope->scratch = scratch;
}

void mrac_scratch_end(mrac_scope *scratch) {
    end_scratch_after(scratch->parent, scratch->older_scratch);
}

static void describe(mrac_error *error, mrac_code code, const char *format, va_list arguments) {
    char message[sizeof error->message]; /* an argument may be the old message */
    vsnprintf(message, sizeof message, format, arguments);
    for (char *c = message; *c; c++) /* users' text must not drive their terminal */
        if (((unsigned char)*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = ' ';
    memcpy(error->message, message, strlen(message) + 1);
    error->code = code;
}

mrac_code mrac_set_error(mrac_error *error, mrac_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(error, code, format, arguments);
    va_end(arguments);
    return code;
}

void mrac_fail(mrac_scope *scope, mrac_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(scope->error, code, format, arguments);
    va_end(arguments);
    mrac_rethrow(scope);
}

void mrac_rethrow(mrac_scope *scope) {
    scope->deferred = false;
    longjmp(*scope->exit, 1);
}

void mrac_rethrow_deferred(mrac_scope *scope) {
    if (scope->deferred)
        mrac_rethrow(scope);
}

bool mrac_scope_cancelled(void *scope) {
    for (const mrac_scope *outer = scope; outer; outer = outer->parent)
        if (outer->cancelled && outer->cancelled(outer->context))
            return true;
    return false;
}

void mrac_poll(mrac_scope *scope) {
    if (mrac_scope_cancelled(scope))
        mrac_fail(scope, MRAC_INTERRUPTED, "interrupted");
}

void mrac_note_file(mrac_scope *scope, const char *path) {
    mrac_scope *owner = scope;
    while (owner->parent)
        owner = owner->parent;
    if (!mrac_has_text(owner->files, path) &&
        MRAC_TRY(owner, scope->error,
                 mrac_append_text(owner, &owner->files, mrac_format(owner, "%s", path))))
        mrac_rethrow(scope);
}

/* ---- Memory and other resources ---- */

/* Under the address sanitizer each piece is a block of its own with its padding poisoned, so that
 * the sanitizer sees where the piece starts and ends. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { LARGEST_SMALL_PIECE = 0 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { LARGEST_SMALL_PIECE = 1024 };
#endif

/* Small pieces share blocks, which grow in size, so that a scope with few of them stays small. */
enum { ALIGNMENT = 64, BLOCK_GROWTH = 1024, LARGEST_BLOCK = 16384 };

struct mrac_block_header {
    struct mrac_block_header *older;
};

struct mrac_resource {
    struct mrac_resource *older;
    void *object;
    void (*release)(void *);
};

void *mrac_own(mrac_scope *scope, void *object, void (*release)(void *)) {
    struct mrac_resource *resource = object ? malloc(sizeof *resource) : NULL;
    if (!resource) {
        if (object)
            release(object);
        mrac_fail(scope, MRAC_FAILURE, "out of memory");
    }
    *resource = (struct mrac_resource){scope->objects, object, release};
    scope->objects = resource;
    return object;
}

void mrac_scope_clear(void *any_scope) {
    mrac_scope *scope = any_scope;
    end_scratch_after(scope, NULL);
    while (scope->objects) {
        struct mrac_resource *resource = scope->objects;
        scope->objects = resource->older;
        resource->release(resource->object);
        free(resource);
    }
    while (scope->memory) {
        struct mrac_block_header *block = scope->memory;
        scope->memory = block->older;
        free(block);
    }
    scope->files = (mrac_texts){0};
    scope->memo = NULL;
    scope->spare = NULL;
    scope->spare_size = scope->block_size = 0;
}

/* calloc leaves large blocks untouched, so memory that a run never uses costs nothing. */
void *mrac_allocate(mrac_scope *scope, size_t count, size_t size) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    struct mrac_block_header *block =
        overflows ? NULL : calloc(sizeof *block + ALIGNMENT + bytes, 1);
    if (!block) {
        mrac_set_error(scope->error, MRAC_FAILURE, "out of memory");
        scope->deferred = true;
        return NULL;
    }
    block->older = scope->memory;
    scope->memory = block;
    char *start = (char *)(block + 1);
    size_t padding = -(uintptr_t)start % ALIGNMENT;
    ASAN_POISON_MEMORY_REGION(start, padding);
    ASAN_POISON_MEMORY_REGION(start + padding + bytes, ALIGNMENT - padding);
    return start + padding;
}

void *mrac_allocate_array(mrac_scope *scope, size_t count, size_t size) {
    void *memory = mrac_allocate(scope, count, size);
    if (!memory)
        mrac_rethrow(scope);
    return memory;
}

void *mrac_allocate_small(mrac_scope *scope, size_t size) {
    if (size + 1 > LARGEST_SMALL_PIECE)
        return mrac_allocate_array(scope, size, 1);
    size = (size + sizeof(double)) / sizeof(double) * sizeof(double);
    if (size > scope->spare_size) {
        scope->block_size += scope->block_size < LARGEST_BLOCK ? BLOCK_GROWTH : 0;
        scope->spare = mrac_allocate_array(scope, scope->block_size, 1);
        scope->spare_size = scope->block_size;
    }
    scope->spare += size;
    scope->spare_size -= size;
    return scope->spare - size;
}

void mrac_object_free(void *object) {
    if (object)
        mrac_scope_clear(object);
    free(object);
}

void *mrac_own_object(mrac_scope *scope, void *object) {
    if (!object)
        mrac_rethrow(scope);
    return mrac_own(scope, object, mrac_object_free);
}

void *mrac_keep(mrac_scope *scope, const void *bytes, size_t size) {
    return memcpy(mrac_allocate_small(scope, size), bytes, size);
}

void mrac_new_arrays(mrac_scope *scope, size_t count, double **const *arrays) {
    for (; *arrays; arrays++)
        **arrays = MRAC_NEW(scope, double, count);
}

double *mrac_copy_numbers(mrac_scope *scope, const double *values, size_t count) {
    return memcpy(MRAC_NEW(scope, double, count), values, count * sizeof(double));
}
