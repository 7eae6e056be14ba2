/* The counts so far, less the toll that PHP's observer hooks take at each call. */
#pragma once

#include "php/callgrind_totals.h"
#include "php/native_call.h"

/* Of a call's toll, the caller pays what lies around it, and the callee what lies within. */
typedef enum { TOLL_NONE, TOLL_CALLER, TOLL_CALLEE, TOLL_COUNT } Toll;

typedef struct {
    uint64_t slots[SLOT_COUNT];
} Cost;

void meter_init(const volatile uint64_t *odometer);

/* Adds the work since the last time, less one toll. */
NATIVE void meter_advance(Toll toll);
NATIVE const Cost *meter_reading(void);

/*
 * Learns the tolls from a call that does nothing. Until then they are 0. `begin` and `end` must
 * each lead to one meter_advance.
 */
typedef void MeterHook(void *call, void *result);
void meter_calibrate(MeterHook *begin, MeterHook *end, void *call);
NATIVE bool meter_is_calibrating(void);

/* Ends a message to benchcli with the cost. */
void meter_say(const Cost *cost);
void meter_report_tolls(void);
