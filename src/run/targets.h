/* What the user typed after `benchcli run`, turned into named benchmarks. */
#pragma once

#include "run/plan.h"

/* Scripts, executables and folders of scripts. Each is given `arguments`. */
bool targets_add_files(Plan *plan, char *const *targets, char *const *arguments,
                       const Settings *settings, GError **error);

bool targets_add_command(Plan *plan, char *const *words, const Settings *settings, GError **error);
