#include "php/hook_overhead.h"

#include "php/protocol.h"

#include <inttypes.h>
#include <stddef.h>

/* More instructions than this are another extension's observer, which a plain run pays too. */
enum { MOST_INSTRUCTIONS = 250, WARM_UP_ROUNDS = 2 };

static const volatile uint64_t *totals;
static Cost last_totals, last_stretch, reading, overhead[OVERHEAD_KIND_COUNT];
static bool is_calibrating;

void net_counts_init(const volatile uint64_t *running_totals)
{
    totals = running_totals;
}

NATIVE void net_counts_advance(OverheadKind kind)
{
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        uint64_t work = last_stretch.slots[i] = totals[i] - last_totals.slots[i];
        last_totals.slots[i] += work;
        reading.slots[i] += work > overhead[kind].slots[i] ? work - overhead[kind].slots[i] : 0;
    }
}

NATIVE const Cost *net_counts(void)
{
    return &reading;
}

NATIVE bool hook_overhead_is_calibrating(void)
{
    return is_calibrating;
}

static NATIVE_ENTRY(copy_totals, Cost *copy, const void *unused __attribute__((unused)))
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        copy->slots[i] = totals[i];
    return 0;
}

/* Takes the totals before, between and after two hooks. */
static __attribute__((noinline)) void time_hooks(ObserverHook *volatile *hooks, void *call,
                                                 Cost marks[3])
{
    (void)CALL_NATIVE(copy_totals, &marks[0], NULL);
    hooks[0](call, NULL);
    (void)CALL_NATIVE(copy_totals, &marks[1], NULL);
    hooks[1](call, NULL);
    (void)CALL_NATIVE(copy_totals, &marks[2], NULL);
}

static void do_nothing(void *call __attribute__((unused)), void *result __attribute__((unused)))
{
}

static uint64_t excess(uint64_t amount, uint64_t base)
{
    return amount > base ? amount - base : 0;
}

void hook_overhead_calibrate(ObserverHook *begin, ObserverHook *end, void *call)
{
    Cost idle[3] = {0};
    Cost real[3] = {0};
    is_calibrating = true;
    time_hooks((ObserverHook *volatile[]){do_nothing, do_nothing}, call, idle);
    for (int round = 0; round < WARM_UP_ROUNDS; round++)
        time_hooks((ObserverHook *volatile[]){begin, end}, call, real);
    is_calibrating = false;

    /* Misses depend on what else has run, so only the steady events have an overhead. */
    static const size_t steady[] = {SLOT_IR, SLOT_DR, SLOT_DW, SLOT_BC, SLOT_BI};
    for (size_t i = 0; i < sizeof steady / sizeof *steady; i++) {
        size_t slot = steady[i];
        uint64_t timing = idle[2].slots[slot] - idle[0].slots[slot];
        uint64_t whole = excess(real[2].slots[slot] - real[0].slots[slot], timing);
        if (slot == SLOT_IR && whole > MOST_INSTRUCTIONS)
            return;
        overhead[OVERHEAD_CALLEE].slots[slot] = excess(last_stretch.slots[slot], (timing + 1) / 2);
        overhead[OVERHEAD_CALLER].slots[slot] =
            excess(whole, overhead[OVERHEAD_CALLEE].slots[slot]);
    }
}

void cost_send(const Cost *cost)
{
    const uint64_t *slots = cost->slots;
#define NUMBER " %" PRIu64
#define THREE NUMBER NUMBER NUMBER
    VALGRIND_PRINTF(THREE THREE THREE THREE NUMBER "\n", slots[SLOT_IR], slots[SLOT_DR],
                    slots[SLOT_DW], slots[SLOT_I1MR], slots[SLOT_D1MR], slots[SLOT_D1MW],
                    slots[SLOT_ILMR], slots[SLOT_DLMR], slots[SLOT_DLMW], slots[SLOT_BC],
                    slots[SLOT_BCM], slots[SLOT_BI], slots[SLOT_BIM]);
}

void hook_overhead_send(void)
{
    Cost paid;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        paid.slots[i] = last_totals.slots[i] - reading.slots[i];
    VALGRIND_PRINTF(EXTENSION_PREFIX PHP_MESSAGE_OVERHEAD);
    cost_send(&paid);
}
