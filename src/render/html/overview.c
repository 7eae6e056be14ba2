/* The page's table with a row for each benchmark. The script rewrites its numbers for another
 * count. */
#include "base/timestamp.h"
#include "render/html/hosts.h"
#include "render/html/page.h"

#include <inttypes.h>
#include <math.h>

/* Each has a column beside the chosen count's, if some benchmark has it. */
static const MetricId key_metrics[] = {METRIC_predicted_cycles, METRIC_instruction, METRIC_queries,
                                       METRIC_peak_memory, METRIC_time_us};

typedef struct {
    const Track *track;
    double urgency;
} Row;

static int compare_urgency(const void *left, const void *right)
{
    double a = ((const Row *)left)->urgency;
    double b = ((const Row *)right)->urgency;
    return (a < b) - (a > b);
}

static const BatchPoint *last_point(const Track *track)
{
    return track_point(track, track->points->len - 1);
}

/* Of const BatchPoint: the latest of each host, if it failed. */
static GPtrArray *list_failures(const Page *page, const Track *track)
{
    GPtrArray *failures = g_ptr_array_new();
    const GArray *gaps = page->source->summary->gaps;
    for (size_t i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        if (gap->track == track && gap->point->status != STATUS_OK)
            g_ptr_array_add(failures, (void *)gap->point);
    }
    return failures;
}

static double find_urgency(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->summary->worst, track->benchmark);
    if (track_is_retired(page->timeline, track))
        return -1;
    g_autoptr(GPtrArray) failures = list_failures(page, track);
    return failures->len > 0 ? HUGE_VAL : worst ? regression_percent(worst) : 0;
}

static bool has_several_lines(const Page *page, const Track *track)
{
    return track->series->len > 0 &&
           g_hash_table_contains(page->source->summary->setup_runs, track->series->pdata[0]);
}

/* The link's start, which opens the line that has that point. `metric` may be NULL. */
static void start_link(const Page *page, const Track *track, const char *metric,
                       const BatchPoint *point)
{
    page_write_parameter(page, "<a href=\"#chart=", track->benchmark);
    if (*track->phase)
        page_write_parameter(page, "&amp;phase=", track->phase);
    if (metric)
        page_write_parameter(page, "&amp;count=", metric);
    if (point)
        fprintf(page->stream, "&amp;line=%" PRId64, point->order.time);
    fputs("\">", page->stream);
}

/* Where hosts take turns, the name opens the line of one that failed or regressed. */
static void write_name(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->summary->worst, track->benchmark);
    g_autoptr(GPtrArray) failures = list_failures(page, track);
    bool has_lines = has_several_lines(page, track);
    fputs("<td class=name>", page->stream);
    start_link(page, track, NULL,
               failures->len > 0 && has_lines   ? failures->pdata[0]
               : worst && worst->has_own_series ? change_end(worst->track, worst->change)
                                                : NULL);
    page_write(page, "", track->benchmark, "</a>");
    for (size_t i = 0; i < failures->len; i++) {
        const BatchPoint *failure = failures->pdata[i];
        g_autofree char *host =
            has_lines || failure != last_point(track) ? host_name(failure) : g_strdup("");
        fprintf(page->stream, " <b class=regression>%s", status_names[failure->status]);
        page_write(page, *host ? " on " : "", host, "</b>");
    }
}

static bool has_metric(const Timeline *timeline, MetricId id)
{
    for (size_t i = 0; i < timeline->tracks->len; i++)
        if (track_find_series(timeline->tracks->pdata[i], metrics[id].name))
            return true;
    return false;
}

/* The script hides the column of whichever count is chosen. */
static void start_key_cell(const Page *page, const char *tag, const char *metric,
                           const char *chosen)
{
    fprintf(page->stream, "<%s class=\"number key\" data-count=%s data-title=\"%s\"%s>", tag,
            metric, metric_title(metric), strcmp(metric, chosen) == 0 ? " hidden" : "");
}

/* The latest value, and how far it is above its best level if that passes its limit. */
static void write_key_cell(const Page *page, const Track *track, const char *metric,
                           const char *chosen)
{
    const Series *series = track_find_series(track, metric);
    LatestLevel level = trend_summary_latest_level(page->source->summary, series);
    start_key_cell(page, "td", metric, chosen);
    if (level.latest == NO_NUMBER)
        return;
    start_link(page, track, metric, NULL);
    fprintf(page->stream, "%s</a>", number_grouped(level.latest).text);
    if (series->limit.enabled && level.since_best > series->limit.percent)
        fprintf(page->stream, " <small>%s</small>", page_percent(level.since_best).text);
}

