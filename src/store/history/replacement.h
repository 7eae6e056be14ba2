/* Puts a wider copy in a history's place, so that the file is whole at every moment. */
#pragma once

#include "base/file.h"
#include "store/history/layout.h"

typedef struct {
    const char *path;
    Descriptor descriptor; /* with the write lock */
    const HistoryLayout *narrow, *wide;
    Slice new_rows; /* they go in at once, as the copy has no lock */
} Replacement;

/* The copy has the file's owner and permissions. After a failure, the file is as it was. */
bool history_replace(const Replacement *replacement, GError **error);
