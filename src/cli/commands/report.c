#include "analysis/trend/clock_steps.h"
#include "analysis/trend/sheet_tables.h"
#include "analysis/trend/shown_metrics.h"
#include "analysis/trend/summary_builder.h"
#include "cli/commands/report_job.h"
#include "cli/load_timeline.h"
#include "model/rows/revision.h"
#include "render/render.h"
#include "run/git/commits.h"
#include "run/git/git.h"
#include "store/row_formats.h"

static const Option report_options[] = {
    {KEY_output, 'o', "FILE", "the report to write, ending in .html, .xlsx or .csv"},
    {KEY_metric, 0, "NAME",
     "the count or counter of a .csv (default predicted_cycles if every batch has it, or else "
     "instruction); in the other formats, one more to show"},
    {KEY_phases, 0, NULL, "give phases columns of their own in a .csv or .xlsx"},
    {KEY_bisected, 0, "FILE",
     "name the commits and slowdowns that bisect -o saved in this history"},
    {KEY_title, 0, "TEXT", "the page's title (default: after the project)"},
    {KEY_commit_url, 0, "URL",
     "link commits to this address and their id (default: from the remote origin)"},
    {0},
};

static bool write_csv(const ReportJob *job, GError **error)
{
    const char *metric = job->metric ? job->metric : timeline_sole_metric(job->timeline);
    g_autoptr(SparseTable) table =
        sheet_of_metric(job->timeline, metric, settings_flag(job->gate->settings, KEY_phases));
    if (!table)
        return error_set(error, "no whole run in %s has %s; choose with --metric, or add --phases",
                         job->history, metric);
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    render_csv_sparse(memory, table);
    fclose(memory);
    if (!report_may_replace_table(job, (Slice){text, size}, error))
        return false;
    fwrite(text, 1, size, output_stream(job->output));
    return true;
}

static bool survey_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    ReportJob *job = context;
    if (!regex_filter_keeps(job->gate->filter, row->benchmark))
        return true;
    job->row_count++;
    Slice packed = slice_of(row->counters);
    int64_t value = 0;
    for (char *name = NULL; counters_take(&packed, &name, &value); g_free(name))
        counters_add(job->counters, name, 0);
    return true;
}

static bool note_title(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    g_hash_table_add(((ReportJob *)context)->titles, result_title(row->benchmark, row->phase));
    return true;
}

typedef struct {
    const char *extension;
    ReportWriter *write; /* NULL for a workbook, whose writer must be looked for */
    bool needs_changes, needs_rows;
    ResultSink *survey; /* gets each row first; may be NULL */
} ReportFormat;

static const ReportFormat formats[] = {
    {".html", report_write_html, true, false, NULL},
    {".htm", report_write_html, true, false, NULL},
    {".csv", write_csv, false, false, note_title},
    {".xlsx", NULL, true, true, survey_row},
};

static const ReportFormat *find_format(const ReportJob *job, GError **error)
{
    const char *extension = job->name ? strrchr(job->name, '.') : NULL;
    const ReportFormat *format = NULL;
    for (size_t i = 0; extension && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(extension, formats[i].extension) == 0)
            format = &formats[i];
    if (!format)
        error_set(error, "name the report with -o FILE, ending in .html, .xlsx or .csv");
    else if (format->needs_rows && !g_file_test(job->history, G_FILE_TEST_IS_REGULAR))
        error_set(error, "%s is not a file, and a workbook needs its history as one", job->history);
    else
        return format;
    return NULL;
}

/* The headline metrics, the times of native runs, and those that the user names. */
static char **list_metrics(const ReportJob *job, const ReportFormat *format)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (job->metric)
        g_strv_builder_add(names, job->metric);
    for (MetricId id = 0; format->needs_changes && id < METRIC_COUNT; id++)
        if (metrics[id].limit.enabled ||
            (metrics[id].kind == METRIC_KIND_OBSERVED && id != METRIC_calls))
            g_strv_builder_add(names, metrics[id].name);
    return g_strv_builder_end(names);
}

static bool check_metric(const ReportJob *job, GError **error)
{
    const Setting *setting = settings_find(job->gate->settings, KEY_metric);
    for (size_t i = 0; setting && i < job->timeline->tracks->len; i++)
        if (track_find_series(job->timeline->tracks->pdata[i], job->metric))
            return true;
    if (setting)
        return setting_reject(setting, error, "is not a count or counter that %s has",
                              job->history);
    return true;
}

