/* The files of scenarios/, which embed.sh builds into the command. */
#ifndef CLI_EXAMPLES_H
#define CLI_EXAMPLES_H

typedef struct {
    const char *file; /* such as "wing_rock.yaml", or a table that a scenario names */
    const char *text;
} cli_example;

extern const cli_example cli_examples[]; /* ends with a NULL file */

/* The file's name without ".yaml"; NULL if it is not a scenario. */
const char *cli_example_name(const cli_example *example);

#endif
