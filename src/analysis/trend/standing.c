#include "analysis/trend/standing.h"

#include "analysis/results/limits.h"
#include "analysis/results/series.h"
#include "analysis/trend/own_work.h"
#include "analysis/trend/point_pairs.h"
#include "analysis/trend/remainders.h"
#include "analysis/trend/segments.h"
#include "analysis/trend/split_by_setup.h"

/* The batches of one series in one setup. Places are counted in its run. */
typedef struct {
    const Track *track;
    const Series *series;
    const size_t *points;
    int64_t *levels;       /* less all that was excused up to there */
    TrendChange **changes; /* by the place at which each ends; or NULL */
    const Segments *segments;
    size_t first, last;
    int64_t excused; /* in all */
} Stretch;

static bool is_excused(const TrendChange *change)
{
    return change && (change->verdict == VERDICT_ACCEPTED || change->verdict == VERDICT_NOISE);
}

static bool is_regression(const TrendChange *change)
{
    return change && change->verdict == VERDICT_REGRESSION;
}

static bool is_exact(const Stretch *stretch, size_t place)
{
    return stretch->series->is_of_clock ||
           segments_level_around(stretch->segments, place).error == 0;
}

/* The lowest value of a noisy series is luck, so its level moves only with its changes. */
static void find_levels(Stretch *stretch)
{
    int64_t level = segments_level_after(stretch->segments, stretch->first).value;
    for (size_t place = stretch->first; place <= stretch->last; place++) {
        const TrendChange *change = place > stretch->first ? stretch->changes[place] : NULL;
        const TrendChange *next = place < stretch->last ? stretch->changes[place + 1] : NULL;
        if (is_excused(change))
            stretch->excused = number_add_saturating(
                stretch->excused, number_difference(change->before, change->after));
        level = is_exact(stretch, place) ? series_value(stretch->series, stretch->points[place])
                : change                 ? change->after
                : next && !trend_change_is_drift(next) ? next->before
                : place == stretch->last ? segments_level_before(stretch->segments, place + 1).value
                                         : level;
        stretch->levels[place] = number_difference(stretch->excused, level);
    }
}

static void add_rises(Counts *counts, const Counts *before, const Counts *after)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (counts->values[id] != NO_NUMBER && before->values[id] != NO_NUMBER &&
            after->values[id] != NO_NUMBER)
            counts->values[id] = number_add_saturating(
                counts->values[id], number_difference(before->values[id], after->values[id]));
}

/* From the latest best level up to `end`. What was excused since then raises that level. */
static TrendChange find_excess(const Stretch *stretch, size_t end, size_t *best)
{
    *best = stretch->first;
    for (size_t place = stretch->first; place <= end; place++)
        *best = stretch->levels[place] <= stretch->levels[*best] ? place : *best;
    TrendChange excess = {stretch->points[*best],
                          stretch->points[end],
                          number_add_saturating(stretch->levels[*best], stretch->excused),
                          number_add_saturating(stretch->levels[end], stretch->excused),
                          1,
                          stretch->series,
                          VERDICT_HURT,
                          "",
                          .note = ""};
    Limit limit = stretch->series->limit;
    if (!limit_is_passed(limit, excess.before, excess.after))
        return excess;
    GatePair pair = point_pair(stretch->track, &excess);
    for (size_t place = *best + 1; place <= end; place++) {
        if (!is_excused(stretch->changes[place]))
            continue;
        GatePair step = point_pair(stretch->track, stretch->changes[place]);
        add_rises(&pair.before, &step.before, &step.after);
        add_rises(&pair.whole_before, &step.whole_before, &step.whole_after);
    }
    excess.verdict = stretch->series->is_of_clock
                         ? VERDICT_REGRESSION
                         : gate_judge(&pair, metric_find(stretch->series->metric), limit,
                                      excess.before, excess.after);
    return excess;
}

static bool matters(const TrendChange *change, int64_t left)
{
    return limit_is_passed(change->series->limit, change->before,
                           number_add_saturating(change->before, left));
}

