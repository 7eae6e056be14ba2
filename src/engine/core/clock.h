/* The kernel's clocks. */
#pragma once

#include "engine/core/core.h"

enum { NANOSECONDS = 1000000000, PER_MICROSECOND = 1000, PER_MILLISECOND = 1000000 };

/* In nanoseconds. */
static inline int64_t clock_read(UWord clock)
{
    struct vki_timespec now = {0};
    SYSTEM_CALL(__NR_clock_gettime, clock, (Addr)&now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}
