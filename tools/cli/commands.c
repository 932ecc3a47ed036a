/* The commands, in the order of the help. */
#include "cli.h"

extern const cli_command cli_command_init;
extern const cli_command cli_command_check;
extern const cli_command cli_command_run;
extern const cli_command cli_command_batch;
extern const cli_command cli_command_compare;
extern const cli_command cli_command_tune;
extern const cli_command cli_command_margin;
extern const cli_command cli_command_worst;
extern const cli_command cli_command_approx;
extern const cli_command cli_command_bound;
extern const cli_command cli_command_summary;
extern const cli_command cli_command_plot;
extern const cli_command cli_command_report;
extern const cli_command cli_command_merge;
extern const cli_command cli_command_export;
extern const cli_command cli_command_codegen;
extern const cli_command cli_command_list;

// clang-format off
const cli_command *const cli_commands[] = {
    &cli_command_init,
    &cli_command_check,
    &cli_command_run,
    &cli_command_batch,
    &cli_command_compare,
    &cli_command_tune,
    &cli_command_margin,
    &cli_command_worst,
    &cli_command_approx,
    &cli_command_bound,
    &cli_command_summary,
    &cli_command_plot,
    &cli_command_report,
    &cli_command_merge,
    &cli_command_export,
    &cli_command_codegen,
    &cli_command_list,
    NULL};
// clang-format on
