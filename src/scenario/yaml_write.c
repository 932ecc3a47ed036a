/* A tree back to YAML that reads as the same tree. */
#include "scenario/tree.h"

#include <yaml.h>

/* Quotes make one entry of a matrix. So where text that had none needs them here, as it does for a
 * tab, `marked` has the tag ! put in front to say so. */
static bool emit_text(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style,
                      bool marked) {
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, true,
                                        style != YAML_ANY_SCALAR_STYLE || !marked, style) &&
           yaml_emitter_emit(emitter, &event);
}

static yaml_scalar_style_t style_of(const mrac_node *node) {
    if (node->literal)
        return YAML_LITERAL_SCALAR_STYLE;
    return node->quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
}

static bool emit_node(yaml_emitter_t *emitter, const mrac_node *node) {
    if (node->kind == MRAC_EMPTY)
        return emit_text(emitter, "null", YAML_ANY_SCALAR_STYLE, false);
    if (node->kind == MRAC_SCALAR)
        return emit_text(emitter, node->text, style_of(node), !node->key);
    yaml_event_t event;
    bool is_map = node->kind == MRAC_MAP;
    if (is_map)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                            node->flow ? YAML_FLOW_MAPPING_STYLE
                                                       : YAML_ANY_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                             node->flow ? YAML_FLOW_SEQUENCE_STYLE
                                                        : YAML_ANY_SEQUENCE_STYLE);
    bool good = yaml_emitter_emit(emitter, &event);
    MRAC_EACH (child, node)
        good = good && (!is_map || emit_text(emitter, child->key, YAML_ANY_SCALAR_STYLE, false)) &&
               emit_node(emitter, child);
    (is_map ? yaml_mapping_end_event_initialize : yaml_sequence_end_event_initialize)(&event);
    return good && yaml_emitter_emit(emitter, &event);
}

static bool emit_document(FILE *file, const mrac_node *root) {
    yaml_emitter_t emitter;
    yaml_event_t stream, start, end;
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1); /* a folded line would read as a new row of a matrix */
    yaml_stream_start_event_initialize(&stream, YAML_UTF8_ENCODING);
    yaml_document_start_event_initialize(&start, NULL, NULL, NULL, true);
    yaml_document_end_event_initialize(&end, true);
    bool good = yaml_emitter_emit(&emitter, &stream) && yaml_emitter_emit(&emitter, &start) &&
                emit_node(&emitter, root) && yaml_emitter_emit(&emitter, &end);
    yaml_emitter_delete(&emitter);
    return good;
}

const char *mrac_yaml_write(mrac_scope *scope, const mrac_node *root) {
    mrac_text_stream *out = mrac_text_open(scope);
    if (!emit_document(out->file, root))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s: a key or a value is not UTF-8 text", root->text);
    return mrac_text_close(out);
}
