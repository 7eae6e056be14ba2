/* The page's block of JSON. report_data.js has its types. */
#include "base/string_pool.h"
#include "base/text.h"
#include "model/rows/revision.h"
#include "render/html/hosts.h"
#include "render/html/packed_series.h"
#include "render/html/page.h"

#include <math.h>
#include <stdlib.h>

/* docs/reports.md states these. */
enum {
    SERIES_BUDGET = 3000000,
    LATEST_POINTS = 60,
    MOST_BUCKETS = 256,
    FEWEST_BUCKETS = 4,
    MOST_STEPS = 20
};

typedef struct {
    size_t buckets;       /* into which a series' older points are thinned, or 0 to keep all */
    bool keeps_main_ones; /* each whole run's first series and predicted cycles stay as they are */
} Thinning;

typedef struct {
    const TrendSummary *summary;
    Thinning thinning;
    size_t bytes;
    StringPool *failures; /* such as "failed on ci-1" */
} Packer;

static json_t *json_text(const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    return json_string(printable);
}

static json_t *json_packed(PackedSeries *series, size_t *bytes)
{
    g_autofree char *text = packed_series_finish(series);
    *bytes += strlen(text);
    return json_string_nocheck(text);
}

static json_t *json_percent(double percent)
{
    return json_string(page_percent(percent).text);
}

static size_t find_batch(const Timeline *timeline, BatchOrder order)
{
    const BatchOrder *found = bsearch(&order, timeline->batches->data, timeline->batches->len,
                                      sizeof order, batch_order_compare_items);
    return (size_t)(found - (const BatchOrder *)timeline->batches->data);
}

/* The points of one line of a chart: those of `run`, or all of the track's if that is NULL. */
typedef struct {
    const Track *track;
    const Series *series;
    const SetupRun *run;
} Line;

static size_t line_length(Line line)
{
    return line.run ? line.run->len : line.track->points->len;
}

static size_t line_point(Line line, size_t index)
{
    return line.run ? g_array_index(line.run, size_t, index) : index;
}

static void mark_extremes(Line line, size_t start, size_t end, bool *is_kept)
{
    const Series *series = line.series;
    size_t lowest = line_point(line, start);
    size_t highest = lowest;
    for (size_t i = start; i < end; i++) {
        size_t point = line_point(line, i);
        int64_t value = series_value(series, point);
        if (value > series_value(series, highest))
            highest = point;
        if (value != NO_NUMBER &&
            (value < series_value(series, lowest) || series_value(series, lowest) == NO_NUMBER))
            lowest = point;
    }
    is_kept[lowest] = is_kept[highest] = true;
}

/* Of older points, it keeps the lowest and highest of each bucket. */
static void choose_points(Line line, size_t buckets, bool *is_kept)
{
    size_t count = line_length(line);
    size_t older = count - MIN(count, MIN(LATEST_POINTS, 4 * buckets));
    size_t width = buckets > 0 ? MAX(older / buckets, 1) : 1;
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = start < older ? MIN(start + width, older) : start + 1;
        mark_extremes(line, start, end, is_kept);
    }
}

static double size_of_step(const TrendChange *change)
{
    return fabs((double)change->after - (double)change->before) /
           fmax(fabs((double)change->before), 1);
}

static int compare_steps(const void *left, const void *right)
{
    double a = size_of_step(*(const TrendChange *const *)left);
    double b = size_of_step(*(const TrendChange *const *)right);
    return (a < b) - (a > b);
}

/* The series' largest changes, and its latest. */
static GPtrArray *choose_steps(const Track *track, const Series *series)
{
    GPtrArray *steps = g_ptr_array_new();
    for (size_t i = 0; i < track->changes->len; i++)
        if (track_change(track, i)->series == series)
            g_ptr_array_add(steps, (void *)track_change(track, i));
    if (steps->len <= MOST_STEPS)
        return steps;
    void *latest = g_ptr_array_steal_index(steps, steps->len - 1);
    g_ptr_array_sort(steps, compare_steps);
    g_ptr_array_set_size(steps, MOST_STEPS - 1);
    g_ptr_array_add(steps, latest);
    return steps;
}

static GHashTable *list_hosts(Line line)
{
    GHashTable *hosts = hosts_new();
    for (size_t i = 0; i < line_length(line); i++)
        g_hash_table_add(hosts, (void *)track_point(line.track, line_point(line, i))->setup);
    return hosts;
}

static bool has_host(const GPtrArray *hosts_by_line, const Result *setup)
{
    for (size_t i = 0; i < hosts_by_line->len; i++)
        if (g_hash_table_contains(hosts_by_line->pdata[i], setup))
            return true;
    return false;
}

