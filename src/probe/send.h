/* How marks reach benchcli. report_counts.c is for valgrind, and report_time.c for native runs. */
#pragma once

#include <stdbool.h>

bool report_wants_phases(void);

void report_phase_mark(const char *mark, bool is_begin);
void report_other_mark(const char *mark);
void report_stage(const char *stage);

/* Present only in PHP. */
extern char php_execute_script[] __attribute__((weak));
