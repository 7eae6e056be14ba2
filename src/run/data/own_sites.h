/* Finds the line of the user's that a miss or an allocation belongs to. */
#pragma once

#include "run/profile/process_profile.h"

typedef struct OwnSites OwnSites;

OwnSites *own_sites_new(const Profile *profile);
void own_sites_free(OwnSites *sites);

/* The innermost line of the user's code or of a script, or else the site itself. */
Site own_sites_find_access(OwnSites *sites, Site site);

/* The same, but outside any function that only allocates for others. */
Site own_sites_find_allocation(OwnSites *sites, Site site);

/* By its name, such as xmalloc or operator new. */
bool own_sites_is_allocator(const char *function);
