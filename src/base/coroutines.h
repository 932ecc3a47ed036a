/* Lets one thread gather several runs, to solve them together. The code that asks for a run stays
 * sequential: it waits in mrac_gather while other calls of the same code get that far. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MRAC_MOST_COROUTINES = 32 };

/* Calls body(context). While it waits in mrac_gather and has_more(context, calls so far) holds,
 * further calls start as coroutines on this thread. Returns when all have returned. No longjmp may
 * leave `body`. */
void mrac_with_coroutines(void (*body)(void *), bool (*has_more)(void *, size_t), void *context);

/* Within `body`. The lowest number is served first, so that those who have gone on to a later task
 * wait there for the others. */
void mrac_begin_task(size_t number);

/* Waits until every coroutine waits, and `most` have started or no more can. Then calls `work`
 * once, with the items of all that wait with this key. No longjmp may leave `work`. Outside
 * mrac_with_coroutines, it is called at once with this item alone. */
void mrac_gather(const void *key, void *item, size_t most,
                 void (*work)(void **items, size_t count));
