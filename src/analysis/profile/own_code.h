/* Tells the user's own functions from those of libraries and of the system. */
#pragma once

#include "model/profile/profile.h"

/* By function. For g_free. */
bool *own_code_find(const Profile *profile);
