/* Turns the engine's costs by address into a profile by function and line. */
#pragma once

#include "engine/protocol.h"
#include "model/profile.h"

extern const Events engine_events;

typedef struct EngineProfile EngineProfile;

EngineProfile *engine_profile_new(void);
void engine_profile_free(EngineProfile *profile);

/* How addresses relate to a file of code. All zeros for code that no file holds. */
typedef struct {
    uint32_t file;
    uint64_t bias; /* an address less its offset in the file */
} CodeMapping;

CodeMapping engine_profile_map(EngineProfile *profile, const EngineMapping *mapping, Slice path);

/* `costs` holds any number of EngineAddressCost. Fails if one is not valid, or overflows. */
bool engine_profile_add(EngineProfile *profile, CodeMapping mapping, Slice costs);

/* Functions and files are named as cachegrind names them. */
Profile *engine_profile_finish(EngineProfile *profile);
