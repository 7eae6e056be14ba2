/*
 * Switches with which a runtime's threads stop racing, and still do the same work. They are for
 * simulated runs only, and a setting that the user has made wins.
 */
#pragma once

#include "run/plan/program.h"

void steady_threads_set_variables(char ***environment);

/* Adds the options that go straight after the interpreter. */
void steady_threads_add_options(const Program *program, char **environment, GStrvBuilder *words);
