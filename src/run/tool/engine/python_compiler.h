/* Compiles Python modules for a run under the engine, with the run's own Python but unmeasured. */
#pragma once

#include "base/slice.h"

typedef struct PythonCompiler PythonCompiler;

/* The compiled files go in `scratch`. With a NULL `environment`, it starts nothing. */
PythonCompiler *python_compiler_new(const char *scratch, char **environment);
void python_compiler_free(PythonCompiler *compiler);

/* The answer to ENGINE_BYTECODE. It is "" if the module gives a warning or an error. */
char *python_compiler_answer(PythonCompiler *compiler, Slice question);
