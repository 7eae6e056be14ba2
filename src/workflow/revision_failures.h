/* Tells the user why a revision did not build or run. */
#pragma once

#include "workflow/revision_runner.h"

/* Tells lines such as a run's messages, each after the name of the revision. */
void revision_tell_lines(const RevisionRunner *runner, const char *name, const GPtrArray *lines);

/* Tells all that went wrong, for a revision at which nothing should. */
void revision_run_explain(const RevisionRunner *runner, const RevisionRun *run, const char *name);

/* For a failure that the work tree itself may not have: names what git ignores, and so the checkout
 * lacks. */
void revision_hint_at_ignored(const RevisionRunner *runner, CheckoutId checkout);