/* A line has its own hosts' failures, and those of a host with no line. */
static json_t *pack_failures(Packer *packer, const Track *track, const size_t *batches,
                             const GPtrArray *hosts_by_line, size_t line)
{
    PackedSeries failures = packed_series_start();
    for (size_t i = 0; i < track->points->len; i++) {
        const BatchPoint *point = track_point(track, i);
        if (point->status == STATUS_OK ||
            (has_host(hosts_by_line, point->setup) &&
             !g_hash_table_contains(hosts_by_line->pdata[line], point->setup)))
            continue;
        g_autofree char *host = host_name(point);
        g_autofree char *text =
            g_strconcat(status_names[point->status], *host ? " on " : "", host, NULL);
        packed_series_add(&failures, batches[i], string_pool_add(packer->failures, slice_of(text)));
    }
    return json_packed(&failures, &packer->bytes);
}

/* `is_kept` has the sides of steps, and gets the other points that are kept. */
static json_t *pack_line(Packer *packer, Line line, const size_t *batches, bool *is_kept,
                         json_t *failures)
{
    bool is_main =
        !*line.track->phase && (line.series == line.track->series->pdata[0] ||
                                metric_find(line.series->metric) == METRIC_predicted_cycles);
    choose_points(line, is_main && packer->thinning.keeps_main_ones ? 0 : packer->thinning.buckets,
                  is_kept);
    PackedSeries values = packed_series_start();
    size_t whole_from = 0;
    for (size_t i = 0; i < line_length(line); i++) {
        size_t point = line_point(line, i);
        if (series_value(line.series, point) == NO_NUMBER)
            continue;
        if (is_kept[point])
            packed_series_add(&values, batches[point], series_value(line.series, point));
        else
            whole_from = batches[point] + 1;
    }
    const Result *setup = track_point(line.track, line_point(line, line_length(line) - 1))->setup;
    g_autofree char *name =
        g_strjoin(" ", setup->host, setup->label, setup->tool, setup->runtime, NULL);
    packer->bytes += sizeof "{name:,values:,failures:,wholeFrom:1000}" + strlen(name);
    return json_pack("{sosososI}", "name", json_text(g_strstrip(name)), "values",
                     json_packed(&values, &packer->bytes), "failures", failures, "wholeFrom",
                     (json_int_t)whole_from);
}

static json_t *pack_series(Packer *packer, const Track *track, const Series *series,
                           const size_t *batches)
{
    g_autofree bool *is_kept = g_new0(bool, track->points->len);
    json_t *steps = json_array();
    g_autoptr(GPtrArray) chosen = choose_steps(track, series);
    for (size_t i = 0; i < chosen->len; i++) {
        const TrendChange *change = chosen->pdata[i];
        is_kept[change->start] = is_kept[change->end] = true;
        json_array_append_new(steps, json_pack("[III]", (json_int_t)batches[change->start],
                                               (json_int_t)batches[change->end],
                                               (json_int_t)change->verdict));
        packer->bytes += sizeof "[1000,1001,0]";
    }
    const GPtrArray *runs = g_hash_table_lookup(packer->summary->setup_runs, series);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (size_t i = 0; runs && i < runs->len; i++)
        g_ptr_array_add(hosts, list_hosts((Line){track, series, runs->pdata[i]}));
    json_t *lines = json_array();
    for (size_t i = 0; i < (runs ? runs->len : 1); i++)
        json_array_append_new(
            lines, pack_line(packer, (Line){track, series, runs ? runs->pdata[i] : NULL}, batches,
                             is_kept, pack_failures(packer, track, batches, hosts, i)));
    LatestLevel level = trend_summary_latest_level(packer->summary, series);
    packer->bytes += sizeof "{count:instruction_l1_miss,limit:1,lines:,steps:,since:[+0.00%,+0.00%"
                            ",+0.00%],isCurrent:true}";
    return json_pack("{sosfsoso s[ooo] sb}", "count", json_text(series->metric), "limit",
                     series->limit.enabled ? series->limit.percent : -1, "lines", lines, "steps",
                     steps, "since", json_percent(level.since_last),
                     json_percent(level.since_month), json_percent(level.since_best), "isCurrent",
                     level.latest != NO_NUMBER);
}

static json_t *pack_track(Packer *packer, const Track *track)
{
    g_autofree size_t *batches = g_new0(size_t, track->points->len);
    for (size_t i = 0; i < track->points->len; i++)
        batches[i] = find_batch(packer->summary->timeline, track_point(track, i)->order);
    g_autoptr(GPtrArray) no_hosts = g_ptr_array_new();
    json_t *all = json_array();
    for (size_t i = 0; i < track->series->len; i++)
        json_array_append_new(all, pack_series(packer, track, track->series->pdata[i], batches));
    return json_pack("{sosososo}", "benchmark", json_text(track->benchmark), "phase",
                     json_text(track->phase), "failures",
                     pack_failures(packer, track, batches, no_hosts, 0), "series", all);
}

static Thinning thin_more(Thinning thinning)
{
    if (thinning.keeps_main_ones && thinning.buckets == FEWEST_BUCKETS * 4)
        return (Thinning){MOST_BUCKETS, false};
    return (Thinning){thinning.buckets > 0 ? thinning.buckets / 2 : MOST_BUCKETS,
                      thinning.keeps_main_ones};
}

