/* Numbers the functions of a script, by their names and files. */
#pragma once

#include "engine/core/core.h"

/* The first stands for all that are past the limit. Later numbers are given in order. */
enum { SCRIPT_OTHER_FUNCTIONS = 1, SCRIPT_FUNCTION_LIMIT = 1 << 19, SCRIPT_NAME_SIZE = 512 };

void script_functions_init(const char *language);

uint32_t script_functions_find(const char *name, const char *file);
const char *script_functions_name(uint32_t number);

/* The patterns of --function that its name matches. */
uint32_t script_functions_patterns(uint32_t number);

/* Defines the function for benchcli, unless that is done. */
void script_functions_send(uint32_t number);
