/*
 * Keeps what the program finds in its address space the same from run to run, and as cachegrind's.
 */
#pragma once

/* To be called before the program maps anything. */
void address_space_init(void);
