/* Costs by instruction address. benchcli finds their names and lines afterwards. */
#pragma once

#include "engine/core.h"
#include "engine/protocol.h"

void profile_init(void);

void profile_add_miss(Addr instruction, EngineEvent event, bool misses_last_level);

/* Sends the costs since the last call, if a profile is wanted. */
void profile_send(void);

/* Each lets benchcli open files of code early, before the benchmark can remove them. */
void profile_send_mappings(void);
void profile_send_mapping_at(Addr address);

/*
 * To be called before a range is unmapped or replaced, so that its costs go to the code that was
 * there.
 */
void profile_send_before_unmapping(Addr start, size_t size);
