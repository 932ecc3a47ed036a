#include "study/cases.h"

/* The closing quote, or NULL. YAML writes '' inside '...' and \" inside "...". */
static const char *skip_quoted(const char *text) {
    for (char quote = *text++; *text; text++) {
        if (quote == '"' ? *text == '\\' && text[1] : *text == quote && text[1] == quote)
            text++;
        else if (*text == quote)
            return text;
    }
    return NULL;
}

/* The comma or NUL that ends the first item; NULL if its brackets or quotes do not pair up.
 * As in YAML, a quote is only special where a value starts. */
static const char *item_end(const char *text) {
    size_t depth = 0;
    for (char previous = ','; *text && (depth || *text != ','); text++) {
        if (strchr("'\"", *text) && strchr(",:[{", previous) && !(text = skip_quoted(text)))
            return NULL;
        if (strchr("([{", *text))
            depth++;
        else if (strchr(")]}", *text) && depth-- == 0)
            return NULL;
        if (*text != ' ')
            previous = *text;
    }
    return depth ? NULL : text;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void refuse_repeats(mrac_scope *scope, const char *option, mrac_texts list) {
    const char **sorted = MRAC_NEW(scope, const char *, list.count);
    memcpy(sorted, list.items, list.count * sizeof *sorted);
    qsort(sorted, list.count, sizeof *sorted, by_text);
    for (size_t i = 1; i < list.count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            mrac_fail(scope, MRAC_BAD_INPUT, "%s: %s is listed twice", option, sorted[i]);
}

mrac_texts mrac_split_list(mrac_scope *scope, const char *option, const char *text) {
    mrac_texts list = {0, MRAC_NEW(scope, const char *, strlen(text) / 2 + 1)};
    for (const char *end = NULL; !end || *end; text = end + 1) {
        end = item_end(text);
        if (!end)
            mrac_fail(scope, MRAC_BAD_INPUT, "%s: the brackets or quotes do not pair up in: %s",
                      option, text);
        const char *item = mrac_trimmed(scope, text, end);
        if (!*item)
            mrac_fail(scope, MRAC_BAD_INPUT,
                      "%s: value %zu is empty; put a value on each side of every comma", option,
                      list.count + 1);
        list.items[list.count++] = item;
    }
    refuse_repeats(scope, option, list);
    return list;
}

mrac_sweep mrac_sweep_parse(mrac_scope *scope, const char *option, const char *text) {
    const char *equals = strchr(text, '='), *key = equals ? mrac_trimmed(scope, text, equals) : "";
    if (!*key)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s %s: expected KEY=V1,V2,..., such as adaptation.gain=10,100", option, text);
    option = mrac_format(scope, "%s %s", option, key);
    return (mrac_sweep){key, mrac_split_list(scope, option, equals + 1)};
}
