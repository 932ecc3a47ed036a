/* Runs a function's statements. Where a condition is not a constant, both branches are run, and
 * their variables are merged by a select. */
#include "equations/indexing.h"
#include "equations/matlab/frame.h"
#include "equations/translate.h"

static const struct {
    const char *words, *advice;
} refused[] = {
    {"while do", "write a for loop with constant bounds, and leave it with break"},
    {"global", "pass these values as arguments, or as fields of a struct parameter"},
    {"persistent", "make the value a state of the equations, and pass it as an argument"},
    {"load run eval evalin",
     "give the values under parameters, where {file: NAME} reads a file, and pass them"},
    {"try unwind_protect", "keep only the statements that it tries"},
    {"arguments assert syms", "leave it out"}};

#define WITHOUT_EFFECT "clc disp display format fprintf narginchk printf warning"

static void run_block(mrac_frame *frame);

/* Goes to the next statement, at which refusals then point. */
static void next_statement(mrac_frame *frame) {
    mrac_scanner *in = &frame->in;
    while (*(in->at = mrac_scan_gap(in, NULL)) && strchr(",;\n", *in->at))
        in->at++;
    frame->graph->place = mrac_scan_mark(in);
}

static mrac_value evaluate(mrac_frame *frame) {
    return mrac_eq_translate(frame->graph, mrac_parse_expression(&frame->in), &frame->names);
}

static void take_end(mrac_frame *frame, mrac_text_place opening) {
    if (!mrac_take_word(&frame->in, MRAC_MATLAB_ENDS))
        mrac_eq_refuse_at(frame->in.scope, opening, "this has no end; close it with a line `end`");
}

/* ---- Assignments ---- */

mrac_targets mrac_parse_targets(mrac_scanner *in, const char *closer) {
    mrac_targets list = {0};
    while (!mrac_scan_take_next(in, closer))
        if (!mrac_scan_take(in, ","))
            MRAC_APPEND(in->scope, list.items, list.count,
                        mrac_scan_take(in, "~") ? NULL : mrac_parse_expression(in));
    in->at = mrac_scan_gap(in, NULL);
    return list;
}

/* What the matrix of a target such as M(1, :) becomes. */
static mrac_value with_entries(mrac_frame *frame, const mrac_syntax *target, mrac_value entries) {
    mrac_graph *graph = frame->graph;
    const mrac_variable *old = mrac_variable_named(graph, frame->now, target->name);
    if (old && old->partial)
        mrac_eq_refuse(graph, "only some branches assign '%.100s'; first set it to zeros(...)",
                       old->name);
    if (!old && mrac_has_fields(frame, target->name))
        mrac_eq_refuse(graph, "'%.100s' is not a matrix, so assign all of it, a field or a page",
                       target->name);
    mrac_value whole =
        old ? mrac_eq_find(graph, &frame->names, old->name) : mrac_eq_filled(graph, 0, 0, 0);
    return mrac_eq_assign(graph, target->name, whole,
                          mrac_eq_indices(graph, target, &frame->names, whole), entries);
}

static void assign(mrac_frame *frame, const mrac_syntax *target, mrac_variables value) {
    if (target->kind == MRAC_SYNTAX_NAME) {
        mrac_variables_set(frame->graph, &frame->now, target->name, value);
        return;
    }
    if (target->kind != MRAC_SYNTAX_CALL || value.count != 1 || *value.items->name)
        mrac_eq_refuse(frame->graph, "write name = ..., name.field = ... or name(index) = numbers");
    const mrac_syntax *matrix = target->count == 3 ? mrac_in_page(frame, target) : target;
    mrac_value whole = with_entries(frame, matrix, value.items->value);
    if (matrix != target)
        mrac_check_page(frame, target->name, whole);
    mrac_set_matrix(frame, matrix->name, whole);
}

static void run_assignment(mrac_frame *frame) {
    mrac_scanner *in = &frame->in;
    const mrac_syntax *tree = mrac_scan_take(in, "[") ? NULL : mrac_parse_expression(in);
    const mrac_syntax *left = tree;
    mrac_targets targets =
        left ? (mrac_targets){*in->at == '=', &left} : mrac_parse_targets(in, "]");
    if (mrac_scan_take(in, "="))
        tree = mrac_parse_expression(in);
    if (!tree || (!strchr(",;\n", *in->at) && !mrac_is_word(in->at, MRAC_MATLAB_CLOSERS)))
        mrac_parse_refuse_rest(in);
    mrac_variables *values = mrac_matlab_results(frame->graph, &frame->names, tree, targets.count);
    for (size_t k = 0; k < targets.count; k++)
        if (targets.items[k])
            assign(frame, targets.items[k], values[k]);
}

