/*
 * Follows an interpreter through its stages, and tells benchcli how much of its work is overhead:
 * starting, compiling source files and shutting down. The rest is the script's own.
 */
#pragma once

#include "engine/core/loaded_code.h"

/* For the HookSet of an interpreter. It accepts the file. */
bool interpreter_note_loaded(const LoadedCode *code);

/* True in an interpreter that has yet to run any code of its language. */
bool interpreter_is_starting(void);

/* Hooks. */
void interpreter_finish_starting(GuestState *guest);
void interpreter_find_script(GuestState *guest); /* only its first call ends the start */
void interpreter_start_compiling(GuestState *guest);
void interpreter_finish_compiling(GuestState *guest);
void interpreter_start_compiled_code(GuestState *guest);
void interpreter_start_script(GuestState *guest);
void interpreter_finish_script(GuestState *guest);

/* Begins a phase, where the run has any. */
void interpreter_send_stage(const char *stage);

/* To be called before an exec or exit. */
void interpreter_send_overhead(void);

/* In a forked child, whose counts start at 0. */
void interpreter_restart(void);
