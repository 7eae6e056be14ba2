#include "analysis/trend/trend.h"

#include "analysis/results/setup_diff.h"
#include "analysis/trend/new_changes.h"
#include "analysis/trend/split_by_setup.h"

static Result night_as_row(const Night *night)
{
    Result row = *night->setup;
    row.output_hash = night->output_hash;
    return row;
}

static bool has_same_code(const Night *before, const Night *after)
{
    return before->revision == after->revision && *after->revision &&
           !g_str_has_suffix(after->revision, "-dirty");
}

static Point *list_points(const Track *track, const Series *series, const size_t *nights,
                          size_t count)
{
    Point *points = g_new(Point, count);
    for (size_t i = 0; i < count; i++) {
        const Night *night = track_night(track, nights[i]);
        const Night *last = i > 0 ? track_night(track, nights[i - 1]) : night;
        points[i] = (Point){series_value(series, nights[i]), night_has_new_setup(last, night),
                            has_same_code(last, night)};
    }
    return points;
}

static void add_shift(Timeline *timeline, Track *track, Shift shift)
{
    Result before = night_as_row(track_night(track, shift.night_before));
    Result after = night_as_row(track_night(track, shift.night));
    g_autofree char *changes = setup_changes(&before, &after);
    g_autofree char *notes = setup_notes(&before, &after);
    shift.verdict = *changes                     ? SHIFT_SETUP
                    : shift.after > shift.before ? SHIFT_REGRESSION
                                                 : SHIFT_HELPED;
    shift.cause = g_string_chunk_insert_const(timeline->strings, changes);
    shift.note = g_string_chunk_insert_const(timeline->strings, notes);
    g_array_append_val(track->shifts, shift);
}

static void examine(Timeline *timeline, Track *track, const Series *series, const GArray *strand,
                    TrendWindow window)
{
    const size_t *nights = (const size_t *)strand->data;
    g_autofree Point *points = list_points(track, series, nights, strand->len);
    Course course = {points, strand->len, series->limit, series->run_range};
    size_t known = 0;
    while (known < course.count && track_night(track, nights[known])->time <= window.known_till)
        known++;
    if (known == course.count)
        return;
    g_autoptr(GArray) moves = moves_find(course);
    moves_keep_new(moves, course, known);
    for (size_t i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        if (track_night(track, nights[move->end])->time >= window.since)
            add_shift(timeline, track,
                      (Shift){.series = series,
                              .is_drift = move->laps > 0,
                              .night_before = nights[move->start],
                              .night = nights[move->end],
                              .before = move->before,
                              .after = move->after});
    }
}

static int compare_shifts(const void *left, const void *right)
{
    const Shift *a = left;
    const Shift *b = right;
    if (a->night != b->night)
        return a->night < b->night ? -1 : 1;
    return (a->night_before > b->night_before) - (a->night_before < b->night_before);
}

void trend_find_shifts(Timeline *timeline, TrendWindow window)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        for (size_t j = 0; j < track->series->len; j++) {
            const Series *series = track->series->pdata[j];
            g_autoptr(GPtrArray) strands =
                series->limit.enabled ? strands_find(track, series) : NULL;
            for (size_t k = 0; strands && k < strands->len; k++)
                examine(timeline, track, series, strands->pdata[k], window);
        }
        g_array_sort(track->shifts, compare_shifts);
    }
}
