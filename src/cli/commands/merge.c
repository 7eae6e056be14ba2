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
    {KEY_one_batch, 0, NULL, "make one batch of all the rows, whatever their times and revisions"},
    {0},
};

typedef struct {
    Merge *merge;
    const char *path; /* of the file that is being read */
    const char *output;
} Reader;

static bool add_row(const Result *found, void *context, GError **error)
{
    const Reader *reader = context;
    if (found->time_utc == NO_NUMBER)
        return error_set(error, "the rows have no column time_utc; use the original file");
    g_autofree char *path =
        *found->profile ? kept_profile_path(reader->path, found->profile) : NULL;
    g_autofree char *name = path ? kept_profile_name(reader->output, path) : NULL;
    Result row = *found;
    row.profile = name ? name : "";
    merge_add_row(reader->merge, &row);
    return true;
}

static bool append_missing(Merge *merge, const char *output, GError **error)
{
    g_autoptr(HistoryWriter) writer = history_writer_open(output, error);
    g_autoptr(Results) none = results_new();
    /* Appending nothing sets a torn last row aside, which the reader would refuse. */
    if (!writer || !history_writer_hold(writer, error) ||
        !history_writer_append(writer, none, error))
        return false;
    g_autofree char *notice = history_writer_take_notice(writer);
    if (notice)
        console_message(notice);
    if (!input_read_history(output, merge_add_history_row, merge, error))
        return false;
    size_t edited_count = 0;
    g_autoptr(Results) rows = merge_finish(merge, &edited_count, error);
    if (!rows)
        return false;
    if (edited_count > 0) {
        g_autofree char *message =
            g_strdup_printf("%s already has %zu of the rows, with another label, revision or cell "
                            "of your own; it keeps its own values",
                            output, edited_count);
        console_message(message);
    }
    return history_writer_append(writer, rows, error);
}

static bool merge_results(Input *first, const Arguments *arguments, const char *output,
                          GError **error)
{
    char *const *paths = arguments->operands;
    if (strcmp(output, "-") == 0)
        return error_set(error, "results are joined into a file; name one with -o");
    g_autoptr(Merge) merge = merge_new();
    for (char *const *path = paths; *path; path++) {
        if (path_is_same_file(*path, output))
            continue;
        Reader reader = {merge, *path, output};
        merge_start_file(merge, *path);
        bool is_read = path == paths ? row_format_find(first)->read(first, add_row, &reader, error)
                                     : input_read_history(*path, add_row, &reader, error);
        if (!is_read)
            return false;
    }
    merge_join_shards(merge, settings_flag(arguments->settings, KEY_one_batch));
    return append_missing(merge, output, error);
}

static bool merge_profiles(Input *first, char *const *others, const char *output, GError **error)
{
    g_autoptr(Profile) profile = profile_new(PROFILE_ALL);
    return callgrind_may_replace(output, error) && callgrind_read(first, profile, error) &&
           callgrind_read_files(others, profile, error) && profile_save(profile, output, error);
}

static ExitCode merge(const Arguments *arguments, GError **error)
{
    const char *output = settings_text(arguments->settings, KEY_output, NULL);
    if (!output) {
        error_set(error, "name the file to write with -o");
        return EXIT_ERROR;
    }
    g_auto(GStrv) paths = callgrind_drop_thread_bases(arguments->operands);
    g_autoptr(Input) first = input_open(paths[0], error);
    if (!first)
        return EXIT_ERROR;
    bool is_merged = row_format_find(first)->origin == ROWS_OF_BENCHCLI
                         ? merge_results(first, arguments, output, error)
                         : merge_profiles(first, paths + 1, output, error);
    return is_merged ? EXIT_DONE : EXIT_ERROR;
}

const Command command_merge = {
    .name = "merge",
    .summary = "add up profiles, or join result files",
    .usage = "-o OUT FILE...",
    .description = "Adds up profiles into one that callgrind_annotate and KCachegrind open. Given "
                   "result files, it appends to OUT the rows that OUT lacks, and makes one batch "
                   "of the shards of one run.",
    .options = {merge_options},
    .least_operands = 1,
    .run = merge,
};
