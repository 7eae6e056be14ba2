/* The phases that are open in each process of a run, and the rules for marks. */
#pragma once

#include "run/collect/phase_tree.h"
#include "run/collect/run_data.h"

/* What the processes of one run share. */
typedef struct PhaseTracker PhaseTracker;

PhaseTracker *phase_tracker_new(PhaseTree *tree, RunData *data);
void phase_tracker_free(PhaseTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhaseTracker, phase_tracker_free)

typedef struct PhaseStack PhaseStack;

PhaseStack *phase_stack_new(PhaseTracker *tracker);
PhaseStack *phase_stack_copy(const PhaseStack *stack);
void phase_stack_free(PhaseStack *stack);

/* A child's work belongs to the phases that were open when it was started. */
PhaseStack *phase_stack_for_child(const PhaseStack *parent);

/* Keeps a stack for the child that will give this fork_id. */
void phase_stack_save_for_child(const PhaseStack *stack, int64_t pid, int64_t fork_id);
PhaseStack *phase_stack_inherit(PhaseTracker *tracker, int64_t parent, int64_t fork_id);

/* Adds work to every open phase. Times go only to those that this process began. */
void phase_stack_add(const PhaseStack *stack, const Counts *work);

/* Fails the run if another thread of the program has marked a phase before. */
bool phase_stack_admit_thread(PhaseStack *stack, int64_t thread);

void phase_stack_mark(PhaseStack *stack, Slice text);

/* A program has loaded the probe. `stage` is PHP's first, or empty. */
void phase_stack_start_program(PhaseStack *stack, Slice stage);
void phase_stack_next_stage(PhaseStack *stack, Slice stage);

/* The process has ended. Warns of the phases that it left open. */
void phase_stack_close(PhaseStack *stack);

/* The path of the innermost phase that this process began and has not ended, or NULL. */
const char *phase_stack_own_phase(const PhaseStack *stack);
