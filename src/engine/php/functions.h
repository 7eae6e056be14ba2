/* Gives each of PHP's functions a number and the name that docs/php.md describes. */
#pragma once

#include "engine/php/layout.h"

/* The numbers of what is not a function of the script. */
typedef enum {
    PHP_UNREADABLE,
    PHP_ROOT,
    PHP_STARTUP,
    PHP_COMPILE,
    PHP_COLLECT,
    PHP_SHUTDOWN,
    PHP_FIBER,
    PHP_OTHER_THREADS,
    PHP_OTHER_FUNCTIONS,
} PhpPseudoFunction;

void php_functions_init(void);

/* Top-level code that `is_outermost` is the script. */
uint32_t php_functions_find(const PhpFunction *function, bool is_outermost);

/* To be called when a request ends, as other functions may then get the same addresses. */
void php_functions_forget_addresses(void);

/* Defines the function for benchcli, unless that is done. */
void php_functions_send(uint32_t number);

/* The patterns of --function that its name matches. */
uint32_t php_functions_patterns(uint32_t number);
