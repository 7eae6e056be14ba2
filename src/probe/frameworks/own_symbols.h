/* The symbols of the running program, with those that it does not export. */
#pragma once

typedef void SymbolVisitor(const char *name, void *address);

/* Visits the executable, and each library with `library` in its path, if that is not NULL. */
void own_symbols_visit(const char *library, SymbolVisitor *visit);
