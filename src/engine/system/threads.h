/* Divides the counts among threads. Valgrind runs one at a time, so each switch is a boundary. */
#pragma once

#include "engine/core/core.h"
#include "engine/protocol.h"

void threads_init(void);

/* To be called before a thread runs the program's code. */
void threads_switch_to(ThreadId thread);

EngineReading threads_read(ThreadId thread);

/* As threads_read, and the thread's last reading will be sent when it ends. */
EngineReading threads_read_for_mark(ThreadId thread);

/* Sends a reading for each thread that has marked a phase, as the program is about to end. */
void threads_send_last_readings(void);

/* In a forked child, where only `thread` lives on. */
void threads_restart(ThreadId thread);

/* These gather the signs that the counts depend on the threads' timing, and send them. */
void threads_after_system_call(const SystemCall *call);
void threads_send_activity(void);
