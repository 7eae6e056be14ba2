/*
 * Finds callgrind's running totals in memory. No client request reads them, and a dump for each
 * call would take milliseconds. But callgrind shares the process, so they can be read in place.
 */
#pragma once

#include <stdint.h>

/* The order of callgrind's event groups, from its sim.c. */
enum {
    SLOT_IR,
    SLOT_I1MR,
    SLOT_ILMR,
    SLOT_DR,
    SLOT_D1MR,
    SLOT_DLMR,
    SLOT_DW,
    SLOT_D1MW,
    SLOT_DLMW,
    SLOT_BC,
    SLOT_BCM,
    SLOT_BI,
    SLOT_BIM,
    SLOT_COUNT
};

/* The main thread's totals, or NULL if no place in memory behaves like them. */
const volatile uint64_t *callgrind_totals_find(void);
