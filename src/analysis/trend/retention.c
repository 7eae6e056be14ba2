#include "analysis/trend/retention.h"

#include "base/timestamp.h"

/* The list gives each benchmark a set: the times of the batches whose profiles it does not need. */

static GHashTable *list_spare_points(const Track *track, size_t latest_count)
{
    GHashTable *spare = g_hash_table_new(g_int64_hash, g_int64_equal);
    const BatchPoint *later = NULL;
    size_t good_count = 0;
    for (size_t i = track->points->len; i-- > 0;) {
        const BatchPoint *point = track_point(track, i);
        if (point->status != STATUS_OK || !*point->profile)
            continue;
        /* A drift is noticed late, and then needs a profile from long ago. */
        if (later && good_count > latest_count &&
            strncmp(timestamp_format(point_date(point)).text,
                    timestamp_format(point_date(later)).text, strlen("2026-12")) == 0)
            g_hash_table_add(spare, (void *)&later->order.time);
        later = point;
        good_count++;
    }
    return spare;
}

GHashTable *retention_list(const Timeline *timeline, size_t latest_count)
{
    GHashTable *list =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        if (track->whole == track)
            g_hash_table_insert(list, (void *)track->benchmark,
                                list_spare_points(track, latest_count));
        GHashTable *spare = g_hash_table_lookup(list, track->benchmark);
        for (size_t j = 0; spare && j < track->changes->len; j++) {
            g_hash_table_remove(spare,
                                &track_point(track, track_change(track, j)->start)->order.time);
            g_hash_table_remove(spare,
                                &track_point(track, track_change(track, j)->end)->order.time);
        }
    }
    return list;
}

bool retention_needs(GHashTable *list, const Result *row)
{
    GHashTable *spare = g_hash_table_lookup(list, row->benchmark);
    return !spare || *row->label || !g_hash_table_contains(spare, &row->time_utc);
}
