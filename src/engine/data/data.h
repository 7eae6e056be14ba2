/* With --engine-data, a profile also has the misses by the data that they touch. */
#pragma once

#include "engine/core/core.h"
#include "engine/sim/last_level.h"

/* Right after profile_start. The others do nothing without the option. */
void data_start(void);

void data_start_thread(ThreadId thread);
void data_end_thread(ThreadId thread);
void data_switch_to(ThreadId thread);

/* When the running thread has left translated code, as it must after this many blocks. */
extern uint32_t data_block_limit;
void data_after_running(ULong blocks_done);

void data_note_unmapped(Addr start, size_t size);

/* Before the profile's last costs are sent. */
void data_finish(void);

/* A MissListener, in place of profile_add_misses. */
void data_add_misses(const Miss *misses, size_t count);
