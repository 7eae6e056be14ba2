/* Finds out whether the engine can follow a build of PHP, and where that keeps what it reads. */
#pragma once

#include "base/error.h"
#include "engine/protocol.h"
#include "run/profile/symbols.h"

/* `code_offset` is where in the file the mapping starts that distances are to count from. */
bool php_layout_find(Symbols *symbols, uint64_t code_offset, EnginePhpLayout *layout,
                     GError **error);
