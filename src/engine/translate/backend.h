/*
 * A back end makes translated code feed the simulators. instrument.c finds a block's events by
 * cachegrind's rules, and hands them over in order, between the program's own statements.
 */
#pragma once

#include "engine/core/guest.h"
#include "engine/profile/follower.h"
#include "engine/sim/processor.h"
#include "engine/translate/block.h"
#include "engine/translate/sums.h"

typedef struct {
    AccessKind kind;
    Addr instruction;
    IRExpr *address;    /* a temporary or a constant */
    Sum sum;            /* the same */
    uint8_t size;       /* 0 with a guard, for a stretch with no access */
    uint8_t known_size; /* of a fetch: its bytes in the line that was fetched last */
    IRExpr *guard;      /* NULL if it always happens; otherwise it is a `stretch` of its own */
    Stretch stretch;
    Wait wait; /* of a read */
} Access;

typedef struct {
    Stretch stretch;    /* its branch is the outcome of leaving here */
    IRExpr *guard;      /* NULL at the block's end */
    IRExpr *target;     /* a temporary or a constant */
    bool stays_in_line; /* the target is a constant in the line that was fetched last */
    StackChecks stack_checks;
} Exit;

/* A block's machine code. It may be kept for another run, so it holds nothing of this one's. */
typedef struct {
    const uint8_t *bytes;
    uint16_t size;
} HostCode;

/* A translation that is about to be used, whether new or kept. */
typedef struct {
    HostCode code;
    const Stretch *stretches;
    size_t stretch_count;
    const StaticCosts *instructions;
} Installation;

typedef struct {
    const char *name; /* as --engine-backend takes it */

    /* Ends the process if valgrind is not as the back end expects. */
    void (*init)(void);

    /* These add to `out`. A side exit comes with no statement of its own. */
    void (*start_block)(IRSB *out);
    void (*add_statement)(IRSB *out, IRStmt *statement);
    void (*add_hook)(IRSB *out, IRDirty *call);
    void (*add_access)(IRSB *out, const Access *access);
    void (*add_exit)(IRSB *out, const Exit *exit, IRStmt *side_exit);

    /* Has valgrind translate the block, which calls the above. */
    HostCode (*compile)(VexTranslateArgs *job, VexTranslateResult *result);

    /* `bytes` is the copy of its code that valgrind is about to add. */
    void (*install)(const Installation *installation, uint8_t *bytes);

    /* When it has no room for another block, all translations are discarded, and it forgets. */
    bool (*is_full)(void);
    void (*forget)(void);

    /* Gives back the memory of the translations, once none will run again. It may be NULL. */
    void (*release)(void);

    /* Stands in for valgrind's dispatcher. After a fault it does not return. */
    void (*run)(UWord *outcome, GuestState *guest, Addr code);

    /* Gives the simulators all that has run. It comes before each hook, and after each `run`. */
    void (*settle)(bool has_left);
} Backend;

#define BACKEND(name) extern const Backend name##_backend;
#include "engine/backends.def"
#undef BACKEND

extern const Backend *backend;

/* Chooses one by the options, and starts it. */
void backend_init(void);

/* Valgrind's own. */
VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *job);
void __real_vgPlain_disp_run_translations(UWord *outcome, GuestState *guest, Addr code);
