/*
 * Follows the timers of Google Benchmark and of Go's testing package. Where benchcli has not taken
 * charge of one, it reports a framework that would choose its number of iterations by the clock.
 */
#pragma once

#include "engine/hooks.h"
#include "engine/symbols.h"

/* NULL for a function of no framework. */
Hook *frameworks_find_hook(Function function);

/* `go test` strips the programs that it runs, so they are known by their arguments. */
void frameworks_check_go_arguments(void);
