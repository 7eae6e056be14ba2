/*
 * An entry's self cost plus its calls to other entries is exact unless those calls can come back
 * to it. If they can, two more figures bound it: the cost of its whole cycle, and, where callgrind
 * kept recursion levels apart, the cost of its outermost level, which is exact.
 */
#include "analysis/profile/inclusive.h"

#include "analysis/profile/call_cycles.h"
#include "model/profile/stacks.h"

/* Calls within a cycle repeat each other's costs, so their sum may overflow in a sound file. */
static void add_saturating(int64_t *sum, const int64_t *more, size_t width)
{
    for (size_t i = 0; i < width; i++)
        sum[i] = number_add_saturating(sum[i], more[i]);
}

void costs_cap(int64_t *costs, const int64_t *bound, size_t width)
{
    for (size_t i = 0; i < width; i++)
        costs[i] = MIN(costs[i], bound[i]);
}

static void gather_calls(Inclusive *inclusive, const Grouping *grouping)
{
    const CostMap *calls = &grouping->profile->calls;
    cost_map_init(&inclusive->calls, calls->width);
    for (uint32_t row = 0; row < cost_map_count(calls); row++) {
        CallKey call = calls->keys[row].call;
        CostKey key = {
            .call = {grouping->entry_of[call.caller], grouping->entry_of[call.callee], 0, 0}};
        uint32_t target = cost_map_insert(&inclusive->calls, key);
        add_saturating(cost_map_row(&inclusive->calls, target), cost_map_row(calls, row),
                       calls->width);
    }
}

/* Self costs plus outgoing calls, for the sets of entries that `set_of` gives. NULL: each alone. */
static int64_t *cost_of_sets(const Inclusive *inclusive, const CostMap *entries,
                             const uint32_t *set_of)
{
    size_t width = inclusive->width;
    int64_t *costs = g_new0(int64_t, (cost_map_count(entries) + 1) * width);
    for (uint32_t entry = 0; entry < cost_map_count(entries); entry++)
        add_saturating(costs + (set_of ? set_of[entry] : entry) * width,
                       cost_map_row(entries, entry), width);
    for (uint32_t row = 0; row < cost_map_count(&inclusive->calls); row++) {
        CallKey call = inclusive->calls.keys[row].call;
        uint32_t from = set_of ? set_of[call.caller] : call.caller;
        if (from != (set_of ? set_of[call.callee] : call.callee))
            add_saturating(costs + from * width, cost_map_row(&inclusive->calls, row), width);
    }
    return costs;
}

static void bound_by_cycles(Inclusive *inclusive, const CostMap *entries)
{
    g_autofree uint32_t *cycle_of = cycles_find(cost_map_count(entries), &inclusive->calls);
    g_autofree int64_t *cycle_costs = cost_of_sets(inclusive, entries, cycle_of);
    for (uint32_t row = 0; row < cost_map_count(&inclusive->calls); row++) {
        CallKey call = inclusive->calls.keys[row].call;
        if (call.caller == call.callee || cycle_of[call.caller] != cycle_of[call.callee])
            continue;
        inclusive->is_bound[call.caller] = true;
        costs_cap(inclusive_row(inclusive, call.caller),
                  cycle_costs + cycle_of[call.caller] * inclusive->width, inclusive->width);
    }
}

static bool is_outermost(const Profile *profile, uint32_t function)
{
    return !strchr(profile_text(profile, profile_function(profile, function).name), '\'');
}

/* A profile made with --separate-recs=1 does not say so. It just has no names with a level. */
static bool shows_levels(const Profile *profile)
{
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
        Slice name = string_pool_slice(profile->strings, profile_function(profile, function).name);
        if (function_base_name(profile, name).length < name.length)
            return true;
    }
    return false;
}

static void bound_by_levels(Inclusive *inclusive, const Grouping *grouping)
{
    const Profile *profile = grouping->profile;
    size_t width = inclusive->width;
    g_autofree int64_t *costs = g_new0(int64_t, (cost_map_count(&profile->functions) + 1) * width);
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey call = profile->calls.keys[row].call;
        if (call.caller != call.callee)
            add_saturating(costs + call.caller * width, cost_map_row(&profile->calls, row), width);
    }
    /* An entry may have several functions, such as a compiler's copies of one. */
    size_t count = cost_map_count(&grouping->entries);
    g_autofree int64_t *bounds = g_new0(int64_t, (count + 1) * width);
    g_autofree uint32_t *members = g_new0(uint32_t, count + 1);
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
        uint32_t entry = grouping->entry_of[function];
        if (!is_outermost(profile, function))
            continue;
        members[entry]++;
        add_saturating(bounds + entry * width, costs + function * width, width);
        add_saturating(bounds + entry * width, cost_map_row(&profile->functions, function), width);
    }
    for (uint32_t entry = 0; entry < count; entry++) {
        if (inclusive->is_bound[entry] && members[entry] > 0)
            costs_cap(inclusive_row(inclusive, entry), bounds + entry * width, width);
        inclusive->is_bound[entry] &= members[entry] != 1;
    }
}

