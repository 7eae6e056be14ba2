/* Builds the profile of a run from what the engine sends. */
#pragma once

#include "run/collect/run_data.h"
#include "run/profile/code_map.h"

#include <stdio.h>

extern const Events engine_events;

/* The bytes that one line held at a process's peak. */
typedef struct {
    SampleKey key;
    uint64_t size;
} PeakShare;

typedef struct {
    /* Until it is finished, a sample's phase is a place in `phases`, and its cycles are ticks. */
    Profile *profile;
    CodeMap *code;
    GPtrArray *phases; /* each points to a path that is settled when the run ends */
    GHashTable *phase_numbers;
    GArray *cycles; /* of int64_t, by place in `phases` */
    GArray *peak;   /* of PeakShare, for the process whose peak is the highest */
    uint64_t peak_size;
    FILE *spool; /* or NULL */
} EngineProfile;

EngineProfile *engine_profile_new(void);
void engine_profile_free(EngineProfile *recorded);

/* `path` may be NULL, for no phase. */
StringId engine_profile_phase(EngineProfile *recorded, char *const *path);

void engine_profile_add_cycles(EngineProfile *recorded, StringId phase, uint64_t cycles);

/* Keeps a copy, if the sum is the highest so far. */
void engine_profile_offer_peak(EngineProfile *recorded, const GArray *shares);

/* Between two requests. It may move the samples so far to a file in this folder, or fail to. */
bool engine_profile_set_aside(EngineProfile *recorded, const char *folder);

/* Drops the costs so far. */
void engine_profile_reset(EngineProfile *recorded);

/* Once the run has ended: the name of each, by its number. For g_free. */
StringId *engine_profile_name_phases(const EngineProfile *recorded);

/* NULL if its costs overflow, or cannot be read back. */
Profile *engine_profile_finish(EngineProfile *recorded);
