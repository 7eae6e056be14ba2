/* Finds the events of a block, by the same rules as cachegrind, and hands them to the back end. */
#pragma once

#include "engine/core/core.h"

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

/* For cachegrind's requests to start and stop its instrumentation. */
void instrument_enable(bool is_enabled);
bool instrument_is_enabled(void);
