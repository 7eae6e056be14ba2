#include "analysis/profile/annotate_diff.h"
#include "cli/console.h"
#include "cli/profile_operands.h"
#include "cli/profile_options.h"
#include "store/source_files.h"

static const Option annotate_options[] = {
    {KEY_include, 'I', "DIR", "look for source files in DIR; may be repeated"},
    {KEY_context, 'C', "N", "show N lines before and after each (default 3)"},
    {KEY_match, 0, "REGEX", "show only the lines whose function or file matches"},
    {KEY_diff, 0, NULL, "show the lines that changed most between two profiles"},
    {0},
};

static const GPtrArray *find_source(const char *file, uint32_t line_needed, void *sources)
{
    return sources_find(sources, file, line_needed);
}

static bool has_source(const char *file, void *sources)
{
    return sources_has(sources, file);
}

static bool annotate_difference(const ProfilePair *pair, const AnnotateQuery *query, Report *report,
                                GError **error)
{
    g_autoptr(Pairing) pairing =
        pairing_new(pair->sides[SIDE_BEFORE], pair->sides[SIDE_AFTER], NULL, error);
    g_autoptr(LineMap) map = pairing ? line_map_new(pairing) : NULL;
    return map && annotate_diff_report(map, query, report, error);
}

static bool load(const Arguments *arguments, ProfilePair *pair, GError **error)
{
    if (!settings_flag(arguments->settings, KEY_diff))
        return (pair->sides[SIDE_AFTER] =
                    profile_operands_load_sum(arguments, PROFILE_ALL, error)) != NULL;
    if (g_strv_length(arguments->operands) > 2) {
        error_set(error, "--diff takes two profiles, or one history");
        return false;
    }
    return profile_operands_load_pair(arguments, PROFILE_ALL, true, pair, error);
}

static ExitCode annotate(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    g_auto(GStrv) events = settings_list(settings, KEY_event);
    g_auto(GStrv) folders = settings_list(settings, KEY_include);
    size_t limit = settings_flag(settings, KEY_diff) ? 10 : 20;
    int64_t context = 3;
    g_autoptr(Regex) match = NULL;
    g_auto(ProfilePair) pair = {0};
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render || !profile_view_limit(settings, &limit, error) ||
        !settings_number(settings, KEY_context, 0, 1000000, &context, error) ||
        !profile_view_pattern(settings, KEY_match, &match, error) || !load(arguments, &pair, error))
        return EXIT_ERROR;
    const Profile *profile = pair.sides[SIDE_AFTER];
    g_autoptr(Sources) sources = sources_new(folders, profile->modified);
    g_autoptr(Report) report = report_new();
    profile_view_note_cut(arguments->settings, profile, report);
    AnnotateQuery query = {events,      limit,  (uint32_t)context, match, has_source,
                           find_source, sources};
    if (pair.sides[SIDE_BEFORE] ? !annotate_difference(&pair, &query, report, error)
                                : !annotate_report(profile, &query, report, error))
        return EXIT_ERROR;
    console_print(render, report);
    console_messages(sources_notices(sources));
    return EXIT_DONE;
}

const Command command_annotate = {
    .name = "annotate",
    .summary = "show a profile's cost, or its change, by source line",
    .usage =
        "[OPTION]... PROFILE...\n--diff [OPTION]... BEFORE AFTER\n[--diff] [OPTION]... HISTORY",
    .description = "Shows the 20 most expensive source lines with the lines around them. A line is "
                   "ranked with the "
                   "library and built-in functions that it calls. Several files add up. With "
                   "--diff it shows the 10 "
                   "lines that changed most in each headline count, and a line that only moved has "
                   "not changed.",
    .options = {profile_view_options, annotate_options, profile_source_options, format_options},
    .least_operands = 1,
    .run = annotate,
};
