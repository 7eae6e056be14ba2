/*
 * Groups a profile's functions by function, file or object. Each group is an "entry", and a row of
 * `top`.
 */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"

typedef enum { GROUP_BY_FUNCTION, GROUP_BY_FILE, GROUP_BY_OBJECT } GroupBy;

typedef struct {
    const Profile *profile;
    GroupBy by;
    uint32_t *entry_of; /* for each of the profile's functions */
    CostMap entries;    /* self costs and calls, by FunctionKey in the profile's strings */
} Grouping;

/* By function, the recursion levels f, f'2, f'3 are one entry. Adds strings to the profile. */
bool grouping_init(Grouping *grouping, Profile *profile, GroupBy by, GError **error);
void grouping_clear(Grouping *grouping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grouping, grouping_clear)

/*
 * Adds each recursion level's self costs to its function, in the profile itself, and zeroes them.
 * That spares a copy of all functions, but spoils the profile for inclusive costs.
 */
bool profile_fold_levels(Profile *profile, GError **error);

/* `name` without a recursion level at its end. */
Slice function_base_name(const Profile *profile, Slice name);

/* True for "", "???", and the bare addresses by which callgrind names code with no symbols. */
bool name_is_unknown(const char *name);

/* The name, or "???" for an empty one. */
const char *name_or_unknown(const char *name);

/* The file's name if it is known, or else the object's, without its folder. */
const char *function_place(const char *file, const char *object);

/* Says that costs overflow. Returns false. */
bool costs_set_overflow(GError **error);
