/* A scope owns memory and other resources, and carries errors out of set-up code.
 *
 * A public function wraps its work in MRAC_TRY. Code below it allocates from the scope and calls
 * mrac_fail, which returns to that MRAC_TRY at once. So set-up code has no clean-up paths and no
 * chains of checks. Code that runs while the solver steps neither allocates nor fails this way.
 *
 * No such jump may cross the frames of a plug-in or of CVODE. What they call records its error and
 * returns, and their caller passes it on with mrac_rethrow_deferred. */
#pragma once

/* Nearly every file needs these, so those that include this header do not name them again. */
#include <locale.h>
#include <math.h>
#include <mrac/features.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MRAC_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define MRAC_NEW(scope, type, count) ((type *)mrac_allocate_array(scope, count, sizeof(type)))
#define MRAC_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed scope is ready for use. It belongs to one thread at a time. */
struct mrac_scope {
    struct mrac_resource *objects; /* newest first */
    struct mrac_block_header *memory;
    char *spare;                   /* the unused end of the newest block of small pieces */
    size_t spare_size, block_size; /* of that end, and of that block */
    jmp_buf *exit;                 /* the innermost MRAC_TRY */
    mrac_error *error;
    bool deferred;                /* `error` holds a failure that has not been passed on yet */
    const struct mrac_node *root; /* the scenario that refusals point into, or NULL */
    mrac_scope *parent;           /* the scope that this one works for, or NULL */
    mrac_scope *scratch;          /* the newest scratch scope that works for this one, or NULL */
    mrac_scope *older_scratch;    /* in a scratch scope: the one that its parent began before */
    bool (*cancelled)(void *);    /* asked by mrac_poll; may be NULL */
    void *context;                /* its argument */
    struct mrac_memo *memo;       /* see memo.h; may be NULL */
    mrac_texts files;             /* those that the scenario named and that were read */
    size_t table_bytes;           /* of those that are tables, counted each time one is named */
};

/* What MRAC_TRY keeps of the scope and the thread, to put back afterwards. */
typedef struct {
    jmp_buf exit, *outer_exit;
    mrac_scope *scope, *outer_scratch;
    mrac_error *error, *outer_error;
    locale_t outer_locale;
} mrac_try_frame;

bool mrac_try_begin(mrac_try_frame *frame, mrac_scope *scope, mrac_error *error);
mrac_code mrac_try_end(const mrac_try_frame *frame);

/* Runs a statement in the C locale, and gives MRAC_OK or the code that it failed with. After a
 * failure, a local variable that the statement itself has assigned to must not be read. */
#define MRAC_TRY(in_scope, to_error, ...)                                                          \
    ({                                                                                             \
        mrac_try_frame frame;                                                                      \
        if (mrac_try_begin(&frame, in_scope, to_error))                                            \
            if (setjmp(frame.exit) == 0) {                                                         \
                __VA_ARGS__;                                                                       \
                frame.error->code = MRAC_OK;                                                       \
            }                                                                                      \
        mrac_try_end(&frame);                                                                      \
    })

/* The same in a new scope with the given name, which is cleared afterwards. */
#define MRAC_TRY_APART(name, to_error, ...)                                                        \
    ({                                                                                             \
        mrac_scope name[1] = {0};                                                                  \
        mrac_code tried = MRAC_TRY(name, to_error, __VA_ARGS__);                                   \
        mrac_scope_clear(name);                                                                    \
        tried;                                                                                     \
    })

/* The same in the scope that is the first member of `object`, which is fresh from calloc. Gives the
 * object, or frees it and gives NULL if the allocation or the statement has failed. */
#define MRAC_CONSTRUCT(object, to_error, ...)                                                      \
    (MRAC_TRY((mrac_scope *)(object), to_error, __VA_ARGS__) == MRAC_OK                            \
         ? (void *)(object)                                                                        \
         : (mrac_object_free(object), NULL))

void mrac_object_free(void *object);

/* A scratch scope holds what one piece of work needs only while it lasts. It shares the scenario of
 * `scope`, and fails as that does. Scratch scopes end in reverse order, or with a failure. */
mrac_scope *mrac_scratch_begin(mrac_scope *scope);
void mrac_scratch_end(mrac_scope *scratch);

/* Runs a statement with a scratch scope of the given name. */
#define MRAC_WITH_SCRATCH(name, parent, ...)                                                       \
    do {                                                                                           \
        mrac_scope *name = mrac_scratch_begin(parent);                                             \
        __VA_ARGS__;                                                                               \
        mrac_scratch_end(name);                                                                    \
    } while (0)

_Noreturn void mrac_fail(mrac_scope *scope, mrac_code code, const char *format, ...)
    MRAC_PRINTF(3, 4);

/* Fails with the error that a call given scope->error has just filled in. */
_Noreturn void mrac_rethrow(mrac_scope *scope);

/* Fails if a plug-in or CVODE met an error in a call to this library. */
void mrac_rethrow_deferred(mrac_scope *scope);

/* Whether the caller of a scope, or of one that it works for, has asked for the work to stop. */
bool mrac_scope_cancelled(void *scope);

/* Fails with MRAC_INTERRUPTED if the caller has asked for that. Every long loop calls it. */
void mrac_poll(mrac_scope *scope);

/* Adds a path to the `files` of the outermost scope. */
void mrac_note_file(mrac_scope *scope, const char *path);

/* Fills `error` and returns `code`, for code that has no scope. */
mrac_code mrac_set_error(mrac_error *error, mrac_code code, const char *format, ...)
    MRAC_PRINTF(3, 4);

