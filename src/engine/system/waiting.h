/*
 * Charges real waiting to system calls, for ENGINE_WAITING_OPTION and ENGINE_LOCKS_OPTION. While
 * all threads sleep, the time goes to the call that ends first, and not to those that are merely
 * idle.
 */
#pragma once

#include "engine/core/core.h"

void waiting_before_system_call(const SystemCall *call);
void waiting_after_system_call(const SystemCall *call);

/* A thread has run translated code until now. */
void waiting_note_work(void);
