/* Copies portable code into the controller's file. That code is compiled into the library, which
 * simulates with it, and its text is built in as well (meson.build lists the files).
 *
 * It is C99, and a file is a list of definitions with an empty line after each. A definition is
 * copied only if the controller uses it. A statement `if (flag)` or `if (!flag)` is decided while
 * copying, if the flag has been assumed, and so an option that is off leaves no trace. */
#ifndef MRAC_CODEGEN_PORTABLE_H
#define MRAC_CODEGEN_PORTABLE_H

#include "codegen/unit.h"

#include <mrac/shipped.h>

const mrac_shipped_file *mrac_portable_files(void);

/* The functions that `code` calls, directly or not, each after those that it calls. */
const char *mrac_c_portable_functions(const mrac_c_unit *unit, const char *code);

/* The types, macros and constants that `code` uses. */
const char *mrac_c_portable_declarations(const mrac_c_unit *unit, const char *code);

/* A function with the unit's assumptions applied (specialise.c). */
const char *mrac_c_specialise(const mrac_c_unit *unit, const char *function);

#endif
