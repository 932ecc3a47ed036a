/* A text and an array with three axes are no values of the graph, so a variable holds them as a
 * struct with fields that cannot be typed: one with the text's code, or one for each page. They can
 * then be passed and merged as any struct is, and no arithmetic can mistake them for a matrix. */
#include "base/random.h"
#include "equations/indexing.h"
#include "equations/matlab/frame.h"
#include "equations/translate.h"

#define TEXT_FIELD ".(text)"
#define PAGE_FIELD ".(page %g)"

/* ---- Texts ---- */

/* A whole number from 2^52 to 2^53, which no `case` would list. */
double mrac_text_code(const char *text) {
    return 0x1p52 + (double)(mrac_stream(0, text) >> 12);
}

mrac_variables mrac_text_fields(mrac_graph *graph, const char *text) {
    mrac_variables fields = mrac_variables_of(graph, mrac_eq_number(graph, mrac_text_code(text)));
    fields.items->name = TEXT_FIELD;
    return fields;
}

static mrac_value only_field(mrac_variables list, const char *field) {
    return list.count == 1 && strcmp(list.items->name, field) == 0 ? list.items->value : NULL;
}

mrac_value mrac_choice(mrac_frame *frame, const mrac_syntax *tree) {
    mrac_variables given = *mrac_matlab_results(frame->graph, &frame->names, tree, 1);
    mrac_value number = only_field(given, ""),
               choice = number ? number : only_field(given, TEXT_FIELD);
    if (!choice || !mrac_eq_is_scalar(choice))
        mrac_eq_refuse(frame->graph, "switch takes one number or one text");
    return choice;
}

mrac_value mrac_compare_texts(mrac_frame *frame, const mrac_syntax *tree) {
    mrac_graph *graph = frame->graph;
    mrac_value codes[2] = {0}, *code = codes;
    for (const mrac_syntax *text = tree->first; text && tree->count == 2; text = text->next)
        *code++ = only_field(*mrac_matlab_results(graph, &frame->names, text, 1), TEXT_FIELD);
    if (!codes[0] || !codes[1])
        mrac_eq_refuse(graph, "strcmp takes two texts");
    return mrac_eq_as_logical(graph, mrac_eq_binary(graph, MRAC_OP_EQUAL, codes[0], codes[1]),
                              true);
}

/* ---- Pages ---- */

static double third_index(mrac_graph *graph, const mrac_names *names, const mrac_syntax *tree) {
    const mrac_syntax *third = tree->first->next->next;
    mrac_value k = third->kind == MRAC_SYNTAX_ALL ? NULL : mrac_eq_translate(graph, third, names);
    double number = k ? mrac_eq_as_number(k) : NAN;
    if (!(number >= 1 && number <= 1e5 && number == floor(number)))
        mrac_eq_refuse(graph, "the third index must be one constant from 1 to 100000, as in "
                              "R(:, :, k) inside a for loop");
    return number;
}

/* The tree of a call without its third argument. */
static const mrac_syntax *with_two(mrac_graph *graph, const mrac_syntax *tree, const char *name) {
    mrac_syntax *copy = mrac_allocate_small(graph->scope, 3 * sizeof *copy);
    copy[0] = (mrac_syntax){MRAC_SYNTAX_CALL, .name = name, .count = 2, .first = copy + 1};
    copy[1] = *tree->first;
    copy[2] = *tree->first->next;
    copy[1].next = copy + 2;
    copy[2].next = NULL;
    return copy;
}

mrac_variables mrac_zero_pages(mrac_graph *graph, const mrac_names *names,
                               const mrac_syntax *tree) {
    mrac_value page = mrac_eq_translate(graph, with_two(graph, tree, "zeros"), names);
    mrac_variables pages = {0};
    for (size_t k = (size_t)third_index(graph, names, tree); k > 0; k--)
        mrac_variables_set(graph, &pages, mrac_format(graph->scope, PAGE_FIELD, (double)k),
                           mrac_variables_of(graph, page));
    return pages;
}

const mrac_syntax *mrac_in_page(mrac_frame *frame, const mrac_syntax *tree) {
    double k = third_index(frame->graph, &frame->names, tree);
    return with_two(frame->graph, tree,
                    mrac_format(frame->in.scope, "%s" PAGE_FIELD, tree->name, k));
}

void mrac_check_page(mrac_frame *frame, const char *name, mrac_value page) {
    for (size_t i = 0; i < frame->now.count; i++) {
        const char *part = mrac_field_part(frame->now.items[i].name, name);
        mrac_value other = frame->now.items[i].value;
        if (part && (!other ||
                     (*part ? !mrac_eq_same_shape(other, page) : other->rows + other->columns > 0)))
            mrac_eq_refuse(frame->graph, "first set '%.100s' to zeros(rows, columns, pages)", name);
    }
}
