#include "analysis/trend.h"

#include "analysis/moves.h"
#include "analysis/setup.h"

static Result night_as_row(const Night *night)
{
    Result row = *night->setup;
    row.output_hash = night->output_hash;
    return row;
}

static bool has_new_setup(const Night *before, const Night *after)
{
    g_autofree char *changes =
        before->setup != after->setup ? setup_changes(before->setup, after->setup) : NULL;
    return changes && *changes;
}

static bool has_same_code(const Night *before, const Night *after)
{
    return before->revision == after->revision && *after->revision &&
           !g_str_has_suffix(after->revision, "-dirty");
}

/* Lists the series' good nights, and returns how many there are. */
static size_t list_points(const Track *track, const Series *series, Point *points, size_t *nights)
{
    size_t count = 0;
    for (size_t i = 0; i < track->nights->len; i++) {
        if (series_value(series, i) == NO_NUMBER)
            continue;
        const Night *last = track_night(track, count > 0 ? nights[count - 1] : i);
        points[count] = (Point){series_value(series, i), has_new_setup(last, track_night(track, i)),
                                has_same_code(last, track_night(track, i))};
        nights[count++] = i;
    }
    return count;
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

static void examine(Timeline *timeline, Track *track, const Series *series, TrendWindow window)
{
    g_autofree Point *points = g_new(Point, track->nights->len);
    g_autofree size_t *nights = g_new(size_t, track->nights->len);
    Course course = {points, list_points(track, series, points, nights), series->limit,
                     series->run_range};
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
        for (size_t j = 0; j < track->series->len; j++)
            if (((const Series *)track->series->pdata[j])->limit.enabled)
                examine(timeline, track, track->series->pdata[j], window);
        g_array_sort(track->shifts, compare_shifts);
    }
}
