/* Gives each of PHP's functions the name that docs/php.md describes. */
#pragma once

#include "engine/profile/script_functions.h"
#include "engine/runtimes/php/layout.h"

/* The numbers of what is not a function of the script. */
typedef enum {
    PHP_UNREADABLE,
    PHP_ROOT = SCRIPT_OTHER_FUNCTIONS + 1,
    PHP_STARTUP,
    PHP_COMPILE,
    PHP_COLLECT,
    PHP_SHUTDOWN,
    PHP_FIBER,
    PHP_OTHER_THREADS,
} PhpPseudoFunction;

void php_functions_init(void);

/* Top-level code that `is_outermost` is the script. */
uint32_t php_functions_find(const PhpFunction *function, bool is_outermost);

/* To be called when a request ends, as other functions may then get the same addresses. */
void php_functions_forget_addresses(void);
