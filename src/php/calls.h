/* PHP's call stack, and the inclusive cost of each call site. */
#pragma once

#include "php/native_call.h"

#include <php.h>

void calls_init(void);

/*
 * Each returns 0 when it is done. Otherwise it needs calls_make_room, or the function registered,
 * and is then called again.
 */
NATIVE_ENTRY(calls_begin, const zend_execute_data *call, const void *unused);
/* `token` is any address that calls_end will be given. `caller` may be NULL. */
NATIVE_ENTRY(calls_begin_compiling, const void *token, const zend_execute_data *caller);
NATIVE_ENTRY(calls_end, const void *token, const void *unused);
NATIVE_ENTRY(calls_switch_fiber, const void *from, const void *to);

void calls_make_room(void);

/* Ends the calls that are open, and tells benchcli of all. */
void calls_send(void);
