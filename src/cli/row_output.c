#include "cli/row_output.h"

#include "analysis/results/run_summary.h"
#include "base/regex.h"
#include "base/timestamp.h"
#include "cli/console.h"
#include "store/history/writer.h"
#include "store/kept_profiles.h"

#include <unistd.h>

const Option recorder_options[] = {
    {"output", 'o', "FILE", "append the rows to this CSV history"},
    {"name", 0, "NAME", "the benchmark's name"},
    {"label", 0, "TEXT", "a label for these rows, to pick them by later"},
    {"revision", 0, "TEXT", "the revision to record, in place of the git commit"},
    {0},
};

struct Recorder {
    HistoryWriter *history;
    Renderer *render; /* NULL to print nothing */
    const char *path; /* of the history, or "-" */
    int64_t time;
    Results *rows;
};

static bool check_extension(const char *path, GError **error)
{
    static FixedRegex other_kind = {.pattern = "(?i)\\.(?:json|html?|xlsx?|ods|md|gz)\\z"};
    return !regex_matches(&other_kind, slice_of(path), NULL) ||
           error_set(error,
                     "-o appends plain CSV, which %s would not be taken for; redirect --format "
                     "json, or see benchcli report",
                     path);
}

Recorder *recorder_open(const Settings *settings, GError **error)
{
    g_autoptr(Recorder) recorder = g_new0(Recorder, 1);
    const char *path = settings_text(settings, "output", "-");
    bool on_terminal = isatty(STDOUT_FILENO);
    recorder->path = path;
    recorder->rows = results_new();
    recorder->time = timestamp_now();
    recorder->render = console_renderer(settings, on_terminal ? render_text : render_csv, error);
    if (!recorder->render)
        return NULL;
    if (strcmp(path, "-") != 0) {
        if (!check_extension(path, error) ||
            !(recorder->history = history_writer_open(path, error)))
            return NULL;
        recorder->time = history_writer_time(recorder->history);
        /* Cron mails whatever is printed. */
        if (!on_terminal && !settings_find(settings, "format"))
            recorder->render = NULL;
    }
    return g_steal_pointer(&recorder);
}

void recorder_free(Recorder *recorder)
{
    if (!recorder)
        return;
    history_writer_free(recorder->history);
    g_ptr_array_unref(recorder->rows);
    g_free(recorder);
}

static void print_csv(FILE *stream, const Results *rows, bool with_header)
{
    g_autoptr(Table) table = results_table(rows);
    console_progress("");
    if (with_header)
        render_csv_header(stream, table);
    render_csv_rows(stream, table);
}

static bool save(Recorder *recorder, const Results *rows, GError **error)
{
    bool saved = history_writer_append(recorder->history, rows, error);
    g_autofree char *notice = history_writer_take_notice(recorder->history);
    if (notice)
        console_message(notice);
    if (!saved && !recorder->render) {
        console_message("these rows could not be saved:");
        print_csv(stderr, rows, true);
    }
    return saved;
}

int64_t recorder_time(const Recorder *recorder)
{
    return recorder->time;
}

bool recorder_add(Recorder *recorder, const Results *rows, GError **error)
{
    if (rows->len == 0)
        return true;
    g_autoptr(Results) stamped = g_ptr_array_new();
    for (size_t i = 0; i < rows->len; i++) {
        Result row = *(const Result *)rows->pdata[i];
        g_autofree char *profile =
            *row.profile ? kept_profile_name(recorder->path, row.profile) : NULL;
        row.time_utc = recorder->time;
        row.profile = profile ? profile : "";
        g_ptr_array_add(stamped, result_copy(&row));
    }
    bool saved = !recorder->history || save(recorder, stamped, error);
    if (recorder->render == render_csv)
        print_csv(stdout, stamped, recorder->rows->len == 0);
    g_ptr_array_extend(recorder->rows, stamped, NULL, NULL);
    return saved && console_flush(error);
}

const Results *recorder_rows(const Recorder *recorder)
{
    return recorder->rows;
}

ExitCode recorder_finish(Recorder *recorder, Report *comparison, ExitCode verdict)
{
    if (recorder->render == render_csv && recorder->rows->len == 0 && verdict == EXIT_DONE)
        print_csv(stdout, recorder->rows, true);
    if (recorder->render && recorder->render != render_csv) {
        g_autoptr(Report) report = report_new();
        overview_report(recorder->rows, report);
        if (comparison)
            report_take(report, comparison);
        console_print(recorder->render, report);
    } else if (comparison && recorder->render) {
        render_text(stderr, comparison, (RenderStyle){0});
    } else if (comparison && verdict != EXIT_DONE) {
        console_print(render_text, comparison);
    }
    for (size_t i = 0; i < recorder->rows->len; i++)
        if (((const Result *)recorder->rows->pdata[i])->status != STATUS_OK)
            return EXIT_BENCHMARK_FAILED;
    return verdict;
}