/* With no profiles, a rise is left as far as the level has not come back since. */
static void follow_levels(const Stretch *stretch)
{
    int64_t lowest = INT64_MAX;
    for (size_t place = stretch->last; place > stretch->first; place--) {
        TrendChange *change = stretch->changes[place];
        lowest = MIN(lowest, stretch->levels[place]);
        if (!is_regression(change))
            continue;
        int64_t base = number_difference(number_difference(change->before, change->after),
                                         stretch->levels[place]);
        change->left = MAX(number_difference(base, lowest), 0);
        size_t end = matters(change, change->left) ? stretch->last : place;
        while (end < stretch->last &&
               matters(change, number_difference(base, stretch->levels[end])))
            end++;
        change->ended_at = stretch->points[end];
    }
}

/* By place: what is left of each change by the profiles. NULL unless all have them. */
static Remainder *follow_functions(const Stretch *stretch)
{
    static const GArray none = {NULL, 0};
    g_autofree Remainder *all = g_new0(Remainder, stretch->last - stretch->first + 1);
    for (size_t place = stretch->first; place <= stretch->last; place++)
        all[place - stretch->first].functions = place > stretch->first && stretch->changes[place]
                                                    ? stretch->changes[place]->functions
                                                    : &none;
    return remainders_find(all, stretch->last - stretch->first + 1) ? g_steal_pointer(&all) : NULL;
}

/* What is left of the regressions since `best`, but for those with too little. */
static int64_t sum_standing(const Stretch *stretch, size_t best, const Remainder *by_function)
{
    int64_t sum = 0;
    for (size_t place = best + 1; place <= stretch->last; place++) {
        const TrendChange *change = stretch->changes[place];
        int64_t left = !is_regression(change) ? 0
                       : by_function          ? by_function[place - stretch->first].left
                                              : change->left;
        sum = left > 0 && matters(change, left) ? number_add_saturating(sum, left) : sum;
    }
    return sum;
}

static bool has_later_fall(const Stretch *stretch, size_t place, int64_t size)
{
    for (; place <= stretch->last; place++) {
        const GArray *functions =
            stretch->changes[place] ? stretch->changes[place]->functions : NULL;
        for (size_t i = 0; functions && i < functions->len; i++)
            size += MIN(g_array_index(functions, FunctionChange, i).change, 0);
    }
    return size <= 0;
}

static void end_regression(const Stretch *stretch, size_t place, const Remainder *by_function)
{
    TrendChange *change = stretch->changes[place];
    const Remainder *own = by_function ? &by_function[place - stretch->first] : NULL;
    int64_t half = number_difference(change->before, change->after) / 2;
    bool is_offset = own && own->left > half && matters(change, own->left) &&
                     has_later_fall(stretch, place + 1, half);
    change->fate = is_offset ? FATE_OFFSET : FATE_FIXED;
    if (!is_offset && own && own->last_undoing > 0)
        change->ended_at = stretch->points[stretch->first + own->last_undoing];
}

/* Returns false if the series is worse, but has no regression since its best level. */
static bool give_fates(const Stretch *stretch, const TrendChange *excess, size_t best,
                       Fate of_standing)
{
    follow_levels(stretch);
    g_autofree Remainder *by_function = follow_functions(stretch);
    bool is_worse = excess->verdict >= VERDICT_SETUP;
    const Remainder *divider =
        by_function && sum_standing(stretch, best, by_function) > 0 ? by_function : NULL;
    int64_t sum = is_worse ? sum_standing(stretch, best, divider) : 0;
    int64_t size = number_difference(excess->before, excess->after);
    for (size_t place = stretch->first + 1; place <= stretch->last; place++) {
        TrendChange *change = stretch->changes[place];
        if (change && change->verdict == VERDICT_ACCEPTED)
            change->fate = FATE_ACCEPTED;
        if (!is_regression(change))
            continue;
        int64_t left = divider ? divider[place - stretch->first].left : change->left;
        if (!is_worse || place <= best || !matters(change, left)) {
            end_regression(stretch, place, by_function);
            continue;
        }
        change->fate = of_standing;
        change->ended_at = stretch->points[stretch->last];
        change->left = sum > size ? number_scale(size, (double)left / (double)sum) : left;
        change->best = excess->before;
        change->excess = size;
    }
    return sum > 0 || excess->verdict != VERDICT_REGRESSION;
}

typedef struct {
    const Timeline *timeline;
    TrendWindow window;
    GArray *drifts; /* that the track is to get */
} Judge;

