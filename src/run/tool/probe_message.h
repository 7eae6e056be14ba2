/* Decodes the probe's messages (probe/protocol.h), for the readers of valgrind and native logs. */
#pragma once

#include "parse/summary.h"
#include "run/collect/phase_stack.h"

typedef enum {
    VERB_LOADED,
    VERB_FORKING,
    VERB_FORKED,
    VERB_EXEC,
    VERB_EXEC_FAILED,
    VERB_EXIT,
    VERB_STAGE,
    VERB_MARK,
    VERB_NOTE,
    VERB_THREAD,
    VERB_RUNNABLE,
    VERB_COUNT
} ProbeVerb;

typedef struct {
    int64_t pid;
    ProbeVerb verb;
    Slice words; /* what follows the verb */
} ProbeMessage;

/* False if the line is not from the probe. */
bool probe_message_decode(LogLine line, ProbeMessage *message);

/*
 * Does what the message means for the phases of its process. The caller must first take any reading
 * off the start of the words, since each tool has its own kind.
 */
void probe_message_apply(ProbeMessage message, PhaseTracker *tracker, PhaseStack **phases);
