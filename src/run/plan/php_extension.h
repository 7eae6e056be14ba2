/* Checks that a benchmark's PHP can load benchcli's extension. */
#pragma once

#include "run/plan/benchmark.h"

/* The option with which a benchmark's PHP loads the extension, once it is seen to do so. */
char *php_extension_option(const Benchmark *benchmark, GError **error);
