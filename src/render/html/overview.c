/* The page's table with a row for each benchmark. The script rewrites its numbers for another
 * count. */
#include "base/timestamp.h"
#include "render/html/page.h"

#include <math.h>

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

static double find_urgency(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->summary->worst, track->benchmark);
    if (track_is_retired(page->timeline, track))
        return -1;
    return last_point(track)->status != STATUS_OK ? HUGE_VAL
           : worst                                ? regression_percent(worst)
                                                  : 0;
}

static void write_state(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->summary->worst, track->benchmark);
    const BatchPoint *last = last_point(track);
    const TrendChange *setup = track_last_setup_change(track);
    fputs("<td class=state>", page->stream);
    if (worst) {
        fprintf(page->stream, "<span class=regression>%s ", page_regression_size(worst).text);
        page_write(page, "", metric_title(worst->change->series->metric),
                   *worst->track->phase ? " in " : "");
        page_write(page, "", worst->track->phase, "</span> ");
        page_write_machine(page, worst);
    }
    if (setup)
        fprintf(page->stream, "<small class=setup>the setup changed on %s</small> ",
                timestamp_format_day(point_date(change_end(track, setup))).text);
    if (point_date(last) <
        batch_order_date(timeline_batch(page->timeline, page->timeline->batches->len - 1)) -
            SECONDS_PER_DAY / 2)
        fprintf(page->stream, "<small>last run %s</small>",
                timestamp_format_day(point_date(last)).text);
}

static void write_row(const Page *page, const Track *track, const char *metric)
{
    LatestLevel level =
        trend_summary_latest_level(page->source->summary, track_find_series(track, metric));
    page_write(page, "<tr data-name=\"", track->benchmark, "\"><td class=name>");
    page_link_chart(page, track, NULL);
    if (last_point(track)->status != STATUS_OK)
        fprintf(page->stream, " <b class=regression>%s</b>",
                status_names[last_point(track)->status]);
    fprintf(page->stream,
            "<td class=number>%s<td class=number>%s<td class=number>%s<td class=number>%s",
            page_percent(level.since_last).text, page_percent(level.since_month).text,
            page_percent(level.since_best).text,
            level.latest != NO_NUMBER ? number_grouped(level.latest).text : "");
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
    page_write(page, "<th class=number>", metric_title(metric), "<th>state<tbody>\n");
    for (size_t i = 0; i < rows->len; i++)
        write_row(page, g_array_index(rows, Row, i).track, metric);
    fputs("</table></div>\n", page->stream);
    write_late_start(page);
    fputs("</section>\n", page->stream);
}
