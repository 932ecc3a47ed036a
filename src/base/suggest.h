/* "Did you mean ...?" for keys, choices and names in expressions. */
#ifndef MRAC_BASE_SUGGEST_H
#define MRAC_BASE_SUGGEST_H

#include "base/scope.h"

/* Advice on an unknown name: the nearest of `names`, if one is near, and all of them. */
const char *mrac_suggest(mrac_scope *scope, const char *unknown, const char *const *names,
                         size_t count);

#endif
