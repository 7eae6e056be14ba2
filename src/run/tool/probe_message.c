#include "run/tool/probe_message.h"

#include "probe/protocol.h"

bool probe_message_decode(LogLine line, ProbeMessage *message)
{
    static const char *const verbs[VERB_COUNT] = {
        [VERB_LOADED] = PROBE_LOADED,
        [VERB_FORKING] = PROBE_FORKING,
        [VERB_FORKED] = PROBE_FORKED,
        [VERB_EXEC] = PROBE_EXEC,
        [VERB_EXEC_FAILED] = PROBE_EXEC_FAILED,
        [VERB_EXIT] = PROBE_EXIT,
        [VERB_STAGE] = PROBE_STAGE,
        [VERB_MARK] = PROBE_MARK,
        [VERB_NOTE] = PROBE_NOTE,
        [VERB_RUNNABLE] = PROBE_RUNNABLE,
        [VERB_THREAD] = PROBE_THREAD,
    };
    if (!slice_take_prefix(&line.text, PROBE_PREFIX))
        return false;
    Slice name = slice_take_until(&line.text, ' ');
    for (ProbeVerb verb = 0; verb < VERB_COUNT; verb++) {
        if (slice_equals(name, verbs[verb])) {
            *message = (ProbeMessage){line.pid, verb, line.text};
            return true;
        }
    }
    return false;
}

void probe_message_apply(ProbeMessage message, PhaseTracker *tracker, PhaseStack **phases)
{
    Slice words = message.words;
    switch (message.verb) {
    case VERB_LOADED:
        phase_stack_start_program(*phases, words);
        break;
    case VERB_FORKING:
        phase_stack_save_for_child(*phases, message.pid, number_take_word(&words));
        break;
    case VERB_FORKED: {
        int64_t parent = number_take_word(&words);
        phase_stack_free(*phases);
        *phases = phase_stack_inherit(tracker, parent, number_take_word(&words));
        break;
    }
    case VERB_STAGE:
        phase_stack_next_stage(*phases, words);
        break;
    case VERB_MARK:
        if (phase_stack_admit_thread(*phases, number_take_word(&words)))
            phase_stack_mark(*phases, words);
        break;
    case VERB_NOTE:
        phase_stack_mark(*phases, words);
        break;
    default:
        break;
    }
}
