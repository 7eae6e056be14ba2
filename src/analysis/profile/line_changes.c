#include "analysis/profile/line_changes.h"

#include "analysis/profile/shared_tree.h"

typedef struct {
    const LineMap *map;
    GArray *changes;
    CostMap rows; /* by pair and line; in step with `changes` */
    CostMap
        owners; /* by line, with and without a name: the first of the later side's changes there */
    CostMap callees; /* by change and callee: the rise */
} Sums;

static CostKey key_of(uint32_t pair, SharedLine place)
{
    return (CostKey){.line = {pair, place.file, place.line, place.is_gone}};
}

/* Closures and anonymous classes get other numbers when one is added above them. */
static uint32_t hash_without_numbers(const Sums *sums, uint32_t pair)
{
    uint64_t hash = 0;
    for (const char *name = pairing_pair(sums->map->pairing, pair)->name; *name; name++) {
        hash = hash_mix(hash, (unsigned char)*name);
        name += *name == '#' ? strspn(name + 1, "0123456789") : 0;
    }
    return (uint32_t)hash;
}

/* A line that is now in another function takes its earlier cost along. The later side comes first.
 */
static uint32_t find_change(Sums *sums, Side side, uint32_t pair, SharedLine place)
{
    uint32_t row = 0;
    if (cost_map_find(&sums->rows, key_of(pair, place), &row))
        return row;
    const CostKey owners[] = {key_of(hash_without_numbers(sums, pair), place),
                              key_of(NO_PAIR, place)};
    for (size_t i = 0; i < G_N_ELEMENTS(owners) && place.line != 0; i++) {
        bool is_known = cost_map_find(&sums->owners, owners[i], &row);
        if (is_known && side == SIDE_BEFORE)
            return (uint32_t)*cost_map_row(&sums->owners, row);
        if (!is_known && side == SIDE_AFTER) {
            row = cost_map_insert(&sums->owners, owners[i]);
            *cost_map_row(&sums->owners, row) = sums->changes->len;
        }
    }
    LineChange change = {pair, place, {0, 0}, NO_PAIR};
    g_array_append_val(sums->changes, change);
    return cost_map_insert(&sums->rows, key_of(pair, place));
}

static void charge(Sums *sums, Side side, CallSite site, int64_t cost)
{
    if (cost == 0)
        return;
    uint32_t row = find_change(sums, side, site.caller, site.place);
    int64_t *sum = &g_array_index(sums->changes, LineChange, row).costs[side];
    *sum = number_add_saturating(*sum, cost);
    uint32_t callee = cost_map_insert(&sums->callees, (CostKey){.words = {row, site.callee}});
    sum = cost_map_row(&sums->callees, callee);
    *sum = number_add_saturating(*sum, side == SIDE_AFTER ? cost : -cost);
}

static void charge_side(Sums *sums, Side side, const SideStacks *sides, const SharedTree *tree)
{
    const EventStacks *stacks = sides[side].stacks;
    const Pairing *pairing = sums->map->pairing;
    for (size_t i = 0; i < stacks->samples->len; i++) {
        const Sample *sample = &g_array_index(stacks->samples, Sample, i);
        OwnLine own = own_line_of(sides[side].own_lines, sample);
        uint32_t function = event_stacks_frame(stacks, own.frame).function;
        CallSite site = {
            pairing_pair_of(pairing, side, function),
            line_map_find(sums->map, side, (LineKey){function, own.file, own.line, 0}),
            own.callee != NO_FRAME
                ? pairing_pair_of(pairing, side, event_stacks_frame(stacks, own.callee).function)
                : NO_PAIR};
        CallSite blamed = {0};
        int64_t moved =
            tree ? number_scale(sample->cost, shared_tree_blame(tree, side, own.frame, &blamed))
                 : 0;
        charge(sums, side, site, sample->cost - moved);
        charge(sums, side, blamed, moved);
    }
}

static void pick_callees(Sums *sums)
{
    g_autofree int64_t *largest = g_new0(int64_t, sums->changes->len + 1);
    for (uint32_t row = 0; row < cost_map_count(&sums->callees); row++) {
        const uint64_t *key = sums->callees.keys[row].words;
        LineChange *change = &g_array_index(sums->changes, LineChange, key[0]);
        int64_t part = *cost_map_row(&sums->callees, row) * (line_change_size(change) < 0 ? -1 : 1);
        if (part > largest[key[0]]) {
            largest[key[0]] = part;
            change->callee = (uint32_t)key[1];
        }
    }
}

GArray *line_changes_find(const LineMap *map, LineQuery query, GError **error)
{
    const Profile *const *profiles = map->pairing->profiles;
    EventColumn events[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!event_column_find(profiles[side], query.event, &events[side], error))
            return NULL;
    SideStacks sides[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        sides[side].stacks =
            map->has_stacks
                ? event_stacks_select(profiles[side], &events[side],
                                      g_hash_table_lookup(map->phases[side], query.phase))
                : event_stacks_sketch(profiles[side], &events[side], map->is_own[side]);
        sides[side].own_lines = event_stacks_find_own(sides[side].stacks, map->is_own[side]);
    }
    g_autoptr(SharedTree) tree =
        map->has_stacks && query.blames_callers ? shared_tree_new(map, sides) : NULL;
    Sums sums = {map, .changes = g_array_new(FALSE, FALSE, sizeof(LineChange))};
    CostMap *maps[] = {&sums.rows, &sums.owners, &sums.callees};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        cost_map_init(maps[i], 1);
    for (Side side = SIDE_COUNT; side-- > 0;) {
        charge_side(&sums, side, sides, tree);
        event_stacks_free(sides[side].stacks);
        g_free(sides[side].own_lines);
    }
    pick_callees(&sums);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        cost_map_clear(maps[i]);
    return sums.changes;
}
