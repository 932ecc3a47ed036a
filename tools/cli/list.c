/* mrac list: everything that a scenario may name. The text is printed from the JSON. */
#include "examples.h"
#include "json.h"

#include <string.h>

static cJSON *add_entry(cJSON *list, const char *name, const char *help) {
    cJSON *entry = cli_json_add(list, NULL, cJSON_CreateObject());
    cli_json_text(entry, "name", name);
    cli_json_text(entry, "help", help ? help : "");
    return entry;
}

static bool belongs_to(const mrac_key *key, const char *variant) {
    return !key->variants ||
           strstr(cli_format(" %s ", key->variants), cli_format(" %s ", variant)) != NULL;
}

static cJSON *add_key(cJSON *list, const char *name, const mrac_key *key) {
    static const char *const types[] = {"number",      "count",   "seed",   "flag",
                                        "text",        "choice",  "matrix", "names",
                                        "expressions", "section", "list",   "map"};
    cJSON *entry = add_entry(list, name, key->help);
    cli_json_text(entry, "type", types[key->type]);
    cli_json_text(entry, "default", key->fallback);
    cli_json_add(entry, "required", cJSON_CreateBool(key->required));
    mrac_texts choices = {0, (const char **)key->choices};
    while (key->choices && key->choices[choices.count])
        choices.count++;
    if (key->choices)
        cli_json_texts(entry, "choices", choices);
    return entry;
}

/* Nested keys get dotted names, with N for the position in a list. */
static void add_keys(cJSON *list, const char *path, const mrac_key *keys) {
    for (const mrac_key *key = keys; key && key->name; key++) {
        const char *name = cli_join(path, ".", key->name);
        add_key(list, name, key);
        add_keys(list, key->type == MRAC_KEY_LIST ? cli_join(name, ".", "N") : name, key->children);
    }
}

static cJSON *keys_of(cJSON *entry) {
    return cli_json_add(entry, "keys", cJSON_CreateArray());
}

static void list_activations(cJSON *list, const mrac_plugin *catalog) {
    for (const mrac_activation_type *const *type = catalog->activations; *type; type++) {
        cJSON *entry = add_entry(list, (*type)->name, (*type)->help);
        if ((*type)->has_alpha)
            add_key(keys_of(entry), "alpha",
                    &(mrac_key){.fallback = cli_number((*type)->alpha), .help = "Its parameter."});
    }
}

static void list_plants(cJSON *list, const mrac_plugin *catalog) {
    for (const mrac_plant_type *const *type = catalog->plants; *type; type++) {
        cJSON *entry = add_entry(list, (*type)->name, (*type)->help);
        cli_json_integer(entry, "states", (*type)->states);
        cli_json_integer(entry, "inputs", (*type)->inputs);
        add_keys(keys_of(entry), "", (*type)->keys);
    }
}

static void list_features(cJSON *list, const mrac_plugin *catalog) {
    for (const mrac_feature_type *const *type = catalog->features; *type; type++) {
        cJSON *keys = keys_of(add_entry(list, (*type)->name, (*type)->help));
        add_keys(keys, "", (*type)->keys);
        add_keys(keys, "", mrac_feature_common_keys());
    }
}

static const mrac_key *find_key(const mrac_key *keys, const char *name) {
    while (keys->name && strcmp(keys->name, name) != 0)
        keys++;
    return keys;
}

static void list_signals(cJSON *list, const mrac_plugin *catalog) {
    (void)catalog;
    const mrac_key *keys = find_key(mrac_scenario_keys(), "command")->children;
    for (const char *const *type = find_key(keys, "type")->choices; *type; type++) {
        cJSON *own = keys_of(add_entry(list, *type, NULL));
        for (const mrac_key *key = keys; key->name; key++)
            if (key->variants && belongs_to(key, *type))
                add_key(own, key->name, key);
    }
}

/* An example describes itself in the first sentence of its opening comment. */
static const char *describe_example(const char *text) {
    const char *comment = "";
    for (int length; *text == '#'; text += length + (text[length] == '\n')) {
        text += strspn(text, "# ");
        length = (int)strcspn(text, "\n");
        comment = cli_join(comment, " ", cli_format("%.*s", length, text));
    }
    const char *stop = strstr(comment, ". ");
    return stop ? cli_format("%.*s", (int)(stop + 1 - comment), comment) : comment;
}

