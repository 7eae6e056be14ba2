/* Notices a script that would run nothing. */
#pragma once

#include <stdbool.h>

/* True for a PHP, Python or Ruby file that has only functions, classes and imports. */
bool script_only_defines(const char *path);
