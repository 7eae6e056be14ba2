/* Passes on the limit that a program has set for its stack, which valgrind forgets at an exec. */
#pragma once

void stack_limit_before_exec(void);
