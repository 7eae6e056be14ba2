#include "analysis/trend/split_by_setup.h"

#include "analysis/results/series.h"
#include "analysis/results/setup_diff.h"

bool point_has_new_setup(const BatchPoint *before, const BatchPoint *after)
{
    return before->setup != after->setup && setup_starts_series(before->setup, after->setup);
}

GPtrArray *series_split_by_setup(const Track *track, const Series *series)
{
    g_autofree size_t *points = g_new(size_t, track->points->len);
    g_autofree const Result **rows = g_new(const Result *, track->points->len);
    size_t count = 0;
    bool has_one_setup = true;
    for (size_t point = 0; point < track->points->len; point++) {
        rows[count] = track_point(track, point)->setup;
        has_one_setup &= rows[count] == track_point(track, 0)->setup;
        points[count] = point;
        count += series_value(series, point) != NO_NUMBER;
    }
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (has_one_setup && count > 0) {
        g_ptr_array_add(runs, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), points,
                                                  (guint)count));
        return runs;
    }
    g_autofree SeriesLink *links = series_link(rows, count);
    for (size_t i = 0; i < count; i++) {
        if (links[i].series == runs->len)
            g_ptr_array_add(runs, g_array_new(FALSE, FALSE, sizeof(size_t)));
        g_array_append_val(runs->pdata[links[i].series], points[i]);
    }
    return runs;
}
