#include "render/html/html.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "render/html/chart.h"
#include "render/html/page_assets.h"

#include <math.h>

enum { MOST_LATEST_CHANGES = 15, MOST_TRACK_CHANGES = 30 };

typedef struct {
    FILE *stream;
    const Timeline *timeline;
    StringPool *captions;
} Page;

/* A change, and the number of its benchmark's section. */
typedef struct {
    const Track *track;
    const TrendChange *change;
    size_t section;
} Entry;

static const Track *track_at(const Page *page, size_t index)
{
    return page->timeline->tracks->pdata[index];
}

static bool starts_section(const Page *page, size_t index)
{
    return index == 0 || track_at(page, index)->benchmark != track_at(page, index - 1)->benchmark;
}

static void write_between(FILE *stream, const char *start, const char *text, const char *end)
{
    fputs(start, stream);
    text_write_markup(stream, text);
    fputs(end, stream);
}

static void write_percent(FILE *stream, const char *class, double percent)
{
    if (isfinite(percent))
        fprintf(stream, "<span class=%s>%+.2f%%</span>", class, percent);
}

static const char *metric_title(const char *name)
{
    MetricId id = metric_find(name);
    return id < METRIC_COUNT ? metrics[id].title : name;
}

static void write_head(const Page *page, const char *title)
{
    FILE *stream = page->stream;
    fputs("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          stream);
    write_between(stream, "<title>", title, " - benchcli</title>\n");
    fprintf(stream, "<style>\n%s</style>\n", page_style);
    write_between(stream, "<h1>", title, "</h1>\n");
    size_t count = page->timeline->batches->len;
    fprintf(
        stream,
        "<p class=faint>%s batch%s from %s to %s UTC. Changes are since the batch before, and "
        "benchmarks that just failed or regressed come first. <a href=#steps>Latest steps</a></p>\n"
        "<input id=filter type=search placeholder=\"Filter by name\" aria-label=Filter hidden>\n",
        number_grouped((int64_t)count).text, count == 1 ? "" : "es",
        timestamp_format_day(batch_order_date(timeline_batch(page->timeline, 0))).text,
        timestamp_format(batch_order_date(timeline_batch(page->timeline, count - 1))).text);
}

static const char *latest_class(const Track *track, const Series *series)
{
    for (size_t i = track->changes->len;
         i-- > 0 && track_change(track, i)->end + 1 == track->points->len;)
        if (track_change(track, i)->series == series)
            return verdict_names[track_change(track, i)->verdict];
    return "faint";
}

static void write_latest(FILE *stream, const Track *track, const Series *series)
{
    int64_t value = series_value(series, track->points->len - 1);
    if (value == NO_NUMBER)
        return;
    fprintf(stream, "%s ", number_grouped(value).text);
    if (series_last_change(series) != 0)
        write_percent(stream, latest_class(track, series), series_last_change(series));
}

static void write_overview_row(const Page *page, size_t index, const GPtrArray *names)
{
    FILE *stream = page->stream;
    const Track *track = track_at(page, index);
    const BatchPoint *last = track_point(track, track->points->len - 1);
    write_between(stream, "<tr data-name=\"", track->benchmark, "\"><td class=name>");
    fprintf(stream, "<a href=#b%zu>", index);
    write_between(stream, "", track->benchmark, "</a>");
    if (last->status != STATUS_OK)
        fprintf(stream, " <b class=regression>%s</b>", status_names[last->status]);
    if (point_date(last) <
        batch_order_date(timeline_batch(page->timeline, page->timeline->batches->len - 1)) -
            SECONDS_PER_DAY / 2)
        fprintf(stream, "<br><small>last run %s</small>",
                timestamp_format_day(point_date(last)).text);
    for (size_t i = 0; i < names->len; i++) {
        const Series *series = track_find_series(track, names->pdata[i]);
        fputs("<td class=number>", stream);
        if (series) {
            write_latest(stream, track, series);
            chart_write_sparkline(stream, track, series);
        }
    }
    fputc('\n', stream);
}

static bool has_just_failed_or_regressed(const Track *track)
{
    size_t last = track->points->len - 1;
    bool has_regressed = false;
    for (size_t i = track->changes->len; i-- > 0 && track_change(track, i)->end == last;)
        has_regressed |= track_change(track, i)->verdict == VERDICT_REGRESSION;
    return has_regressed || track_point(track, last)->status != STATUS_OK;
}

static void write_overview(const Page *page)
{
    g_autoptr(GPtrArray) names = timeline_metrics(page->timeline);
    fputs("<h2>Overview</h2>\n<div class=wide><table id=overview><tr><th>benchmark", page->stream);
    for (size_t i = 0; i < names->len; i++)
        write_between(page->stream, "<th class=number>", metric_title(names->pdata[i]), "");
    for (int is_urgent = 1; is_urgent >= 0; is_urgent--)
        for (size_t i = 0; i < page->timeline->tracks->len; i++)
            if (starts_section(page, i) &&
                has_just_failed_or_regressed(track_at(page, i)) == is_urgent)
                write_overview_row(page, i, names);
    fputs("</table></div>\n", page->stream);
}

static void write_change_row(FILE *stream, const Entry *entry, bool names_track)
{
    const TrendChange *change = entry->change;
    const BatchPoint *before = track_point(entry->track, change->start);
    const BatchPoint *after = track_point(entry->track, change->end);
    write_between(stream, "<tr data-name=\"", entry->track->benchmark, "\">");
    fprintf(stream, "<td class=day>%s", timestamp_format_day(point_date(after)).text);
    if (names_track) {
        g_autofree char *title = result_title(entry->track->benchmark, entry->track->phase);
        fprintf(stream, "<td class=name><a href=#b%zu>", entry->section);
        write_between(stream, "", title, "</a>");
    }
    write_between(stream, "<td>", metric_title(change->series->metric), "");
    if (trend_change_is_drift(change))
        fprintf(stream, " <small>drift since %s</small>",
                timestamp_format_day(point_date(before)).text);
    fprintf(stream, "<td class=number>%s &rarr; %s<td class=number>",
            number_grouped(change->before).text, number_grouped(change->after).text);
    write_percent(stream, verdict_names[change->verdict],
                  number_percent_change(change->before, change->after));
    write_between(stream, "<td>", before->revision,
                  *before->revision || *after->revision ? " &rarr; " : "");
    text_write_markup(stream, after->revision);
    g_autofree char *cause = trend_change_describe_cause(change);
    write_between(stream, "<td class=name>", cause, "");
    if (change->verdict != VERDICT_SETUP && *change->note)
        write_between(stream, " <small>", change->note, "</small>");
    fputc('\n', stream);
}

static int compare_latest_first(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    return number_compare(&change_end(b->track, b->change)->order.place,
                          &change_end(a->track, a->change)->order.place);
}

static void write_changes(FILE *stream, GArray *entries, size_t most, bool names_tracks)
{
    g_array_sort(entries, compare_latest_first);
    fprintf(stream,
            "<div class=wide><table class=shifts><tr><th>night%s<th>count<th class=number>level"
            "<th class=number>change<th>revisions<th>cause\n",
            names_tracks ? "<th>benchmark" : "");
    for (size_t i = 0; i < MIN(most, entries->len); i++)
        write_change_row(stream, &g_array_index(entries, Entry, i), names_tracks);
    fputs("</table></div>\n", stream);
    if (entries->len > most)
        fprintf(stream,
                "<p class=faint>%s more; <code>benchcli trend --all</code> lists them.</p>\n",
                number_grouped((int64_t)(entries->len - most)).text);
}

static void add_entries(GArray *entries, const Track *track, size_t section)
{
    for (size_t i = 0; i < track->changes->len; i++)
        g_array_append_vals(entries, &(Entry){track, track_change(track, i), section}, 1);
}

static void write_latest_changes(const Page *page)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (size_t i = 0, section = 0; i < page->timeline->tracks->len; i++) {
        section = starts_section(page, i) ? i : section;
        add_entries(entries, track_at(page, i), section);
    }
    fputs("<h2 id=steps>Latest steps</h2>\n", page->stream);
    if (entries->len > 0)
        write_changes(page->stream, entries, MOST_LATEST_CHANGES, true);
    else
        fputs("<p>No count has changed by more than its limit.</p>\n", page->stream);
}

