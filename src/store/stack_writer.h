/* Writes a profile's stacks as comments, which other readers of the format pass over. */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

void stacks_write(FILE *stream, const Profile *profile);

/* A line of `start` and up to EVENT_LIMIT + 8 numbers. Zeros after the first `fewest` are left off
 * its end. */
void profile_write_numbers(FILE *stream, const char *start, const int64_t *numbers, size_t count,
                           size_t fewest);
