/*
 * Keeps packed setups between runs, in a private folder. They only save time, so no failure here is
 * an error, and a newer one may take an older one's place.
 */
#pragma once

#include "base/slice.h"

/* A name for all that a setup depends on, which gives none of that away. */
char *kept_setups_key(Slice facts);

/* NULL if there is none. */
char *kept_setups_read(const char *key);

void kept_setups_write(const char *key, const char *packed);
