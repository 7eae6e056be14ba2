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
    const Regression *worst = g_hash_table_lookup(page->source->story->worst, track->benchmark);
    if (track_is_retired(page->timeline, track))
        return -1;
    return last_point(track)->status != STATUS_OK ? HUGE_VAL
           : worst                                ? regression_percent(worst)
                                                  : 0;
}

static bool has_recent_setup_change(const Track *track)
{
    for (size_t i = track->changes->len;
         i-- > 0 && track_change(track, i)->end + MONTH_BATCHES >= track->points->len;)
        if (track_change(track, i)->verdict == VERDICT_SETUP)
            return true;
    return false;
}

static void write_state(const Page *page, const Track *track)
{
    const Regression *worst = g_hash_table_lookup(page->source->story->worst, track->benchmark);
    const BatchPoint *last = last_point(track);
    fputs("<td class=state>", page->stream);
    if (last->status != STATUS_OK)
        fprintf(page->stream, "<b class=regression>%s</b> ", status_names[last->status]);
    if (worst) {
        fprintf(page->stream, "<span class=regression>%s ",
                page_percent(regression_percent(worst)).text);
        page_write(page, "", metric_title(worst->change->series->metric),
                   *worst->track->phase ? " in " : "");
        page_write(page, "", worst->track->phase, "</span> ");
    }
    if (has_recent_setup_change(track))
        fputs("<small class=setup>the setup changed</small> ", page->stream);
    if (point_date(last) <
        batch_order_date(timeline_batch(page->timeline, page->timeline->batches->len - 1)) -
            SECONDS_PER_DAY / 2)
        fprintf(page->stream, "<small>last run %s</small>",
                timestamp_format_day(point_date(last)).text);
}

static void write_row(const Page *page, const Track *track, const char *metric)
{
    const Series *series = track_find_series(track, metric);
    int64_t latest = series ? series_value(series, track->points->len - 1) : NO_NUMBER;
    Standing standing = series ? series_standing(track, series) : NO_STANDING;
    page_write(page, "<tr data-name=\"", track->benchmark, "\"><td class=name>");
    page_link_chart(page, track, NULL);
    fprintf(page->stream,
            "<td class=number>%s<td class=number>%s<td class=number>%s<td class=number>%s",
            page_percent(standing.since_last).text, page_percent(standing.since_month).text,
            page_percent(standing.since_best).text,
            latest != NO_NUMBER ? number_grouped(latest).text : "");
    write_state(page, track);
    fputc('\n', page->stream);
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
    fprintf(page->stream,
            "<section id=overview><h2>Overview</h2>\n<div "
            "class=wide><table><thead><tr><th>benchmark<th class=number>since the last batch"
            "<th class=number>since %d batches ago<th class=number>since the best level",
            MONTH_BATCHES);
    page_write(page, "<th class=number>", metric_title(metric), "<th>state<tbody>\n");
    for (size_t i = 0; i < rows->len; i++)
        write_row(page, g_array_index(rows, Row, i).track, metric);
    fputs("</table></div></section>\n", page->stream);
}
