/* Finds the line of an instruction in optimised code, and the calls that are inlined there. */
#pragma once

#include "engine/core/core.h"

void optimised_code_init(void);

/* When code may move or die. */
void optimised_code_forget(void);

bool optimised_code_holds(Addr address);

/* The context of the instruction in a frame with this context; 0 if it is not of that function. */
uint32_t optimised_code_find_context(Addr address, uint32_t function, uint32_t frame_context);
