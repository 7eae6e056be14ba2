/* Sees each value of a block as another value plus a constant, as addresses mostly are. */
#pragma once

#include "engine/core/core.h"

typedef struct {
    IRTemp base; /* IRTemp_INVALID for a constant */
    Addr offset; /* with a base, it fits 32 bits even when a size is added */
} Sum;

/* By temporary. They last until the block is translated. */
Sum *sums_find(const IRSB *in);

/* Of a temporary or a constant of 64 bits. */
static inline Sum sum_of(const Sum *sums, const IRExpr *atom)
{
    return atom->tag == Iex_Const ? (Sum){IRTemp_INVALID, atom->Iex.Const.con->Ico.U64}
                                  : sums[atom->Iex.RdTmp.tmp];
}