/* Rises that each passed the gate, or that were excused by a fall that has since gone. */
static void add_drift(const Judge *judge, const Stretch *stretch, TrendChange drift)
{
    size_t known = stretch->last;
    while (known > stretch->first &&
           batch_order_compare(track_point(stretch->track, stretch->points[known])->order,
                               judge->window.known_till) > 0)
        known--;
    drift.is_in_window =
        batch_order_compare(change_end(stretch->track, &drift)->order, judge->window.since) > 0 &&
        find_excess(stretch, known, &(size_t){0}).verdict != VERDICT_REGRESSION;
    drift.fate = FATE_STANDS;
    drift.best = drift.before;
    drift.left = drift.excess = number_difference(drift.before, drift.after);
    g_array_append_val(judge->drifts, drift);
}

/* False if others have taken its place, or its benchmark no longer runs. */
static bool is_current(const Judge *judge, const Stretch *stretch)
{
    size_t later = 0;
    for (size_t point = stretch->points[stretch->last] + 1; point < stretch->track->points->len;
         point++)
        later += series_value(stretch->series, point) != NO_NUMBER;
    return later <= LONGEST_ABSENCE && !track_is_retired(judge->timeline, stretch->track);
}

static void judge_stretch(const Judge *judge, Stretch stretch, bool is_last)
{
    size_t best = 0;
    find_levels(&stretch);
    TrendChange excess = find_excess(&stretch, stretch.last, &best);
    bool stands = is_last && is_current(judge, &stretch);
    if (!give_fates(&stretch, &excess, best, stands ? FATE_STANDS : FATE_UNKNOWN) && stands &&
        is_exact(&stretch, best) && is_exact(&stretch, stretch.last))
        add_drift(judge, &stretch, excess);
}

static void judge_run(const Judge *judge, const Track *track, const Series *series,
                      const SetupRun *run)
{
    const size_t *points = (const size_t *)run->data;
    g_autofree SeriesPoint *values = points_of_run(track, series, run);
    g_autoptr(Segments) segments = segments_new(values, run->len, series->run_range);
    g_autofree int64_t *levels = g_new(int64_t, run->len);
    g_autofree TrendChange **changes = g_new0(TrendChange *, run->len);
    for (size_t i = 0, place = 0; i < track->changes->len; i++) {
        TrendChange *change = &g_array_index(track->changes, TrendChange, i);
        while (place < run->len && points[place] < change->end)
            place++;
        if (change->series == series && place < run->len && points[place] == change->end)
            changes[place] = change;
    }
    for (size_t first = 0, end = 1; end <= run->len; end++) {
        if (end < run->len && (series->is_of_clock || !values[end].has_new_setup) &&
            !(changes[end] && changes[end]->verdict == VERDICT_SETUP))
            continue;
        /* A rise that its new setup cannot explain belongs to it. */
        if (end < run->len && is_regression(changes[end]))
            continue;
        judge_stretch(
            judge, (Stretch){track, series, points, levels, changes, segments, first, end - 1, 0},
            end == run->len);
        first = end;
    }
}

static bool is_no_noise(const Track *track G_GNUC_UNUSED, const TrendChange *change,
                        const void *context G_GNUC_UNUSED)
{
    return change->verdict != VERDICT_NOISE;
}

void trend_judge(Timeline *timeline, const ProfileSource *profiles, TrendWindow window)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        g_autoptr(GArray) drifts = g_array_new(FALSE, FALSE, sizeof(TrendChange));
        Judge judge = {timeline, window, drifts};
        for (size_t j = 0; j < track->series->len; j++) {
            const Series *series = track->series->pdata[j];
            g_autoptr(GPtrArray) runs =
                series_may_have_changes(series) ? series_split_by_setup(track, series) : NULL;
            for (size_t run = 0; runs && run < runs->len; run++)
                judge_run(&judge, track, series, runs->pdata[run]);
        }
        for (size_t j = 0; j < drifts->len; j++)
            trend_explain(profiles, track, &g_array_index(drifts, TrendChange, j));
        g_array_append_vals(track->changes, drifts->data, drifts->len);
        track_keep_changes(track, is_no_noise, NULL);
        track_sort_changes(track);
    }
    own_work_trim(timeline);
}

static bool is_in_window(const Track *track G_GNUC_UNUSED, const TrendChange *change,
                         const void *context G_GNUC_UNUSED)
{
    return change->is_in_window;
}

void trend_keep_window(Timeline *timeline)
{
    for (size_t i = 0; i < timeline->tracks->len; i++)
        track_keep_changes(timeline->tracks->pdata[i], is_in_window, NULL);
}
