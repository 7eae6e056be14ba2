/* Reads the messages after which the engine waits, and answers each through the process's FIFO. */
#pragma once

#include "run/tool/engine/engine_log_state.h"

EngineMessageReader engine_answer_variables, engine_answer_bytecode, engine_answer_functions;