/* Thins more and more, until the series fit their budget. */
static json_t *pack_tracks(const TrendSummary *summary, StringPool *failures)
{
    const Timeline *timeline = summary->timeline;
    size_t longest = 0;
    for (size_t i = 0; i < timeline->tracks->len; i++)
        longest = MAX(longest, ((const Track *)timeline->tracks->pdata[i])->points->len);
    for (Thinning thinning = {0, true};; thinning = thin_more(thinning)) {
        Packer packer = {summary, thinning, 0, failures};
        bool is_last_try = !thinning.keeps_main_ones && thinning.buckets == FEWEST_BUCKETS;
        /* With under two points in a bucket, a try would give what the first did. */
        if (!is_last_try && thinning.buckets * 2 > longest)
            continue;
        json_auto_t *tracks = json_array();
        for (size_t i = 0;
             i < timeline->tracks->len && (is_last_try || packer.bytes <= SERIES_BUDGET); i++)
            json_array_append_new(tracks, pack_track(&packer, timeline->tracks->pdata[i]));
        if (is_last_try || packer.bytes <= SERIES_BUDGET)
            return json_incref(tracks);
    }
}

/* A batch has the revision of its first benchmark that has one. */
static const char **list_revisions(const Timeline *timeline)
{
    const char **revisions = g_new0(const char *, timeline->batches->len);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        for (size_t j = 0; timeline_starts_benchmark(timeline, i) && j < track->points->len; j++) {
            const char **revision = &revisions[find_batch(timeline, track_point(track, j)->order)];
            *revision = text_is_empty(*revision) ? track_point(track, j)->revision : *revision;
        }
    }
    return revisions;
}

static json_t *pack_batches(const Timeline *timeline)
{
    g_autofree const char **revisions = list_revisions(timeline);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    PackedSeries times = packed_series_start();
    PackedSeries dates = packed_series_start();
    PackedSeries of_batch = packed_series_start();
    json_t *commits = json_array();
    for (size_t i = 0; i < timeline->batches->len; i++) {
        const char *revision = revisions[i] ? revisions[i] : "";
        if (!g_hash_table_contains(numbers, revision)) {
            CommitText text = timeline_commit(timeline, revision);
            g_hash_table_insert(numbers, (void *)revision,
                                GSIZE_TO_POINTER(json_array_size(commits)));
            json_array_append_new(commits,
                                  json_pack("[ooo]", json_text(revision_for_people(revision)),
                                            json_text(text.subject), json_text(text.author)));
        }
        packed_series_add(&times, i, timeline_batch(timeline, i).time);
        packed_series_add(&dates, i, batch_order_date(timeline_batch(timeline, i)));
        packed_series_add(&of_batch, i,
                          (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, revision)));
    }
    size_t bytes = 0;
    return json_pack("{sosososo}", "times", json_packed(&times, &bytes), "dates",
                     json_packed(&dates, &bytes), "commitOf", json_packed(&of_batch, &bytes),
                     "commits", commits);
}

static json_t *list_counts(const Timeline *timeline)
{
    g_autoptr(GPtrArray) names = timeline_metrics(timeline);
    json_t *counts = json_array();
    for (size_t i = 0; i < names->len; i++)
        json_array_append_new(counts, json_pack("[oo]", json_text(names->pdata[i]),
                                                json_text(metric_title(names->pdata[i]))));
    return counts;
}

/* With no "<" in it, nothing can end the script element. */
static int write_escaped(const char *bytes, size_t size, void *stream)
{
    for (const char *end; (end = memchr(bytes, '<', size));
         size -= (size_t)(end + 1 - bytes), bytes = end + 1)
        fprintf(stream, "%.*s\\u003c", (int)(end - bytes), bytes);
    fwrite(bytes, 1, size, stream);
    return 0;
}

void page_write_data(const Page *page)
{
    g_autoptr(StringPool) failure_texts = string_pool_new();
    json_t *tracks = pack_tracks(page->source->summary, failure_texts);
    json_t *failures = json_array();
    for (StringId id = 0; id < string_pool_count(failure_texts); id++)
        json_array_append_new(failures, json_text(string_pool_text(failure_texts, id)));
    json_t *verdicts = json_array();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_array_append_new(verdicts, json_string(verdict_names[verdict]));
    json_auto_t *data = json_pack(
        "{sssososososososO}", "alphabet", packed_series_alphabet, "commitUrl",
        json_text(page->source->commit_url ? page->source->commit_url : ""), "counts",
        list_counts(page->timeline), "verdicts", verdicts, "batches", pack_batches(page->timeline),
        "failures", failures, "tracks", tracks, "flames", page->flames);
    fputs("<script id=data type=application/json>", page->stream);
    json_dump_callback(data, write_escaped, page->stream, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputs("</script>\n", page->stream);
}