/* Sets each group's row of `sums` to the cost of the stacks that have a frame of that group. */
static void add_up_groups(const Profile *profile, const int64_t *frame_costs,
                          const uint32_t *group_of_frame, const CostMap *sums)
{
    size_t width = profile->events.count;
    g_autofree bool *is_recursive =
        stacks_find_recursion(profile, group_of_frame, cost_map_count(sums));
    for (uint32_t row = 0; row < cost_map_count(sums); row++)
        memset(cost_map_row(sums, row), 0, width * sizeof(int64_t));
    for (uint32_t frame = 0; frame < cost_map_count(&profile->frames); frame++)
        if (!is_recursive[frame] && group_of_frame[frame] < cost_map_count(sums))
            add_saturating(cost_map_row(sums, group_of_frame[frame]),
                           frame_costs + frame * profile->samples.width, width);
}

static bool add_up_stacks(Inclusive *inclusive, const Grouping *grouping)
{
    const Profile *profile = grouping->profile;
    g_autofree int64_t *costs =
        profile_has_stacks(profile) ? stacks_inclusive_costs(profile) : NULL;
    if (!costs)
        return false;
    int32_t count = (int32_t)cost_map_count(&profile->frames);
    g_autofree uint32_t *entries = g_new(uint32_t, (size_t)count + 1);
    g_autofree uint32_t *calls = g_new(uint32_t, (size_t)count + 1);
    for (int32_t frame = 0; frame < count; frame++) {
        FrameKey key = profile_frame(profile, frame);
        entries[frame] = grouping->entry_of[key.function];
        if (key.parent == NO_FRAME ||
            !cost_map_find(&inclusive->calls,
                           (CostKey){.call = {entries[key.parent], entries[frame], 0, 0}},
                           &calls[frame]))
            calls[frame] = cost_map_count(&inclusive->calls);
    }
    inclusive->costs = g_new(int64_t, (cost_map_count(&grouping->entries) + 1) * inclusive->width);
    add_up_groups(profile, costs, entries,
                  &(CostMap){.index.count = cost_map_count(&grouping->entries),
                             .width = inclusive->width,
                             .costs = inclusive->costs});
    add_up_groups(profile, costs, calls, &inclusive->calls);
    return true;
}

/* Where no cost is negative, nothing can cost more than the whole program. */
static void bound_by_totals(Inclusive *inclusive, const Grouping *grouping)
{
    const CostMap *functions = &grouping->profile->functions;
    int64_t bound[EVENT_LIMIT];
    memcpy(bound, grouping->profile->totals, sizeof bound);
    for (uint32_t function = 0; function < cost_map_count(functions); function++)
        for (size_t i = 0; i < inclusive->width; i++)
            if (cost_map_row(functions, function)[i] < 0)
                bound[i] = INT64_MAX;
    for (uint32_t entry = 0; entry < cost_map_count(&grouping->entries); entry++)
        costs_cap(inclusive_row(inclusive, entry), bound, inclusive->width);
}

void inclusive_init(Inclusive *inclusive, const Grouping *grouping)
{
    *inclusive = (Inclusive){.width = grouping->profile->events.count,
                             .is_bound = g_new0(bool, cost_map_count(&grouping->entries) + 1)};
    gather_calls(inclusive, grouping);
    if (add_up_stacks(inclusive, grouping))
        return;
    inclusive->costs = cost_of_sets(inclusive, &grouping->entries, NULL);
    bound_by_cycles(inclusive, &grouping->entries);
    if (grouping->by == GROUP_BY_FUNCTION && shows_levels(grouping->profile))
        bound_by_levels(inclusive, grouping);
    bound_by_totals(inclusive, grouping);
}

void inclusive_clear(Inclusive *inclusive)
{
    cost_map_clear(&inclusive->calls);
    g_free(inclusive->costs);
    g_free(inclusive->is_bound);
}
