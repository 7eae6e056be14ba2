/* Finds, for each function of one profile, the same function in another build's. */
#pragma once

#include "analysis/profile/rename.h"
#include "model/profile.h"

typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } Side;

typedef struct {
    const char *name, *file, *object;
    const int64_t *costs[SIDE_COUNT]; /* in that side's events; NULL where it is absent */
} FunctionPair;

typedef struct {
    const Profile *profiles[SIDE_COUNT];
    GArray *pairs; /* of FunctionPair */
    StringPool *strings;
    CostMap functions[SIDE_COUNT];
    GHashTable *causes; /* the arrays of Cause found so far, since many phases ask for the same */
} Pairing;

/* `renames` may be NULL. The profiles must outlive the pairing. */
Pairing *pairing_new(const Profile *before, const Profile *after, const GPtrArray *renames,
                     GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)
