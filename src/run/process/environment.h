/*
 * Builds the benchmark's environment. It is the same from any shell and from cron, since its size
 * changes counts.
 */
#pragma once

#include "model/rows/setup.h"
#include "model/settings.h"
#include "run/process/work_tree.h"

/* From the settings env and keep-env. `lead_folder` may be NULL. */
char **environment_build(const Settings *settings, const char *lead_folder, GError **error);

/* The caller's own, with the `env` settings, which environment_build must have checked. */
char **environment_of_caller(const Settings *settings);

/* Where the benchmark's program is looked for: the PATH set with `env`, or else the caller's. */
const char *environment_search_path(const Settings *settings);

/*
 * A copy of `environment` that starts with LD_PRELOAD, and loads `library`, unless that is "",
 * before any other.
 */
char **environment_preload(char **environment, const char *library);

/* A hint if the caller has variables that `environment` lacks, naming one that `output` names. */
char *environment_hint(char **environment, const char *output);

/* Records the variables that choose which code runs. */
void environment_describe(char **environment, CheckoutPaths checkout, Setup *setup);

/* Records the variables that the `env` settings give a value. */
void environment_describe_given(const Settings *settings, CheckoutPaths checkout, Setup *setup);
