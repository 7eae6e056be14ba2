/* Where the rows of `run` and `parse` go: to the history that -o names, to stdout, or both. */
#pragma once

#include "cli/command.h"
#include "model/report.h"
#include "model/result.h"

extern const Option recorder_options[];

typedef struct Recorder Recorder;

Recorder *recorder_open(const Settings *settings, GError **error);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

int64_t recorder_time(const Recorder *recorder);

/* Saves the rows at once, with the batch's time, and profile paths as seen from the history. */
bool recorder_add(Recorder *recorder, const Results *rows, GError **error);

const Results *recorder_rows(const Recorder *recorder);

/*
 * Prints what had to wait for the last row, and then `comparison`, which may be NULL and is
 * emptied. Returns `verdict`, unless a row was not ok.
 */
ExitCode recorder_finish(Recorder *recorder, Report *comparison, ExitCode verdict);
