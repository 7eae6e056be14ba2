/*
 * Gives the program a /proc/self/maps with only its own mappings. Rust, Ruby and Java read that
 * file at start-up, and the real one has the paths of the engine and of the work tree.
 */
#pragma once

#include "engine/core/core.h"

void memory_map_after_system_call(const SystemCall *call);
