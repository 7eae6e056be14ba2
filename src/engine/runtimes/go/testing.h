/* Follows the timers of Go's testing package. */
#pragma once

void go_testing_init(void);

/* Only in a Go program. */
void go_testing_start(void);
