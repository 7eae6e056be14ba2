/* For a profile: how many pages each place holds, having touched them first, and held at the peak.
 */
#pragma once

#include "engine/profile/charges.h"

void memory_holders_init(void);

/* Returns the holder's number, which is not 0. */
uint32_t memory_holders_add_page(Place place);
void memory_holders_remove_page(uint32_t holder);

/* What each holds now is what it held at the peak. */
void memory_holders_note_peak(void);

void memory_holders_send(void);

/* In a forked child. */
void memory_holders_restart(void);
