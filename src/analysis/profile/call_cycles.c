/* Tarjan's algorithm, without recursion, since a call chain may be very long. */
#include "analysis/profile/call_cycles.h"

#define NONE UINT32_MAX

typedef struct {
    uint32_t next_call; /* the first of its calls that has not been followed */
    uint32_t order;     /* 0 until it is reached */
    uint32_t lowest;
    uint32_t parent;
    uint32_t below; /* on the stack of nodes with no component yet */
} Node;

typedef struct {
    const CostMap *calls;
    uint32_t *following_call;
    Node *nodes;
    uint32_t *components;
    uint32_t reached;
    uint32_t top;
} Search;

static uint32_t enter(Search *search, uint32_t id, uint32_t parent)
{
    Node *node = &search->nodes[id];
    node->order = node->lowest = ++search->reached;
    node->parent = parent;
    node->below = search->top;
    search->top = id;
    return id;
}

static uint32_t leave(Search *search, uint32_t id)
{
    const Node *node = &search->nodes[id];
    if (node->lowest == node->order)
        for (; search->top != node->below; search->top = search->nodes[search->top].below)
            search->components[search->top] = id;
    if (node->parent != NONE)
        search->nodes[node->parent].lowest = MIN(search->nodes[node->parent].lowest, node->lowest);
    return node->parent;
}

static uint32_t step(Search *search, uint32_t id)
{
    Node *node = &search->nodes[id];
    if (node->next_call == NONE)
        return leave(search, id);
    uint32_t callee = search->calls->keys[node->next_call].call.callee;
    node->next_call = search->following_call[node->next_call];
    if (search->nodes[callee].order == 0)
        return enter(search, callee, id);
    if (search->components[callee] == NONE)
        node->lowest = MIN(node->lowest, search->nodes[callee].order);
    return id;
}

uint32_t *cycles_find(uint32_t node_count, const CostMap *calls)
{
    g_autofree uint32_t *following_call = g_new(uint32_t, cost_map_count(calls) + 1);
    g_autofree Node *nodes = g_new0(Node, node_count + 1);
    Search search = {calls, following_call, nodes, g_new(uint32_t, node_count + 1), 0, NONE};
    for (uint32_t id = 0; id < node_count; id++)
        nodes[id].next_call = search.components[id] = NONE;
    for (uint32_t call = 0; call < cost_map_count(calls); call++) {
        Node *caller = &nodes[calls->keys[call].call.caller];
        following_call[call] = caller->next_call;
        caller->next_call = call;
    }
    for (uint32_t root = 0; root < node_count; root++)
        if (nodes[root].order == 0)
            for (uint32_t id = enter(&search, root, NONE); id != NONE;)
                id = step(&search, id);
    return search.components;
}
