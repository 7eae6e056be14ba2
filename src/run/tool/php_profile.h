/* Turns the PHP extension's messages into a profile of the script's own functions. */
#pragma once

#include "model/profile.h"

typedef struct PhpProfile PhpProfile;

PhpProfile *php_profile_new(void);
void php_profile_free(PhpProfile *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhpProfile, php_profile_free)

/* `message` is what follows EXTENSION_PREFIX. */
void php_profile_read(PhpProfile *calls, Slice message);

/*
 * `tree` is callgrind's profile of all processes, and `own_totals` those of the PHP that was
 * started. The new profile's totals are the tree's, less the cost of watching the calls.
 */
Profile *php_profile_finish(PhpProfile *calls, const Profile *tree, const int64_t *own_totals,
                            GError **error);
