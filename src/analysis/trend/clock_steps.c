#include "analysis/trend/clock_steps.h"

#include "analysis/results/sample.h"
#include "model/rows/counters.h"

#include <math.h>

#define CAUSE_PREFIX "us in "

Result *clock_step_row(const Result *row, int64_t time_us, const GArray *causes, Side side)
{
    g_autoptr(Counters) counters = counters_new();
    counters_unpack(row->counters, counters);
    if (causes && causes->len > 0) {
        const Cause *cause = &g_array_index(causes, Cause, 0);
        g_autofree char *title = cause_title(cause);
        g_autofree char *name = g_strconcat(CAUSE_PREFIX, title, NULL);
        counters_add(counters, name, side == SIDE_BEFORE ? cause->before : cause->after);
    }
    g_autofree char *packed = counters_pack(counters);
    Result timed = *row;
    timed.counters = packed;
    timed.counts.time_us = time_us;
    return result_copy(&timed);
}

bool clock_steps_collect(const Result *row, void *context, GError **error)
{
    bool is_timed = row->counts.time_us != NO_NUMBER && row->counts.instruction != NO_NUMBER;
    return !is_timed || results_collect(row, context, error);
}

/* Takes the row's cause as one name, and gives the microseconds that were spent there. */
static char *find_cause(const Result *row, int64_t *spent)
{
    Slice packed = slice_of(row->counters);
    for (char *name = NULL; counters_take(&packed, &name, spent);) {
        g_autofree char *taken = name;
        if (g_str_has_prefix(taken, CAUSE_PREFIX))
            return g_strdup(taken + strlen(CAUSE_PREFIX));
    }
    return NULL;
}

static GArray *read_causes(const Result *before, const Result *after)
{
    GArray *causes = causes_new();
    Cause cause = {0};
    g_free(find_cause(before, &cause.before));
    if (!(cause.function = find_cause(after, &cause.after)))
        return causes;
    cause.file = g_strdup("");
    cause.object = g_strdup("");
    cause.place = g_strdup("");
    cause.share = number_share(number_difference(cause.before, cause.after),
                               number_difference(before->counts.time_us, after->counts.time_us));
    return g_array_append_val(causes, cause);
}

/* Its place counts back from the newest commit, and is 0 if that is not known. */
static size_t place_of(GHashTable *commit_places, const char *revision)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(commit_places, revision));
}

/* Finds the last good batch without the commit, and the next, which has it. */
static bool find_batches(const Track *track, GHashTable *commit_places, const char *commit,
                         TrendChange *step)
{
    size_t wanted = place_of(commit_places, commit);
    bool has_start = false;
    for (size_t i = 0; wanted > 0 && i < track->points->len; i++) {
        size_t place = place_of(commit_places, track_point(track, i)->revision);
        if (place == 0 || track_point(track, i)->status != STATUS_OK)
            continue;
        if (place <= wanted) {
            step->end = i;
            return has_start;
        }
        step->start = i;
        has_start = true;
    }
    return false;
}

static Series *add_empty_series(Track *track)
{
    Series *series =
        track_add_series(track, metrics[METRIC_time_us].name, metrics[METRIC_time_us].limit);
    series->is_of_clock = true;
    for (size_t i = 0; i < track->points->len; i++)
        g_array_append_vals(series->values, &(int64_t){NO_NUMBER}, 1);
    return series;
}

/* Only ratios compare between two nights, so a step starts from the level of the step before. */
static void add_steps(Track *track, const Results *rows, GHashTable *commit_places)
{
    Series *series = NULL;
    TrendChange last = {0};
    for (size_t i = 0; i + 1 < rows->len; i += 2) {
        const Result *before = rows->pdata[i];
        const Result *after = rows->pdata[i + 1];
        TrendChange step = {.before = before->counts.time_us,
                            after->counts.time_us,
                            .setup_changes = "",
                            .note = "by the clock",
                            .profiles = {"", ""},
                            .is_in_window = true};
        bool is_rise = trend_change_is_rise(&step);
        if (!find_batches(track, commit_places, after->revision, &step) || step.before <= 0 ||
            (series ? step.end <= last.end : !is_rise))
            continue;
        if (series) {
            step.after =
                llround((double)last.after * (double)MAX(step.after, 0) / (double)step.before);
            step.before = last.after;
        }
        step.series = series = series ? series : add_empty_series(track);
        step.verdict = is_rise ? VERDICT_REGRESSION : VERDICT_HELPED;
        step.causes = read_causes(before, after);
        g_array_index(series->values, int64_t, step.start) = step.before;
        g_array_index(series->values, int64_t, step.end) = step.after;
        g_array_append_val(track->changes, step);
        last = step;
    }
    track_sort_changes(track);
}

void clock_steps_add(Timeline *timeline, const Results *rows, GHashTable *commit_places)
{
    g_autoptr(GPtrArray) samples = samples_group(rows);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < samples->len; i++) {
        const Result *row = sample_first(samples->pdata[i]);
        g_hash_table_insert(by_key, sample_key(row->benchmark, row->phase), samples->pdata[i]);
    }
    for (size_t i = 0; samples->len > 0 && i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        g_autofree char *key = sample_key(track->benchmark, track->phase);
        const Results *own = g_hash_table_lookup(by_key, key);
        if (own && !track_find_series(track, metrics[METRIC_time_us].name))
            add_steps(track, own, commit_places);
    }
}
