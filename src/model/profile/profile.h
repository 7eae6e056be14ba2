/* Costs by function, call and source line, added up over one or more profile files. */
#pragma once

#include "model/caches.h"
#include "model/profile/cost_map.h"
#include "model/profile/data_misses.h"
#include "model/profile/events.h"

/* How much to keep. Each level includes those before it, and takes more time and memory. */
typedef enum {
    PROFILE_FUNCTIONS,
    PROFILE_CALLS,
    PROFILE_LINES,
    PROFILE_AND_STACKS = 4, /* to be added to any of those */
    PROFILE_AND_DATA = 8,   /* likewise: the stacks, but only of a file that has misses by data */
    PROFILE_ALL = PROFILE_LINES | PROFILE_AND_STACKS
} ProfileDetail;

typedef struct {
    ProfileDetail detail;
    StringPool *strings;
    Events events;
    GHashTable *formulas; /* from the name of a derived event to its formula */
    int64_t totals[EVENT_LIMIT];

    /* A row holds one cost for each event, and then, but for lines, a number of calls. */
    CostMap functions; /* self costs */
    CostMap calls;     /* inclusive costs; without PROFILE_LINES, all call sites are one */
    CostMap lines;     /* self costs */

    /* Only the engine records these, and they are read only for a profile that `wants_stacks`. */
    CostMap frames;      /* with no costs */
    CostMap samples;     /* self costs and calls */
    GHashTable *sources; /* from a file's StringId to a GArray with a uint16_t hash of each line */
    DataMisses *data;    /* or NULL */
    bool wants_stacks, wants_data;

    char *command; /* these are "" or 0 where the file does not say */
    char *tool;
    char *language; /* such as PHP, if it has a script's functions and not its interpreter's */
    Cache caches[CACHE_COUNT];
    bool has_recursion_levels; /* names such as f'2 stand for f called from within f */
    bool has_unknown_calls;    /* a sampling profiler could not count them */
    bool may_be_cut_short;     /* set before reading, to accept an Xdebug profile that has no end */
    bool is_cut_short;
    int64_t modified; /* when the oldest file was written, or 0 */
} Profile;

Profile *profile_new(ProfileDetail detail);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Copies the names. Only for a profile that has no functions yet. */
void profile_set_events(Profile *profile, const Events *events);

static inline const char *profile_text(const Profile *profile, StringId id)
{
    return string_pool_text(profile->strings, id);
}

/* The pool's own copy. */
static inline const char *profile_keep_text(Profile *profile, const char *text)
{
    return profile_text(profile, string_pool_add(profile->strings, slice_of(text)));
}

static inline FunctionKey profile_function(const Profile *profile, uint32_t function)
{
    return profile->functions.keys[function].function;
}

Counts profile_counts(const Profile *profile);

/* sum += sign x more, without stacks. Fails if their events differ, or a cost overflows. */
bool profile_add(Profile *sum, const Profile *more, int64_t sign);

/* A language whose functions only one of them has, or NULL. */
const char *profiles_differ_in_language(const Profile *first, const Profile *second);

/* Whether it has misses by data, and they add up to its own. A sum of files may lack some. */
bool profile_has_whole_data(const Profile *profile);
