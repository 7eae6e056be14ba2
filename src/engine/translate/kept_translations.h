/*
 * Reads the translations that benchcli has kept for this program. The file is read, not mapped,
 * and memory and descriptors are taken alike with and without it: a program that looks at its own
 * mappings must do the same work either way.
 */
#pragma once

#include "engine/core/core.h"
#include "engine/protocol.h"

void kept_open(uint64_t key);

/*
 * Steps through the undamaged translations of `address`. `*position` starts at 0. The result holds
 * until the next call.
 */
const Translation *kept_next(Addr address, size_t *position);

uint64_t kept_checksum(const Translation *translation);
