#include "analysis/trend/shown_metrics.h"

static bool is_always_zero(const Timeline *timeline, const char *metric)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Series *series = track_find_series(timeline->tracks->pdata[i], metric);
        for (size_t point = 0; series && point < series->values->len; point++)
            if (series_value(series, point) != 0 && series_value(series, point) != NO_NUMBER)
                return false;
    }
    return true;
}

void timeline_drop_zero_metrics(Timeline *timeline, const char *kept)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        if (g_strcmp0(metrics[id].name, kept) == 0 || !is_always_zero(timeline, metrics[id].name))
            continue;
        for (size_t i = 0; i < timeline->tracks->len; i++) {
            Track *track = timeline->tracks->pdata[i];
            g_ptr_array_remove(track->series, (void *)track_find_series(track, metrics[id].name));
        }
    }
}

const char *timeline_sole_metric(const Timeline *timeline)
{
    const char *instruction = metrics[METRIC_instruction].name;
    const char *predicted = metrics[METRIC_predicted_cycles].name;
    bool has_predicted = false;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const Series *counted = track_find_series(track, instruction);
        const Series *cycles = track_find_series(track, predicted);
        has_predicted |= cycles != NULL;
        for (size_t point = 0; counted && !*track->phase && point < track->points->len; point++)
            if (series_value(counted, point) != NO_NUMBER &&
                (!cycles || series_value(cycles, point) == NO_NUMBER))
                return instruction;
    }
    return has_predicted ? predicted : instruction;
}
