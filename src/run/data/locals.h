/* The types of the pointers that a function's variables hold at one instruction. */
#pragma once

#include "engine/protocol.h"
#include "run/data/types.h"

/* Something of this type lies at this offset in a block. */
typedef struct {
    const Type *type;
    uint64_t offset;
} Sighting;

typedef struct Locals Locals;

Locals *locals_new(Types *types, DebugInfo *info, uint64_t address);
void locals_free(Locals *locals);

/* Adds a Sighting for each variable that holds the pointer, or that is declared to get it
 * and has a type whose size divides `size_step`. */
void locals_find(const Locals *locals, const EnginePointer *pointer, uint64_t size_step,
                 GArray *sightings);
