/* Appends the rows of past commits to the history that -o names, each where its commit belongs. */
#pragma once

#include "cli/gate.h"
#include "model/settings.h"
#include "run/git/measured_commits.h"

/* Makes the file if there is none, and so shows early whether it can be written. */
MeasuredCommits *commit_history_read(const Gate *gate, GError **error);

/* As one batch. `saved` gets the rows as they were written, and may be NULL. */
bool commit_history_append(const Settings *settings, MeasuredCommits *measured, const char *tree,
                           const Commit *commit, const Results *rows, Results *saved,
                           GError **error);
