/* Finds, for each function of one profile, the same function in another build's. */
#pragma once

#include "analysis/profile/file_names.h"
#include "analysis/profile/rename.h"
#include "model/profile/profile.h"
#include "model/side.h"

typedef struct {
    const char *name, *file, *object;
    const int64_t *costs[SIDE_COUNT]; /* in that side's events; NULL where it is absent */
} FunctionPair;

typedef struct {
    const Profile *profiles[SIDE_COUNT];
    GArray *pairs; /* of FunctionPair */
    StringPool *strings;
    FileNames *file_names; /* of the later side */
    CostMap functions[SIDE_COUNT];
    bool includes_calls;
    uint32_t *row_of[SIDE_COUNT];  /* by a profile's function: its row in `functions` */
    uint32_t *pair_of[SIDE_COUNT]; /* by such a row */
} Pairing;

static inline uint32_t pairing_pair_of(const Pairing *pairing, Side side, uint32_t function)
{
    return pairing->pair_of[side][pairing->row_of[side][function]];
}

static inline const FunctionPair *pairing_pair(const Pairing *pairing, uint32_t pair)
{
    return &g_array_index(pairing->pairs, FunctionPair, pair);
}

/* `renames` may be NULL. The profiles must outlive the pairing. */
Pairing *pairing_new(const Profile *before, const Profile *after, const GPtrArray *renames,
                     GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* Gives each function its cost with all that it calls. The profiles need PROFILE_CALLS. */
void pairing_include_calls(Pairing *pairing);
