/*
 * Gives a program the names that it has without valgrind: that of its process, which pkill looks
 * for, and the argv[0] of its exec. If that is only its file's name, it gets the path, as it does
 * under cachegrind.
 */
#pragma once

#include "engine/core/core.h"

/* To be called once valgrind has made the program's stack. */
void program_name_init(void);

void program_name_before_exec(const SystemCall *call);
