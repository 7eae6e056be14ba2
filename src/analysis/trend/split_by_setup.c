#include "analysis/trend/split_by_setup.h"

#include "analysis/results/setup_diff.h"

/* A setup that is away for longer has been replaced, and its return is one more change. */
enum { LONGEST_ABSENCE = 10 };

bool night_has_new_setup(const Night *before, const Night *after)
{
    g_autofree char *changes =
        before->setup != after->setup ? setup_changes(before->setup, after->setup) : NULL;
    return changes && *changes;
}

typedef struct {
    size_t night;
    size_t next; /* the next point with its setup, or 0 */
    GArray *strand;
} Link;

static void link_setups(const Track *track, Link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Night *night = track_night(track, links[i].night);
        for (size_t back = 1; back <= MIN(i, LONGEST_ABSENCE + 1); back++) {
            if (links[i - back].next == 0 &&
                !night_has_new_setup(track_night(track, links[i - back].night), night)) {
                links[i - back].next = i;
                break;
            }
        }
    }
}

GPtrArray *strands_find(const Track *track, const Series *series)
{
    g_autofree Link *links = g_new(Link, track->nights->len);
    size_t count = 0;
    for (size_t night = 0; night < track->nights->len; night++)
        if (series_value(series, night) != NO_NUMBER)
            links[count++] = (Link){night, 0, NULL};
    link_setups(track, links, count);

    GPtrArray *strands = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        /* A new setup carries on from the one before it, unless that one comes back. */
        if (!links[i].strand && i > 0 && links[i - 1].next == 0)
            links[i].strand = links[i - 1].strand;
        if (!links[i].strand)
            g_ptr_array_add(strands, links[i].strand = g_array_new(FALSE, FALSE, sizeof(size_t)));
        g_array_append_val(links[i].strand, links[i].night);
        if (links[i].next != 0)
            links[links[i].next].strand = links[i].strand;
    }
    return strands;
}
