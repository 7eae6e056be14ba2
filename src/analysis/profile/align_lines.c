/* After Heckel: lines that are unique on both sides are partners, and so are their equal
 * neighbours. */
#include "analysis/profile/align_lines.h"

static AlignedLine *line_at(GArray *const lines[SIDE_COUNT], Side side, int32_t index)
{
    return index >= 0 && (guint)index < lines[side]->len
               ? &g_array_index(lines[side], AlignedLine, index)
               : NULL;
}

static void join(GArray *const lines[SIDE_COUNT], int32_t before, int32_t after)
{
    AlignedLine *old = line_at(lines, SIDE_BEFORE, before);
    AlignedLine *new = line_at(lines, SIDE_AFTER, after);
    old->partner = after;
    new->partner = before;
    old->is_same = new->is_same = old->hash == new->hash;
}

/* One line could be equal by chance in another file, so across files it takes two in a row. */
static void join_unique(GArray *const lines[SIDE_COUNT], bool crosses_files)
{
    /* A row holds each side's number of candidates, and then each side's last one. */
    g_auto(CostMap) seen;
    cost_map_init(&seen, 2 * SIDE_COUNT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        for (int32_t index = 0; (guint)index < lines[side]->len; index++) {
            const AlignedLine *line = line_at(lines, side, index);
            const AlignedLine *next = line_at(lines, side, index + 1);
            if (line->partner != NO_PARTNER ||
                (crosses_files &&
                 (!next || next->partner != NO_PARTNER || next->group != line->group)))
                continue;
            uint32_t row = cost_map_insert(
                &seen, (CostKey){.words = {line->hash, crosses_files ? next->hash : line->group}});
            cost_map_row(&seen, row)[side]++;
            cost_map_row(&seen, row)[SIDE_COUNT + side] = index;
        }
    }
    for (uint32_t row = 0; row < cost_map_count(&seen); row++) {
        const int64_t *found = cost_map_row(&seen, row);
        if (found[SIDE_BEFORE] == 1 && found[SIDE_AFTER] == 1)
            join(lines, (int32_t)found[SIDE_COUNT + SIDE_BEFORE],
                 (int32_t)found[SIDE_COUNT + SIDE_AFTER]);
    }
}

static void join_neighbours(GArray *const lines[SIDE_COUNT], int32_t step, bool must_be_equal)
{
    int32_t index = step > 0 ? 0 : (int32_t)lines[SIDE_BEFORE]->len - 1;
    for (const AlignedLine *line; (line = line_at(lines, SIDE_BEFORE, index)); index += step) {
        if (line->partner == NO_PARTNER)
            continue;
        const AlignedLine *old = line_at(lines, SIDE_BEFORE, index + step);
        const AlignedLine *new = line_at(lines, SIDE_AFTER, line->partner + step);
        if (old && new && old->partner == NO_PARTNER &&new->partner == NO_PARTNER &&
            old->group == line->group &&new->group ==
                line_at(lines, SIDE_AFTER, line->partner)->group &&
            (!must_be_equal || old->hash == new->hash))
            join(lines, index + step, line->partner + step);
    }
}

void lines_align(GArray *const lines[SIDE_COUNT])
{
    static const bool rounds_cross_files[] = {false, false, true};
    for (size_t round = 0; round < G_N_ELEMENTS(rounds_cross_files); round++) {
        join_unique(lines, rounds_cross_files[round]);
        join_neighbours(lines, 1, true);
        join_neighbours(lines, -1, true);
    }
    join_neighbours(lines, 1, false);
}
