/* Plain mrac: one process, whose threads do the runs. */
#include "study.h"

#include <stdlib.h>

void cli_launch(int argc, char **argv) {
    (void)argc;
    (void)argv;
}

void cli_end_launch(void) {}

const char *cli_plain_executable(const char *own) {
    return own;
}

/* Under mpirun, every rank would do the whole study, each into a file of its own. */
void cli_check_launch(const cli_call *call) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};
    if (cli_flag(call, &cli_option_shard))
        return;
    for (size_t i = 0; i < CLI_LENGTH(variables); i++) {
        const char *size = getenv(variables[i]);
        if (size && strtol(size, NULL, 10) > 1)
            cli_fail(MRAC_BAD_INPUT,
                     "mrac was started as one of %s MPI ranks, which would each do every run; "
                     "start mrac-mpi instead, or unset %s if each rank has a study of its own",
                     size, variables[i]);
    }
}

mrac_code cli_spread(const mrac_plan *plan, mrac_study *study, size_t threads, mrac_error *error) {
    (void)plan;
    return mrac_study_run(study, threads, error);
}
