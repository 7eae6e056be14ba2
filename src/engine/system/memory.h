/*
 * Counts page faults and the peak of private memory. A page faults when it is first touched after
 * it was mapped, and is then private if its mapping is private and writable.
 */
#pragma once

#include "engine/core/core.h"
#include "engine/sim/last_level.h"

void memory_init(void);

/* A PageListener. */
void memory_note_miss(uint64_t page, const Miss *miss);

/* Bytes that the kernel has written for the thread's system call. */
void memory_note_written(ThreadId thread, Addr start, size_t size);

void memory_note_unmapped(Addr start, size_t size);

void memory_before_system_call(const SystemCall *call);
void memory_after_system_call(const SystemCall *call);

/* In bytes. */
uint64_t memory_private_size(void);

/* Raises the peak to the present size. It is needed when counting resumes or the peak is dropped.
 */
void memory_note_size(void);

/* For the profile, the peak starts again from the present size. */
void memory_restart_peak(void);

/* In a forked child, which has touched nothing yet. */
void memory_restart(void);
