#include "generate.h"

#include <string.h>

static const struct {
    const char *name;
    void (*print)(void);
} outputs[] = {{"manual", generate_manual},
               {"completion", generate_completion},
               {"schema", generate_schema},
               {"keys", generate_keys}};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < CLI_LENGTH(outputs); i++)
        if (strcmp(argv[1], outputs[i].name) == 0) {
            outputs[i].print();
            cli_exit(0);
        }
    cli_fail(MRAC_BAD_INPUT, "usage: generate manual|completion|schema|keys");
}
