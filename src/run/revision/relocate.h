/* Makes what names the work tree name a checkout: paths, the environment and targets. */
#pragma once

#include "run/revision/project.h"

char *relocate_text(const Project *project, CheckoutId id, const char *text);

/* From now on, variables that point into the work tree point into this checkout. */
void relocate_environment(const Project *project, CheckoutId id);

/* Adds a copy of each Target in `files`, which may be NULL, to `moved`. */
void relocate_targets(const Project *project, const GPtrArray *files, Revision revision,
                      GPtrArray *moved);