/* ---- Branches ---- */

static mrac_value both(mrac_graph *graph, mrac_value a, mrac_value b) {
    mrac_value zero = mrac_eq_number(graph, 0);
    return b->numbers ? (b->numbers[0] != 0 ? a : zero) : mrac_eq_select(graph, a, b, zero);
}

/* A matrix counts as true if it has entries, and none is 0. */
static mrac_value all_of(mrac_graph *graph, mrac_value a) {
    mrac_value all = mrac_eq_number(graph, mrac_eq_size(a) > 0);
    for (size_t i = 0; i < mrac_eq_size(a); i++)
        all = both(graph, all, mrac_eq_truth(graph, mrac_eq_entry(graph, a, i)));
    return all;
}

static mrac_value read_condition(mrac_frame *frame, mrac_value subject) {
    mrac_graph *graph = frame->graph;
    if (!subject)
        return all_of(graph, evaluate(frame));
    mrac_syntax *tree = mrac_parse_labels(&frame->in);
    bool is_list = tree->kind == MRAC_SYNTAX_MATRIX;
    for (mrac_syntax *label = is_list ? tree->first : tree; label; label = label->next)
        if (label->kind == MRAC_SYNTAX_OPTION) {
            label->kind = MRAC_SYNTAX_NUMBER;
            label->number = mrac_text_code(label->name);
        }
    mrac_value labels = mrac_eq_translate(graph, tree, &frame->names);
    if (!mrac_eq_size(labels))
        mrac_eq_refuse(graph, "case takes a number, a text or a list such as {1, 2}");
    mrac_value differs = mrac_eq_not(graph, mrac_eq_binary(graph, MRAC_OP_EQUAL, subject, labels));
    return mrac_eq_not(graph, all_of(graph, differs));
}

static void go_deeper(mrac_frame *frame) {
    if (++frame->nesting > MRAC_EQ_MAX_NESTING)
        mrac_eq_refuse(frame->graph, "calls, blocks and branches are nested more than %d deep",
                       MRAC_EQ_MAX_NESTING);
}

/* Runs all before the `end` of an if, or of a switch if there is a `subject`. */
static void run_branches(mrac_frame *frame, mrac_value subject) {
    mrac_graph *graph = frame->graph;
    next_statement(frame);
    if (mrac_take_word(&frame->in, subject ? "otherwise" : "else"))
        run_block(frame);
    if (!mrac_take_word(&frame->in, subject ? "case" : "if elseif"))
        return;
    mrac_variables other = mrac_variables_copy(graph, frame->now);
    mrac_value before = other.reached;
    mrac_value condition = mrac_is_reached(other) ? read_condition(frame, subject) : before;
    mrac_value if_so = frame->now.reached = both(graph, before, condition);
    mrac_value if_not = other.reached = both(graph, before, mrac_eq_not(graph, condition));
    run_block(frame);
    mrac_variables taken = frame->now;
    frame->now = other;
    go_deeper(frame);
    run_branches(frame, subject);
    frame->nesting--;
    bool all_go_on = taken.reached == if_so && frame->now.reached == if_not;
    frame->now = mrac_variables_merge(graph, condition, taken, frame->now);
    frame->now.reached = all_go_on ? before : frame->now.reached;
}

/* ---- Jumps and loops ---- */

/* Takes the present variables to where a jump leads. Nothing after it is reached. */
static void jump(mrac_frame *frame, mrac_variables *target) {
    if (!target)
        mrac_eq_refuse(frame->graph,
                       "this belongs in a for loop; to leave a function, write return");
    *target = mrac_variables_merge(frame->graph, target->reached, *target, frame->now);
    frame->now = (mrac_variables){.reached = mrac_eq_number(frame->graph, 0)};
}

/* Goes on from such a place, with all that have jumped there. */
static void land(mrac_frame *frame, mrac_variables *target) {
    jump(frame, target);
    frame->now = *target;
}

/* Where error() is reached on some branches only, the results are NaN, which stops the run. */
static void run_error(mrac_frame *frame) {
    if (frame->now.reached->numbers)
        mrac_eq_refuse(frame->graph, "the function stops with this error; check its arguments");
    mrac_skip_statement(&frame->in);
    frame->now = (mrac_variables){.reached = frame->now.reached};
    jump(frame, &frame->returned);
}