static void write_track(const Page *page, const Track *track)
{
    FILE *stream = page->stream;
    fputs(track->series->len > 0 ? "<div class=charts>\n" : "<div>No run has given counts.",
          stream);
    for (size_t i = 0; i < track->series->len; i++) {
        const Series *series = track->series->pdata[i];
        write_between(stream, "<figure><figcaption><b>", metric_title(series->metric), "</b> ");
        write_latest(stream, track, series);
        fputs("</figcaption>", stream);
        chart_write(stream, track, series, page->captions);
        fputs("</figure>\n", stream);
    }
    fputs("</div>\n", stream);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    add_entries(entries, track, 0);
    if (entries->len > 0)
        write_changes(stream, entries, MOST_TRACK_CHANGES, false);
}

static void write_sections(const Page *page)
{
    FILE *stream = page->stream;
    for (size_t i = 0; i < page->timeline->tracks->len; i++) {
        const Track *track = track_at(page, i);
        if (starts_section(page, i)) {
            fprintf(stream, "%s<section id=b%zu", i > 0 ? "</section>\n" : "", i);
            write_between(stream, " data-name=\"", track->benchmark, "\">");
            write_between(stream, "<h2>", track->benchmark, "</h2>\n");
        }
        if (*track->phase)
            write_between(stream, "<details><summary>phase ", track->phase, "</summary>\n");
        write_track(page, track);
        fputs(*track->phase ? "</details>\n" : "", stream);
    }
    fputs("</section>\n", stream);
}

void render_html(FILE *stream, const Timeline *timeline, const char *title)
{
    g_autoptr(StringPool) captions = string_pool_new();
    Page page = {stream, timeline, captions};
    write_head(&page, title);
    write_overview(&page);
    write_latest_changes(&page);
    write_sections(&page);
    fputs("<div id=tip hidden></div><div id=spare hidden><svg><circle r=7 /></svg></div>\n"
          "<div id=captions hidden>",
          stream);
    for (StringId id = 0; id < string_pool_count(captions); id++)
        write_between(stream, "", string_pool_text(captions, id), "\n");
    fprintf(stream, "</div>\n<script>\n%s</script>\n</html>\n", page_script);
}
