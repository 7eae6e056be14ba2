/* The phases that are open in each process of a run, and the rules for marks. */
#pragma once

#include "run/collect/phase_tree.h"
#include "run/collect/run_data.h"

enum { DEPTH_LIMIT = 64 };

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

/* A program starts. `stage` is PHP's first, or empty. */
void phase_stack_start_program(PhaseStack *stack, Slice stage);
void phase_stack_next_stage(PhaseStack *stack, Slice stage);

/* Its `owner`, such as "its process", has ended. Warns of the phases that it left open. */
void phase_stack_close(PhaseStack *stack, const char *owner);

/* The path of the innermost phase that this process began and has not ended, or NULL. */
const char *phase_stack_own_phase(const PhaseStack *stack);

/*
 * For tools that tell threads apart. A phase is a thread's own if a mark of this program began it.
 * The others are shared by all threads: PHP's stages, and what was open at the fork or exec.
 */
typedef enum { PHASES_SHARED = 1, PHASES_OWN = 2 } PhaseKinds;

/* Room for the phases of two stacks, and their calls. */
typedef struct {
    size_t count;
    Tally *items[4 * DEPTH_LIMIT];
} Tallies;

/* Appends the tallies of the open phases of these kinds. */
void phase_stack_list(const PhaseStack *stack, PhaseKinds kinds, Tallies *tallies);

bool phase_stack_has_own(const PhaseStack *stack);

/* A stack for another thread, with the shared phases, which that thread cannot end. */
PhaseStack *phase_stack_for_thread(const PhaseStack *stack);

/* As phase_stack_mark, but a counter goes to `tallies`. */
void phase_stack_mark_in(PhaseStack *stack, Slice text, const Tallies *tallies);

/* The innermost open phase of these kinds, or NULL. */
Phase *phase_stack_innermost(const PhaseStack *stack, PhaseKinds kinds);

/* Room for a pointer, which lasts as long as the tracker. */
char **phase_stack_keep_pointer(const PhaseStack *stack);
