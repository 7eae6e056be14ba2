/* Builds the graph of `benchcli flame`. */
#pragma once

#include "base/error.h"
#include "model/profile/flame_graph.h"
#include "model/profile/profile.h"

/*
 * `before`, `event` and `subtitle` may be NULL. The profiles need
 * PROFILE_CALLS and their stacks.
 */
FlameGraph *flame_build(Profile *before, Profile *after, const char *event, const char *subtitle,
                        GError **error);
