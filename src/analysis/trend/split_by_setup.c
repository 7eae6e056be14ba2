#include "analysis/trend/split_by_setup.h"

#include "analysis/results/setup_diff.h"

/* A setup that is away for longer has been replaced, and its return is one more change. */
enum { LONGEST_ABSENCE = 10 };

bool point_has_new_setup(const BatchPoint *before, const BatchPoint *after)
{
    g_autofree char *setup_changed =
        before->setup != after->setup ? setup_changes(before->setup, after->setup) : NULL;
    return setup_changed && *setup_changed;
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

GPtrArray *series_split_by_setup(const Track *track, const Series *series)
{
    g_autofree Link *links = g_new(Link, track->points->len);
    size_t count = 0;
    for (size_t point = 0; point < track->points->len; point++)
        if (series_value(series, point) != NO_NUMBER)
            links[count++] = (Link){point, 0, NULL};
    link_setups(track, links, count);

    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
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
    return runs;
}
