/* The built-in entries, and those that plug-ins add to them. */
#include "catalog/catalog.h"

#include "base/random.h"
#include "controller/law/standard_law.h"
#include "fmu/fmu.h"
#include "scenario/expression.h"
#include "scenario/maxima.h"
#include "scenario/reader.h"

#include <dlfcn.h>
#include <inttypes.h>

static const mrac_plant_type *const no_plants[] = {NULL};
static const mrac_component_type *const built_in_laws[] = {&mrac_standard_law, NULL};

static const mrac_catalog built_in = {.entries = {MRAC_PLUGIN_VERSION, no_plants,
                                                  mrac_built_in_activations, mrac_built_in_features,
                                                  built_in_laws},
                                      .digest = ""};

const mrac_catalog *mrac_catalog_or_built_in(const mrac_catalog *catalog) {
    return catalog ? catalog : &built_in;
}

const mrac_plugin *mrac_catalog_entries(const mrac_catalog *catalog) {
    return &mrac_catalog_or_built_in(catalog)->entries;
}

const char *mrac_catalog_digest(const mrac_catalog *catalog) {
    return mrac_catalog_or_built_in(catalog)->digest;
}

mrac_catalog *mrac_catalog_new(mrac_error *error) {
    mrac_catalog *catalog = calloc(1, sizeof *catalog);
    return MRAC_CONSTRUCT(catalog, error, catalog->entries = built_in.entries,
                          catalog->digest = "");
}

void mrac_catalog_free(mrac_catalog *catalog) {
    mrac_object_free(catalog);
}

/* A plant or a law must not have the name of a shipped file either. */
static void *join(mrac_scope *scope, const void *list, const void *more, const char *what) {
    size_t count = mrac_entry_count(list), total = count + mrac_entry_count(more);
    const void **joined = MRAC_NEW(scope, const void *, total + 1);
    mrac_texts taken = mrac_shipped_names(scope, mrac_format(scope, "%ss", what));
    for (size_t i = 0; i < total; i++) {
        joined[i] = i < count ? mrac_entry_at(list, i) : mrac_entry_at(more, i - count);
        const char *name = *(const char *const *)joined[i];
        if (!name || !*name || name[mrac_name_length(name)])
            mrac_fail(scope, MRAC_BAD_INPUT, "each %s needs a name of letters, digits and _", what);
        if (i >= count && mrac_has_text_in_any_case(taken, name))
            mrac_fail(scope, MRAC_BAD_INPUT, "the %s '%s' is already there", what, name);
        mrac_append_text(scope, &taken, name);
    }
    return joined;
}

static void require(mrac_scope *scope, bool holds, const char *name, const char *need) {
    if (!holds)
        mrac_fail(scope, MRAC_BAD_INPUT, "'%s' needs %s", name, need);
}

static void check_entries(mrac_scope *scope, const mrac_plugin *all) {
    for (const mrac_plant_type *const *plant = all->plants; *plant; plant++) {
        const mrac_plant_type *type = *plant;
        require(scope, type->help && (type->arrays || type->F || type->hybrid), type->name,
                "`help` and `arrays`, or `help` and `F`");
        const mrac_hybrid_plant *hybrid = type->hybrid;
        require(scope,
                !hybrid || (hybrid->start && hybrid->rates && type->state_names &&
                            type->input_names && (hybrid->read || !hybrid->variable_count) &&
                            !(type->arrays || type->F || type->f || type->d)),
                type->name,
                "`start`, `rates`, both lists of names and, for variables, `read`, with no "
                "`arrays`, `F`, `f` or `d`");
        require(scope, !type->F || !(type->f || type->d), type->name, "either `F`, or `f` and `d`");
        require(scope, !type->keys || type->settings_size, type->name, "`settings_size`");
        require(scope,
                type->states - 1 < MRAC_MAX_STATES && type->inputs - 1 < MRAC_MAX_STATES &&
                    type->commands <= MRAC_MAX_STATES,
                type->name, mrac_format(scope, "from 1 to %d states and inputs", MRAC_MAX_STATES));
    }
    for (const mrac_activation_type *const *type = all->activations; *type; type++)
        require(scope, (*type)->help && (*type)->apply, (*type)->name, "`help` and `apply`");
    for (const mrac_feature_type *const *block = all->features; *block; block++) {
        const mrac_feature_type *type = *block;
        require(scope, type->help && type->prepare && type->evaluate, type->name,
                "`help`, `prepare` and `evaluate`");
        require(scope, !type->keys || type->settings_size, type->name, "`settings_size`");
        require(scope, !type->draw || type->create, type->name,
                "`create`, since threads would otherwise draw into the same memory");
    }
    for (const mrac_component_type *const *law = all->laws + 1; *law; law++) {
        const mrac_component_type *type = *law; /* the first is `standard`, which is equations */
        require(scope, type->help && type->create && type->output, type->name,
                "`help`, `create` and `output`");
        require(scope, !type->keys || type->settings_size, type->name, "`settings_size`");
    }
}

