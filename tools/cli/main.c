#include "study.h"

int main(int argc, char **argv) {
    cli_take_signals();
    cli_launch(argc, argv);
    const cli_call *call = cli_parse(argc, argv);
    cli_exit(call->command->run(call));
}
