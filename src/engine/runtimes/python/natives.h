/* Finds and names the functions of built-in modules and of extensions. */
#pragma once

#include "engine/core/hooks.h"

/* `on_call` is to be the hook of each. */
void python_natives_init(Hook *on_call);

/* Looks for tables of methods in the data around this address, once it has been relocated. */
void python_natives_find_near(Addr data);

/* The number of the function at this address. `self` is its first argument. */
uint32_t python_natives_name(Addr function, Addr self);
