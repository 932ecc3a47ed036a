#include "base/scope.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, BLOCK_SIZE = 16384 };

struct mrac_resource {
    struct mrac_resource *older;
    void *object;
    void (*release)(void *);
};

mrac_code mrac_try(mrac_scope *scope, mrac_error *error, void (*body)(mrac_scope *, void *),
                   void *context) {
    jmp_buf exit;
    jmp_buf *outer_exit = scope->exit;
    mrac_error *outer_error = scope->error;
    locale_t neutral = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!neutral)
        return mrac_set_error(error, MRAC_FAILURE, "out of memory");
    locale_t outer_locale = uselocale(neutral);
    scope->exit = &exit;
    scope->error = error;
    if (setjmp(exit) == 0) {
        body(scope, context);
        error->code = MRAC_OK;
    }
    scope->exit = outer_exit;
    scope->error = outer_error;
    uselocale(outer_locale);
    freelocale(neutral);
    return error->code;
}

static mrac_code try_and_clear(mrac_scope scope, mrac_error *error,
                               void (*body)(mrac_scope *, void *), void *context) {
    mrac_code code = mrac_try(&scope, error, body, context);
    mrac_scope_clear(&scope);
    return code;
}

mrac_code mrac_try_apart(mrac_error *error, void (*body)(mrac_scope *, void *), void *context) {
    return try_and_clear((mrac_scope){0}, error, body, context);
}

void mrac_temporarily(mrac_scope *scope, void (*body)(mrac_scope *, void *), void *context) {
    if (try_and_clear((mrac_scope){.root = scope->root}, scope->error, body, context) != MRAC_OK)
        mrac_rethrow(scope);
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
    longjmp(*scope->exit, 1);
}

void *mrac_own(mrac_scope *scope, void *object, void (*release)(void *)) {
    struct mrac_resource *resource = object ? malloc(sizeof *resource) : NULL;
    if (!resource) {
        if (object)
            release(object);
        mrac_fail(scope, MRAC_FAILURE, "out of memory");
    }
    *resource = (struct mrac_resource){scope->resources, object, release};
    scope->resources = resource;
    return object;
}

void mrac_scope_clear(mrac_scope *scope) {
    while (scope->resources) {
        struct mrac_resource *resource = scope->resources;
        scope->resources = resource->older;
        resource->release(resource->object);
        free(resource);
    }
    scope->spare = NULL;
    scope->spare_size = 0;
}

/* calloc leaves large blocks untouched, so memory that a run never uses costs nothing. */
void *mrac_allocate(mrac_scope *scope, size_t count, size_t size) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    char *block = mrac_own(scope, overflows ? NULL : calloc(bytes + ALIGNMENT, 1), free);
    return block + ALIGNMENT - (uintptr_t)block % ALIGNMENT;
}

void *mrac_allocate_small(mrac_scope *scope, size_t size) {
    if (size > BLOCK_SIZE / 8)
        return mrac_allocate(scope, size, 1);
    size = (size + sizeof(double)) / sizeof(double) * sizeof(double);
    if (size > scope->spare_size) {
        scope->spare = mrac_allocate(scope, BLOCK_SIZE, 1);
        scope->spare_size = BLOCK_SIZE;
    }
    scope->spare += size;
    scope->spare_size -= size;
    return scope->spare - size;
}

void *mrac_object_new(size_t size, mrac_error *error, void (*init)(mrac_scope *, void *),
                      void *context) {
    mrac_scope *object = calloc(1, size);
    if (!object) {
        mrac_set_error(error, MRAC_FAILURE, "out of memory");
    } else if (mrac_try(object, error, init, context) != MRAC_OK) {
        mrac_object_free(object);
        return NULL;
    }
    return object;
}

void mrac_object_free(void *object) {
    if (object)
        mrac_scope_clear(object);
    free(object);
}

char *mrac_format(mrac_scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = mrac_allocate_small(scope, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

char *mrac_copy_text(mrac_scope *scope, const char *text, size_t length) {
    return memcpy(mrac_allocate_small(scope, length + 1), text, length);
}

double *mrac_copy_numbers(mrac_scope *scope, const double *values, size_t count) {
    return memcpy(MRAC_NEW(scope, double, count), values, count * sizeof(double));
}
