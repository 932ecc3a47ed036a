/* Describes the shipped plants and laws in the tables of a plug-in, for lists and schemas. */
#include "controller/law/law_text.h"
#include "plant/plant_source.h"

#include <mrac/shipped.h>

/* A default that is one scalar has the type `of_scalar`. */
static const mrac_key *as_keys(mrac_scope *scope, const mrac_node *root, mrac_list defaults,
                               mrac_key_type of_scalar) {
    mrac_key *keys = MRAC_NEW(scope, mrac_key, defaults.count + 1), *key = keys;
    MRAC_EACH_ITEM (const mrac_default, item, defaults)
        *key++ =
            (mrac_key){item->name, item->value->kind == MRAC_SCALAR ? of_scalar : MRAC_KEY_MATRIX,
                       .fallback = mrac_matrix_source(scope, root, item->value, item->path).text,
                       .help = item->help, .sign = item->positive ? MRAC_POSITIVE : MRAC_ANY};
    return keys;
}

static const mrac_plant_type *describe_plant(mrac_scope *scope, const char *name) {
    const mrac_node *tree = mrac_shipped_read(scope, "plants", name);
    mrac_plant_key file = {tree, tree, ""};
    mrac_texts states =
        mrac_plant_texts(scope, mrac_plant_entry(scope, file, "states"), MRAC_KEY_NAMES);
    mrac_texts inputs =
        mrac_plant_texts(scope, mrac_plant_entry(scope, file, "inputs"), MRAC_KEY_NAMES);
    const mrac_key *keys = as_keys(scope, tree, mrac_plant_defaults(scope, file), MRAC_KEY_NUMBER);
    return MRAC_KEEP(scope, mrac_plant_type, name, mrac_node_entry(tree, "help")->text,
                     states.count, inputs.count, .state_names = states.items, .keys = keys,
                     .input_names = inputs.items);
}

static const mrac_plant_type **describe_plants(mrac_scope *scope) {
    mrac_texts names = mrac_shipped_names(scope, "plants");
    const mrac_plant_type **types = MRAC_NEW(scope, const mrac_plant_type *, names.count + 1);
    for (size_t i = 0; i < names.count; i++)
        types[i] = describe_plant(scope, names.items[i]);
    return types;
}

const mrac_plant_type *const *mrac_shipped_plants(mrac_catalog *owner, mrac_error *error) {
    const mrac_plant_type **types = NULL;
    return MRAC_TRY(&owner->scope, error, types = describe_plants(&owner->scope)) ? NULL : types;
}

static const mrac_shipped_law *describe_laws(mrac_scope *scope) {
    mrac_texts names = mrac_shipped_names(scope, "laws");
    mrac_shipped_law *laws = MRAC_NEW(scope, mrac_shipped_law, names.count + 1);
    for (size_t i = 0; i < names.count; i++) {
        mrac_law_text text = mrac_law_text_shipped(scope, names.items[i]);
        laws[i] = (mrac_shipped_law){names.items[i], text.help, text.equations, text.gain,
                                     as_keys(scope, text.root, text.defaults, MRAC_KEY_MATRIX)};
    }
    return laws;
}

const mrac_shipped_law *mrac_shipped_laws(mrac_catalog *owner, mrac_error *error) {
    const mrac_shipped_law *laws = NULL;
    return MRAC_TRY(&owner->scope, error, laws = describe_laws(&owner->scope)) ? NULL : laws;
}
