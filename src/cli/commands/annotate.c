#include "analysis/profile/annotate.h"
#include "cli/console.h"
#include "cli/profile_options.h"
#include "parse/callgrind.h"
#include "store/source_files.h"

static const Option annotate_options[] = {
    {KEY_include, 'I', "DIR", "look for source files in DIR; may be repeated"},
    {KEY_context, 'C', "N", "show N lines before and after each (default 3)"},
    {0},
};

static const GPtrArray *find_source(const char *file, uint32_t line_needed, void *sources)
{
    return sources_find(sources, file, line_needed);
}

static ExitCode annotate(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    g_auto(GStrv) events = settings_list(settings, KEY_event);
    g_auto(GStrv) folders = settings_list(settings, KEY_include);
    size_t limit = 20;
    int64_t context = 3;
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render || !profile_view_limit(settings, &limit, error) ||
        !settings_number(settings, KEY_context, 0, 1000000, &context, error))
        return EXIT_ERROR;
    g_autoptr(Profile) profile =
        callgrind_load_for_viewing(arguments->operands, PROFILE_LINES, error);
    if (!profile)
        return EXIT_ERROR;
    g_autoptr(Sources) sources = sources_new(folders, profile->modified);
    g_autoptr(Report) report = report_new();
    profile_view_note_cut(arguments->settings, profile, report);
    AnnotateQuery query = {events, limit, (uint32_t)context, find_source, sources};
    if (!annotate_report(profile, &query, report, error))
        return EXIT_ERROR;
    console_print(render, report);
    console_messages(sources_notices(sources));
    return EXIT_DONE;
}

const Command command_annotate = {
    .name = "annotate",
    .summary = "show a profile's cost by source line",
    .usage = "[OPTION]... PROFILE...",
    .description =
        "Shows the 20 most expensive source lines with the lines around them, in falling order. "
        "Several files add up.",
    .options = {profile_view_options, annotate_options, format_options},
    .least_operands = 1,
    .run = annotate,
};
