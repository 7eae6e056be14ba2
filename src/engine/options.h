/* The engine's command line. Only benchcli writes it. */
#pragma once

#include "engine/core.h"

typedef struct {
    uint32_t sets, ways, line_bits;
} Geometry;

typedef struct {
    Geometry instructions, data, last_level;
    const char *log;          /* where messages go */
    const char *translations; /* the folder of kept translations, or NULL */
    bool wants_phases;
    bool wants_profile;
    bool is_portable; /* use no vector instructions */
} Options;

extern Options options;

void options_register(void);

/* Ends the process if they are incomplete, or valgrind's own do not suit the engine. */
void options_check(void);
