#include "cli.h"

enum { COMMAND_COLUMN = 14, OPTION_COLUMN = 26 };

static void print_entry(FILE *stream, int column, const char *term, const char *text) {
    int used = fprintf(stream, "  %s", term);
    if (used + 2 > column) {
        fputc('\n', stream);
        used = 0;
    }
    fprintf(stream, "%*s", column - used, "");
    cli_wrap(stream, (size_t)column, text);
}

void cli_print_overview(FILE *stream) {
    fputs("Usage: mrac COMMAND [ARGUMENT]...\n\n"
          "Simulates closed-loop model reference adaptive control.\n\nCommands:\n",
          stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_entry(stream, COMMAND_COLUMN, (*command)->name, (*command)->summary);
    fputs("\n`mrac COMMAND --help` lists a command's options; `mrac --version` prints the version."
          "\nTo start: mrac init && mrac run wing_rock.yaml\n",
          stream);
}

static void print_option(const cli_option *option) {
    const char *letter = option->letter ? cli_format("-%c, ", option->letter) : "";
    const char *term = cli_format("%s--%s", letter, option->name);
    print_entry(stdout, OPTION_COLUMN,
                option->argument ? cli_join(term, " ", option->argument) : term,
                option->repeats ? cli_join(option->help, " ", "May be repeated.") : option->help);
}

void cli_print_help(const cli_command *command) {
    printf("Usage: mrac %s %s [OPTION]...\n\n", command->name, command->operands);
    cli_wrap(stdout, 0, command->description);
    puts("\nOptions:");
    for (const cli_option *const *option = command->options; option && *option; option++)
        print_option(*option);
    print_option(&(cli_option){"help", 'h', NULL, "Print this help."});
    if (command->example)
        printf("\nExample:\n  %s\n", command->example);
}
