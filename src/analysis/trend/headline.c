#include "analysis/trend/headline.h"

#include "base/timestamp.h"
#include "model/revision.h"

#include <math.h>

static void append_regression(GString *text, const Story *story, const Regression *regression)
{
    size_t commit_count = story_count_commits(story, regression);
    const TrendChange *change = regression->change;
    const BatchPoint *start = track_point(regression->track, change->start);
    const BatchPoint *end = change_end(regression->track, change);
    g_autofree char *title = result_title(regression->track->benchmark, regression->track->phase);
    g_autofree char *size = isfinite(regression_percent(regression))
                                ? g_strdup_printf("%+.1f%%", regression_percent(regression))
                                : g_strconcat("+", number_grouped(change->after).text, NULL);
    g_string_append_printf(text, "%s (%s %s) ", title, size, metric_title(change->series->metric));
    g_autofree char *commit =
        revision_describe(end->revision, timeline_commit(story->timeline, end->revision).subject);
    if (trend_change_is_drift(change))
        g_string_append_printf(text, "little by little since %s",
                               timestamp_format_day(point_date(start)).text);
    else if (commit_count > 1)
        g_string_append_printf(text, "since one of the %zu commits up to %s", commit_count,
                               revision_for_people(end->revision));
    else
        g_string_append_printf(text, "since %s",
                               *commit && start->revision != end->revision
                                   ? commit
                                   : timestamp_format_day(point_date(end)).text);
}

/* The commit whose largest regression is the largest, other than `taken`; or NULL. */
static const GArray *find_worst(const Story *story, const GArray *taken)
{
    const GArray *worst = NULL;
    for (size_t i = 0; i < story->standing->len; i++) {
        const GArray *commit = story->standing->pdata[i];
        if (commit != taken && (!worst || regression_percent(regression_at(commit, 0)) >
                                              regression_percent(regression_at(worst, 0))))
            worst = commit;
    }
    return worst;
}

static void append_worse(GString *text, const Story *story, size_t total)
{
    size_t count = g_hash_table_size(story->worst);
    const GArray *worst = find_worst(story, NULL);
    const GArray *next = find_worst(story, worst);
    bool names_all = story->standing->len <= 2 && worst->len == 1 && (!next || next->len == 1);
    g_string_append_printf(text, "%zu of %zu benchmark%s %s%s", count, total, number_plural(total),
                           count == 1 ? "is worse than it was" : "are worse than they were",
                           names_all ? ": " : ", above all ");
    append_regression(text, story, regression_at(worst, 0));
    if (next)
        append_regression(g_string_append(text, ", and "), story, regression_at(next, 0));
    g_string_append_c(text, '.');
}

char *story_make_headline(const Story *story)
{
    const Timeline *timeline = story->timeline;
    size_t total = 0;
    size_t failed_count = 0;
    const char *failed = NULL;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        if (!timeline_starts_benchmark(timeline, i) || track_is_retired(timeline, track))
            continue;
        total++;
        if (track_point(track, track->points->len - 1)->status != STATUS_OK && failed_count++ == 0)
            failed = track->benchmark;
    }
    GString *text = g_string_new("");
    if (story->standing->len > 0)
        append_worse(text, story, total);
    else if (timeline->batches->len == 1)
        g_string_append(text, "There is only one batch, so nothing can be compared yet.");
    else
        g_string_append(text, story->fixed->len > 0 ? "Every regression has been fixed."
                                                    : "No count has regressed.");
    if (failed_count == 1)
        g_string_append_printf(text, " %s failed in its latest batch.", failed);
    else if (failed_count > 1)
        g_string_append_printf(text, " %s and %zu more failed in their latest batch.", failed,
                               failed_count - 1);
    return g_string_free(text, FALSE);
}
