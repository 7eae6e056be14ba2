#include "analysis/profile/top.h"
#include "cli/console.h"
#include "cli/data_output.h"
#include "cli/profile_operands.h"
#include "cli/profile_options.h"

static const Option top_options[] = {
    {KEY_inclusive, 0, NULL, "include the cost of all that each function calls"},
    {KEY_by, 0, "function|file|object|data",
     "how to group the costs (default function); data needs a profile made with --data"},
    {KEY_table, 0, "data|sizes|advice", "the table of the misses by data that --format csv prints"},
    {KEY_output, 'o', "FILE.html", "with --by data, draw the misses there, and print nothing"},
    {KEY_match, 0, "REGEX", "show only names that match"},
    {KEY_callers, 0, "NAME", "show who calls NAME, and what those calls cost"},
    {KEY_callees, 0, "NAME", "show what NAME calls, and what those calls cost"},
    {0},
};

static bool read_query(const Settings *settings, TopQuery *query, GError **error)
{
    static const char *const groupings[] = {"function", "file", "object", "data", NULL};
    const char *callers = settings_text(settings, KEY_callers, NULL);
    const char *callees = settings_text(settings, KEY_callees, NULL);
    size_t by = GROUP_BY_FUNCTION;
    if (callers && callees)
        return error_set(error, "give --callers or --callees, not both");
    if (!settings_choice(settings, KEY_by, groupings, &by, error) ||
        !profile_view_limit(settings, &query->limit, error))
        return false;
    query->by = (GroupBy)by;
    query->subject = callers ? callers : callees;
    if (query->subject)
        query->mode = callers ? TOP_CALLERS : TOP_CALLEES;
    else if (settings_flag(settings, KEY_inclusive))
        query->mode = TOP_INCLUSIVE;
    return profile_view_pattern(settings, KEY_match, &query->match, error);
}

static ExitCode top_data(const Arguments *arguments, Renderer *render, GError **error)
{
    g_autoptr(Profile) profile =
        profile_operands_load_sum(arguments, PROFILE_FUNCTIONS | PROFILE_AND_DATA, error);
    return profile && data_output_show(arguments->settings, render, profile, error) ? EXIT_DONE
                                                                                    : EXIT_ERROR;
}

static ExitCode top(const Arguments *arguments, GError **error)
{
    g_auto(GStrv) events = settings_list(arguments->settings, KEY_event);
    TopQuery query = {.events = events, .limit = TOP_USUAL_LIMIT};
    Renderer *render = console_renderer(arguments->settings, render_text, error);
    if (!render || !read_query(arguments->settings, &query, error))
        return EXIT_ERROR;
    G_GNUC_UNUSED g_autoptr(Regex) match = query.match;
    const Setting *output = settings_find(arguments->settings, KEY_output);
    bool is_of_data = query.by > GROUP_BY_OBJECT;
    if (output && !(is_of_data && data_output_is_page(arguments->settings))) {
        setting_reject(
            output, error,
            "draws the misses by data; add --by data, and name a file that ends in .html");
        return EXIT_ERROR;
    }
    if (!data_output_check(arguments->settings, is_of_data, error))
        return EXIT_ERROR;
    if (is_of_data)
        return top_data(arguments, render, error);
    g_autoptr(Profile) profile = profile_operands_load_sum(
        arguments, query.mode == TOP_SELF ? PROFILE_FUNCTIONS : PROFILE_CALLS | PROFILE_AND_STACKS,
        error);
    g_autoptr(Report) report = report_new();
    if (!profile)
        return EXIT_ERROR;
    profile_view_note_cut(arguments->settings, profile, report);
    if (!top_report(profile, &query, report, error))
        return EXIT_ERROR;
    console_print(render, report);
    return EXIT_DONE;
}

const Command command_top = {
    .name = "top",
    .summary = "show a profile's cost by function",
    .usage = "[OPTION]... PROFILE...\n[OPTION]... HISTORY",
    .description =
        "Shows the 20 most expensive functions of cachegrind, callgrind or Xdebug profiles, "
        "plain or gzip. Several files add up. - is standard input. Of a history, it takes the "
        "latest profile.",
    .options = {profile_view_options, top_options, profile_source_options, format_options},
    .least_operands = 1,
    .run = top,
};
