/* What the reader of YAML shares with yaml_hints.c, which makes sense of what people paste. */
#pragma once

#include "scenario/tree.h"

#include <yaml.h>

typedef struct {
    mrac_scope *scope;
    const char *origin, *text, *end;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *cursor; /* the character with libyaml's index `cursor_index` */
    size_t cursor_index;
    size_t nodes, bytes, anchor_count; /* so far, with aliases expanded */
    struct mrac_yaml_anchor *newest_anchor;
} mrac_yaml_reader;

_Noreturn void mrac_yaml_refuse(const mrac_yaml_reader *in, yaml_mark_t mark, const char *format,
                                ...) MRAC_PRINTF(3, 4);
_Noreturn void mrac_yaml_refuse_tag(const mrac_yaml_reader *in, yaml_mark_t mark);

/* Says what the parser's error probably means. */
_Noreturn void mrac_yaml_refuse_syntax(mrac_yaml_reader *in);

/* The text of the current event, which is a scalar. YAML folds a line break into a space, but in a
 * MATLAB matrix it ends a row, and so it is kept there. */
const char *mrac_yaml_scalar(mrac_yaml_reader *in, bool in_brackets);
