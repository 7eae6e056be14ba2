#include "cli/load_timeline.h"

#include "analysis/trend/bisected.h"
#include "analysis/trend/clock_steps.h"
#include "analysis/trend/timeline_builder.h"
#include "cli/console.h"
#include "cli/profile_loader.h"

typedef struct {
    const TimelineRequest *request;
    TimelineBuilder *builder;
} Loader;

static bool take_row(const Result *row, void *context, GError **error)
{
    const Loader *loader = context;
    const TimelineRequest *request = loader->request;
    if (!timeline_builder_add(row, loader->builder, error))
        return false;
    if (!request->extra_sink)
        return true;
    return request->extra_sink(row, request->context, error);
}

Timeline *timeline_read(const TimelineRequest *request, const Gate *gate, GError **error)
{
    TimelineQuery query = {gate->limits, request->metrics, gate->filter};
    g_autoptr(TimelineBuilder) builder = timeline_builder_new(&query);
    if (!gate_read_history(gate, request->path, take_row, &(Loader){request, builder}, error))
        return NULL;
    return timeline_builder_finish(builder, error);
}

Timeline *timeline_load(const TimelineRequest *request, const Gate *gate, GError **error)
{
    g_autoptr(Timeline) timeline = timeline_read(request, gate, error);
    if (timeline && timeline->tracks->len == 0) {
        error_set(error, "%s has no rows%s", request->path,
                  gate->filter ? " that match --filter" : "");
        return NULL;
    }
    return timeline && limits_check_used(gate->limits, error) ? g_steal_pointer(&timeline) : NULL;
}

void timeline_analyse(Timeline *timeline, const Gate *gate, const char *path, TrendWindow window,
                      size_t most, Bisected bisected)
{
    g_autoptr(ProfileLoader) loader = profile_loader_new(path, path);
    trend_find_changes(timeline, window);
    trend_find_causes(timeline, &loader->source, most);
    if (bisected.commit_places)
        clock_steps_add(timeline, bisected.timed, bisected.commit_places);
    trend_find_accepted(timeline, gate->commits);
    if (bisected.timeline)
        bisected_revoke_acceptances(timeline, bisected.timeline, gate->commits);
    trend_judge(timeline, &loader->source, window);
    console_messages(loader->problems);
}
