/* With ENGINE_WAITING_OPTION, charges each system call the time for which its thread slept. */
#pragma once

#include "engine/core/core.h"

void waiting_before_system_call(const SystemCall *call);
void waiting_after_system_call(const SystemCall *call);
