/* Tells a page as benchcli wrote it from one that has a user's own work in it. */
#pragma once

#include "base/input.h"

bool starts_as_page(Slice start);

/* A page of 1.0 or 2.0 has no checksum, so only text after its end is known to be an edit. */
typedef enum { PAGE_UNEDITED, PAGE_EDITED, PAGE_WITHOUT_CHECKSUM } PageState;

/* Reads up to the first line that is not as it was written. */
PageState page_find_state(Input *input);
