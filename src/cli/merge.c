#include "cli/command.h"
#include "parse/callgrind.h"
#include "store/profile_writer.h"

static const Option merge_options[] = {
    {"output", 'o', "FILE", "where to write; a profile is compressed if this ends in .gz"},
    {0},
};

static ExitCode merge(const Arguments *arguments, GError **error)
{
    const char *output = settings_text(arguments->settings, "output", NULL);
    if (!output) {
        error_set(error, "name the file to write with -o");
        return EXIT_TROUBLE;
    }
    if (!callgrind_may_replace(output, error))
        return EXIT_TROUBLE;
    g_autoptr(Profile) profile = callgrind_load(arguments->operands, PROFILE_LINES, error);
    return profile && profile_save(profile, output, error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command command_merge = {
    .name = "merge",
    .summary = "add up profiles",
    .usage = "-o OUT FILE...",
    .description = "Adds up profiles into one that callgrind_annotate and KCachegrind open.",
    .options = {merge_options},
    .least_operands = 1,
    .run = merge,
};
