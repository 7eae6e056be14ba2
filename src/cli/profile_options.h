/* The options that `top`, `diff`, `annotate` and `profile` share: --event, -n and --all. */
#pragma once

#include "base/regex.h"
#include "cli/command.h"
#include "model/profile/profile.h"
#include "model/table/report.h"

extern const Option profile_view_options[];

/* From -n and --all. `*limit` starts as the command's default. */
bool profile_view_limit(const Settings *settings, size_t *limit, GError **error);

/* Marks the report, if the profile is cut short. */
void profile_view_note_cut(const Settings *settings, const Profile *profile, Report *report);

/* Leaves `*pattern` if the option was not given. */
bool profile_view_pattern(const Settings *settings, SettingKey key, Regex **pattern,
                          GError **error);
