/* The MATLAB files that `functions` lists. In a stored scenario, each is a map {NAME.m: text}. */
#include "equations/matlab/matlab.h"
#include "scenario/symbols.h"

/* Comments in old files are often not UTF-8, which a stored scenario must be. */
static const char *as_text(mrac_scope *scope, const char *bytes) {
    const char *after_mark = mrac_after("\xef\xbb\xbf", bytes);
    char *text = mrac_format(scope, "%s", after_mark ? after_mark : bytes), *out = text;
    for (const char *c = text; *c; c++)
        if (*c != '\r' || c[1] != '\n')
            *out++ = (char)(*c == '\r' ? '\n' : *c);
    *out = 0;
    return mrac_make_printable(text, "\t\n");
}

/* A scalar whose key is the file's name. */
static mrac_node *text_of(mrac_scope *scope, const mrac_node *item, const char *path) {
    if (item->kind == MRAC_MAP && item->count == 1 && item->first->kind == MRAC_SCALAR)
        return item->first;
    if (item->kind != MRAC_SCALAR)
        mrac_refuse(scope, path, "must be a list of MATLAB files, such as [quad.m]");
    mrac_file_text file = mrac_read_named_file(scope, item, path);
    if (strlen(file.text) != file.length)
        mrac_refuse(scope, path, "%s is not text; save it as a .m file in UTF-8", file.name);
    return MRAC_KEEP(scope, mrac_node, MRAC_SCALAR, .literal = true, .key = item->text,
                     .text = as_text(scope, file.text));
}

void mrac_inline_functions(mrac_scope *scope) {
    const mrac_node *list = mrac_given(scope, "functions");
    size_t index = 0;
    for (mrac_node *item = NULL; (item = mrac_node_next(list, item));) {
        item->first = text_of(scope, item, mrac_path_item(scope, "functions", index++));
        item->kind = MRAC_MAP;
        item->count = 1;
    }
}

mrac_matlab_function *mrac_functions_read(mrac_scope *scope) {
    const mrac_node *list = mrac_given(scope, "functions");
    mrac_matlab_function *all = NULL;
    mrac_texts stems = {0};
    for (mrac_node *item = NULL; (item = mrac_node_next(list, item));) {
        const char *path = mrac_path_item(scope, "functions", stems.count);
        const mrac_node *text = text_of(scope, item, path);
        const char *stem = basename(text->key);
        stem = mrac_copy_text(scope, stem, strcspn(stem, "."));
        if (mrac_has_text(stems, stem))
            mrac_refuse(scope, path, "two files are called %.100s; keep one", stem);
        MRAC_APPEND(scope, stems.items, stems.count, stem);
        if (strlen(text->text) > MRAC_EQ_MAX_BLOCK_BYTES)
            mrac_refuse(scope, path, "has more than %d characters", MRAC_EQ_MAX_BLOCK_BYTES);
        mrac_source *source = MRAC_KEEP(scope, mrac_source, text->text, text->key);
        const mrac_matlab_function *before = all;
        if ((all = mrac_matlab_define_file(scope, source, stem, all)) == before)
            mrac_refuse(scope, path,
                        "%.100s is a script. Make it a function, with a first line such as "
                        "function P = %.100s(), or give its values under parameters",
                        text->key, stem);
    }
    return all;
}
