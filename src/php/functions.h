/* Gives PHP's functions their names and numbers. */
#pragma once

#include "php/native_call.h"

#include <php.h>

typedef struct {
    zend_string *label; /* the name, a tab, and the file */
    uint32_t first_line;
    uint32_t open_calls;
} Function;

void functions_init(void);

/* Must come before a function's first call, and again if another has taken its place in memory. */
void functions_register(const zend_execute_data *call);

/* Fails for a function that was never registered. */
NATIVE bool functions_find(const zend_function *function, uint32_t *number);
NATIVE Function *functions_get(uint32_t number);

void functions_send(void);
