#include "analysis/trend/retention.h"
#include "base/file.h"
#include "cli/console.h"
#include "cli/load_timeline.h"
#include "store/profile_writer.h"
#include "store/row_formats.h"

#include <unistd.h>

static const Option prune_options[] = {
    {"keep", 0, "N", "keep the profiles of each benchmark's latest N good batches (default 30)"},
    {"dry-run", 0, NULL, "list what would be removed, and remove nothing"},
    {0},
};

typedef struct {
    const Gate *gate;
    char *history_folder;
    const char *folder;
    GHashTable *needed;    /* from retention_list */
    GHashTable *is_needed; /* by the file's name, since two rows may name one profile */
} Pruner;

static bool judge_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    const Pruner *pruner = context;
    if (!*row->profile)
        return true;
    g_autofree char *path = g_canonicalize_filename(row->profile, pruner->history_folder);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    bool is_needed = !regex_lets_through(pruner->gate->filter, row->benchmark) ||
                     retention_needs(pruner->needed, row) ||
                     g_hash_table_lookup(pruner->is_needed, name);
    if (profile_is_kept_name(name) && path_is_same_file(folder, pruner->folder))
        g_hash_table_insert(pruner->is_needed, g_steal_pointer(&name), GINT_TO_POINTER(is_needed));
    return true;
}

static bool remove_unneeded(const Pruner *pruner, Report *report, GError **error)
{
    bool is_dry = settings_flag(pruner->gate->settings, "dry-run");
    Table *removed =
        report_add_data(report, "removed", &(Column){"profile", COLUMN_TEXT, false}, 1);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(pruner->is_needed), (GCompareFunc)strcmp);
    size_t kept = 0;
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(pruner->folder, name->data, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (g_hash_table_lookup(pruner->is_needed, name->data)) {
            kept++;
            continue;
        }
        if (!is_dry && unlink(path) != 0)
            return error_set_errno(error, "cannot remove %s", path);
        table_add_text(removed, path);
        if (is_dry)
            report_add_note(report, "%s", path);
    }
    size_t count = table_row_count(removed);
    report_add_note(report, "%s %zu profile%s, and %s %zu.", is_dry ? "Would remove" : "Removed",
                    count, number_plural(count), is_dry ? "keep" : "kept", kept);
    return true;
}

static bool check_operands(char *const *operands, GError **error)
{
    if (!g_file_test(operands[0], G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s is not a file; name the history first", operands[0]);
    return g_file_test(operands[1], G_FILE_TEST_IS_DIR) ||
           error_set(error, "%s is not a folder; name the one that --profiles filled", operands[1]);
}

static ExitCode prune(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *path = arguments->operands[0];
    int64_t keep = 30;
    Renderer *render = console_renderer(settings, render_text, error);
    if (!render || !check_operands(arguments->operands, error) ||
        !settings_number(settings, "keep", 1, INT32_MAX, &keep, error))
        return EXIT_TROUBLE;
    g_autoptr(Gate) gate = gate_new_with_suite(settings, path, error);
    HistoryRequest request = {path, NAMES(NULL), NULL, NULL};
    g_autoptr(Timeline) timeline = gate ? history_load(&request, gate, error) : NULL;
    if (!timeline)
        return EXIT_TROUBLE;

    trend_find_shifts(timeline, WHOLE_HISTORY);
    g_autoptr(GHashTable) needed = retention_list(timeline, (size_t)keep);
    g_autoptr(GHashTable) is_needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *resolved = path_resolve_folder(path);
    g_autofree char *history_folder = g_path_get_dirname(resolved);
    Pruner pruner = {gate, history_folder, arguments->operands[1], needed, is_needed};
    g_autoptr(Report) report = report_new();
    if (input_read_history(path, judge_row, &pruner, error) &&
        remove_unneeded(&pruner, report, error))
        console_print(render, report);
    return EXIT_DONE;
}

const Command command_prune = {
    .name = "prune",
    .summary = "remove the kept profiles that are no longer needed",
    .usage = "[OPTION]... HISTORY DIR",
    .description =
        "Removes profiles from DIR that HISTORY names. For each benchmark it keeps those "
        "of the latest good batches, of the first good batch of each month, and on both "
        "sides of each step and drift. It touches no other file.",
    .options = {prune_options, limit_options, suite_options, format_options},
    .least_operands = 2,
    .most_operands = 2,
    .run = prune,
};
