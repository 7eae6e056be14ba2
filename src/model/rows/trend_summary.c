#include "model/rows/trend_summary.h"

#include "base/timestamp.h"
#include "model/rows/revision.h"

#include <math.h>

const char *const gap_names[GAP_KIND_COUNT] = {"does not build", "failed", "missing", "new"};

void trend_summary_free(TrendSummary *summary)
{
    if (!summary)
        return;
    g_array_unref(summary->gaps);
    g_free(summary->warning);
    g_free(summary->headline);
    g_ptr_array_unref(summary->unfixed);
    g_ptr_array_unref(summary->fixed);
    g_hash_table_unref(summary->worst);
    g_hash_table_unref(summary->latest_levels);
    g_hash_table_unref(summary->setup_runs);
    g_free(summary);
}

LatestLevel trend_summary_latest_level(const TrendSummary *summary, const Series *series)
{
    const LatestLevel *known = g_hash_table_lookup(summary->latest_levels, series);
    return known ? *known : (LatestLevel){NO_NUMBER, (double)NAN, (double)NAN, (double)NAN};
}

int64_t regression_amount(const Regression *regression)
{
    const TrendChange *change = regression->change;
    return !regression_stands(regression) ? number_difference(change->before, change->after)
           : regression->is_whole_size    ? change->excess
                                          : change->left;
}

double regression_percent(const Regression *regression)
{
    int64_t base =
        regression_stands(regression) ? regression->change->best : regression->change->before;
    double percent =
        number_percent_change(base, number_add_saturating(base, regression_amount(regression)));
    return isnan(percent) ? HUGE_VAL : percent;
}

/* A few events more or less are no undoing. */
bool regression_is_partly_undone(const Regression *regression)
{
    int64_t size = number_difference(regression->change->before, regression->change->after);
    return regression_stands(regression) && regression->change->left < size - size / 100;
}

char *regression_describe_parts(const Regression *regression, const Timeline *bisected)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < regression->part_count; i++) {
        StepPart part = regression->parts[i];
        g_autofree char *commit =
            revision_describe(part.revision, timeline_commit(bisected, part.revision).subject);
        g_string_append_printf(text, "%s%s (%.0f%%)",
                               i == 0                           ? ""
                               : i + 1 < regression->part_count ? ", "
                                                                : " and ",
                               commit, part.percent);
    }
    return g_string_free(text, FALSE);
}

size_t trend_summary_count_commits(const TrendSummary *summary, const char *from, const char *to)
{
    if (!summary->commit_places)
        return 0;
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(summary->commit_places, from));
    size_t after = GPOINTER_TO_SIZE(g_hash_table_lookup(summary->commit_places, to));
    return after > 0 && before > after ? before - after : 0;
}

static OriginKind find_kind(const char *before, const char *after, size_t commit_count)
{
    if (!*after)
        return ORIGIN_NO_REVISION;
    if (revision_is_dirty(before) || revision_is_dirty(after))
        return ORIGIN_UNCOMMITTED;
    if (before == after)
        return ORIGIN_SAME_REVISION;
    if (commit_count == 1 || !revision_is_commit(after))
        return ORIGIN_ONE_REVISION;
    return commit_count > 1 ? ORIGIN_SEVERAL_COMMITS : ORIGIN_UNCOUNTED_COMMITS;
}

Origin trend_summary_origin(const TrendSummary *summary, const Regression *regression)
{
    const BatchPoint *start = track_point(regression->track, regression->change->start);
    const BatchPoint *end = change_end(regression->track, regression->change);
    if (regression->culprit)
        return (Origin){ORIGIN_ONE_REVISION,
                        start,
                        end,
                        regression->culprit_parent->revision,
                        regression->culprit->revision,
                        timeline_commit(summary->bisected, regression->culprit->revision),
                        1,
                        point_date(regression->culprit)};
    size_t count = trend_summary_count_commits(summary, start->revision, end->revision);
    return (Origin){trend_change_is_drift(regression->change)
                        ? ORIGIN_DRIFT
                        : find_kind(start->revision, end->revision, count),
                    start,
                    end,
                    start->revision,
                    end->revision,
                    timeline_commit(summary->timeline, end->revision),
                    count,
                    point_date(end)};
}

char *origin_title(Origin origin)
{
    static const char *const titles[] = {
        [ORIGIN_DRIFT] = "A drift over many batches",
        [ORIGIN_NO_REVISION] = "A rise",
        [ORIGIN_SAME_REVISION] = "A rise with no new commit",
        [ORIGIN_UNCOMMITTED] = "A rise that may come from uncommitted changes",
        [ORIGIN_UNCOUNTED_COMMITS] = "A rise between two commits",
    };
    const char *subject = origin.text.subject;
    if (origin.kind == ORIGIN_SEVERAL_COMMITS)
        return g_strdup_printf("One of %zu commits", origin.commit_count);
    if (origin.kind == ORIGIN_ONE_REVISION)
        return g_strdup(*subject ? subject : revision_for_people(origin.first_bad));
    return g_strdup(titles[origin.kind]);
}

/* A batch that failed, or that another tool measured, says nothing about phases. */
static bool is_dropped_phase(const Track *track)
{
    const Track *whole = track->whole;
    const Series *series =
        whole && whole != track && track->series->len > 0
            ? track_find_series(whole, ((const Series *)track->series->pdata[0])->metric)
            : NULL;
    for (size_t i = series ? whole->points->len : 0; i-- > 0;)
        if (series_value(series, i) != NO_NUMBER)
            return batch_order_compare(track_point(whole, i)->order,
                                       track_point(track, track->points->len - 1)->order) > 0;
    return false;
}

bool track_is_retired(const Timeline *timeline, const Track *track)
{
    int64_t latest = batch_order_date(timeline_batch(timeline, timeline->batches->len - 1));
    return is_dropped_phase(track) || point_date(track_point(track, track->points->len - 1)) <
                                          latest - RETIRED_DAYS * SECONDS_PER_DAY;
}

const TrendChange *track_last_setup_change(const Track *track)
{
    for (size_t i = track->changes->len; i-- > 0;)
        if (track_change(track, i)->verdict == VERDICT_SETUP)
            return track_change(track, i);
    return NULL;
}
