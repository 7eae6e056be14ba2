/* Tells benchcli when a program starts, forks, execs, connects and ends. */
#pragma once

#include "engine/core.h"

void process_init(void);

/* To be called before the program's first instruction. */
void process_start(void);
void process_announce_translations(uint64_t key);

void process_before_system_call(ThreadId thread, UInt number);
void process_after_system_call(UInt number, SysRes result);

void process_end(void);