static void list_scenarios(cJSON *list, const mrac_plugin *catalog) {
    (void)catalog;
    for (const cli_example *example = cli_examples; example->file; example++)
        if (cli_example_name(example))
            add_entry(list, cli_example_name(example), describe_example(example->text));
}

static void list_keys(cJSON *list, const mrac_plugin *catalog) {
    (void)catalog;
    add_keys(list, "", mrac_scenario_keys());
}

static const struct {
    const char *name, *heading;
    void (*fill)(cJSON *list, const mrac_plugin *catalog);
} topics[] = {{"activations", "Activations (features.network.activation)", list_activations},
              {"plants", "Plants (plant.model), with their plant.parameters", list_plants},
              {"features", "Feature blocks (features)", list_features},
              {"signals", "Signals (the type of a command or a disturbance)", list_signals},
              {"scenarios", "Example scenarios (mrac init NAME)", list_scenarios},
              {"keys", "Scenario keys", list_keys}};

static const char *field(const cJSON *entry, const char *name) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(entry, name));
}

static const char *add_sentence(const char *text, const char *sentence) {
    return cli_join(text, *text && text[strlen(text) - 1] == '.' ? " " : ". ", sentence);
}

static const char *describe(const cJSON *entry) {
    const char *text = field(entry, "help"), *choices = "";
    const cJSON *choice, *list = cJSON_GetObjectItem(entry, "choices");
    cJSON_ArrayForEach(choice, list) {
        choices = cli_join(choices, ", ", choice->valuestring);
    }
    if (*choices)
        text = add_sentence(text, cli_format("One of: %s.", choices));
    if (field(entry, "default"))
        text = add_sentence(text, cli_format("Default: %s.", field(entry, "default")));
    return cJSON_IsTrue(cJSON_GetObjectItem(entry, "required")) ? add_sentence(text, "Required.")
                                                                : text;
}

static void entry_rows(cli_table *table, const cJSON *list, int indent, bool with_keys) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, list) {
        const cJSON *key, *keys = cJSON_GetObjectItem(entry, "keys");
        const char *text = describe(entry), *names = "";
        cJSON_ArrayForEach(key, keys) {
            names = cli_join(names, ", ", field(key, "name"));
        }
        if (*names && !with_keys)
            text = add_sentence(text, cli_format("Keys: %s.", names));
        cli_row(table, "%*s%s\t%s", indent, "", field(entry, "name"), text);
        if (with_keys)
            entry_rows(table, keys, indent + 2, false);
    }
}

/* Without a topic, the text is an overview: no scenario keys, and other keys by name only. */
static void print_text(const cJSON *root, bool detailed) {
    for (size_t i = 0; i < CLI_LENGTH(topics); i++) {
        const cJSON *list = cJSON_GetObjectItem(root, topics[i].name);
        if (!list || (!detailed && topics[i].fill == list_keys))
            continue;
        cli_table table = {0};
        cli_row(&table, "%s", topics[i].heading);
        entry_rows(&table, list, 2, detailed);
        cli_print_table(&table);
        fputs(detailed ? "" : "\n", stdout);
    }
    if (!detailed)
        puts("`mrac list keys` describes the scenario keys, and `mrac list TOPIC` those above.");
}

static int list(const cli_call *call) {
    const char *wanted = call->operands.count ? call->operands.items[0] : NULL, *known = "";
    cJSON *root = cli_json_new();
    for (size_t i = 0; i < CLI_LENGTH(topics); i++) {
        if (!wanted || strcmp(wanted, topics[i].name) == 0)
            topics[i].fill(cli_json_add(root, topics[i].name, cJSON_CreateArray()),
                           mrac_catalog_entries(cli_catalog(call)));
        known = cli_join(known, ", ", topics[i].name);
    }
    if (!root->child)
        cli_fail(MRAC_BAD_INPUT, "%s: no such topic; the topics are %s", wanted, known);
    if (cli_flag(call, &cli_option_json))
        cli_json_print(root);
    else
        print_text(root, wanted != NULL);
    return 0;
}

const cli_command cli_command_list = {
    .name = "list",
    .operands = "[TOPIC]",
    .most = 1,
    .summary = "List activations, plants, features, signals, examples and keys",
    .description = "Lists what a scenario may name. With a TOPIC (activations, plants, features, "
                   "signals, scenarios or keys), describes each entry's keys and their defaults.",
    .example = "mrac list features",
    .options = CLI_OPTIONS(&cli_option_plugin, &cli_option_json),
    .run = list};
