/*
 * Cachegrind's two branch predictors, and beside each one with a longer history. A branch costs
 * time only if both fail. A back end may also update their state by itself.
 */
#pragma once

#include "engine/core/basics.h"
#include "engine/sim/processor.h"

enum { BRANCH_ADDRESS_BITS = 7, HISTORY_BITS = 7, TARGET_COUNT = 512 };
enum { LONG_STATE_BITS = 15, PATH_TARGET_BITS = 13, PATH_SHIFT = 6, HASH_FACTOR = 0x61c88647 };

/* The bits of a branch's address that choose its state. Those that are always 0 are left out. */
static inline uint32_t predictor_index(uint64_t branch)
{
#ifdef __aarch64__
    branch /= 4;
#endif
    return branch % TARGET_COUNT;
}

static inline uint32_t predictor_hash(uint32_t value, int bits)
{
    return value * (uint32_t)HASH_FACTOR >> (32 - bits);
}

/* The same for the longer histories: the last 31 outcomes, or the last five targets. */
static inline uint16_t predictor_long_row(uint64_t branch)
{
    return (uint16_t)predictor_hash((uint32_t)branch, LONG_STATE_BITS);
}

/* How often a stretch has run, by how its branch was predicted. With no branch, in the first. */
typedef enum { CELL_PREDICTED, CELL_MISSED_BY_SHORT, CELL_MISSED_BY_BOTH, CELL_COUNT } Cell;
typedef uint64_t Cells[CELL_COUNT];

/*
 * A conditional branch has a state from 0 to 3 for each history of the last outcomes, and is
 * predicted taken in states 2 and 3. The two predictors' states are stored times these, so that
 * their sum is the offset of a Step.
 */
enum { STATE_COUNT = 4, STATE_SCALE = 4, LONG_STATE_SCALE = STATE_COUNT * STATE_SCALE };

/* From its lowest byte: the next state, the next long state, and the offset in Cells. */
typedef uint32_t Step;

typedef struct {
    /* A history is even, so two rows interleave. */
    uint8_t states[1 << (BRANCH_ADDRESS_BITS + HISTORY_BITS)];
    uint8_t long_states[2 << LONG_STATE_BITS]; /* by the row plus the history's high bits */
    Step steps[BRANCH_INDIRECT][STATE_COUNT * STATE_COUNT]; /* by BranchKind */
    uint64_t targets[TARGET_COUNT];                         /* the last of each indirect branch */
    uint64_t path_targets[1 << PATH_TARGET_BITS];           /* the same, by the way to it */
    uint32_t path;                                          /* the last few targets */
} Predictor;

extern Predictor predictor;

/*
 * The outcomes as bits, times twice the HASH_FACTOR. So its low byte tells the last 7 apart, and
 * its high bits are a hash of the last 31. A back end may hold it in a register for a while.
 */
extern uint32_t predictor_history;

/* What a conditional branch adds to the history, once that is doubled. */
static inline uint32_t predictor_step_of(size_t kind)
{
    return (uint32_t)(kind & BRANCH_TAKEN) * HASH_FACTOR;
}

void predictor_init(void);

/* The offset in `states` to which a branch's history is added. */
static inline uint16_t predictor_row(uint32_t index)
{
    size_t row = index % (1 << BRANCH_ADDRESS_BITS);
    return (uint16_t)(row / 2 * (2 << HISTORY_BITS) + row % 2);
}

/*
 * This and the next learn from a branch, and return its Cell. BRANCH_NONE changes nothing, so that
 * a caller need not branch on it.
 */
INLINE size_t predictor_run_conditional(size_t row, size_t long_row, size_t kind, uint32_t *history)
{
    /* A comparison in place of this arithmetic makes the loop around it twice as slow. */
    _Static_assert(BRANCH_NONE == 0 && BRANCH_NOT_TAKEN == 1 && BRANCH_TAKEN == 2, "see below");
    uint8_t *state = predictor.states + row + (uint8_t)*history;
    uint8_t *long_state = predictor.long_states + long_row + (*history >> (32 - LONG_STATE_BITS));
    size_t offset = (size_t)*state + *long_state;
    Step step = *(const Step *)((const uint8_t *)predictor.steps[kind] + offset);
    *state = (uint8_t)step;
    *long_state = (uint8_t)(step >> 8);
    *history = (*history << (kind + 1) / 2) + predictor_step_of(kind);
    return (step >> 16) / sizeof(uint64_t);
}

INLINE size_t predictor_run_indirect(uint32_t index, size_t long_row, uint64_t target)
{
    uint64_t *by_path =
        &predictor
             .path_targets[predictor_hash(predictor.path + (uint32_t)long_row, PATH_TARGET_BITS)];
    bool is_missed = predictor.targets[index] != target;
    size_t cell = (size_t)is_missed + (is_missed & (*by_path != target));
    predictor.targets[index] = *by_path = target;
    predictor.path = (predictor.path << PATH_SHIFT) + (uint32_t)target;
    return cell;
}

static inline uint64_t cells_count_runs(const Cells cells)
{
    return cells[CELL_PREDICTED] + cells[CELL_MISSED_BY_SHORT] + cells[CELL_MISSED_BY_BOTH];
}

/* As cachegrind counts them. */
static inline uint64_t cells_count_mispredictions(const Cells cells)
{
    return cells[CELL_MISSED_BY_SHORT] + cells[CELL_MISSED_BY_BOTH];
}

static inline uint64_t cells_count_ticks(const Cells cells)
{
    return cells[CELL_MISSED_BY_BOTH] * MISPREDICTION_TICKS;
}

static inline void cells_add_branches(EngineCosts *costs, BranchKind kind, const Cells cells)
{
    events_add_branches(costs->events, kind, cells_count_runs(cells),
                        cells_count_mispredictions(cells));
    costs->events[EVENT_TICKS] += cells_count_ticks(cells);
}
