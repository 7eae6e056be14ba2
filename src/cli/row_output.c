#include "cli/row_output.h"

#include "analysis/results/run_summary.h"
#include "base/regex.h"
#include "base/timestamp.h"
#include "cli/console.h"
#include "store/history/writer.h"
#include "store/kept_profiles.h"

#include <unistd.h>

const Option row_output_options[] = {
    {KEY_output, 'o', "FILE", "append the rows to this CSV history"},
    {KEY_name, 0, "NAME", "the benchmark's name"},
    {KEY_label, 0, "TEXT",
     "a label for these rows, by which --before, --after and --since can pick them"},
    {KEY_host, 0, "NAME", "the host to record, for machines that take turns at one series"},
    {KEY_revision, 0, "TEXT", "the revision to record, in place of the git commit"},
    {0},
};

struct RowOutput {
    HistoryWriter *history;
    Renderer *render; /* NULL to print nothing */
    char *file;
    int64_t time;
    Results *rows;
    Result *commit; /* holds the columns that describe it; or NULL */
};

static bool check_extension(const char *path, GError **error)
{
    static FixedRegex other_kind = {.pattern = "(?i)\\.(?:json|html?|xlsx?|ods|md|gz)\\z"};
    if (regex_matches(&other_kind, slice_of(path), NULL))
        return error_set(error,
                         "-o appends plain CSV, which %s would not be taken for; redirect --format "
                         "json, or see benchcli report",
                         path);
    return true;
}

static char *find_redirection(void)
{
    g_autofree char *target = g_file_read_link("/proc/self/fd/1", NULL);
    return g_strdup(target && g_file_test(target, G_FILE_TEST_IS_REGULAR) ? target : "-");
}

RowOutput *row_output_open(const Settings *settings, GError **error)
{
    g_autoptr(RowOutput) output = g_new0(RowOutput, 1);
    const char *path = settings_text(settings, KEY_output, "-");
    bool on_terminal = isatty(STDOUT_FILENO);
    output->file = strcmp(path, "-") == 0 ? find_redirection() : g_strdup(path);
    output->rows = results_new();
    output->time = timestamp_now();
    output->render = console_renderer(settings, on_terminal ? render_text : render_csv, error);
    if (!output->render)
        return NULL;
    if (strcmp(path, "-") != 0) {
        if (!check_extension(path, error))
            return NULL;
        output->history = history_writer_open(path, error);
        if (!output->history)
            return NULL;
        output->time = history_writer_time(output->history);
        /* Cron mails whatever is printed. */
        if (!on_terminal && !settings_find(settings, KEY_format))
            output->render = NULL;
    }
    return g_steal_pointer(&output);
}

void row_output_free(RowOutput *output)
{
    if (!output)
        return;
    history_writer_free(output->history);
    g_ptr_array_unref(output->rows);
    g_free(output->file);
    g_free(output->commit);
    g_free(output);
}

static void print_csv(FILE *stream, const Results *rows, bool with_header)
{
    g_autoptr(Table) table = results_table(rows);
    console_progress("");
    if (with_header)
        render_csv_header(stream, table);
    render_csv_rows(stream, table);
}

static bool save(RowOutput *output, const Results *rows, GError **error)
{
    bool saved = history_writer_append(output->history, rows, error);
    g_autofree char *notice = history_writer_take_notice(output->history);
    if (notice)
        console_message(notice);
    if (!saved) {
        console_message("these rows could not be saved:");
        print_csv(stderr, rows, true);
    }
    return saved;
}

const char *row_output_file(const RowOutput *output)
{
    return output->file;
}

int64_t row_output_time(const RowOutput *output)
{
    return output->time;
}

bool row_output_is_saved(const RowOutput *output)
{
    return output->history || output->render == render_csv || output->render == render_json;
}

void row_output_set_commit(RowOutput *output, const Result *columns)
{
    g_free(output->commit);
    output->commit = result_copy(columns);
}

static void add_commit(Result *row, const Result *commit)
{
    row->position = commit->position;
    if (*row->phase || strcmp(row->revision, commit->revision) != 0)
        return;
    row->subject = commit->subject;
    row->author = commit->author;
}

bool row_output_add(RowOutput *output, const Results *rows, GError **error)
{
    if (rows->len == 0)
        return true;
    g_autoptr(Results) stamped = g_ptr_array_new();
    for (size_t i = 0; i < rows->len; i++) {
        Result row = *(const Result *)rows->pdata[i];
        g_autofree char *profile =
            *row.profile ? kept_profile_name(output->file, row.profile) : NULL;
        row.time_utc = output->time;
        row.profile = profile ? profile : "";
        if (output->commit)
            add_commit(&row, output->commit);
        g_ptr_array_add(stamped, result_copy(&row));
    }
    bool saved = !output->history || save(output, stamped, error);
    if (output->render == render_csv)
        print_csv(stdout, stamped, output->rows->len == 0);
    g_ptr_array_extend(output->rows, stamped, NULL, NULL);
    return saved && console_flush(error);
}

const Results *row_output_rows(const RowOutput *output)
{
    return output->rows;
}

ExitCode row_output_finish(RowOutput *output, Report *comparison, ExitCode verdict)
{
    if (output->render == render_csv && output->rows->len == 0 && verdict == EXIT_DONE)
        print_csv(stdout, output->rows, true);
    bool shows_view = output->render == render_text || output->render == render_markdown;
    if (comparison && shows_view) {
        console_print(output->render, comparison);
    } else if (output->render && output->render != render_csv) {
        g_autoptr(Report) report = report_new();
        run_summary_report(output->rows, report);
        if (comparison)
            report_take(report, comparison);
        console_print(output->render, report);
    } else if (comparison && output->render) {
        render_text(stderr, comparison, (RenderStyle){0});
    } else if (comparison && verdict != EXIT_DONE) {
        console_print(render_text, comparison);
    }
    for (size_t i = 0; (comparison || verdict != EXIT_ERROR) && i < output->rows->len; i++)
        if (((const Result *)output->rows->pdata[i])->status != STATUS_OK)
            return EXIT_BENCHMARK_FAILED;
    return verdict;
}
