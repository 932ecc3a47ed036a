#include "controller/law/law.h"

#include "controller/law/standard_law.h"
#include "equations/scanner.h"

#define LAW "adaptation.law"
#define ACTIVATION "adaptation.activation"
#define PARAMETERS "adaptation.parameters"

/* ---- The text of a law in equations ---- */

#define OWNER mrac_law_text
static const mrac_key file_keys[] = {
    {KEY_TEXT(name)},
    {KEY_TEXT(help)},
    {KEY_NON_NEGATIVE(gain)},
    {KEY_MATRIX(gain_range), .sign = MRAC_POSITIVE},
    {KEY_TEXT(activation)},
    {"parameters", MRAC_KEY_OPEN},
    {"requires", MRAC_KEY_OPEN},
    {KEY_TEXT(equations), .required = true, .help = "They define the law's f_hat or u."},
    {0}};
#undef OWNER

/* Refusals point into the law's own tree meanwhile, and its tables lie beside its own file. */
static mrac_law_text read_map(mrac_scope *scope, mrac_node *root, const char *path,
                              const char *name) {
    const mrac_node *scenario = scope->root, *map = mrac_node_find(root, path);
    mrac_law_text text = {.root = root, .path = path};
    scope->root = root;
    mrac_read_map(scope, &(mrac_symbols){scope}, map, path, file_keys, &text);
    mrac_matrix ends = text.gain_range;
    if (ends.rows && (ends.rows * ends.columns != 2 || ends.values[1] < 10 * ends.values[0]))
        mrac_refuse(scope, mrac_path(scope, path, "gain_range"),
                    "must be [low, high] and span a factor of 10 or more, such as [1, 1e4]");
    text.defaults = mrac_defaults_read(scope, mrac_path(scope, path, "parameters"));
    text.requirements =
        mrac_given_map(scope, mrac_path(scope, path, "requires"), "with one entry a line");
    if (!text.name)
        text.name = name ? name : mrac_scenario_stem(scope);
    scope->root = scenario;
    return text;
}

mrac_law_text mrac_law_text_shipped(mrac_scope *scope, const char *name) {
    mrac_law_text text = read_map(scope, mrac_shipped_read(scope, "laws", name), "", name);
    text.shipped = true;
    return text;
}

/* `law` is the name of a file, or a map with a file's keys. */
static mrac_law_text read_given(mrac_scope *scope, const mrac_node *law) {
    if (law->kind == MRAC_MAP)
        return read_map(scope, (mrac_node *)scope->root, LAW, "in " LAW);
    mrac_node *file = mrac_model_file_read(scope, law, LAW);
    if (file->kind != MRAC_MAP)
        mrac_refuse(scope, LAW,
                    "%s must be a map with help, parameters and equations; `mrac init "
                    "laws/gradient` writes one",
                    law->text);
    return read_map(scope, file, "", NULL);
}

/* Puts a user's file in place of its name in the scenario, whose stored form then needs no file. */
static void inline_file(mrac_scope *scope, const mrac_law_text *text) {
    mrac_node *scenario = (mrac_node *)scope->root;
    if (text->shipped || text->root == scenario)
        return;
    const mrac_node *name = mrac_node_find(scenario, LAW);
    mrac_node *copy = mrac_node_copy(scope, text->root);
    copy->line = name->line;
    copy->column = name->column;
    mrac_node_put(scope, copy, "name", mrac_scalar_new(scope, text->name));
    mrac_node_put(scope, scenario, LAW, copy);
    mrac_node_entry(scenario, "adaptation")->flow = false; /* so that the lines stay lines */
}

static void add_words(mrac_scope *scope, const char *text, mrac_texts *words) {
    while (*text) {
        size_t length = mrac_name_length(text);
        if (length)
            MRAC_APPEND(scope, words->items, words->count, mrac_copy_text(scope, text, length));
        text += length ? length : strchr("%#", *text) ? strcspn(text, "\n") : 1;
    }
}

static void add_words_below(mrac_scope *scope, const mrac_node *node, mrac_texts *words) {
    if (node->kind == MRAC_SCALAR)
        add_words(scope, node->text, words);
    MRAC_EACH (child, node)
        add_words_below(scope, child, words);
}

mrac_texts mrac_law_text_words(mrac_scope *scope, const mrac_law_text *text) {
    mrac_texts words = {0};
    add_words(scope, text->equations, &words);
    MRAC_EACH_ITEM (const mrac_default, item, text->defaults)
        if (item->value)
            add_words_below(scope, item->value, &words);
    return words;
}

