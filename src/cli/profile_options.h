/* The options that the commands for profiles share. */
#pragma once

#include "cli/command.h"

extern const Option listing_options[];

/* From -n and --all. `*limit` starts as the command's default. */
bool listing_limit(const Settings *settings, size_t *limit, GError **error);
