/* Shortens the names of C++, Rust and PHP, whose arguments and scopes can fill a screen. */
#pragma once

#include <stddef.h>

/* "std::vector<int>::at(unsigned long)" becomes "std::vector<…>::at(…)". For g_free. */
char *short_name(const char *name);

/*
 * The function with only its innermost scopes, and without arguments or return type: "at" with 0,
 * and "vector::at" with 1. A closure keeps the function that it is in. For g_free.
 */
char *bare_name(const char *name, size_t scopes);
