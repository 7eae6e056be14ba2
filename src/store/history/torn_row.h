/* Finds a last row that a crash or a full disk cut short. */
#pragma once

#include "base/file.h"
#include "store/history/layout.h"

/* Where the last row starts, if it is not whole, or else -1. A user's cell may span lines. */
off_t torn_row_find(Descriptor file, off_t size, const HistoryLayout *layout);
