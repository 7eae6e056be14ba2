#include "engine/translate/block_time.h"

#include "engine/core/guest.h"
#include "engine/translate/block.h"
#include "engine/translate/chains.h"

/* Blocks with equal costs share their counters, so the delay is a multiple of this. */
enum { DELAY_STEP = PER_CYCLE(4) };

/* With this, a stretch's ticks fit 16 bits. */
enum { LONGEST_DELAY = CYCLES(512) };

static const uint16_t unit_ticks[UNIT_COUNT] = {[UNIT_LOAD] = LOAD_TICKS,
                                                [UNIT_STORE] = STORE_TICKS,
                                                [UNIT_MULTIPLY] = MULTIPLY_TICKS,
                                                [UNIT_VECTOR] = VECTOR_TICKS,
                                                [UNIT_DIVIDE] = DIVIDE_TICKS};

/* How often it has its first instruction, if it goes back there; valgrind unrolls a short loop. */
static uint32_t count_rounds(const IRSB *in)
{
    bool is_loop = in->next->tag == Iex_Const && in->next->Iex.Const.con->Ico.U64 == block.address;
    uint32_t rounds = 0;
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        rounds += statement->tag == Ist_IMark && statement->Ist.IMark.addr == block.address;
        is_loop |= statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring &&
                   statement->Ist.Exit.dst->Ico.U64 == block.address;
    }
    return is_loop ? rounds : 0;
}

/* The time that a statement takes whatever else there is to do. */
static uint16_t find_own_ticks(const IRStmt *statement)
{
    if (statement->tag == Ist_IMark) {
        size_t size = guest_string_step_size((const uint8_t *)statement->Ist.IMark.addr,
                                             statement->Ist.IMark.len);
        return size > 0 ? (uint16_t)(size * STRING_BYTE_TICKS) : ISSUE_TICKS;
    }
    if (statement->tag == Ist_CAS || statement->tag == Ist_MBE ||
        (statement->tag == Ist_LLSC && statement->Ist.LLSC.storedata))
        return ATOMIC_TICKS;
    return statement->tag == Ist_Dirty ? HELPER_TICKS : 0;
}

static Wait find_wait(ChainLink link, bool is_loop)
{
    return link.is_chained ? WAIT_CHAINED : is_loop ? WAIT_OVERLAPPED : WAIT_USUAL;
}

/* An instruction uses each unit once, however many operations valgrind has made of it. */
static uint32_t find_busiest_unit(const IRSB *in, const ChainLink *links)
{
    uint32_t busy[UNIT_COUNT] = {0};
    uint32_t most = 0;
    uint32_t used = 0;
    for (Int i = 0; i < in->stmts_used; i++) {
        used = in->stmts[i]->tag == Ist_IMark ? 0 : used;
        if (!(used >> links[i].unit & 1))
            busy[links[i].unit] += unit_ticks[links[i].unit];
        used |= 1U << links[i].unit;
        most = MAX(most, busy[links[i].unit]);
    }
    return most;
}

/* The ticks beyond `issued`. */
static uint32_t find_delay(const IRSB *in, const Chains *chains, uint32_t issued, uint32_t rounds)
{
    uint32_t chain = CYCLES(chains->per_round) * (rounds > 0 ? 100 : CHAIN_PERCENT) / 100;
    uint32_t least = MAX(find_busiest_unit(in, chains->links), chain);
    uint32_t covered = issued + MAX(rounds, 1) * TAKEN_BRANCH_TICKS;
    uint32_t delay = least - MIN(least, covered);
    return MIN((delay + DELAY_STEP / 2) / DELAY_STEP * DELAY_STEP, LONGEST_DELAY);
}

static uint32_t weight_of(ChainLink link)
{
    return link.unit == UNIT_STORE ? 1 : link.latency;
}

/* Each instruction gets a share of the delay by its latency. */
static void share_delay(const IRSB *in, const ChainLink *links, uint32_t delay,
                        StatementTime *times)
{
    uint32_t latency = 0;
    for (Int i = 0; i < in->stmts_used; i++)
        latency += weight_of(links[i]);
    StatementTime *instruction = times;
    for (Int i = 0; i < in->stmts_used && latency > 0; i++) {
        uint32_t own = weight_of(links[i]);
        uint32_t share = delay * own / latency;
        instruction = in->stmts[i]->tag == Ist_IMark ? &times[i] : instruction;
        instruction->ticks += (uint16_t)share;
        delay -= share;
        latency -= own;
    }
}

const StatementTime *block_time_find(const IRSB *in, const Sum *sums)
{
    uint32_t rounds = count_rounds(in);
    Chains chains = chains_find(in, sums, rounds > 0);
    StatementTime *times = LibVEX_Alloc((size_t)in->stmts_used * sizeof *times);
    StatementTime *instruction = times;
    uint32_t issued = 0;
    for (Int i = 0; i < in->stmts_used; i++) {
        uint16_t own = find_own_ticks(in->stmts[i]);
        times[i] = (StatementTime){0, find_wait(chains.links[i], rounds > 0)};
        instruction = in->stmts[i]->tag == Ist_IMark ? &times[i] : instruction;
        instruction->ticks += own;
        issued += own;
    }
    uint32_t delay = find_delay(in, &chains, issued, rounds);
    if (delay > 0)
        share_delay(in, chains.links, delay, times);
    return times;
}
