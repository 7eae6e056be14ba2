/* A quick test of whether the program's memory can be read, for those that follow its stack. */
#pragma once

#include "engine/core/core.h"

/* For a size of up to a page. */
bool readable_pages_hold(Addr address, size_t size);

/* Whether the call may have made a page unreadable. Then all are tested again. */
bool readable_pages_after_system_call(const SystemCall *call);
