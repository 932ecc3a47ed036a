/* NAME.c: the constants, the portable code that is used, and the controller's own functions. */
#include "codegen/files.h"
#include "codegen/portable.h"

const char *mrac_c_finish(const mrac_c_unit *unit, const char *code) {
    return mrac_c_wrap(unit->scope,
                       unit->single_precision ? mrac_c_single_precision(unit->scope, code) : code);
}

const char *mrac_c_source_file(const mrac_c_controller *c) {
    mrac_scope *scope = c->scope;
    mrac_c_unit *unit = c->unit;
    const char *own = mrac_c_renamed(unit, unit->functions.chars);
    const char *shared = mrac_c_portable_functions(unit, own);
    const char *code = mrac_format(scope, "%s%s", shared, own);
    mrac_c_mark_members(unit, code);
    const char *constants = mrac_c_declare_constants(unit);
    const char *declarations =
        mrac_c_portable_declarations(unit, mrac_format(scope, "%s%s", constants, code));
    mrac_c_text text = mrac_c_text_new(scope);
    mrac_c_add(&text,
               "/* Written by mrac codegen. %s.h says what it is and how to call it. The file is "
               "best read from its end, where %s_step is. */\n"
               "#include \"%s.h\"\n\n"
               "#include <float.h>\n#include <math.h>\n#include <stdbool.h>\n#include <string.h>\n"
               "\n/* ---- Constants ---- */\n"
               "\nstatic const double PERIOD = %s_PERIOD;\n%s%s"
               "\n/* ---- The arithmetic of the controller's parts ---- */\n%s"
               "\n/* ---- This controller ---- */\n%s",
               unit->prefix, unit->prefix, unit->prefix, mrac_c_upper(scope, unit->prefix),
               declarations, constants, shared, own);
    return mrac_c_finish(unit, text.chars);
}
