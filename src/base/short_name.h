/* Shortens the names of C++ and Rust, whose arguments can fill a screen. */
#pragma once

/* "std::vector<int>::at(unsigned long)" becomes "std::vector<…>::at(…)". For g_free. */
char *short_name(const char *name);
