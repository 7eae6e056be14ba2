#include "analysis/results/merge_rows.h"
#include "base/file.h"
#include "cli/console.h"
#include "parse/callgrind.h"
#include "store/history/writer.h"
#include "store/kept_profiles.h"
#include "store/profile_writer.h"
#include "store/row_formats.h"

static const Option merge_options[] = {
    {KEY_output, 'o', "FILE",
     "the history to add to, or the profile to write; a profile is compressed if this ends in .gz"},
    {KEY_one_batch, 0, NULL,
     "take all the rows for shards of one night, whatever their times and revisions"},
    {0},
};

typedef struct {
    const char *output;
    GArray *sources;          /* of JoinSource, the output first */
    int64_t earliest, latest; /* of the rows to add */
    const char *path;         /* being read */
} Gatherer;

static void clear_source(void *source)
{
    g_ptr_array_unref(((JoinSource *)source)->rows);
}

static Results *add_source(GArray *sources, bool is_target)
{
    JoinSource source = {results_new(), is_target};
    g_array_append_val(sources, source);
    return source.rows;
}

static bool gather_input_row(const Result *found, void *context, GError **error)
{
    Gatherer *gatherer = context;
    if (found->time_utc == NO_NUMBER)
        return error_set(error, "the rows have no column time_utc; use the original file");
    gatherer->earliest = MIN(gatherer->earliest, found->time_utc);
    gatherer->latest = MAX(gatherer->latest, found->time_utc);
    Result row = *found;
    g_autofree char *moved = NULL;
    if (*row.profile) {
        g_autofree char *path = kept_profile_path(gatherer->path, row.profile);
        moved = kept_profile_name(gatherer->output, path);
        row.profile = moved;
    }
    GArray *sources = gatherer->sources;
    return results_collect(&row, g_array_index(sources, JoinSource, sources->len - 1).rows, error);
}

/* Of a long history, only the batches near the new rows are held in memory. */
static bool gather_target_row(const Result *row, void *context, GError **error)
{
    const Gatherer *gatherer = context;
    if (row->time_utc + SHARD_WINDOW_SECONDS < gatherer->earliest ||
        row->time_utc - SHARD_WINDOW_SECONDS > gatherer->latest)
        return true;
    return results_collect(row, g_array_index(gatherer->sources, JoinSource, 0).rows, error);
}

static bool append_missing(Gatherer *gatherer, GError **error)
{
    g_autoptr(HistoryWriter) writer = history_writer_open(gatherer->output, error);
    g_autoptr(Results) none = results_new();
    /* Appending nothing sets a torn last row aside, which the reader would refuse. */
    if (!writer || !history_writer_append(writer, none, error))
        return false;
    g_autofree char *notice = history_writer_take_notice(writer);
    if (notice)
        console_message(notice);
    if (!input_read_history(gatherer->output, gather_target_row, gatherer, error))
        return false;
    bool is_compared[RESULT_FIELD_COUNT];
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        is_compared[i] = history_layout_has(history_writer_layout(writer), result_fields[i].name);
    size_t repeat_count = 0;
    g_autoptr(Results) rows = results_join(gatherer->sources, is_compared, &repeat_count);
    if (repeat_count > 0)
        console_message("some rows equal a part of a batch from within 12 hours in all but their "
                        "time, and are left out as a shard that was merged before");
    return history_writer_append(writer, rows, error);
}

static void give_one_time(const Gatherer *gatherer)
{
    for (size_t i = 0; i < gatherer->sources->len; i++) {
        const Results *rows = g_array_index(gatherer->sources, JoinSource, i).rows;
        for (size_t j = 0; j < rows->len; j++)
            ((Result *)rows->pdata[j])->time_utc = gatherer->earliest;
    }
}

static bool merge_results(Input *first, const Arguments *arguments, const char *output,
                          GError **error)
{
    char *const *paths = arguments->operands;
    if (strcmp(output, "-") == 0)
        return error_set(error, "results are joined into a file; name one with -o");
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(JoinSource));
    g_array_set_clear_func(sources, clear_source);
    add_source(sources, true);
    Gatherer gatherer = {output, sources, INT64_MAX, 0, NULL};
    for (char *const *path = paths; *path; path++) {
        gatherer.path = *path;
        add_source(sources, false);
        if (!path_is_same_file(*path, output) &&
            !(path == paths
                  ? row_format_find(first)->read(first, gather_input_row, &gatherer, error)
                  : input_read_history(*path, gather_input_row, &gatherer, error)))
            return false;
    }
    if (settings_flag(arguments->settings, KEY_one_batch))
        give_one_time(&gatherer);
    return append_missing(&gatherer, error);
}

static bool merge_profiles(Input *first, const Arguments *arguments, const char *output,
                           GError **error)
{
    g_autoptr(Profile) profile = profile_new(PROFILE_LINES);
    return callgrind_may_replace(output, error) && callgrind_read(first, profile, error) &&
           callgrind_read_files(arguments->operands + 1, profile, error) &&
           profile_save(profile, output, error);
}

static ExitCode merge(const Arguments *arguments, GError **error)
{
    const char *output = settings_text(arguments->settings, KEY_output, NULL);
    if (!output) {
        error_set(error, "name the file to write with -o");
        return EXIT_ERROR;
    }
    g_autoptr(Input) first = input_open(arguments->operands[0], error);
    if (!first)
        return EXIT_ERROR;
    bool is_merged = row_format_find(first)->origin == ROWS_OF_BENCHCLI
                         ? merge_results(first, arguments, output, error)
                         : merge_profiles(first, arguments, output, error);
    return is_merged ? EXIT_DONE : EXIT_ERROR;
}

const Command command_merge = {
    .name = "merge",
    .summary = "add up profiles, or join result files",
    .usage = "-o OUT FILE...",
    .description = "Adds up profiles into one that callgrind_annotate and KCachegrind open. Given "
                   "result files, it appends to OUT the rows that OUT lacks, and gives the shards "
                   "of one night one time.",
    .options = {merge_options},
    .least_operands = 1,
    .run = merge,
};
