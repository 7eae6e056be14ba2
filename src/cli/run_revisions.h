/* `benchcli run --revisions`: measures past commits into a history. */
#pragma once

#include "cli/command.h"

ExitCode run_revisions(const Arguments *arguments, GError **error);

/* Fails if an option that is only for --revisions was given. */
bool run_revisions_check_unused(const Settings *settings, GError **error);
