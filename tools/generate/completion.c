/* Completion for bash. Where it offers nothing, bash completes the names of files. */
#include "examples.h"
#include "generate.h"

static const char opening[] =
    "# Completion for mrac in bash, generated from its table of commands.\n"
    "_mrac() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offer= lead=\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    [[ $word != = ]] || word=\n"
    "    [[ $word != *,* ]] || lead=${word%,*},\n"
    "    case \"${COMP_WORDS[1]} $before $word\" in\n";

static const char closing[] =
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"$lead\" -W \"$offer\" -- \"${word##*,}\")\n"
    "    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null\n"
    "}\n"
    "complete -o default -F _mrac mrac mrac-mpi\n";

static const char *add_keys(const char *words, const char *path, const mrac_key *keys) {
    for (const mrac_key *key = keys; key && key->name; key++) {
        const char *name = cli_join(path, ".", key->name);
        words = key->type == MRAC_KEY_SECTION ? add_keys(words, name, key->children)
                                              : cli_join(words, " ", cli_format("%s=", name));
    }
    return words;
}

static const char *all_keys(void) {
    const char *words = add_keys("", "", mrac_scenario_keys());
    for (const mrac_feature_type *const *type = mrac_catalog_entries(NULL)->features; *type;
         type++) {
        const char *path = cli_join("features", ".", (*type)->name);
        words = add_keys(add_keys(words, path, (*type)->keys), path, mrac_feature_common_keys());
    }
    return words;
}

static const char *activations(void) {
    const char *words = "all";
    for (const mrac_activation_type *const *type = mrac_catalog_entries(NULL)->activations; *type;
         type++)
        words = cli_join(words, " ", (*type)->name);
    return words;
}

static const char *examples(void) {
    const char *words = "";
    for (const cli_example *example = cli_examples; example->file; example++)
        if (cli_example_name(example))
            words = cli_join(words, " ", cli_example_name(example));
    return words;
}

/* The pattern is matched against the command, the word before the cursor, and the word at it. */
static void print_rule(const char *pattern, const char *words) {
    printf("    %s) offer=%s ;;\n", pattern, cli_quote(words));
}

static void print_command(const cli_command *command) {
    const char *options = "--help";
    for (const cli_option *const *option = command->options; option && *option; option++) {
        const char *choices = "";
        for (const char *const *choice = (*option)->choices; choice && *choice; choice++)
            choices = cli_join(choices, " ", *choice);
        if (*choices)
            print_rule(cli_format("'%s --%s '*", command->name, (*option)->name), choices);
        options = cli_format("%s --%s", options, (*option)->name);
    }
    print_rule(cli_format("'%s '*' -'*", command->name), options);
}

void generate_completion(void) {
    const char *names = "--help --version";
    for (const cli_command *const *command = cli_commands; *command; command++)
        names = cli_join(names, " ", (*command)->name);
    fputs(opening, stdout);
    print_rule("\"$word ${COMP_WORDS[0]} $word\"", names);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(*command);
    print_rule("*' --set '* | *' --sweep '*", all_keys());
    print_rule("*' --activations '*", activations());
    print_rule("'init init '*", examples());
    fputs(closing, stdout);
}
