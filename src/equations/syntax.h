/* The grammar: MATLAB's expressions, and C's a ? b : c. Text becomes a tree, with no regard yet to
 * what its names mean. */
#pragma once

#include "equations/block.h"
#include "equations/scanner.h"

typedef enum {
    MRAC_SYNTAX_NUMBER,
    MRAC_SYNTAX_NAME,
    MRAC_SYNTAX_CALL,   /* name(children): a function, or indices */
    MRAC_SYNTAX_ALL,    /* a lone colon among them */
    MRAC_SYNTAX_OPTION, /* a text in quotes among them, such as 'fro', or in a function */
    MRAC_SYNTAX_PLUS,
    MRAC_SYNTAX_NEGATE,
    MRAC_SYNTAX_NOT,
    MRAC_SYNTAX_TRANSPOSE,
    MRAC_SYNTAX_CHAIN, /* the children from left to right, each after the first with its `joint` */
    MRAC_SYNTAX_RANGE,
    MRAC_SYNTAX_CONDITION,
    MRAC_SYNTAX_MATRIX
} mrac_syntax_kind;

typedef enum {
    MRAC_JOINT_OR,
    MRAC_JOINT_AND,
    MRAC_JOINT_EACH_OR,  /* | */
    MRAC_JOINT_EACH_AND, /* & */
    MRAC_JOINT_LESS,
    MRAC_JOINT_LESS_EQUAL,
    MRAC_JOINT_GREATER,
    MRAC_JOINT_GREATER_EQUAL,
    MRAC_JOINT_EQUAL,
    MRAC_JOINT_UNEQUAL,
    MRAC_JOINT_COLON,
    MRAC_JOINT_PLUS,
    MRAC_JOINT_MINUS,
    MRAC_JOINT_PRODUCT,
    MRAC_JOINT_TIMES, /* .* */
    MRAC_JOINT_OVER,
    MRAC_JOINT_DIVIDE, /* ./ */
    MRAC_JOINT_UNDER,
    MRAC_JOINT_POWER,
    MRAC_JOINT_EACH_POWER /* .^ */
} mrac_joint;

/* The cells of a matrix as they were typed, row by row. A plain number has no tree of its own, so
 * that a matrix of millions of them stays small. The other cells are the matrix's children. */
typedef struct {
    size_t count, rows;
    double *numbers;  /* [count] */
    size_t *row_ends; /* [rows] how many cells there are up to the end of each */
    mrac_texts texts; /* of the cells, if they were asked for */
    /* The rows that MATLAB would see, where every line break ends one. */
    size_t lines;
    size_t *line_ends; /* [lines] */
} mrac_typed_cells;

typedef struct mrac_syntax {
    mrac_syntax_kind kind;
    mrac_joint joint;
    union {
        double number;
        const char *name;
        mrac_typed_cells *cells;
    };
    size_t cell; /* its index, if it is a child of a matrix */
    size_t count;
    struct mrac_syntax *first, *next;
} mrac_syntax;

/* One expression. In a block it ends with its line. The scanner is left at what follows. */
mrac_syntax *mrac_parse_expression(mrac_scanner *in);

/* The rest of the text, as one expression that may end with a semicolon. */
mrac_syntax *mrac_parse_whole(mrac_scanner *in);

/* The rest of the text, as the inside of a matrix's brackets. */
mrac_syntax *mrac_parse_cells(mrac_scanner *in, bool keep_texts);

/* What follows `case`: an expression, or a list in braces as a matrix. */
mrac_syntax *mrac_parse_labels(mrac_scanner *in);

/* Refuses whatever stopped an expression, where its end was expected. */
_Noreturn void mrac_parse_refuse_rest(const mrac_scanner *in);
