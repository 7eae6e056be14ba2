/*
 * The call trees of two profiles as one. It finds the functions that cost more only because an
 * edited function calls them more often or from an edited line, as the cause is then that call.
 */
#pragma once

#include "analysis/profile/event_stacks.h"
#include "analysis/profile/line_map.h"

typedef struct {
    EventStacks *stacks;
    OwnLine *own_lines;
} SideStacks;

typedef struct {
    uint32_t caller; /* a pair */
    SharedLine place;
    uint32_t callee; /* a pair */
} CallSite;

typedef struct SharedTree SharedTree;

SharedTree *shared_tree_new(const LineMap *map, const SideStacks sides[SIDE_COUNT]);
void shared_tree_free(SharedTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedTree, shared_tree_free)

/* The share of a frame's cost, from 0 to 1, that is due to such a call. */
double shared_tree_blame(const SharedTree *tree, Side side, int32_t frame, CallSite *site);