/* ---- Choosing the law ---- */

mrac_texts mrac_law_names(mrac_scope *scope, const mrac_catalog *catalog) {
    return mrac_both_texts(scope, mrac_entry_names(scope, catalog->entries.laws),
                           mrac_shipped_names(scope, "laws"));
}

static mrac_law find_law(mrac_scope *scope, const mrac_catalog *catalog) {
    const mrac_node *law = mrac_given(scope, LAW),
                    *equations = mrac_given(scope, "adaptation.equations");
    if (law && equations)
        mrac_refuse(scope, LAW, "give either law or equations, not both");
    if (equations && equations->kind == MRAC_SCALAR)
        return (mrac_law){
            &mrac_equation_law,
            {NULL, scope->root, "adaptation", .equations = equations->text, .gain = NAN}};
    if (!law)
        return (mrac_law){&mrac_standard_law};
    if (law->kind == MRAC_SEQUENCE)
        mrac_refuse(scope, LAW, "must be one law; to run several, use mrac compare --laws");
    if (law->kind == MRAC_MAP || mrac_names_a_file(law->text))
        return (mrac_law){&mrac_equation_law, read_given(scope, law)};
    mrac_texts names = mrac_law_names(scope, catalog);
    size_t index = mrac_choose(scope, law->text, names.items, names.count, "law", LAW);
    if (index < mrac_entry_count(catalog->entries.laws))
        return (mrac_law){catalog->entries.laws[index]};
    return (mrac_law){&mrac_equation_law, mrac_law_text_shipped(scope, names.items[index])};
}

mrac_law mrac_law_choose(mrac_scope *scope, const mrac_catalog *catalog,
                         mrac_adaptation_spec *spec) {
    mrac_law law = find_law(scope, catalog);
    if (law.type == &mrac_equation_law && isnan(spec->gain))
        spec->gain = law.text.gain;
    if (!spec->activation)
        spec->activation = law.text.activation;
    return law;
}

/* ---- Keys that the law would ignore ---- */

/* The keys that every law may share, and the names by which equations use each. */
static const struct {
    const char *key, *names[2];
    bool is_tuning; /* it suits one law, and is not part of the experiment */
} shared_keys[] = {
    {"adaptation.gain", {"gain", "Gamma"}, true}, {"adaptation.Q", {"P", "Q"}, true},
    {"adaptation.projection", {"proj"}, true},    {"adaptation.filter", {"Phi_f", "y_f"}, true},
    {ACTIVATION, {"activation"}, true},           {"adaptation.freeze_at", {"learning"}}};

static bool uses_shared_key(mrac_texts names, size_t index) {
    const char *const *own = shared_keys[index].names;
    return mrac_has_text(names, own[0]) || (own[1] && mrac_has_text(names, own[1]));
}

static const char *title(mrac_scope *scope, const mrac_law *law) {
    const char *name = law->type == &mrac_equation_law ? law->text.name : law->type->name;
    return name ? mrac_format(scope, "the law %s", name) : "this law";
}

static void refuse_standard_keys(mrac_scope *scope, const mrac_law *law) {
    for (const mrac_key *key = mrac_standard_keys; key->name; key++) {
        const char *path = mrac_path(scope, "adaptation", key->name);
        if (mrac_given(scope, path))
            mrac_refuse(scope, path,
                        "belongs to the standard law, and %s does not use it. A law's own "
                        "parameters go under " PARAMETERS,
                        title(scope, law));
    }
}

/* An edit that puts a shipped law in place of the file's also drops the tuning that was that one's
 * alone, so that one scenario serves every law. */
static void refuse_shared_keys(mrac_scope *scope, const mrac_law *law, mrac_texts used) {
    bool replaces = law->text.shipped && mrac_given(scope, LAW)->line == 0;
    for (size_t i = 0; i < MRAC_LENGTH(shared_keys); i++) {
        const mrac_node *node = mrac_given(scope, shared_keys[i].key);
        const char *const *names = shared_keys[i].names;
        if (!node || uses_shared_key(used, i))
            continue;
        if (!(replaces && shared_keys[i].is_tuning && node->line))
            mrac_refuse(scope, shared_keys[i].key,
                        "%s ignores this key, since its equations do not use %s%s%s; remove it",
                        title(scope, law), names[0], names[1] ? " or " : "",
                        names[1] ? names[1] : "");
        mrac_node_put(scope, (mrac_node *)scope->root, shared_keys[i].key, NULL);
    }
}

