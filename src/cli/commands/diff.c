#include "analysis/profile/diff.h"
#include "cli/console.h"
#include "cli/profile_options.h"
#include "parse/callgrind.h"

static const Option diff_options[] = {
    {KEY_rename, 0, "s/A/B/",
     "rewrite the names of functions, files and objects on both sides; may "
     "be repeated"},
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
    g_autoptr(Profile) before =
        callgrind_load_one(arguments->operands[0], PROFILE_FUNCTIONS, error);
    if (!before)
        return EXIT_ERROR;
    g_autoptr(Profile) after = callgrind_load_one(arguments->operands[1], PROFILE_FUNCTIONS, error);
    if (!after)
        return EXIT_ERROR;
    g_autoptr(Pairing) pairing = pairing_new(before, after, renames, error);
    g_autoptr(Report) report = report_new();
    if (!pairing || !diff_report(pairing, events, limit, report, error))
        return EXIT_ERROR;
    console_print(render, report);
    return EXIT_DONE;
}

const Command command_diff = {
    .name = "diff",
    .summary = "show the change by function between two profiles",
    .usage = "[OPTION]... BEFORE AFTER",
    .description =
        "Shows the 10 functions that changed most, for each headline count that changed. "
        "Functions are matched across build folders and compiler suffixes.",
    .options = {profile_view_options, diff_options, format_options},
    .least_operands = 2,
    .most_operands = 2,
    .run = diff,
};