/* Has release(object) called when the scope is cleared, and returns the object.
 * A NULL object is taken for a failed allocation. */
void *mrac_own(mrac_scope *scope, void *object, void (*release)(void *));

/* Releases the objects, newest first, and only then frees the memory. So an object may use any of
 * the scope's memory, however late that was allocated. The scope can be used again. */
void mrac_scope_clear(void *any_scope);

/* mrac_own for an object from MRAC_CONSTRUCT, made by a call that was given scope->error. A NULL
 * object passes that call's failure on. */
void *mrac_own_object(mrac_scope *scope, void *object);

/* Defines a `release` for mrac_own, from a function that takes a pointer of its own type. */
#define MRAC_RELEASER(name, function)                                                              \
    static void name(void *object) {                                                               \
        function(object);                                                                          \
    }

/* Zeroed memory, aligned to 64 bytes. */
void *mrac_allocate_array(mrac_scope *scope, size_t count, size_t size);

/* Gives `count` such numbers to each of the pointers whose addresses follow. */
#define MRAC_NEW_ARRAYS(scope, count, ...)                                                         \
    mrac_new_arrays(scope, count, (double **[]){__VA_ARGS__, NULL})
void mrac_new_arrays(mrac_scope *scope, size_t count, double **const *arrays);

/* Unaligned, zeroed memory, for the many small pieces of a tree or a text. */
void *mrac_allocate_small(mrac_scope *scope, size_t size);

/* A struct with the given fields that lasts as long as the scope, as such a piece. */
#define MRAC_KEEP(scope, type, ...) ((type *)mrac_keep(scope, &(type){__VA_ARGS__}, sizeof(type)))
void *mrac_keep(mrac_scope *scope, const void *bytes, size_t size);

char *mrac_format(mrac_scope *scope, const char *format, ...) MRAC_PRINTF(2, 3);
char *mrac_format_va(mrac_scope *scope, const char *format, va_list arguments) MRAC_PRINTF(2, 0);
char *mrac_copy_text(mrac_scope *scope, const char *text, size_t length);
double *mrac_copy_numbers(mrac_scope *scope, const double *values, size_t count);

/* In a function whose parameters end with `format, ...`: the text that they give. */
#define MRAC_FORMATTED(scope, format)                                                              \
    ({                                                                                             \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        char *formatted = mrac_format_va(scope, format, values);                                   \
        va_end(values);                                                                            \
        formatted;                                                                                 \
    })

/* A long text, which is written piece by piece to `file`. Closing it gives the text, which the
 * scope keeps. */
typedef struct {
    mrac_scope *scope;
    FILE *file;
    char *text;
    size_t length;
} mrac_text_stream;

mrac_text_stream *mrac_text_open(mrac_scope *scope);
const char *mrac_text_close(mrac_text_stream *stream);

/* ---- Lists ---- */

/* A list of `count` items of `size` bytes, with room for one more. It starts as NULL. */
void *mrac_grow(mrac_scope *scope, void *list, size_t count, size_t size);

/* Adds an item to such a list, and gives that item. */
#define MRAC_APPEND(scope, list, count, ...)                                                       \
    ({                                                                                             \
        __typeof__(*(list)) appended = (__VA_ARGS__);                                              \
        (list) = mrac_grow(scope, list, count, sizeof(__typeof__(appended)));                      \
        (list)[(count)++] = appended;                                                              \
    })

/* The same for a mrac_list, with the item's type and then its fields. */
#define MRAC_LIST_ADD(scope, list, type, ...)                                                      \
    ((list).items = mrac_grow(scope, (list).items, (list).count, sizeof(type)),                    \
     ((type *)(list).items)[(list).count++] = (type){__VA_ARGS__})

/* The first of `count` structs whose `name` is the text `wanted`, or NULL. */
#define MRAC_NAMED(list, count, wanted)                                                            \
    ({                                                                                             \
        size_t passed = 0;                                                                         \
        while (passed < (count) &&                                                                 \
               (*(list)[passed].name != *(wanted) || strcmp((list)[passed].name, wanted) != 0))    \
            passed++;                                                                              \
        passed < (count) ? (list) + passed : NULL;                                                 \
    })

/* The `name` of each of `count` structs. */
#define MRAC_NAMES_OF(scope, list, count)                                                          \
    mrac_texts_at(scope, list, offsetof(__typeof__(*(list)), name), sizeof *(list), count)
mrac_texts mrac_texts_at(mrac_scope *scope, const void *list, size_t offset, size_t size,
                         size_t count);

/* The texts of `a` and then those of `b`. */
mrac_texts mrac_both_texts(mrac_scope *scope, mrac_texts a, mrac_texts b);

bool mrac_has_text(mrac_texts texts, const char *text);
bool mrac_has_text_in_any_case(mrac_texts texts, const char *text);

/* Whether `word` is one of `words`, which are separated by single spaces. */
bool mrac_is_among(const char *word, const char *words);

/* What follows `prefix` in the text, or NULL if the text does not start with it. */
const char *mrac_after(const char *prefix, const char *text);

/* The ending of a counted noun. */
static inline const char *mrac_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* `list`, the separator unless `list` is empty, and `item`. */
const char *mrac_join(mrac_scope *scope, const char *list, const char *separator, const char *item);

/* Points `list` at a copy of its items with `text` at the end. A NULL text is left out. */
void mrac_append_text(mrac_scope *scope, mrac_texts *list, const char *text);

/* The text of mrac_suggest_names (mrac/suggest.h), kept in the scope. */
const char *mrac_suggest(mrac_scope *scope, const char *unknown, const char *const *names,
                         size_t count);
