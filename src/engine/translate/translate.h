/*
 * Stands between valgrind and its translator. It gives back a kept translation where one fits, and
 * sends new ones to benchcli to keep.
 */
#pragma once

#include "engine/core/core.h"

/* To be called once the program is mapped. Returns the key of its translations. */
uint64_t translate_init(uint64_t profile_key);

/* Whether the next translation will first discard all that are there. */
bool translate_must_start_afresh(void);
