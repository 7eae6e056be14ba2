/*
 * Lets the engine run with no valgrind installed. It is its own launcher, and has a copy of the
 * library that valgrind preloads into each program.
 *
 * That library keeps valgrind's path in LD_PRELOAD, and the copy is opened in its place. So counts
 * equal cachegrind's, and do not depend on where benchcli lies.
 */
#pragma once

#include "engine/core/core.h"

/* Ends the process if the copy is missing. */
void own_files_check(void);

/* Real paths. */
const char *own_files_engine(void);
const char *own_files_preload(void);

/* The path by which the program knows the library. */
const char *own_files_preload_name(void);
