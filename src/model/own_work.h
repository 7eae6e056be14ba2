/* A script's own work: its run without the interpreter's start-up, compilation and shutdown. */
#pragma once

/* Rows and profiles have it as a phase of this name. */
#define PHASE_OF_SCRIPT "own work"
