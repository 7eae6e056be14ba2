/*
 * Runs a load-linked and its store-conditional as a load and a compare-and-swap. The processor's
 * own link breaks at an interrupt, and on some processors at any store, such as a back end's. The
 * program would then try again, which changes its counts or never ends.
 */
#pragma once

#include "engine/core/core.h"

/* Adds what stands for the statement, if it is of such a kind. */
bool linked_accesses_replace(IRSB *out, const IRStmt *statement);

/* For when another thread or a signal's handler has run. */
void linked_accesses_break(ThreadId thread);
