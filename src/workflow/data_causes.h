/* For a regression in misses, runs both sides once more with --data, so that its cause names them.
 */
#pragma once

#include "workflow/revision_pair.h"

/* The rows of such a benchmark then name the new profiles. False after an error. */
bool data_causes_profile(const RevisionPair *pair, GError **error);
