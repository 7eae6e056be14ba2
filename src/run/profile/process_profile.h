/* Turns the contexts and costs that one process sends into frames and samples. */
#pragma once

#include "run/collect/thread_phases.h"
#include "run/profile/engine_profile.h"

typedef struct ProcessProfile ProcessProfile;

/* A line of a frame. */
typedef struct {
    int32_t frame;
    StringId file;
    uint32_t line;
} Site;

ProcessProfile *process_profile_new(EngineProfile *recorded, ThreadPhases *phases);
void process_profile_free(ProcessProfile *process);

/* Takes the body of a message from ENGINE_CONTEXTS to ENGINE_SCRIPT_FUNCTION. Fails if it is
 * garbled.
 */
bool process_profile_read(ProcessProfile *process, EngineMessage message, CodeMapping mapping,
                          Slice body);

/* At each exec or exit, once its costs have been read. */
void process_profile_end_program(ProcessProfile *process);

/* Fails for a context that is not defined. `address` may be 0, and the frame NO_FRAME. */
bool process_profile_locate(ProcessProfile *process, uint32_t context, CodeMapping mapping,
                            uint64_t address, Site *site);

/* The number of the phase that this thread is in. */
StringId process_profile_find_phase(ProcessProfile *process, uint32_t thread);

/* Whether it is another program than the script that the profile is of. */
bool process_profile_is_other(const ProcessProfile *process);
