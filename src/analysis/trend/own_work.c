#include "analysis/trend/own_work.h"

/* A rise that stands is shown only by another that stands. */
static bool shows(const Track *track, BatchOrder order, bool stands)
{
    size_t low = 0;
    for (size_t high = track->changes->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (batch_order_compare(change_end(track, track_change(track, middle))->order, order) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < track->changes->len &&
           batch_order_compare(change_end(track, track_change(track, low))->order, order) == 0;
         low++)
        if (!stands || track_change(track, low)->fate == FATE_STANDS)
            return true;
    return false;
}

static bool is_unshown(const Track *own, const TrendChange *change, const void *script_phase)
{
    BatchOrder order = change_end(own, change)->order;
    bool stands = change->fate == FATE_STANDS;
    return !shows(own->whole, order, stands) &&
           !(script_phase && shows(script_phase, order, stands));
}

void own_work_trim(Timeline *timeline)
{
    g_autoptr(GHashTable) script_phases = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        if (strcmp(track->phase, PHASE_OF_PHP_SCRIPT) == 0)
            g_hash_table_insert(script_phases, (void *)track->whole, track);
    }
    for (unsigned i = timeline->tracks->len; i-- > 0;) {
        Track *track = timeline->tracks->pdata[i];
        if (!track->whole || strcmp(track->phase, PHASE_OF_SCRIPT) != 0)
            continue;
        track_keep_changes(track, is_unshown, g_hash_table_lookup(script_phases, track->whole));
        if (track->changes->len == 0)
            g_ptr_array_remove_index(timeline->tracks, i);
    }
}