static void write_state(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->summary->worst, track->benchmark);
    const BatchPoint *last = last_point(track);
    const TrendChange *setup = track_last_setup_change(track);
    g_autofree char *host = host_name(last);
    fputs("<td class=state>", page->stream);
    if (worst) {
        start_link(page, worst->track, worst->change->series->metric,
                   change_end(worst->track, worst->change));
        fprintf(page->stream, "<span class=regression>%s ", page_regression_size(worst).text);
        page_write(page, "", metric_title(worst->change->series->metric),
                   *worst->track->phase ? " in " : "");
        page_write(page, "", worst->track->phase, "</span></a> ");
        page_write_machine(page, worst);
    }
    if (has_several_lines(page, track) && last->status == STATUS_OK && *host)
        page_write(page, "<small class=host>figures of ", host, "</small> ");
    if (setup)
        fprintf(page->stream, "<small class=setup>the setup changed on %s</small> ",
                timestamp_format_day(point_date(change_end(track, setup))).text);
    if (point_date(last) <
        batch_order_date(timeline_batch(page->timeline, page->timeline->batches->len - 1)) -
            SECONDS_PER_DAY / 2)
        fprintf(page->stream, "<small>last run %s</small>",
                timestamp_format_day(point_date(last)).text);
}

static void write_row(const Page *page, const Track *track, const char *metric,
                      const GPtrArray *keys)
{
    LatestLevel level =
        trend_summary_latest_level(page->source->summary, track_find_series(track, metric));
    page_write(page, "<tr data-name=\"", track->benchmark, "\">");
    write_name(page, track);
    fprintf(page->stream,
            "<td class=number>%s<td class=number>%s<td class=number>%s<td class=number>%s",
            page_percent(level.since_last).text, page_percent(level.since_month).text,
            page_percent(level.since_best).text,
            level.latest != NO_NUMBER ? number_grouped(level.latest).text : "");
    for (size_t i = 0; i < keys->len; i++)
        write_key_cell(page, track, keys->pdata[i], metric);
    write_state(page, track);
    fputc('\n', page->stream);
}

/* NULL if no benchmark has the metric. */
static const BatchPoint *find_first_with(const Timeline *timeline, MetricId id)
{
    const BatchPoint *first = NULL;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const Series *series = track_find_series(track, metrics[id].name);
        size_t point = 0;
        while (series && series_value(series, point) == NO_NUMBER)
            point++;
        if (series &&
            (!first || batch_order_compare(track_point(track, point)->order, first->order) < 0))
            first = track_point(track, point);
    }
    return first;
}

/* The changes of a count that came later say nothing of the time before it. */
static void write_late_start(const Page *page)
{
    const BatchPoint *cycles = find_first_with(page->timeline, METRIC_predicted_cycles);
    const BatchPoint *counts = find_first_with(page->timeline, METRIC_instruction);
    if (cycles && counts && batch_order_compare(counts->order, cycles->order) < 0)
        fprintf(page->stream,
                "<p class=faint>Predicted cycles go back to %s, and <a "
                "href=\"#overview=instruction\">instructions</a> to %s.</p>\n",
                timestamp_format_day(point_date(cycles)).text,
                timestamp_format_day(point_date(counts)).text);
}

/* Returns the names of their counts. */
static GPtrArray *write_key_headings(const Page *page, const char *chosen)
{
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(key_metrics); i++) {
        const char *name = metrics[key_metrics[i]].name;
        if (!has_metric(page->timeline, key_metrics[i]))
            continue;
        g_ptr_array_add(keys, (void *)name);
        start_key_cell(page, "th", name, chosen);
        fprintf(page->stream, "<a href=\"#overview=%s\">%s</a>", name, metric_title(name));
    }
    return keys;
}

void page_write_overview(const Page *page)
{
    g_autoptr(GPtrArray) names = timeline_metrics(page->timeline);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    const char *metric = names->len > 0 ? names->pdata[0] : "";
    for (size_t i = 0; i < page->timeline->tracks->len; i++) {
        const Track *track = page->timeline->tracks->pdata[i];
        if (timeline_starts_benchmark(page->timeline, i))
            g_array_append_vals(rows, &(Row){track, find_urgency(page, track)}, 1);
    }
    g_array_sort(rows, compare_urgency);
    fputs("<section id=overview><h2>Overview</h2>\n<div "
          "class=wide><table><thead><tr><th>benchmark<th class=number>since the last batch",
          page->stream);
    if (page->timeline->batches->len > MONTH_BATCHES)
        fprintf(page->stream, "<th class=number>since %d batches ago", MONTH_BATCHES);
    else
        fputs("<th class=number>since the first batch", page->stream);
    fputs("<th class=number>since the best level", page->stream);
    page_write(page, "<th class=number>", metric_title(metric), "");
    g_autoptr(GPtrArray) keys = write_key_headings(page, metric);
    fputs("<th class=state>state<tbody>\n", page->stream);
    for (size_t i = 0; i < rows->len; i++)
        write_row(page, g_array_index(rows, Row, i).track, metric, keys);
    fputs("</table></div>\n", page->stream);
    write_late_start(page);
    fputs("</section>\n", page->stream);
}
