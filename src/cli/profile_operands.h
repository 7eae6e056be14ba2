/* Loads the profiles that a command's operands name, directly or through the rows of a history. */
#pragma once

#include "analysis/profile/match_functions.h"
#include "cli/command.h"

/* --phase, and the options that pick from a history. */
extern const Option profile_source_options[];

/* All operands added up, or a history's latest profile. It may be `is_cut_short`. */
Profile *profile_operands_load_sum(const Arguments *arguments, ProfileDetail detail,
                                   GError **error);

typedef struct {
    Profile *sides[SIDE_COUNT];
} ProfilePair;

void profile_pair_clear(ProfilePair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfilePair, profile_pair_clear)

/*
 * Two operands, or two batches of one history. Unless `needs_both`, the earlier side is NULL for
 * one profile, and for a history with one batch.
 */
bool profile_operands_load_pair(const Arguments *arguments, ProfileDetail detail, bool needs_both,
                                ProfilePair *pair, GError **error);
