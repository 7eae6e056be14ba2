#include "engine/profile/packed_costs.h"

#include "engine/core/core.h"

#define CELL_ONE(cell) (UINT64_C(1) << (2 * PACKED_COUNT_BITS + (cell)*PACKED_CELL_BITS))
#define LOW(value, bits) ((value) & ((1U << (bits)) - 1))

const uint64_t packed_cells[CELL_COUNT] = {CELL_ONE(CELL_PREDICTED), CELL_ONE(CELL_MISSED_BY_SHORT),
                                           CELL_ONE(CELL_MISSED_BY_BOTH)};

PackedCosts packed_costs_of(StaticCosts costs)
{
    uint32_t weight = MAX((costs.ticks >> (PACKED_TICK_BITS - PACKED_COUNT_BITS)) + 1U,
                          1U << (PACKED_COUNT_BITS - PACKED_CELL_BITS));
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        weight = MAX(weight, costs.accesses[kind]);
    weight = MAX(weight, costs.allocations);
    tl_assert(weight < 1 << WEIGHT_BITS);
    return (PackedCosts){{.reads = LOW(costs.accesses[ACCESS_READ], PACKED_COUNT_BITS),
                          .writes = LOW(costs.accesses[ACCESS_WRITE], PACKED_COUNT_BITS),
                          .fetches = LOW(costs.accesses[ACCESS_FETCH], PACKED_COUNT_BITS),
                          .allocations = LOW(costs.allocations, PACKED_COUNT_BITS),
                          .ticks = costs.ticks,
                          .weight = LOW(weight, WEIGHT_BITS)}};
}
