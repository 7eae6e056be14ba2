/* How `profile --data` and `top --by data` show the misses by data. */
#pragma once

#include "cli/console.h"
#include "model/profile/profile.h"

/* Whether -o names a page. */
bool data_output_is_page(const Settings *settings);

/* Before any work: fails for an option that it cannot follow, or a page that it may not write. */
bool data_output_check(const Settings *settings, bool is_of_data, GError **error);

bool data_output_show(const Settings *settings, Renderer *render, const Profile *profile,
                      GError **error);
