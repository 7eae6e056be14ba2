/* Reads the messages that tell what kind of program it is, and hold no costs. */
#pragma once

#include "run/tool/engine/engine_log_state.h"

EngineMessageReader engine_note_calibrates, engine_note_threads, engine_note_clock_use,
    engine_note_took_random, engine_note_connected, engine_note_used_path, engine_note_redirected,
    engine_note_long_double, engine_note_python_compiles, engine_note_follows,
    engine_note_cannot_follow, engine_note_stack_is_lost, engine_note_php_start_files;
