#include "analysis/trend/headline.h"

#include "base/timestamp.h"
#include "model/rows/revision.h"

#include <math.h>

/* The largest rise stands for a benchmark's size alone if the others are less than this part. */
enum { OTHER_RISES_SHARE = 10 };

static void append_origin(GString *text, Origin origin)
{
    const char *revision = origin.first_bad;
    g_autofree char *commit = revision_describe(revision, origin.text.subject);
    if (origin.kind == ORIGIN_DRIFT)
        g_string_append_printf(text, "little by little since %s",
                               timestamp_format_day(point_date(origin.start)).text);
    else if (origin.kind == ORIGIN_ONE_REVISION)
        g_string_append_printf(text, "since %s", commit);
    else if (origin.kind == ORIGIN_SEVERAL_COMMITS)
        g_string_append_printf(text, "since one of the %zu commits up to %s", origin.commit_count,
                               revision_for_people(revision));
    else
        g_string_append_printf(
            text, "since %s%s%s", timestamp_format_day(origin.date).text,
            *revision && origin.kind != ORIGIN_SAME_REVISION ? ", first seen at " : "",
            origin.kind != ORIGIN_SAME_REVISION ? revision_for_people(revision) : "");
}

static void append_regression(GString *text, const TrendSummary *summary,
                              const Regression *regression)
{
    g_autofree char *title = result_title(regression->track->benchmark, regression->track->phase);
    g_autofree char *size =
        isfinite(regression_percent(regression))
            ? g_strdup_printf("%+.1f%%", regression_percent(regression))
            : g_strconcat("+", number_grouped(regression_amount(regression)).text, NULL);
    const TrendChange *change = regression->change;
    const Result *setup = change_end(regression->track, change)->setup;
    g_autofree char *series = g_strstrip(g_strjoin(" ", setup->host, setup->label, NULL));
    bool names_series = regression->has_own_series && *series;
    g_string_append_printf(
        text, "%s%s%s (%s %s)%s ", title, names_series ? " on " : "", names_series ? series : "",
        size, metric_title(change->series->metric),
        change->left < change->excess - change->excess / OTHER_RISES_SHARE ? ", most of all" : "");
    g_autofree char *parts = regression_describe_parts(regression, summary->bisected);
    if (*parts)
        g_string_append_printf(text, "from %s", parts);
    else
        append_origin(text, trend_summary_origin(summary, regression));
}

/* The benchmark that is worse by most, other than `taken`; or NULL. */
static const Regression *find_worst(const TrendSummary *summary, const Regression *taken)
{
    const Regression *worst = NULL;
    for (size_t i = 0; i < summary->timeline->tracks->len; i++) {
        const Regression *own = g_hash_table_lookup(
            summary->worst, ((const Track *)summary->timeline->tracks->pdata[i])->benchmark);
        if (own && own != taken && (!worst || regression_percent(own) > regression_percent(worst)))
            worst = own;
    }
    return worst;
}

static void append_worse(GString *text, const TrendSummary *summary, size_t total)
{
    size_t count = g_hash_table_size(summary->worst);
    const Regression *worst = find_worst(summary, NULL);
    const Regression *next = find_worst(summary, worst);
    g_string_append_printf(text, "%zu of %zu benchmark%s %s%s", count, total, number_plural(total),
                           count == 1 ? "is worse than it was" : "are worse than they were",
                           count <= 2 ? ": " : ", above all ");
    append_regression(text, summary, worst);
    if (next)
        append_regression(g_string_append(text, ", and "), summary, next);
    g_string_append_c(text, '.');
}

/* Some benchmarks, of which the first is named. */
typedef struct {
    const char *first, *last;
    size_t count;
} Names;

static void add_name(Names *names, const char *benchmark)
{
    names->count += benchmark != names->last;
    names->first = names->first ? names->first : benchmark;
    names->last = benchmark;
}

static void append_names(GString *text, Names names, const char *of_one, const char *of_several)
{
    if (names.count == 1)
        g_string_append_printf(text, " %s %s.", names.first, of_one);
    else if (names.count > 1)
        g_string_append_printf(text, " %s and %zu more %s.", names.first, names.count - 1,
                               of_several);
}

static bool is_judged(const Track *track)
{
    for (size_t i = 0; i < track->series->len; i++) {
        const Series *series = track->series->pdata[i];
        size_t count = 0;
        for (size_t point = 0; series->limit.enabled && count < 2 && point < series->values->len;
             point++)
            count += series_value(series, point) != NO_NUMBER;
        if (count == 2)
            return true;
    }
    return false;
}

static bool rose_with_setup(const Track *track)
{
    const TrendChange *change = track_last_setup_change(track);
    return change && trend_change_is_rise(change) &&
           change->end + MONTH_BATCHES >= track->points->len;
}

char *trend_summary_make_headline(const TrendSummary *summary)
{
    Names current = {0};
    Names retired = {0};
    Names unjudged = {0};
    bool has_verdict = false;
    for (size_t i = 0; i < summary->timeline->tracks->len; i++) {
        const Track *track = summary->timeline->tracks->pdata[i];
        bool is_retired = track_is_retired(summary->timeline, track);
        if (timeline_starts_benchmark(summary->timeline, i))
            add_name(is_retired ? &retired : &current, track->benchmark);
        if (is_retired)
            continue;
        has_verdict |= is_judged(track);

        if (rose_with_setup(track))
            add_name(&unjudged, track->benchmark);
    }
    GString *text = g_string_new(summary->warning);
    g_string_append(text, text->len > 0 ? " " : "");
    if (summary->unfixed->len > 0)
        append_worse(text, summary, current.count);
    else if (!has_verdict)
        g_string_append(text, "No count has been measured twice, so nothing can be judged yet.");
    else
        g_string_append_printf(text, "%s regression %s.",
                               trend_summary_has_failure(summary) ? "In what did run, no" : "No",
                               summary->fixed->len > 0 ? "still stands" : "was found");
    append_names(text, unjudged, "rose when its setup changed, which cannot be judged",
                 "rose when their setup changed, which cannot be judged");

    append_names(text, retired, "no longer runs, and is left out",
                 "no longer run, and are left out");
    return g_string_free(text, FALSE);
}
