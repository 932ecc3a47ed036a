#include "base/memo.h"

#include <stdatomic.h>

/* A memo that is full takes no more. That bounds its memory, and the time of a search. */
enum { MOST_ENTRIES = 1024, MOST_BYTES = 16 << 20 };

/* An entry never changes once it is in the list, so threads need no lock to read it. */
typedef struct entry {
    struct entry *older;
    void (*body)(mrac_scope *, void *);
    size_t size;  /* of the whole entry */
    char bytes[]; /* for each input and then each result: its size, and its data */
} entry;

struct mrac_memo {
    entry *_Atomic newest;
    atomic_size_t users, entries, bytes;
};

static void leave(void *object) {
    struct mrac_memo *memo = object;
    if (--memo->users)
        return;
    for (entry *item = memo->newest, *older; item; item = older) {
        older = item->older;
        free(item);
    }
    free(memo);
}

void mrac_memo_share(mrac_scope *scope, const mrac_scope *original) {
    struct mrac_memo *memo = original ? original->memo : calloc(1, sizeof *memo);
    if (memo)
        memo->users++;
    scope->memo = mrac_own(scope, memo, leave);
}

static size_t packed_size(mrac_byte_list pieces) {
    size_t size = 0;
    for (size_t k = 0; k < pieces.count; k++)
        size += sizeof(size_t) + pieces.items[k].size;
    return size;
}

static void pack(char *at, mrac_byte_list pieces) {
    for (const mrac_bytes *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        memcpy(at, &piece->size, sizeof(size_t));
        if (piece->size)
            memcpy(at + sizeof(size_t), piece->data, piece->size);
        at += sizeof(size_t) + piece->size;
    }
}

static void unpack(const char *at, mrac_byte_list pieces) {
    for (const mrac_bytes *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (piece->size)
            memcpy((void *)piece->data, at + sizeof(size_t), piece->size);
        at += sizeof(size_t) + piece->size;
    }
}

static const entry *find(struct mrac_memo *memo, const entry *wanted, size_t input_size) {
    for (const entry *item = memo ? memo->newest : NULL; item; item = item->older)
        if (item->body == wanted->body && item->size == wanted->size &&
            memcmp(item->bytes, wanted->bytes, input_size) == 0)
            return item;
    return NULL;
}

static void keep(struct mrac_memo *memo, const entry *made) {
    bool fits = memo && memo->entries < MOST_ENTRIES && memo->bytes + made->size <= MOST_BYTES;
    entry *copy = fits ? malloc(made->size) : NULL;
    if (!copy)
        return;
    memcpy(copy, made, made->size);
    memo->entries++;
    memo->bytes += made->size;
    while (!atomic_compare_exchange_weak(&memo->newest, &copy->older, copy))
        continue;
}

void mrac_memoise(mrac_scope *scope, void (*body)(mrac_scope *, void *), void *context,
                  mrac_byte_list inputs, mrac_byte_list results) {
    const mrac_scope *owner = scope;
    while (owner->parent && !owner->memo)
        owner = owner->parent;
    mrac_scope *scratch = mrac_scratch_begin(scope);
    size_t input_size = packed_size(inputs),
           size = sizeof(entry) + input_size + packed_size(results);
    entry *made = mrac_allocate_small(scratch, size);
    *made = (entry){NULL, body, size};
    pack(made->bytes, inputs);
    const entry *known = find(owner->memo, made, input_size);
    if (known) {
        unpack(known->bytes + input_size, results);
    } else {
        body(scratch, context);
        pack(made->bytes + input_size, results);
        keep(owner->memo, made);
    }
    mrac_scratch_end(scratch);
}
