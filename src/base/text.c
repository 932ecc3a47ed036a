/* Texts and lists that belong to a scope, and the advice that follows an unknown name. */
#include "base/scope.h"

#include <ctype.h>
#include <mrac/suggest.h>

char *mrac_format_va(mrac_scope *scope, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = mrac_allocate_small(scope, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *mrac_format(mrac_scope *scope, const char *format, ...) {
    return MRAC_FORMATTED(scope, format);
}

char *mrac_copy_text(mrac_scope *scope, const char *text, size_t length) {
    return memcpy(mrac_allocate_small(scope, length + 1), text, length);
}

static void free_stream(void *object) {
    mrac_text_stream *stream = object;
    if (stream->file)
        fclose(stream->file);
    free(stream->text);
}

mrac_text_stream *mrac_text_open(mrac_scope *scope) {
    mrac_text_stream *stream = MRAC_KEEP(scope, mrac_text_stream, scope);
    stream->file = open_memstream(&stream->text, &stream->length);
    return mrac_own(scope, stream->file ? stream : NULL, free_stream);
}

const char *mrac_text_close(mrac_text_stream *stream) {
    bool failed = ferror(stream->file);
    failed |= fclose(stream->file) != 0;
    stream->file = NULL;
    if (failed || !stream->text)
        mrac_fail(stream->scope, MRAC_FAILURE, "out of memory");
    return stream->text;
}

const char *mrac_join(mrac_scope *scope, const char *list, const char *separator,
                      const char *item) {
    return mrac_format(scope, "%s%s%s", list, *list ? separator : "", item);
}

void *mrac_grow(mrac_scope *scope, void *list, size_t count, size_t size) {
    if (count & (count - 1)) /* it is full at each power of two */
        return list;
    void *larger = mrac_allocate_small(scope, (count ? 2 * count : 1) * size);
    return count ? memcpy(larger, list, count * size) : larger;
}

bool mrac_has_text(mrac_texts texts, const char *text) {
    for (size_t i = 0; i < texts.count; i++)
        if (strcmp(texts.items[i], text) == 0)
            return true;
    return false;
}

bool mrac_has_text_in_any_case(mrac_texts texts, const char *text) {
    for (size_t i = 0; i < texts.count; i++)
        if (strcasecmp(texts.items[i], text) == 0)
            return true;
    return false;
}

bool mrac_is_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == length)
            return true;
    return false;
}

const char *mrac_after(const char *prefix, const char *text) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

mrac_texts mrac_texts_at(mrac_scope *scope, const void *list, size_t offset, size_t size,
                         size_t count) {
    mrac_texts texts = {0};
    for (size_t i = 0; i < count; i++)
        MRAC_APPEND(scope, texts.items, texts.count,
                    *(const char *const *)((const char *)list + i * size + offset));
    return texts;
}

mrac_texts mrac_both_texts(mrac_scope *scope, mrac_texts a, mrac_texts b) {
    mrac_texts both = {0};
    for (size_t i = 0; i < a.count + b.count; i++)
        MRAC_APPEND(scope, both.items, both.count, i < a.count ? a.items[i] : b.items[i - a.count]);
    return both;
}

void mrac_append_text(mrac_scope *scope, mrac_texts *list, const char *text) {
    if (text)
        *list = mrac_both_texts(scope, *list, (mrac_texts){1, &text});
}

/* ---- "Did you mean ...?" ---- */

enum { LONGEST = 40, MOST_SUGGESTED = 3, MOST_LISTED = 8, FAR = 100 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Edits that turn a into b, in any letter case. A swap of neighbours counts as one. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t k = 1; k <= LONGEST; k++)
        cost[k][0] = cost[0][k] = k;
    for (size_t i = 1; i <= rows; i++)
        for (size_t j = 1; j <= columns; j++) {
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

/* The edit distance, plus FAR unless the name is a likely misspelling or contains `unknown`.
 * Other names tie, and so keep their order, unless they are `ranked`. */
static size_t remoteness(const char *unknown, const char *name, bool ranked) {
    size_t length = strnlen(unknown, LONGEST), edits = distance(unknown, name);
    size_t allowed = length <= 3 ? 1 : length / 3 + 1; /* two edits turn sat into sin */
    bool near = (edits <= allowed && edits < strlen(name)) || (length > 3 && strstr(name, unknown));
    return length && near ? edits : FAR + (length && ranked ? edits : 0);
}

mrac_suggestion mrac_suggest_names(const char *unknown, const char *const *names, size_t count) {
    size_t best[MOST_LISTED + 1], scores[MOST_LISTED + 1], kept = 0, near = 0;
    for (size_t i = 0; i < count; i++, kept = least(kept + 1, MOST_LISTED)) {
        size_t score = remoteness(unknown, names[i], count > MOST_LISTED), k = kept;
        for (; k > 0 && scores[k - 1] > score; k--)
            best[k] = best[k - 1], scores[k] = scores[k - 1];
        best[k] = i, scores[k] = score;
    }
    while (near < least(kept, MOST_SUGGESTED) && scores[near] < FAR)
        near++;
    mrac_suggestion out = {"none is known here"};
    char *end = out.text;
    for (size_t k = 0; k < near; k++) {
        const char *joint = k + 1 < near ? ", " : " or ";
        end += sprintf(end, "%s'%.40s'%s", k ? joint : "did you mean ", names[best[k]],
                       k + 1 < near ? "" : "?");
    }
    for (size_t k = 0; !near && k < kept; k++)
        end += sprintf(end, "%s%.40s", k ? ", " : "known here: ", names[best[k]]);
    if (!near && kept < count)
        sprintf(end, " and %zu more", count - kept);
    return out;
}

const char *mrac_suggest(mrac_scope *scope, const char *unknown, const char *const *names,
                         size_t count) {
    return mrac_format(scope, "%s", mrac_suggest_names(unknown, names, count).text);
}
