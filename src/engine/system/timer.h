/* Under a benchmark framework, work counts only while the framework's timer runs. */
#pragma once

#include "engine/core/core.h"

void timer_init(void);

void timer_set_running(bool runs);
bool timer_is_running(void);

/* For a timer of the running thread. A thread with none counts while that of any other runs. */
void timer_set_own(bool runs);
void timer_forget_own(void);

/* Drops all that was counted. */
void timer_reset(void);

/* The work of this thread never counts. */
void timer_ignore_thread(ThreadId thread);
void timer_switch_to(ThreadId thread);

/* Tells the engine of the next program whether the timer runs. */
void timer_before_exec(void);
