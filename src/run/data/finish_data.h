/* Names the fields of the recorded misses, and gives them to the profile. */
#pragma once

#include "run/data/recorded_data.h"

/* `phases` has the name for each number. */
void finish_data(RecordedData *data, const StringId *phases);
