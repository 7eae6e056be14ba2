/* For --phase-log: a CSV row for each single call of a phase. */
#pragma once

#include "run/measure.h"

typedef struct PhaseLog PhaseLog;

/* Fails rather than replace a file that is not a phase log. */
PhaseLog *phase_log_open(const char *path, GError **error);
void phase_log_free(PhaseLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhaseLog, phase_log_free)

void phase_log_add(PhaseLog *log, const Measurement *measurement, int64_t time);
bool phase_log_commit(PhaseLog *log, GError **error);
