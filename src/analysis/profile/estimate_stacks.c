#include "analysis/profile/estimate_stacks.h"

#include "model/profile/stacks.h"

/* Past this many frames, calls of less than the total over FINEST are folded. */
enum { FRAME_LIMIT = 25000, FINEST = 10000, DEPTH_LIMIT = 1000 };

typedef struct {
    uint32_t callee;
    int64_t cost;
} Call;

typedef struct {
    int64_t self;
    double incoming, outgoing;
    uint32_t first_call, call_count;
    bool is_open; /* it is on the stack that is being built */
} Function;

typedef struct {
    Function *functions;
    Call *calls;
    uint32_t count, folded;
    int64_t smallest;
    EventStacks *stacks;
} Graph;

static void read_graph(Graph *graph, const Profile *profile, const EventColumn *event)
{
    const CostMap *calls = &profile->calls;
    for (uint32_t row = 0; row < cost_map_count(calls); row++)
        graph->functions[calls->keys[row].call.caller].first_call++;
    for (uint32_t function = 0, end = 0; function < graph->count; function++) {
        int64_t self = event_column_cost(event, cost_map_row(&profile->functions, function));
        uint32_t start = end;
        end += graph->functions[function].first_call;
        graph->functions[function] = (Function){.self = MAX(self, 0), .first_call = start};
    }
    for (uint32_t row = 0; row < cost_map_count(calls); row++) {
        CallKey key = calls->keys[row].call;
        Call call = {key.callee, event_column_cost(event, cost_map_row(calls, row))};
        Function *caller = &graph->functions[key.caller];
        if (key.caller == key.callee || call.cost <= 0)
            continue;
        graph->calls[caller->first_call + caller->call_count++] = call;
        caller->outgoing += (double)call.cost;
        graph->functions[key.callee].incoming += (double)call.cost;
    }
}

/* Takes a part in proportion to its weight, so that the last part takes all that is left. */
static int64_t take_part(int64_t *cost, double *whole, double weight)
{
    int64_t part = number_scale(*cost, weight / *whole);
    *cost -= part;
    *whole -= weight;
    return part;
}

static void add_folded(Graph *graph, int32_t parent, int64_t cost)
{
    if (cost > 0)
        event_stacks_add_sample(
            graph->stacks, (Sample){.frame = event_stacks_add_frame(
                                        graph->stacks, (FrameKey){parent, graph->folded, 0, 0}),
                                    .cost = cost});
}

/* A call back into an open function is left out, as that function's costs include it. */
static void add_stacks(Graph *graph, FrameKey key, int64_t cost, int depth)
{
    Function *function = &graph->functions[key.function];
    const Call *calls = graph->calls + function->first_call;
    int32_t frame = event_stacks_add_frame(graph->stacks, key);
    double whole = (double)function->self;
    for (const Call *call = calls; call < calls + function->call_count; call++)
        whole += graph->functions[call->callee].is_open ? 0 : (double)call->cost;
    function->is_open = true;
    int64_t folded = 0;
    for (const Call *call = calls; call < calls + function->call_count && cost > 0; call++) {
        if (graph->functions[call->callee].is_open)
            continue;
        int64_t part = take_part(&cost, &whole, (double)call->cost);
        bool is_over_limit = graph->smallest == 1 && graph->stacks->frames->len > FRAME_LIMIT;
        if (part < graph->smallest || depth == DEPTH_LIMIT || is_over_limit)
            folded += part;
        else
            add_stacks(graph, (FrameKey){frame, call->callee, 0, 0}, part, depth + 1);
    }
    function->is_open = false;
    add_folded(graph, frame, folded);
    event_stacks_add_sample(graph->stacks, (Sample){.frame = frame, .cost = cost});
}

/* What no call accounts for. Profilers that time calls are a little off, which makes no root. */
static double root_weight(const Function *function)
{
    double whole = (double)function->self + function->outgoing;
    return function->incoming < whole / 2 ? whole - function->incoming : 0;
}

static void add_roots(Graph *graph, int64_t total)
{
    double whole = 0;
    for (uint32_t function = 0; function < graph->count; function++)
        whole += root_weight(&graph->functions[function]);
    int64_t folded = 0;
    for (uint32_t function = 0; function < graph->count && total > 0; function++) {
        double weight = root_weight(&graph->functions[function]);
        int64_t part = weight > 0 ? take_part(&total, &whole, weight) : 0;
        if (part < graph->smallest)
            folded += part;
        else
            add_stacks(graph, (FrameKey){NO_FRAME, function, 0, 0}, part, 0);
    }
    add_folded(graph, NO_FRAME, folded + total);
}

EventStacks *stacks_estimate(Profile *profile, const EventColumn *event)
{
    CostKey folded = {.function.name = string_pool_add(profile->strings, slice_of(FOLDED_FRAMES))};
    Graph graph = {.folded = cost_map_insert(&profile->functions, folded),
                   .smallest = 1,
                   .stacks = event_stacks_new()};
    graph.count = cost_map_count(&profile->functions);
    g_autofree Function *functions = graph.functions = g_new0(Function, graph.count);
    G_GNUC_UNUSED g_autofree Call *calls = graph.calls =
        g_new(Call, cost_map_count(&profile->calls) + 1);
    read_graph(&graph, profile, event);
    int64_t total = 0;
    for (uint32_t function = 0; function < graph.count; function++)
        total = number_add_saturating(total, functions[function].self);
    if (graph.count <= FRAME_LIMIT)
        add_roots(&graph, total);
    if (graph.count > FRAME_LIMIT || graph.stacks->frames->len > FRAME_LIMIT) {
        g_array_set_size(graph.stacks->frames, 0);
        g_array_set_size(graph.stacks->samples, 0);
        graph.smallest = MAX(total / FINEST, 2);
        add_roots(&graph, total);
    }
    return graph.stacks;
}
