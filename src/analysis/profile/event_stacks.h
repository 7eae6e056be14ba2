/* One event's costs by call stack: a profile's own stacks, or what its calls allow in their place.
 */
#pragma once

#include "analysis/profile/event_columns.h"

typedef struct {
    int32_t frame;
    StringId file;
    uint32_t line;
    int64_t cost, calls;
} Sample;

typedef struct {
    GArray *frames;  /* of FrameKey */
    GArray *samples; /* of Sample */
} EventStacks;

EventStacks *event_stacks_new(void);
void event_stacks_free(EventStacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventStacks, event_stacks_free)

int32_t event_stacks_add_frame(EventStacks *stacks, FrameKey key);
void event_stacks_add_sample(EventStacks *stacks, Sample sample);

static inline FrameKey event_stacks_frame(const EventStacks *stacks, int32_t frame)
{
    return g_array_index(stacks->frames, FrameKey, frame);
}

/* From the path of each phase to a GArray of the uint32_t rows of the samples within it. */
GHashTable *event_stacks_index_phases(const Profile *profile);

/* Looks a phase up there, or else adds it as a pattern for functions. False if it is neither. */
bool event_stacks_find_phase(GHashTable *index, const Profile *profile, const char *phase);

/* For a profile that has stacks. `rows` is one of those arrays, or NULL for all samples. */
EventStacks *event_stacks_select(const Profile *profile, const EventColumn *event,
                                 const GArray *rows);

/*
 * For any profile with PROFILE_LINES. Each of the user's functions is a root with its lines, and
 * has the library functions that it calls under it.
 */
EventStacks *event_stacks_sketch(const Profile *profile, const EventColumn *event,
                                 const bool *is_own);

/* Where a sample lies in the user's own code. */
typedef struct {
    int32_t frame; /* the innermost of the user's, or else the sample's */
    StringId file;
    uint32_t line;
    int32_t callee; /* the frame of the library function under it, or NO_FRAME */
} OwnLine;

/* By frame; `line` is set only where there is a callee. For g_free. */
OwnLine *event_stacks_find_own(const EventStacks *stacks, const bool *is_own);

static inline OwnLine own_line_of(const OwnLine *by_frame, const Sample *sample)
{
    OwnLine own = by_frame[sample->frame];
    return own.callee != NO_FRAME ? own
                                  : (OwnLine){sample->frame, sample->file, sample->line, NO_FRAME};
}
