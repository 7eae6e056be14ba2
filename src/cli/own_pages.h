/* Tells a page as benchcli wrote it from one that has a user's own work in it. */
#pragma once

#include "base/input.h"

bool starts_as_page(Slice start);

/* Reads up to the first line that is not as it was written. */
bool is_unedited_page(Input *input);
