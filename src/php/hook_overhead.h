/* The counts so far, less the toll that PHP's observer hooks take at each call. */
#pragma once

#include "php/callgrind_totals.h"
#include "php/native_call.h"

/* Of a call's toll, the caller pays what lies around it, and the callee what lies within. */
typedef enum { OVERHEAD_NONE, OVERHEAD_CALLER, OVERHEAD_CALLEE, OVERHEAD_KIND_COUNT } OverheadKind;

typedef struct {
    uint64_t slots[SLOT_COUNT];
} Cost;

void net_counts_init(const volatile uint64_t *running_totals);

/* Adds the work since the last time, less one toll. */
NATIVE void net_counts_advance(OverheadKind kind);
NATIVE const Cost *net_counts(void);

/*
 * Learns the tolls from a call that does nothing. Until then they are 0. `begin` and `end` must
 * each lead to one meter_advance.
 */
typedef void ObserverHook(void *call, void *result);
void hook_overhead_calibrate(ObserverHook *begin, ObserverHook *end, void *call);
NATIVE bool hook_overhead_is_calibrating(void);

/* Ends a message to benchcli with the cost. */
void cost_send(const Cost *cost);
void hook_overhead_send(void);
