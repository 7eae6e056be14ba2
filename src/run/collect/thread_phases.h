/*
 * The phases of one program, under a tool that counts each thread's work. If one thread marks
 * phases, they hold the work of the whole process. If several do, each holds its own thread's.
 */
#pragma once

#include "run/collect/phase_stack.h"

typedef struct ThreadPhases ThreadPhases;

/* Takes over the stack. */
ThreadPhases *thread_phases_new(PhaseStack *stack, RunData *data);
void thread_phases_free(ThreadPhases *phases);

typedef struct {
    uint64_t id;
    uint64_t goroutine; /* that is running on it, or 0 */
    Counts so_far;
} ThreadReading;

/* `work` is what the process has done since the last call. */
void thread_phases_advance(ThreadPhases *phases, const ThreadReading *reading, const Counts *work);

/* Each follows a call of thread_phases_advance with the same reading. */
void thread_phases_mark(ThreadPhases *phases, const ThreadReading *reading, Slice mark);
void thread_phases_next_stage(ThreadPhases *phases, Slice stage);
void thread_phases_end_thread(ThreadPhases *phases, uint64_t id);

void thread_phases_count(ThreadPhases *phases, uint64_t id, Slice mark);

/*
 * Points to the path of the innermost phase that this thread's work counts in now, or to NULL, or
 * is NULL. The path may still change until the program ends, when a second thread marks a phase.
 */
char *const *thread_phases_innermost(ThreadPhases *phases, uint64_t id);

/* A new stack of the phases that this thread's work counts in. */
PhaseStack *thread_phases_open_in(const ThreadPhases *phases, uint64_t id);

/* The program has ended. Returns the phases that an exec by this thread keeps open. */
PhaseStack *thread_phases_finish(ThreadPhases *phases, uint64_t id);
