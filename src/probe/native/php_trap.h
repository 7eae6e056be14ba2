/*
 * PHP's stages in a native run. PHP calls its own functions directly, so no library can stand in
 * for them. Each gets a breakpoint that fires once in each request, and the script runs at full
 * speed.
 */
#pragma once

#include <stdbool.h>

/* Called from a signal handler, with one of the STAGE_ names. */
typedef void StageHandler(const char *stage);

/* False if this is not PHP, or its code cannot be changed. */
bool php_trap_stages(StageHandler *handler);