/* The variable and the values of `k = values` or `(k = values)`. */
static mrac_variable read_loop_head(mrac_frame *frame) {
    mrac_scanner *in = &frame->in;
    bool has_bracket = mrac_scan_take_next(in, "(");
    const mrac_syntax *counter = mrac_parse_expression(in);
    mrac_value values =
        counter->kind == MRAC_SYNTAX_NAME && mrac_scan_take(in, "=") ? evaluate(frame) : NULL;
    if (!values || (has_bracket && !mrac_scan_take(in, ")")))
        mrac_eq_refuse(frame->graph, "a loop starts as in for k = 1:4");
    return (mrac_variable){counter->name, mrac_eq_dense(frame->graph, values)};
}

static void run_loop(mrac_frame *frame) {
    mrac_graph *graph = frame->graph;
    mrac_variable counter = read_loop_head(frame);
    mrac_value all = counter.value;
    const mrac_frame outer = *frame;
    mrac_variables after_loop = {0};
    mrac_skip_block(&frame->in);
    mrac_matlab_charge(graph, (double)all->columns * (double)(frame->in.at - outer.in.place.quote));
    mrac_set_matrix(frame, counter.name, all);
    for (size_t j = 0; all->rows && j < all->columns && mrac_is_reached(frame->now); j++) {
        mrac_value_list indices = {2, (mrac_value[]){NULL, mrac_eq_number(graph, (double)j + 1)}};
        mrac_value column = mrac_eq_as_logical(graph, mrac_eq_index(graph, "", all, indices),
                                               mrac_eq_is_logical(all));
        mrac_set_matrix(frame, counter.name, column);
        frame->in = outer.in;
        frame->after_loop = &after_loop;
        frame->after_pass = &(mrac_variables){0};
        run_block(frame);
        land(frame, frame->after_pass);
    }
    land(frame, &after_loop);
    frame->after_loop = outer.after_loop;
    frame->after_pass = outer.after_pass;
}

/* ---- Statements ---- */

/* A word that is not a keyword may be the name of a variable. */
static bool is_command(const mrac_frame *frame, const char *words) {
    mrac_scanner in = frame->in;
    const char *name = mrac_is_word(in.at, words) ? mrac_scan_name(&in) : NULL;
    return name && *in.at != '.' && *mrac_scan_gap(&in, NULL) != '=' &&
           !mrac_variable_named(frame->graph, frame->now, name);
}

static void run_statement(mrac_frame *frame) {
    mrac_scanner *in = &frame->in;
    mrac_text_place place = in->place;
    bool is_block = mrac_is_word(in->at, "if switch for parfor");
    for (size_t i = 0; i < MRAC_LENGTH(refused); i++)
        if (is_command(frame, refused[i].words))
            mrac_eq_refuse(frame->graph, "%s cannot be part of equations; %s", mrac_scan_name(in),
                           refused[i].advice);
    if (mrac_is_word(in->at, "if"))
        run_branches(frame, NULL);
    else if (mrac_take_word(in, "switch"))
        run_branches(frame, mrac_choice(frame, mrac_parse_expression(in)));
    else if (mrac_take_word(in, "for parfor"))
        run_loop(frame);
    else if (mrac_take_word(in, "return"))
        jump(frame, &frame->returned);
    else if (mrac_take_word(in, "break"))
        jump(frame, frame->after_loop);
    else if (mrac_take_word(in, "continue"))
        jump(frame, frame->after_pass);
    else if (is_command(frame, "error"))
        run_error(frame);
    else if (is_command(frame, WITHOUT_EFFECT))
        mrac_skip_statement(in);
    else
        run_assignment(frame);
    if (is_block)
        take_end(frame, place);
}

static void run_block(mrac_frame *frame) {
    go_deeper(frame);
    while (next_statement(frame), *frame->in.at && !mrac_is_word(frame->in.at, MRAC_MATLAB_CLOSERS))
        if (mrac_is_reached(frame->now))
            run_statement(frame);
        else
            mrac_skip_block(&frame->in);
    frame->nesting--;
}

void mrac_run_function(mrac_frame *frame) {
    run_block(frame);
    if (mrac_is_word(frame->in.at, "else elseif case otherwise"))
        mrac_eq_refuse(frame->graph, "this belongs to no if or switch; look for an end too many");
    land(frame, &frame->returned);
}
