/* Cachegrind's two branch predictors. A back end may also update their state by itself. */
#pragma once

#include "engine/core/basics.h"
#include "engine/events.h"

enum { BRANCH_ADDRESS_BITS = 7, HISTORY_BITS = 7, TARGET_COUNT = 512 };

/* The bits of a branch's address that choose its state. Those that are always 0 are left out. */
static inline uint32_t predictor_index(uint64_t branch)
{
#ifdef __aarch64__
    branch /= 4;
#endif
    return branch % TARGET_COUNT;
}

/*
 * A conditional branch has a state from 0 to 3 for each history of the last outcomes, and is
 * predicted taken in states 2 and 3. A state is stored times STATE_SCALE, as an offset in Cells.
 */
enum { STATE_COUNT = 4, STATE_SCALE = 8 };

/*
 * How often a branch with one outcome has run. A conditional one counts in the cell of its state,
 * and an indirect one in cell 1 if it is mispredicted. All else counts in cell 0.
 */
typedef uint64_t Cells[STATE_COUNT];

typedef struct {
    /* The history is kept times 2, so that a byte drops its oldest bit. Two rows interleave. */
    uint8_t states[1 << (BRANCH_ADDRESS_BITS + HISTORY_BITS)];
    uint8_t next_states[BRANCH_INDIRECT][STATE_COUNT * STATE_SCALE]; /* by BranchKind and state */
    uint64_t targets[TARGET_COUNT]; /* the last of each indirect branch */
} Predictor;

extern Predictor predictor;

/* A back end may hold it in a register while translated code runs. */
extern uint64_t predictor_history;

/* The offset in `states` to which a branch's history is added. */
static inline uint16_t predictor_row(uint32_t index)
{
    size_t row = index % (1 << BRANCH_ADDRESS_BITS);
    return (uint16_t)(row / 2 * (2 << HISTORY_BITS) + row % 2);
}

/*
 * This and the next learn from a branch, and return the cell that it counts in. BRANCH_NONE changes
 * nothing, so that a caller need not branch on it.
 */
INLINE size_t predictor_run_conditional(size_t row, size_t kind, uint64_t *history)
{
    /* A comparison in place of this arithmetic makes the loop around it twice as slow. */
    _Static_assert(BRANCH_NONE == 0 && BRANCH_NOT_TAKEN == 1 && BRANCH_TAKEN == 2, "see below");
    uint8_t *state = predictor.states + row + *history;
    size_t old = *state;
    *state = predictor.next_states[kind][old];
    *history = (uint8_t)((*history << (kind + 1) / 2) + (kind & 2));
    return old / STATE_SCALE;
}

INLINE size_t predictor_run_indirect(uint32_t index, uint64_t target)
{
    bool is_mispredicted = predictor.targets[index] != target;
    predictor.targets[index] = target;
    return is_mispredicted;
}

static inline uint64_t cells_count_runs(const Cells cells)
{
    return cells[0] + cells[1] + cells[2] + cells[3];
}

static inline void cells_add_branches(EngineCosts *costs, BranchKind kind, const Cells cells)
{
    events_add_branches(costs->events, kind, cells_count_runs(cells),
                        kind == BRANCH_INDIRECT ? cells[1]
                        : kind == BRANCH_TAKEN  ? cells[0] + cells[1]
                                                : cells[2] + cells[3]);
}
