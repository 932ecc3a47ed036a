#include "plant/plant_source.h"

#include "scenario/catalog.h"

static const mrac_key trim_keys[] = {
    {"x", MRAC_KEY_MATRIX, .help = "The state at the trim, or a guess at its free entries (0)."},
    {"u", MRAC_KEY_MATRIX, .help = "The input at the trim, or a guess at its free entries (0)."},
    {"free", MRAC_KEY_NAMES,
     .help = "The states and inputs that are solved for, so that the rates are zero. A hidden "
             "state that is listed starts at the trim."},
    {0}};

/* The values are built into a graph, so each field receives only the place where it was typed. */
#define OWNER mrac_plant_source
const mrac_key mrac_plant_keys[] = {
    {"model", MRAC_KEY_TEXT,
     .help = "A shipped or plugged-in plant, or a YAML file; the other keys override its values."},
    {"parameters", MRAC_KEY_OPEN, .help = "The model's own parameters."},
    {KEY_TEXT(equations),
     .help = "Statements that give dx/dt from x, u and t, in place of A x + B u."},
    {KEY_MATRIX(A), .help = "The state matrix, n by n (the equations' linearisation)."},
    {KEY_MATRIX(B), .help = "The input matrix, n by l (the equations' linearisation)."},
    {KEY_MATRIX(Bc), .help = "Feeds the commands to integrator states, n by m (0)."},
    {KEY_EXPRESSIONS(effectiveness),
     .help =
         "The diagonal of Lambda, positive and unknown to the controller; may depend on t (1)."},
    {KEY_EXPRESSIONS(f),
     .help = "The matched uncertainty: an expression in x and t per input (0)."},
    {KEY_EXPRESSIONS(d), .help = "The unmatched term: an expression in x and t per state (0)."},
    {KEY_MATRIX(x0), .help = "The initial state (0)."},
    {MRAC_KEY(OWNER, states, MRAC_KEY_NAMES),
     .help = "Names for the states, beside x1 to xn, or their number."},
    {MRAC_KEY(OWNER, inputs, MRAC_KEY_NAMES),
     .help = "Names for the inputs, beside u1 to ul, or their number."},
    {KEY_SECTION(trim),
     .help = "An equilibrium of the equations, from which x and u are then deviations."},
    {0}};
#undef OWNER

static const mrac_key file_keys[] = {{"help", MRAC_KEY_TEXT}, {0}};

void mrac_plant_refuse(mrac_scope *scope, mrac_plant_key key, const char *format, ...) {
    mrac_refuse_in(scope, key.root, key.path, 0, MRAC_FORMATTED(scope, format));
}

mrac_plant_key mrac_plant_entry(mrac_scope *scope, mrac_plant_key map, const char *name) {
    const mrac_node *node = mrac_node_entry(map.node, name);
    bool is_empty = node && node->kind == MRAC_EMPTY;
    mrac_plant_key key = {map.root, is_empty ? NULL : node, mrac_path(scope, map.path, name),
                          map.in_model};
    if (is_empty && !(node->text && *node->text) && strcmp(name, "trim") != 0)
        mrac_plant_refuse(scope, key, "has no value; give one, or leave the key out");
    return key;
}

mrac_texts mrac_plant_texts(mrac_scope *scope, mrac_plant_key key, mrac_key_type type) {
    const char *dot = strrchr(key.path, '.');
    const char *parent = mrac_copy_text(scope, key.path, dot ? (size_t)(dot - key.path) : 0);
    const mrac_key alone[] = {{dot ? dot + 1 : key.path, type}, {0}};
    const mrac_node map = {MRAC_MAP, .first = (mrac_node *)key.node};
    mrac_texts texts;
    MRAC_IN_TREE(scope, key.root, mrac_read_values(scope, NULL, &map, parent, alone, &texts));
    return texts;
}

static void check_keys(mrac_scope *scope, mrac_plant_key map, const mrac_key *keys,
                       const mrac_key *more_keys) {
    MRAC_IN_TREE(scope, map.root, mrac_check_keys(scope, map.node, map.path, keys, more_keys));
}

/* ---- The model ---- */

mrac_list mrac_plant_defaults(mrac_scope *scope, mrac_plant_key file) {
    mrac_list defaults = {0};
    if (file.node)
        MRAC_IN_TREE(scope, file.root,
                     defaults =
                         mrac_defaults_read(scope, mrac_path(scope, file.path, "parameters")));
    return defaults;
}

/* The map keeps the name of its file as its text, as any root does. */
void mrac_inline_plant(mrac_scope *scope, mrac_node *root) {
    const mrac_node *name = mrac_node_find(root, "plant.model");
    if (!name || name->kind != MRAC_SCALAR || !mrac_names_a_file(name->text))
        return;
    mrac_node *file = mrac_model_file_read(scope, name, "plant.model");
    if (file->kind != MRAC_MAP || mrac_node_entry(file, "plant"))
        mrac_refuse(scope, "plant.model",
                    "%s is not a plant's file, which has keys such as states and equations at its "
                    "top level; `mrac init plants/cart_pole` writes an example",
                    file->text);
    mrac_plant_defaults(scope, (mrac_plant_key){file, file, ""}); /* to read the tables beside it */
    mrac_node_put(scope, root, "plant.model", file);
}

static void find_model(mrac_scope *scope, const mrac_catalog *catalog, mrac_plant_key section,
                       mrac_plant_source *source) {
    const char *name;
    mrac_read_key(scope, NULL, section.node, section.path, mrac_plant_keys, "model", (void *)&name);
    mrac_texts shipped = mrac_shipped_names(scope, "plants");
    mrac_texts all =
        mrac_both_texts(scope, shipped, mrac_entry_names(scope, catalog->entries.plants));
    size_t chosen = mrac_choose(scope, name, all.items, all.count, "model", "plant.model");
    if (chosen < shipped.count)
        source->file.root = source->file.node =
            mrac_shipped_read(scope, "plants", all.items[chosen]);
    else
        source->type = catalog->entries.plants[chosen - shipped.count];
}

mrac_plant_source mrac_plant_source_read(mrac_scope *scope, const mrac_catalog *catalog) {
    mrac_plant_key section = {scope->root, mrac_given(scope, "plant"), "plant"};
    mrac_plant_source source = {.file = {scope->root, NULL, ""}};
    check_keys(scope, section, mrac_plant_keys, NULL);
    mrac_plant_key model = mrac_plant_entry(scope, section, "model");
    if (model.node && model.node->kind == MRAC_MAP)
        source.file = model.node->text ? (mrac_plant_key){model.node, model.node, ""} : model;
    else if (model.node)
        find_model(scope, catalog, section, &source);
    else if (mrac_node_entry(section.node, "parameters"))
        mrac_refuse(scope, "plant.parameters",
                    "belongs to plant.model; an inline plant uses the top-level parameters");
    source.file.in_model = true;
    check_keys(scope, source.file, mrac_plant_keys + 1, file_keys);     /* all but `model` */
    for (const mrac_key *key = mrac_plant_keys + 2; key->name; key++) { /* from `equations` on */
        mrac_plant_key own = mrac_plant_entry(scope, section, key->name);
        mrac_plant_key models = mrac_plant_entry(scope, source.file, key->name);
        *(mrac_plant_key *)((char *)&source + key->offset) =
            own.node || !models.node ? own : models;
    }
    source.file_states = mrac_plant_entry(scope, source.file, "states");
    source.file_inputs = mrac_plant_entry(scope, source.file, "inputs");
    check_keys(scope, source.trim, trim_keys, NULL);
    return source;
}
