/* The engine's copy of PHP's stack of frames, with the context of each. */
#pragma once

#include "engine/runtimes/php/functions.h"

/* A frame, or a task of PHP's own that a frame has set off. */
typedef struct {
    const PhpFrame *frame;       /* for a task, that of the level below; NULL at the bottom */
    const PhpFunction *function; /* the frame's */
    Addr task_stack_pointer;     /* at the start of the innermost task at or below it */
    uint32_t context;            /* of the function */
    uint32_t running;            /* that, or one of its lines */
    uint32_t line;               /* 0 if it is not known */
    bool has_lines, is_task;
} PhpLevel;

extern PhpLevel *php_stack_top;

void php_stack_init(uint32_t root);

/* Makes this frame the top one, if it is at or just below the top. */
bool php_stack_return_to(const PhpFrame *frame);

/* Makes this frame the top one. Fails if PHP's memory is not as expected. */
bool php_stack_update(const PhpFrame *frame);

void php_stack_set_line(uint32_t line);

/* PHP_STARTUP, PHP_ROOT while the script runs, or PHP_SHUTDOWN. */
void php_stack_set_stage(PhpPseudoFunction stage);

/* The stack pointers are the processor's. */
void php_stack_start_task(PhpPseudoFunction task, Addr stack_pointer);
void php_stack_end_tasks(Addr stack_pointer);
