#include "engine/amd64/held_costs.h"

#include "engine/amd64/code_layout.h"
#include "engine/amd64/trampolines.h"
#include "engine/profile/profile.h"
#include "engine/sim/stretch_counters.h"
#include "engine/sim/totals.h"

typedef void FaultHandler(Int signal, vki_siginfo_t *details, struct vki_ucontext *context);

Tally held_costs_total;
HeldMispredictions held_mispredictions;
PackedCosts held_costs_left;

static PackedStretch packed_stretches[COUNTER_LIMIT] __attribute__((aligned(64)));
static TallySums total_sums;
static FaultHandler *valgrinds_handler;

const PackedStretch *held_costs_pack(const Stretch *stretch)
{
    PackedStretch *packed = &packed_stretches[stretch_counters_number(stretch)];
    PackedCosts costs = packed_costs_of(stretch->sum);
    bool is_conditional = stretch->branch != BRANCH_NONE && stretch->branch != BRANCH_INDIRECT;
    for (Cell cell = 0; cell < CELL_COUNT; cell++)
        packed->first_words[cell] = costs.words[0] + (is_conditional ? packed_cells[cell] : 0);
    packed->second_word = costs.words[1];
    return packed;
}

void held_costs_unpack_total(void)
{
    tally_unpack_into(&held_costs_total, &total_sums);
}

void held_costs_unpack(void)
{
    tally_unpack(running_tally);
    held_costs_unpack_total();
}

static void add_up(EngineCosts *costs)
{
    held_costs_unpack_total();
    tally_sums_add_to(&total_sums, costs);
}

static void add_up_mispredictions(EngineCosts *costs)
{
    events_add_branches(costs->events, BRANCH_TAKEN, 0, held_mispredictions.conditional);
    events_add_branches(costs->events, BRANCH_INDIRECT, 0, held_mispredictions.indirect);
    costs->events[EVENT_TICKS] += held_mispredictions.by_both * MISPREDICTION_TICKS;
}

void held_costs_init(void)
{
    totals_also_add_up(trampolines_hold_costs ? add_up : add_up_mispredictions);
}

/* Returns whether the weight has overflowed. */
static bool add_left(PackedCosts *sum)
{
    sum->words[0] += held_costs_left.words[0];
    return __builtin_add_overflow(sum->words[1], held_costs_left.words[1], &sum->words[1]);
}

void held_costs_settle(void)
{
    if (!trampolines_hold_costs) {
        held_mispredictions.conditional += held_costs_left.words[0];
        held_mispredictions.by_both += held_costs_left.words[1];
    }
    if (profile_kind != PROFILE_NONE && add_left(&running_tally->packed))
        tally_unpack(running_tally);
    if (profile_kind != PROFILE_NONE && add_left(&held_costs_total.packed))
        held_costs_unpack_total();
    held_costs_left = (PackedCosts){0};
}

/* Valgrind leaves by a longjmp. If the fault is in one of its helpers, no costs were held. */
static void save_at_fault(Int signal, vki_siginfo_t *details, struct vki_ucontext *context)
{
    const struct vki_sigcontext *registers = &context->uc_mcontext;
    if (trampolines_hold_registers)
        held_costs_left = code_layout_holds(registers->rip)
                              ? (PackedCosts){.words = {registers->r14, registers->r15}}
                              : (PackedCosts){0};
    valgrinds_handler(signal, details, context);
}

static bool is_fault(Int signal)
{
    return signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE ||
           signal == VKI_SIGILL || signal == VKI_SIGTRAP;
}

/* Valgrind has one handler for all faults, and checks that it gets that back. */
WRAPPER(Int, vgPlain_sigaction,
        (Int signal, const vki_sigaction_toK_t *action, vki_sigaction_fromK_t *former))
{
    vki_sigaction_toK_t own;
    if (action && is_fault(signal) && action->ksa_handler != VKI_SIG_DFL &&
        action->ksa_handler != VKI_SIG_IGN) {
        own = *action;
        valgrinds_handler = (FaultHandler *)(Addr)own.ksa_handler;
        own.ksa_handler = (__vki_sighandler_t)(Addr)save_at_fault;
        action = &own;
    }
    Int result = __real_vgPlain_sigaction(signal, action, former);
    if (result == 0 && former && (Addr)former->ksa_handler == (Addr)save_at_fault)
        former->ksa_handler = (__vki_sighandler_t)(Addr)valgrinds_handler;
    return result;
}
