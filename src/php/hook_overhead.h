/*
 * Reads the net counts: callgrind's totals, less the overhead of PHP's observer hooks at each call.
 */
#pragma once

#include "php/callgrind_totals.h"
#include "php/native_call.h"

/* Hook overhead before entry and after exit is taken off the caller; the rest off the callee. */
typedef enum { OVERHEAD_NONE, OVERHEAD_CALLER, OVERHEAD_CALLEE, OVERHEAD_KIND_COUNT } OverheadKind;

typedef struct {
    uint64_t slots[SLOT_COUNT];
} Cost;

void net_counts_init(const volatile uint64_t *running_totals);

/* Adds the work since the last call, less that kind of overhead. */
NATIVE void net_counts_advance(OverheadKind kind);
NATIVE const Cost *net_counts(void);

/*
 * Measures the overhead on a call that does nothing. Until then it is 0. `begin` and `end` must
 * each lead to one net_counts_advance.
 */
typedef void ObserverHook(void *call, void *result);
void hook_overhead_calibrate(ObserverHook *begin, ObserverHook *end, void *call);
NATIVE bool hook_overhead_is_calibrating(void);

/* Ends a message to benchcli with the cost. */
void cost_send(const Cost *cost);
void hook_overhead_send(void);
