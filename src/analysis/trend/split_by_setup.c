#include "analysis/trend/split_by_setup.h"

#include "analysis/results/interleaved_series.h"
#include "analysis/results/setup_diff.h"

bool point_has_new_setup(const BatchPoint *before, const BatchPoint *after)
{
    return before->setup != after->setup && setup_starts_series(before->setup, after->setup);
}

typedef struct {
    size_t point;
    size_t next; /* the next point with its setup, or 0 */
    SetupRun *run;
} Link;

static void link_setups(const Track *track, Link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const BatchPoint *point = track_point(track, links[i].point);
        for (size_t back = 1; back <= MIN(i, LONGEST_ABSENCE + 1); back++) {
            if (links[i - back].next == 0 &&
                !point_has_new_setup(track_point(track, links[i - back].point), point)) {
                links[i - back].next = i;
                break;
            }
        }
    }
}

static void split(const Track *track, Link *links, size_t count, GPtrArray *runs)
{
    link_setups(track, links, count);

    for (size_t i = 0; i < count; i++) {
        /* A new setup carries on from the one before it, unless that one comes back. */
        if (!links[i].run && i > 0 && links[i - 1].next == 0)
            links[i].run = links[i - 1].run;
        if (!links[i].run)
            g_ptr_array_add(runs, links[i].run = g_array_new(FALSE, FALSE, sizeof(size_t)));
        g_array_append_val(links[i].run, links[i].point);
        if (links[i].next != 0)
            links[links[i].next].run = links[i].run;
    }
}

GPtrArray *series_split_by_setup(const Track *track, const Series *series)
{
    g_autofree size_t *points = g_new(size_t, track->points->len);
    g_autofree SeriesMember *members = g_new(SeriesMember, track->points->len);
    size_t count = 0;
    bool has_one_setup = true;
    for (size_t point = 0; point < track->points->len; point++) {
        const Result *setup = track_point(track, point)->setup;
        has_one_setup &= setup == track_point(track, 0)->setup;
        points[count] = point;
        members[count] = (SeriesMember){setup->host, setup->label, series_value(series, point), 0};
        count += members[count].value != NO_NUMBER;
    }
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (has_one_setup && count > 0) {
        g_ptr_array_add(runs, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), points,
                                                  (guint)count));
        return runs;
    }
    size_t series_count = series_assign(members, count);
    g_autofree Link *links = g_new(Link, count + 1);
    for (size_t number = 0; number < series_count; number++) {
        size_t length = 0;
        for (size_t i = 0; i < count; i++)
            if (members[i].series == number)
                links[length++] = (Link){points[i], 0, NULL};
        split(track, links, length, runs);
    }
    return runs;
}
