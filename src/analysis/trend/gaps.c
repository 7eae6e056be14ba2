#include "analysis/trend/gaps.h"

#include "analysis/results/series.h"
#include "base/timestamp.h"
#include "model/rows/revision.h"

enum { MOST_NAMES = 12 };

static const BatchPoint *last_point(const Track *track)
{
    return track_point(track, track->points->len - 1);
}

/* Whether the host and label of this batch have come back, and so are a series of their own. */
static bool takes_turns(const Track *track, size_t point)
{
    const Result *own = track_point(track, point)->setup;
    bool has_other = false;
    for (size_t i = track->points->len, back = 0; i-- > 0 && back <= 2 * LONGEST_ABSENCE; back++) {
        bool is_own = series_has_same_names(own, track_point(track, i)->setup);
        if (is_own && has_other && i < point)
            return true;
        has_other |= !is_own && i < point;
    }
    return false;
}

static void add_failures(const Track *track, GArray *gaps)
{
    size_t count = track->points->len;
    for (size_t point = count; point-- > 0 && count - point <= LONGEST_ABSENCE;) {
        const BatchPoint *own = track_point(track, point);
        bool is_last = own->status != STATUS_OK;
        for (size_t later = point + 1; is_last && later < count; later++)
            is_last = !series_has_same_names(own->setup, track_point(track, later)->setup);
        bool has_own_series = is_last && takes_turns(track, point);
        if (is_last && (point + 1 == count || has_own_series))
            g_array_append_vals(gaps,
                                &(Gap){own->status == STATUS_UNBUILT ? GAP_UNBUILT : GAP_FAILED,
                                       track, own, has_own_series},
                                1);
    }
}

/* The set of the times of the batches that have a benchmark that has run again since. */
static GHashTable *find_repeated_batches(const Timeline *timeline)
{
    GHashTable *times = g_hash_table_new(g_int64_hash, g_int64_equal);
    int64_t since = batch_order_date(timeline_batch(timeline, timeline->batches->len - 1)) -
                    RETIRED_DAYS * (int64_t)SECONDS_PER_DAY;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        for (size_t point = track->points->len - 1;
             !*track->phase && point-- > 0 && point_date(track_point(track, point)) >= since;)
            if (track_point(track, point + 1)->status != STATUS_UNBUILT)
                g_hash_table_add(times, (void *)&track_point(track, point)->order.time);
    }
    return times;
}

static int compare_kinds(const void *left, const void *right)
{
    return (int)((const Gap *)left)->kind - (int)((const Gap *)right)->kind;
}

GArray *gaps_find(const Timeline *timeline)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
    size_t count = timeline->batches->len;
    g_autoptr(GHashTable) repeated = count > 0 ? find_repeated_batches(timeline) : NULL;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const BatchPoint *last = last_point(track);
        if (!timeline_starts_benchmark(timeline, i) || track_is_retired(timeline, track))
            continue;
        if (g_hash_table_contains(repeated, &last->order.time))
            g_array_append_vals(gaps, &(Gap){GAP_MISSING, track, last, false}, 1);
        else if (track->points->len == 1 && last->status == STATUS_OK && count > 1 &&
                 batch_order_compare(last->order, timeline_batch(timeline, count - 1)) == 0)
            g_array_append_vals(gaps, &(Gap){GAP_NEW, track, last, false}, 1);
        else
            add_failures(track, gaps);
    }
    g_array_sort(gaps, compare_kinds);
    return gaps;
}

static void append_names(GString *text, const Gap *gaps, size_t count)
{
    for (size_t i = 0; i < MIN(count, MOST_NAMES); i++) {
        const Result *setup = gaps[i].point->setup;
        g_string_append_printf(text, "%s%s",
                               i == 0           ? ""
                               : i + 1 == count ? " and "
                                                : ", ",
                               gaps[i].track->benchmark);
        if (gaps[i].has_own_series)
            g_string_append_printf(text, " (on %s%s%s)", setup->host, *setup->label ? " " : "",
                                   setup->label);
    }
    if (count > MOST_NAMES)
        g_string_append_printf(text, " and %zu more", count - MOST_NAMES);
}

char *gaps_describe(const GArray *gaps)
{
    static const char *const endings[GAP_KIND_COUNT][2] = {
        [GAP_FAILED] = {"failed in its latest batch", "failed in their latest batch"},
        [GAP_MISSING] = {"is missing from the latest batch", "are missing from the latest batch"},
        [GAP_NEW] = {"is new", "are new"}};
    GString *text = g_string_new("");
    for (size_t first = 0, end = 0; first < gaps->len; first = end) {
        const Gap *gap = &g_array_index(gaps, Gap, first);
        while (end < gaps->len && g_array_index(gaps, Gap, end).kind == gap->kind)
            end++;
        g_string_append(text, first > 0 ? " " : "");
        if (gap->kind == GAP_UNBUILT) {
            g_string_append_printf(text, "The latest commit, %s, does not build.",
                                   revision_for_people(gap->point->revision));
            continue;
        }
        append_names(text, gap, end - first);
        g_string_append_printf(text, " %s.", endings[gap->kind][end - first > 1]);
    }
    return g_string_free(text, FALSE);
}
