/*
 * Lays translated code out in the order in which it first runs, so that few jumps are taken and the
 * processor's caches hold no code that never runs.
 *
 * A translation is stored whole. Its parts are copied to the end of the running code when they are
 * first needed: its main line when it is entered, and the code of an exit when that is linked. The
 * slow paths stay where they are stored.
 */
#pragma once

#include "engine/core/core.h"

/*
 * A block starts by checking whether the time slice is over, which a forward jump skips. In a
 * profile it may then look up its function's tally, which a forward jump within that function
 * skips. Then it fetches its first line, which a forward jump within that line skips too.
 */
typedef enum {
    ENTER_AT_START,
    ENTER_AFTER_TIME_CHECK,
    ENTER_AFTER_LOOKUP,
    ENTER_AFTER_FIRST_FETCH,
    ENTRANCE_COUNT
} Entrance;

enum { TIME_CHECK_SIZE = 9, JUMP_SIZE = 5 };

/*
 * A translation has its code, and then from a multiple of 8 its CodeExits, its CodeJumps and a
 * CodeFooter. All their offsets are from its start.
 */
typedef struct {
    uint16_t end, target; /* the first is where its distance of 32 bits ends */
} CodeJump;

/* A side exit follows a conditional jump over it. A direct one ends in its number. */
typedef struct {
    Addr target;          /* of a direct one */
    uint16_t start, end;  /* of its code */
    uint16_t flags_start; /* of the code that saves the program's flags, before the call to link */
    uint8_t entrance;     /* an Entrance */
    bool is_side_exit : 1, is_direct : 1, keeps_tally : 1;
} CodeExit;

enum { LINK_CALL_SIZE = 7 + sizeof(uint32_t) };

typedef struct {
    uint16_t code_size, main_size; /* the second is without the slow paths */
    uint16_t exit_count, jump_count;
    uint8_t starts[ENTRANCE_COUNT];
    bool ignores_flags; /* so a jump to it need not save those of the program */
} CodeFooter;

/* A stored translation. */
typedef struct {
    CodeFooter footer;
    uint32_t stored, first_exit;
    uint32_t entrances[ENTRANCE_COUNT]; /* in the running code, or 0 */
    uint32_t first_link;                /* the first of the exits that lead to it, or 0 */
} Layout;

void code_layout_init(void);

/* Whether another translation might find no room, and whether another call below might. */
bool code_layout_is_nearly_full(void);
bool code_layout_is_full(void);

bool code_layout_holds(Addr address);

/* In bytes. */
size_t code_layout_size(void);

void code_layout_forget(void);

/* Gives back the memory of all code, once none will run again. */
void code_layout_release(void);

/* `layout` must stay where it is. */
void code_layout_store(Layout *layout, const uint8_t *translation, size_t size);

Addr code_layout_enter(Layout *layout);

Addr code_layout_target_of(uint32_t exit_number);

/* From now on the exit goes straight to its target. Returns the code to go on with. */
Addr code_layout_link(uint32_t exit_number, Layout *target);

/* The exits that lead to it have to be linked again. No translated code may be running. */
void code_layout_unlink(const Layout *layout);
