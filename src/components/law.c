#include "components/law.h"

#include "components/standard_law.h"
#include "scenario/catalog.h"

static void refuse_standard_keys(mrac_scope *scope, const mrac_node *section, const char *law) {
    for (const mrac_key *key = mrac_standard_keys; key->name; key++)
        if (mrac_node_entry(section, key->name))
            mrac_refuse(scope, mrac_path(scope, "adaptation", key->name),
                        "belongs to the standard law, and the law %s does not use it", law);
}

mrac_part mrac_law_read(mrac_symbols *symbols, const mrac_catalog *catalog, mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    const mrac_node *section = mrac_node_entry(scope->root, "adaptation");
    const mrac_node *parameters = mrac_node_entry(section, "parameters");
    const mrac_component_type *type =
        mrac_find_law(scope, catalog, setup->adaptation->spec.law, "adaptation.law");
    setup->settings = mrac_allocate_array(scope, type->settings_size, 1);
    if (type == &mrac_standard_law) {
        setup->path = "adaptation";
        if (parameters)
            mrac_refuse(scope, "adaptation.parameters",
                        "the standard law has none; its keys stand in adaptation itself");
        mrac_read_values(scope, symbols, section, setup->path, type->keys, setup->settings);
    } else {
        setup->path = "adaptation.parameters";
        refuse_standard_keys(scope, section, type->name);
        bool given = parameters && parameters->kind != MRAC_EMPTY;
        mrac_read_map(scope, symbols, given ? parameters : &(mrac_node){.kind = MRAC_MAP},
                      setup->path, type->keys, setup->settings);
    }
    if (type->prepare)
        type->prepare(setup);
    mrac_rethrow_deferred(scope);
    return (mrac_part){type, setup->settings, setup->path};
}
