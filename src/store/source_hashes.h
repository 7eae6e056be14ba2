/* Notes what each line of a profile's source files held, so that two versions can be aligned. */
#pragma once

#include "model/profile/profile.h"

/* Fills the profile's `sources` from the files that its stacks name, but for the system's own. */
void source_hashes_add(Profile *profile);
