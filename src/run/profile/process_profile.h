/* Turns the contexts and costs that one process sends into frames and samples. */
#pragma once

#include "run/collect/thread_phases.h"
#include "run/profile/engine_profile.h"

typedef struct ProcessProfile ProcessProfile;

ProcessProfile *process_profile_new(EngineProfile *recorded, ThreadPhases *phases);
void process_profile_free(ProcessProfile *process);

/* Takes the body of a message from ENGINE_CONTEXTS to ENGINE_SCRIPT_FUNCTION. Fails if it is
 * garbled.
 */
bool process_profile_read(ProcessProfile *process, EngineMessage message, CodeMapping mapping,
                          Slice body);

/* At each exec or exit, once its costs have been read. */
void process_profile_end_program(ProcessProfile *process);
