/* The streaming reader for cachegrind, callgrind and Xdebug profiles and their relatives. */
#pragma once

#include "base/input.h"
#include "model/profile.h"

/* Name ids index an array. Real producers count them up from 1. */
enum { CALLGRIND_ID_LIMIT = 10000000 };

bool callgrind_recognises(Slice start);

/* Adds the file's costs to `profile`, which is of no use after a failure. */
bool callgrind_read(Input *input, Profile *profile, GError **error);

/* Adds up the files, which must count the same events. */
Profile *callgrind_load(const char *const *paths, size_t count, ProfileDetail detail,
                        GError **error);
