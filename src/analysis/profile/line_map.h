/* Tells where each source line of one profile is in the other, and which functions were edited. */
#pragma once

#include "analysis/profile/match_functions.h"

typedef struct {
    const Pairing *pairing;
    StringPool *files;
    bool *is_edited; /* by pair; only known where both profiles have hashes of the source */
    bool *is_own[SIDE_COUNT];      /* by function; an edited file is the user's, wherever it lies */
    StringId *file_of[SIDE_COUNT]; /* from a profile's StringId to one in `files` */
    CostMap edited_lines;          /* of the later side, by a file in `files` and a line */
    CostMap moves;                 /* from a LineKey of the earlier side to a file and line */

    bool has_stacks;                /* on both sides */
    GHashTable *phases[SIDE_COUNT]; /* see event_stacks_index_phases */
    GHashTable *causes; /* the arrays of Cause found so far, since many phases ask for the same */
} LineMap;

/* The profiles need PROFILE_LINES. */
LineMap *line_map_new(const Pairing *pairing);
void line_map_free(LineMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineMap, line_map_free)

/* A line as the later side has it, unless it is gone. */
typedef struct {
    StringId file; /* in `files` */
    uint32_t line;
    bool is_gone;
} SharedLine;

SharedLine line_map_find(const LineMap *map, Side side, LineKey line);

bool line_map_is_edited(const LineMap *map, SharedLine line);
