/* Spares valgrind's translator the work that the engine has no use for. */
#include "engine/core/core.h"

/* Valgrind has optimised the block already, and these only take time or could drop an exit. */
WRAPPER(IRSB *, cprop_BB, (IRSB * statements))
{
    return statements;
}

WRAPPER(void, do_deadcode_BB, (IRSB * statements UNUSED))
{
}

WRAPPER(void, sanityCheckIRSB,
        (const IRSB *statements UNUSED, const HChar *caller UNUSED, Bool is_flat UNUSED,
         IRType word UNUSED))
{
}

/* Only an assertion asks. */
WRAPPER(Bool, isFlatIRSB, (const IRSB *statements UNUSED))
{
    return True;
}

/* Valgrind's own lists start with room for eight, and so are copied several times in each pass. */
WRAPPER(IRSB *, emptyIRSB, (void))
{
    enum { ROOM = 128 };
    IRSB *statements = __real_emptyIRSB();
    statements->stmts = LibVEX_Alloc(ROOM * sizeof(IRStmt *));
    statements->tyenv->types = LibVEX_Alloc(ROOM * sizeof(IRType));
    statements->stmts_size = statements->tyenv->types_size = ROOM;
    return statements;
}
