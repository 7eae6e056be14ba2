/*
 * Cachegrind cannot print its counts before a process ends, so a checkpoint makes a copy of the
 * process and ends that.
 */
#pragma once

/* Returns the id of the copy, which has ended, or -1. Keeps errno. */
long checkpoint_take(void);
