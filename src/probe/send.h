/*
 * How marks reach benchcli. cachegrind/send_valgrind.c and native/send_native.c each implement
 * this.
 */
#pragma once

#include <stdbool.h>

bool probe_wants_phases(void);

void send_phase_mark(const char *mark, bool is_begin);
void send_other_mark(const char *mark);
void send_stage(const char *stage);
