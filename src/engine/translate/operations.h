/* What each operation of valgrind's intermediate code asks of the modelled processor. */
#pragma once

#include "engine/core/core.h"

typedef enum {
    UNIT_NONE,
    UNIT_LOAD,
    UNIT_STORE,
    UNIT_MULTIPLY,
    UNIT_VECTOR,
    UNIT_DIVIDE,
    UNIT_COUNT
} Unit;

typedef struct {
    uint8_t latency; /* in cycles */
    uint8_t unit;    /* a Unit */
} OperationTime;

/* For an operator, a choice or a call of a helper for the flags. */
OperationTime operations_find_time(const IRExpr *operation, IRType result);
