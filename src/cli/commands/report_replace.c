/* Decides whether a report may replace a file, or that file has a user's own work in it. */
#include "cli/commands/report_job.h"

#include "base/csv_field.h"
#include "base/file.h"
#include "base/secrets.h"
#include "cli/console.h"
#include "cli/own_pages.h"
#include "render/xlsx_check.h"
#include "store/history/layout.h"
#include "store/history/raw_row.h"

#include <stdlib.h>

static bool starts_as_page_or_table(Slice start)
{
    static FixedRegex table = {.pattern = "^time_utc,(?:.*,revision\\r?\\n|[^\\n]{65535})"};
    return starts_as_page(start) ||
           (regex_matches(&table, start, NULL) && !history_layout_recognises(start));
}

static size_t count_separators(Slice line)
{
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < line.length; i++) {
        is_quoted ^= line.start[i] == '"';
        count += !is_quoted && line.start[i] == ',';
    }
    return count;
}

/* Each row is a time, counts and a revision, and as wide as the header. A commit stands alone. */
static bool has_only_rows_of_counts(Input *input)
{
    static FixedRegex row = {
        .pattern =
            "^\\d+-\\d\\d-\\d\\d [-\\d:,]+,(?!\"?g[0-9a-f]{12}(?!(?:-dirty)?$))(?:\".*\"|[^,]*)$"};
    Slice line;
    size_t separator_count = input_next_line(input, &line) ? count_separators(line) : 0;
    while (input_next_line(input, &line))
        if (line.length > 0 &&
            (count_separators(line) != separator_count || !regex_matches(&row, line, NULL)))
            return false;
    return true;
}

static bool reject_edit(const ReportJob *job, size_t line, GError **error)
{
    return error_set_at(
        error, job->name, line,
        "the report has been edited, so it is left alone; choose another name, or remove it");
}

bool report_may_replace(const ReportJob *job, GError **error)
{
    if (path_is_same_file(job->name, job->history))
        return error_set(error,
                         "%s is a history, which a report never replaces; choose another name",
                         job->name);
    if (!g_file_test(job->name, G_FILE_TEST_IS_REGULAR) || xlsx_is_report(job->name))
        return true;
    if (!output_may_replace(job->name, starts_as_page_or_table, "a report as benchcli wrote it",
                            error))
        return false;
    g_autoptr(Input) input = input_open(job->name, error);
    if (!input)
        return false;
    if (starts_as_page(input_peek(input)) ? page_find_state(input) != PAGE_EDITED
                                          : has_only_rows_of_counts(input))
        return true;
    return reject_edit(job, input_line_number(input), error);
}

bool report_keep_doubtful_page(const ReportJob *job, GError **error)
{
    g_autofree char *path = realpath(job->name, NULL);
    g_autoptr(Input) input =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    if (!input || !starts_as_page(input_peek(input)) ||
        page_find_state(input) != PAGE_WITHOUT_CHECKSUM)
        return true;
    g_autofree char *text = NULL;
    size_t size = 0;
    g_autoptr(Output) copy =
        g_file_get_contents(path, &text, &size, error) ? output_open(path, error) : NULL;
    if (!copy)
        return false;
    fwrite(text, 1, size, output_stream(copy));
    g_autofree char *kept = output_commit_as_new(copy, path, ".old", error);
    if (!kept)
        return false;
    g_autofree char *message = g_strdup_printf(
        "%s had no checksum to show whether it was edited, so it is kept as %s", job->name, kept);
    console_message(message);
    return true;
}

static bool is_title_in_history(const ReportJob *job, const char *title)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->gate->former_names);
    for (void *former, *present; g_hash_table_iter_next(&each, &former, &present);) {
        g_autofree char *renamed = g_str_has_prefix(title, former)
                                       ? g_strconcat(present, title + strlen(former), NULL)
                                       : NULL;
        if (renamed && g_hash_table_contains(job->titles, renamed))
            return true;
    }
    return g_hash_table_contains(job->titles, title);
}

/* The first and last columns are the time and the revision. */
static bool check_header(const ReportJob *job, Slice header, GError **error)
{
    RawRow row;
    raw_row_init(&row);
    bool is_known = raw_row_take(&row, &header, ',') || reject_edit(job, 1, error);
    for (size_t i = 1; is_known && i + 1 < row.cells->len; i++) {
        g_autofree char *cell = raw_cell_text(raw_row_cell(&row, i));
        g_autofree char *title = secrets_mask(csv_field_unguard(cell));
        is_known = is_title_in_history(job, title) ||
                   error_set_at(error, job->name, 1,
                                "column %zu names no benchmark of %s, so the report may have been "
                                "edited, and is left alone; choose another name, or remove it",
                                i + 1, job->history);
    }
    raw_row_clear(&row);
    return is_known;
}

/* Gives a row's "TIME" and "TIME,REVISION", for g_free. False for the header. */
static bool split_row(Slice line, char **time, char **with_revision)
{
    static FixedRegex row = {.pattern = "^(\\d[^,]*)(?:,-?\\d*(?=,))*+,(.*?)\\r?$"};
    RegexMatch match;
    if (!regex_matches(&row, line, &match))
        return false;
    *time = slice_copy(match.groups[1]);
    *with_revision =
        g_strdup_printf("%s,%.*s", *time, (int)match.groups[2].length, match.groups[2].start);
    return true;
}

bool report_may_replace_table(const ReportJob *job, Slice table, GError **error)
{
    if (!g_file_test(job->name, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *time, *with_revision; table.length > 0;) {
        if (split_row(slice_take_until(&table, '\n'), &time, &with_revision)) {
            g_hash_table_add(known, time);
            g_hash_table_add(known, with_revision);
        }
    }
    g_autoptr(Input) input = input_open(job->name, error);
    Slice line;
    if (!input || !input_next_line(input, &line))
        return input != NULL;
    g_autofree char *header = slice_copy(line);
    bool is_of_history = false;
    while (input_next_line(input, &line)) {
        g_autofree char *time = NULL;
        g_autofree char *with_revision = NULL;
        if (!split_row(line, &time, &with_revision) || !g_hash_table_contains(known, time))
            continue;
        if (!g_hash_table_contains(known, with_revision))
            return reject_edit(job, input_line_number(input), error);
        is_of_history = true;
    }
    return !is_of_history || check_header(job, slice_of(header), error);
}
