/*
 * The limit on open files, as the program sees it. Valgrind starts the soft limit at the hard one,
 * refuses any change to the hard one, and forgets both at an exec.
 */
#pragma once

#include "engine/core/core.h"

void open_files_init(void);
void open_files_before_system_call(const SystemCall *call);