static void refuse_block_gains(mrac_scope *scope, const mrac_law *law,
                               const mrac_regressor *regressor) {
    for (size_t b = 0; b < regressor->block_count; b++)
        if (!isnan(regressor->blocks[b].gain))
            mrac_refuse(scope, mrac_path(scope, regressor->blocks[b].setup.path, "gain"),
                        "%s ignores this key, since its equations do not use Gamma; remove it",
                        title(scope, law));
}

/* ---- Preparing it ---- */

static void prepare_c_law(const mrac_component_type *type, mrac_symbols *symbols,
                          mrac_setup *setup) {
    mrac_scope *scope = setup->scope;
    const mrac_node *parameters = mrac_given(scope, PARAMETERS);
    if (mrac_given(scope, ACTIVATION))
        mrac_refuse(scope, ACTIVATION,
                    "is for a law that calls activation(z); set features.network.activation");
    setup->settings = mrac_allocate_array(scope, type->settings_size, 1);
    setup->path = type == &mrac_standard_law ? "adaptation" : PARAMETERS;
    if (type != &mrac_standard_law)
        mrac_read_map(scope, symbols, parameters ? parameters : &(mrac_node){.kind = MRAC_MAP},
                      setup->path, type->keys, setup->settings);
    else if (parameters)
        mrac_refuse(scope, PARAMETERS,
                    "the standard law has none; its keys stand in adaptation itself");
    else
        mrac_read_values(scope, symbols, mrac_given(scope, setup->path), setup->path, type->keys,
                         setup->settings);
    if (type->prepare)
        type->prepare(setup);
    mrac_rethrow_deferred(scope);
    if (!setup->ignores_features)
        mrac_require_gains(scope, setup->adaptation);
}

mrac_part mrac_law_read(const mrac_law *law, mrac_graph *graph, mrac_law_symbols *names,
                        mrac_symbols *symbols, mrac_setup *setup) {
    if (law->type != &mrac_standard_law)
        refuse_standard_keys(setup->scope, law);
    if (law->type != &mrac_equation_law) {
        prepare_c_law(law->type, symbols, setup);
        return (mrac_part){law->type, setup->settings, setup->path};
    }
    mrac_law_graph *read = mrac_law_graph_new(graph, names, &law->text, symbols, setup);
    refuse_shared_keys(setup->scope, law, names->used);
    if (!setup->ignores_features && !mrac_has_text(names->used, "Gamma"))
        refuse_block_gains(setup->scope, law, setup->adaptation->regressor);
    inline_file(setup->scope, &law->text);
    return (mrac_part){law->type, read, law->text.name ? LAW : "adaptation.equations"};
}

/* ---- The same questions, asked before there is a design ---- */

static bool is_under(const char *key, const char *section) {
    size_t length = strlen(section);
    return strncasecmp(key, section, length) == 0 && (key[length] == '.' || !key[length]);
}

static bool has_parameter(mrac_scope *scope, const mrac_law *law, const char *name) {
    if (law->type == &mrac_equation_law && !law->text.name)
        return mrac_has_text(mrac_law_text_words(scope, &law->text), name);
    MRAC_EACH_ITEM (const mrac_default, declared, law->text.defaults)
        if (strcasecmp(declared->name, name) == 0)
            return true;
    for (const mrac_key *key = law->type->keys; key && key->name; key++)
        if (strcasecmp(key->name, name) == 0)
            return law->type != &mrac_standard_law;
    return false;
}

bool mrac_law_takes(mrac_scope *scope, const mrac_catalog *catalog, const char *key) {
    mrac_law law = find_law(scope, catalog);
    if (is_under(key, PARAMETERS)) {
        const char *name = key + strlen(PARAMETERS);
        return *name ? has_parameter(scope, &law,
                                     mrac_copy_text(scope, name + 1, strcspn(name + 1, ".")))
                     : law.type != &mrac_standard_law;
    }
    for (const mrac_key *own = mrac_standard_keys; own->name; own++)
        if (is_under(key, mrac_path(scope, "adaptation", own->name)))
            return law.type == &mrac_standard_law;
    for (size_t i = 0; law.type == &mrac_equation_law && i < MRAC_LENGTH(shared_keys); i++)
        if (is_under(key, shared_keys[i].key))
            return uses_shared_key(mrac_law_text_words(scope, &law.text), i);
    return !is_under(key, ACTIVATION);
}
