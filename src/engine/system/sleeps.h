/* Counts how long a program asks to sleep. A sleep that only waits for something is left out. */
#pragma once

#include "engine/core/core.h"

void sleeps_init(void);

/* For a runtime whose own threads sleep by the clock, and that counts its program's sleeps. */
void sleeps_ignore_system_calls(void);

/* For a hook of such a runtime. */
void sleeps_add(Addr instruction, uint64_t microseconds);

/* The same, for a function that is left in another way if its sleep is cut short. */
void sleeps_add_on_return(uint64_t microseconds);

/* Whether the thread's last call has found nothing to do. */
void sleeps_note_polling(ThreadId thread, bool is_polling);

void sleeps_before_system_call(const SystemCall *call);

typedef enum { SLEEP_NONE, SLEEP_COUNTED, SLEEP_LEFT_OUT } SleepKind;

SleepKind sleeps_after_system_call(const SystemCall *call);
