/* Turns addresses in a run's files of code into a profile's functions and lines. */
#pragma once

#include "engine/protocol.h"
#include "model/profile/profile.h"
#include "run/profile/symbols.h"

typedef struct CodeMap CodeMap;

CodeMap *code_map_new(Profile *profile);
void code_map_free(CodeMap *map);

/* How addresses relate to a file of code. All zeros for code that no file holds. */
typedef struct {
    uint32_t file;
    uint64_t start, offset;
} CodeMapping;

CodeMapping code_map_open(CodeMap *map, const EngineMapping *mapping, Slice path);

const char *code_map_path(const CodeMap *map, CodeMapping mapping);

/* NULL if there are none. */
Symbols *code_map_symbols(const CodeMap *map, CodeMapping mapping);

/*
 * A position is a line of a function. Its `parent` is the position at which that function is
 * inlined, or else NO_FRAME. A stub that only leads to a library has the position NO_FRAME.
 */
int32_t code_map_find(CodeMap *map, CodeMapping mapping, uint64_t address);
FrameKey code_map_position(const CodeMap *map, int32_t position);

/* The row of a function in the profile. Each name may be NULL. */
uint32_t code_map_add_function(CodeMap *map, const char *name, const char *file,
                               const char *object);