/* NULL if the latest batches have none. */
static char *find_latest_commit(const Timeline *timeline)
{
    const BatchPoint *latest = NULL;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const BatchPoint *last = track_point(track, track->points->len - 1);
        if (revision_is_commit(last->revision) &&
            (!latest || batch_order_compare(last->order, latest->order) > 0))
            latest = last;
    }
    return latest ? g_strndup(revision_for_people(latest->revision), REVISION_DIGITS) : NULL;
}

/* The work tree around the history, or else around the working folder, that has the commit. */
static char *find_repository(const char *history, const char *id)
{
    g_autofree char *folder = g_path_get_dirname(history);
    for (const char *const *place = NAMES(folder, "."); *place; place++) {
        g_autoptr(Commit) commit = commit_find(*place, id, NULL);
        if (commit)
            return git_ask(*place, NAMES("rev-parse", "--show-toplevel"), NULL);
    }
    return NULL;
}

static bool write_report(ReportJob job, const ReportFormat *format, GError **error)
{
    g_autoptr(Counters) counters = counters_new();
    job.counters = counters;
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    job.titles = titles;
    g_auto(GStrv) names = list_metrics(&job, format);
    TimelineRequest request = {job.history, (const char *const *)names, format->survey, &job};
    g_autoptr(Timeline) timeline = timeline_load(&request, job.gate, error);
    job.timeline = timeline;
    if (!timeline || !check_metric(&job, error))
        return false;
    g_autoptr(Results) timed = results_new();
    request = (TimelineRequest){settings_text(job.gate->settings, KEY_bisected, NULL),
                                request.metrics, clock_steps_collect, timed};
    g_autoptr(Timeline) bisected = request.path ? timeline_read(&request, job.gate, error) : NULL;
    if (request.path && !bisected)
        return false;
    g_autofree char *latest = format->needs_changes ? find_latest_commit(timeline) : NULL;
    g_autofree char *repository = latest ? find_repository(job.history, latest) : NULL;
    g_autoptr(GHashTable) places = repository ? commits_count_back(repository, latest) : NULL;
    if (format->needs_changes) {
        timeline_analyse(timeline, job.gate, job.history, WHOLE_HISTORY, SIZE_MAX,
                         (Bisected){bisected, timed, places});
        timeline_drop_zero_metrics(timeline, job.metric);
    }
    g_autoptr(TrendSummary) summary =
        format->needs_changes ? trend_summary_new(timeline, bisected, places, job.gate->commits)
                              : NULL;
    job.summary = summary;
    job.repository = repository;
    g_autoptr(Output) output = job.output = output_open(job.name, error);
    return output && format->write(&job, error) && report_keep_doubtful_page(&job, error) &&
           output_commit(output, error);
}

static ExitCode report(const Arguments *arguments, GError **error)
{
    const char *metric = settings_text(arguments->settings, KEY_metric, NULL);
    MetricId id = metric ? metric_find(metric) : METRIC_COUNT;
    ReportJob job = {.history = arguments->operands[0],
                     .name = settings_text(arguments->settings, KEY_output, NULL),
                     .metric = id < METRIC_COUNT ? metrics[id].name : metric};
    const ReportFormat *found = find_format(&job, error);
    if (!found)
        return EXIT_ERROR;
    ReportFormat format = *found;
    if (!format.write)
        format.write = report_find_xlsx_writer(arguments->words, error);
    if (!format.write || !report_may_replace(&job, error))
        return EXIT_ERROR;
    g_autoptr(Gate) gate = gate_new_with_suite(arguments->settings, job.history, error);
    job.gate = gate;
    return gate && write_report(job, &format, error) ? EXIT_DONE : EXIT_ERROR;
}

const Command command_report = {
    .name = "report",
    .summary = "write a history as a page of charts or a spreadsheet",
    .usage = "[OPTION]... HISTORY -o FILE",
    .description = "Writes one HTML page with the regressions, their commits and lines, and "
                   "charts; an Excel workbook; or a CSV table "
                   "of one metric with batches down and benchmarks across.",
    .options = {report_options, limit_options, suite_options},
    .least_operands = 1,
    .most_operands = 1,
    .run = report,
};