/* In version 2, a plant's table ends before `hybrid`. */
static const void *lengthen_plants(mrac_scope *scope, const mrac_plant_type *const *plants) {
    const void **longer = MRAC_NEW(scope, const void *, mrac_entry_count(plants) + 1);
    for (size_t i = 0; plants && plants[i]; i++)
        longer[i] = memcpy(MRAC_NEW(scope, mrac_plant_type, 1), plants[i],
                           offsetof(mrac_plant_type, hybrid));
    return longer;
}

static void add(mrac_catalog *catalog, const mrac_plugin *table) {
    mrac_scope *scope = &catalog->scope;
    if (table->version != MRAC_PLUGIN_VERSION && table->version != 2)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "it is built for plug-in version %d, but this mrac has version %d; rebuild it "
                  "against this mrac's headers",
                  table->version, MRAC_PLUGIN_VERSION);
    mrac_plugin all = catalog->entries;
    all.plants =
        join(scope, all.plants,
             table->version == 2 ? lengthen_plants(scope, table->plants) : table->plants, "plant");
    all.activations = join(scope, all.activations, table->activations, "activation");
    all.features = join(scope, all.features, table->features, "feature block");
    all.laws = join(scope, all.laws, table->laws, "law");
    check_entries(scope, &all);
    catalog->entries = all;
}

mrac_code mrac_catalog_add(mrac_catalog *catalog, const mrac_plugin *table, mrac_error *error) {
    return MRAC_TRY(&catalog->scope, error, add(catalog, table));
}

static uint64_t hash_file(const char *path) {
    uint64_t hash = MRAC_HASH_START;
    char buffer[4096];
    FILE *file = fopen(path, "rb");
    for (size_t count; file && (count = fread(buffer, 1, sizeof buffer, file)) > 0;)
        hash = mrac_hash(hash, buffer, count);
    if (file)
        fclose(file);
    return hash;
}

static void load(mrac_catalog *catalog, const char *path) {
    mrac_scope *scope = &catalog->scope;
    /* Without a slash, dlopen would search the system's folders and not this one. */
    path = mrac_format(scope, strchr(path, '/') ? "%s" : "./%s", path);
    const char *dot = strrchr(path, '.');
    bool is_fmu = dot && strcasecmp(dot, ".fmu") == 0;
    const mrac_plant_type *plants[] = {is_fmu ? mrac_fmu_load(scope, path) : NULL, NULL};
    const mrac_plugin *table = is_fmu ? &(mrac_plugin){MRAC_PLUGIN_VERSION, plants}
                                      : dlsym(mrac_open_library(scope, path), "mrac_plugin_table");
    if (!table)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "it has no symbol mrac_plugin_table; end its source with MRAC_EXPORT_PLANT, "
                  "MRAC_EXPORT_ACTIVATION, MRAC_EXPORT_FEATURES or MRAC_EXPORT_LAW");
    add(catalog, table);
    catalog->digest = mrac_format(scope, "%s%016" PRIx64, catalog->digest, hash_file(path));
}

mrac_code mrac_catalog_load(mrac_catalog *catalog, const char *path, mrac_error *error) {
    if (MRAC_TRY(&catalog->scope, error, load(catalog, path)) == MRAC_OK)
        return MRAC_OK;
    return mrac_set_error(error, error->code, "cannot load the plug-in %s: %s", path,
                          error->message);
}
