#include "analysis/trend/retention.h"
#include "cli/console.h"
#include "cli/load_timeline.h"
#include "store/kept_profiles.h"

static const Option prune_options[] = {
    {KEY_keep, 0, "N", "keep the profiles of each benchmark's latest N good batches (default 30)"},
    {KEY_dry_run, 0, NULL, "list what would be removed, and remove nothing"},
    {0},
};

typedef struct {
    const Regex *filter;
    GHashTable *retention;
    ProfilePruner *pruner;
} Judge;

static bool judge_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    const Judge *judge = context;
    if (*row->profile)
        profile_pruner_add(judge->pruner, row->profile,
                           !regex_filter_keeps(judge->filter, row->benchmark) ||
                               retention_needs(judge->retention, row));
    return true;
}

static bool remove_unneeded(const ProfilePruner *pruner, bool is_dry, Report *report,
                            GError **error)
{
    size_t kept = 0;
    g_autoptr(GPtrArray) paths = profile_pruner_run(pruner, is_dry, &kept, error);
    if (!paths)
        return false;
    Table *removed =
        report_add_data(report, "removed", &(Column){"profile", COLUMN_TEXT, false}, 1);
    for (size_t i = 0; i < paths->len; i++) {
        table_add_text(removed, paths->pdata[i]);
        if (is_dry)
            report_add_note(report, "%s", (const char *)paths->pdata[i]);
    }
    report_add_note(report, "%s %u profile%s, and %s %zu.", is_dry ? "Would remove" : "Removed",
                    paths->len, number_plural(paths->len), is_dry ? "keep" : "kept", kept);
    return true;
}

static bool check_operands(char *const *operands, GError **error)
{
    if (!g_file_test(operands[0], G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s is not a file; name the history first", operands[0]);
    if (!g_file_test(operands[1], G_FILE_TEST_IS_DIR))
        return error_set(error, "%s is not a folder; name the one that --profiles filled",
                         operands[1]);
    return true;
}

static ExitCode prune(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *path = arguments->operands[0];
    int64_t keep = 30;
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render || !check_operands(arguments->operands, error) ||
        !settings_number(settings, KEY_keep, 1, INT32_MAX, &keep, error))
        return EXIT_ERROR;
    g_autoptr(Gate) gate = gate_new_with_suite(settings, path, error);
    TimelineRequest request = {path, NAMES(NULL), NULL, NULL};
    g_autoptr(Timeline) timeline = gate ? timeline_load(&request, gate, error) : NULL;
    if (!timeline)
        return EXIT_ERROR;

    trend_find_changes(timeline, WHOLE_HISTORY);
    g_autoptr(GHashTable) retention = retention_list(timeline, (size_t)keep);
    g_autoptr(ProfilePruner) pruner = profile_pruner_new(path, arguments->operands[1]);
    if (!gate_read_history(gate, path, judge_row, &(Judge){gate->filter, retention, pruner}, error))
        return EXIT_ERROR;
    g_autoptr(Report) report = report_new();
    if (!remove_unneeded(pruner, settings_flag(settings, KEY_dry_run), report, error))
        return EXIT_ERROR;
    console_print(render, report);
    return EXIT_DONE;
}

const Command command_prune = {
    .name = "prune",
    .summary = "remove the kept profiles that are no longer needed",
    .usage = "[OPTION]... HISTORY DIR",
    .description =
        "Removes profiles from DIR that HISTORY names. For each benchmark it keeps those "
        "of the latest good batches, of labelled batches, of the first good batch of each month, "
        "and on both "
        "sides of each step and drift. It touches no other file.",
    .options = {prune_options, limit_options, suite_options, format_options},
    .least_operands = 2,
    .most_operands = 2,
    .run = prune,
};
