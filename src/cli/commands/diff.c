#include "analysis/profile/diff.h"
#include "analysis/data/data_changes.h"
#include "analysis/profile/top.h"
#include "cli/console.h"
#include "cli/profile_operands.h"
#include "cli/profile_options.h"

static const Option diff_options[] = {
    {KEY_rename, 0, "s/A/B/",
     "rewrite the names of functions, files and objects on both sides; may "
     "be repeated"},
    {KEY_inclusive, 0, NULL, "include the cost of all that each function calls"},
    {0},
};

static bool read_renames(const Settings *settings, GPtrArray *renames, GError **error)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_rename, &position));) {
        Rename *rename = rename_parse(setting->value, error);
        if (!rename)
            return setting_blame(setting, error);
        g_ptr_array_add(renames, rename);
    }
    return true;
}

static ExitCode diff(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    g_auto(GStrv) events = settings_list(settings, KEY_event);
    g_autoptr(GPtrArray) renames = g_ptr_array_new_with_free_func(rename_free);
    size_t limit = 10;
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render || !profile_view_limit(settings, &limit, error) ||
        !read_renames(settings, renames, error))
        return EXIT_ERROR;
    bool is_inclusive = settings_flag(settings, KEY_inclusive);
    g_auto(ProfilePair) pair = {0};
    if (!profile_operands_load_pair(arguments,
                                    is_inclusive ? PROFILE_CALLS | PROFILE_AND_STACKS
                                                 : PROFILE_FUNCTIONS | PROFILE_AND_DATA,
                                    true, &pair, error))
        return EXIT_ERROR;
    for (Side side = 0; is_inclusive && side < SIDE_COUNT; side++)
        if (!top_check_calls(pair.sides[side], error))
            return EXIT_ERROR;
    g_autoptr(Pairing) pairing =
        pairing_new(pair.sides[SIDE_BEFORE], pair.sides[SIDE_AFTER], renames, error);
    if (pairing && is_inclusive)
        pairing_include_calls(pairing);
    g_autoptr(Report) report = report_new();
    if (!pairing || !diff_report(pairing, events, limit, report, error))
        return EXIT_ERROR;
    data_changes_report(pairing->profiles, limit, report);
    console_print(render, report);
    return EXIT_DONE;
}

const Command command_diff = {
    .name = "diff",
    .summary = "show the change by function between two profiles",
    .usage = "[OPTION]... BEFORE AFTER\n[OPTION]... HISTORY",
    .description =
        "Shows the 10 functions that changed most, for each headline count that changed. "
        "Functions are matched across build folders and compiler suffixes. Of a history, it takes "
        "the profiles of the last two batches.",
    .options = {profile_view_options, diff_options, profile_source_options, format_options},
    .least_operands = 1,
    .most_operands = 2,
    .run = diff,
};
