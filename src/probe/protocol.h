/*
 * What the probe, inside a benchmark, tells benchcli. Each message is one line of valgrind's log:
 * the prefix, a verb, and the verb's words.
 *
 * CHECKPOINT is the id of a short-lived copy of the process, whose summary stands earlier in the
 * log and holds the counts so far, or -1 if no copy could be made.
 */
#pragma once

#define PROBE_PREFIX "benchcli: "

#define PROBE_LOADED "loaded"           /* this program has the probe */
#define PROBE_FORKED "forked"           /* CHECKPOINT: the counts that a new child inherited */
#define PROBE_EXEC "exec"               /* CHECKPOINT: the counts that exec is about to drop */
#define PROBE_EXEC_FAILED "exec-failed" /* so they were not dropped */

#define PROBE_SEED_VARIABLE "BENCHCLI_SEED"
