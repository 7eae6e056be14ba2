#include "cli/command.h"

extern const Command command_run, command_parse, command_compare, command_trend, command_report,
    command_profile, command_top, command_diff, command_annotate, command_flame, command_merge,
    command_prune, command_check, command_bisect, command_init;

const Command *const commands[] = {
    &command_init,    &command_run,     &command_check, &command_bisect,
    &command_parse,   &command_compare, &command_trend, &command_report,
    &command_profile, &command_top,     &command_diff,  &command_annotate,
    &command_flame,   &command_merge,   &command_prune, NULL,
};

const char program_description[] =
    "Counts the instructions, cache misses, system calls, queries and memory of a benchmark, and "
    "tells whether a change made it slower, and where.";

const char *const exit_code_meanings[EXIT_CODE_COUNT] = {
    [EXIT_DONE] = "done, and nothing exceeded a limit",
    [EXIT_REGRESSION] = "a regression exceeded a limit",
    [EXIT_ERROR] = "benchcli could not do the job",
    [EXIT_BENCHMARK_FAILED] = "a benchmark failed, or is missing from the later side",
};
