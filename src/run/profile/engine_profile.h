/* Builds the profile of a run from what the engine sends. */
#pragma once

#include "run/collect/run_data.h"
#include "run/profile/code_map.h"

extern const Events engine_events;

typedef struct {
    Profile *profile; /* until it is finished, a sample's phase is a place in `phases` */
    CodeMap *code;
    GPtrArray *phases; /* each points to a path that is settled when the run ends */
    GHashTable *phase_numbers;
} EngineProfile;

EngineProfile *engine_profile_new(void);
void engine_profile_free(EngineProfile *recorded);

/* `path` may be NULL, for no phase. */
StringId engine_profile_phase(EngineProfile *recorded, char *const *path);

/* Drops the costs so far. */
void engine_profile_reset(EngineProfile *recorded);

/* NULL if its costs overflow. */
Profile *engine_profile_finish(EngineProfile *recorded);
