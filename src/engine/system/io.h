/* Follows the reads and writes of each descriptor, for bytes, syncs, round trips and queries. */
#pragma once

#include "engine/core/core.h"

void io_init(void);

typedef enum {
    IO_NONE,     /* the call moves no bytes */
    IO_TRANSFER, /* it is a read or a write */
    IO_UNSTEADY  /* it depends on timing: it peeks, or gets only the rest of an earlier call's bytes
                  */
} IoKind;

/* For any call that has succeeded. */
IoKind io_after_system_call(const SystemCall *call);
