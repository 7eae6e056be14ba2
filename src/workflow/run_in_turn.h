/* Runs both sides again in turn, to tell a change of the code from noise and from other state. */
#pragma once

#include "workflow/revision_runner.h"

/*
 * Runs the benchmarks in `names` until each side repeats itself, and leaves each side the rows to
 * judge. Afterwards `names` has those whose first runs were unlike the later ones for no known
 * reason, and `unrepeatable` those of them that then did much other work. False after an error or
 * an interrupt.
 */
bool run_in_turn(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                 GHashTable *names, GHashTable *unrepeatable, bool *has_unsettled_server,
                 GError **error);
