#include "run/data/own_sites.h"

#include "base/regex.h"
#include "base/short_name.h"
#include "model/profile/own_code.h"
#include "model/profile/stacks.h"

typedef enum { IS_OWN, IS_NO_ALLOCATOR, IS_OWN_AND_NO_ALLOCATOR, TEST_COUNT } Test;

/* For each Test: the innermost line above the frame whose function passes it. */
typedef struct {
    Site callers[TEST_COUNT];
} Frame;

struct OwnSites {
    const Profile *profile;
    GByteArray *passed; /* by function: a bit for each Test */
    GArray *frames;
};

OwnSites *own_sites_new(const Profile *profile)
{
    OwnSites *sites = g_new(OwnSites, 1);
    *sites = (OwnSites){profile, g_byte_array_new(), g_array_new(FALSE, FALSE, sizeof(Frame))};
    return sites;
}

void own_sites_free(OwnSites *sites)
{
    g_byte_array_unref(sites->passed);
    g_array_unref(sites->frames);
    g_free(sites);
}

bool own_sites_is_allocator(const char *function)
{
    static FixedRegex allocator = {.pattern =
                                       "(?i:alloc)|memalign|^operator new|str(?:n)?dup|(?:^|[ "
                                       "<])(?:std|__gnu_cxx|core|hashbrown)::"};
    g_autofree char *name = short_name(function);
    return regex_matches(&allocator, slice_of(name), NULL);
}

/* Each function of a script that has a file is the user's here, as its lines make the data. */
static bool passes(OwnSites *sites, int32_t frame, Test test)
{
    const Profile *profile = sites->profile;
    uint32_t function = profile_frame(profile, frame).function;
    while (sites->passed->len <= function) {
        FunctionKey key = profile_function(profile, sites->passed->len);
        const char *file = profile_text(profile, key.file);
        bool is_own =
            *profile->language
                ? *file == '/'
                : own_code_has_file(file) && own_code_has_object(profile_text(profile, key.object));
        bool is_user =
            *profile->language || !own_sites_is_allocator(profile_text(profile, key.name));
        uint8_t bits = (uint8_t)(is_own << IS_OWN | is_user << IS_NO_ALLOCATOR |
                                 (is_own && is_user) << IS_OWN_AND_NO_ALLOCATOR);
        g_byte_array_append(sites->passed, &bits, 1);
    }
    return sites->passed->data[function] >> test & 1;
}

/* The frame must have been listed. */
static Site find_passing(OwnSites *sites, Site site, Test test)
{
    return site.frame == NO_FRAME || passes(sites, site.frame, test)
               ? site
               : g_array_index(sites->frames, Frame, site.frame).callers[test];
}

static Site find(OwnSites *sites, Site site, Test test, Site otherwise)
{
    while ((int64_t)sites->frames->len <= site.frame) {
        FrameKey key = profile_frame(sites->profile, (int32_t)sites->frames->len);
        Frame frame;
        for (Test each = 0; each < TEST_COUNT; each++)
            frame.callers[each] = find_passing(sites, (Site){key.parent, key.file, key.line}, each);
        g_array_append_val(sites->frames, frame);
    }
    Site found = find_passing(sites, site, test);
    return found.frame != NO_FRAME ? found : otherwise;
}

Site own_sites_find_access(OwnSites *sites, Site site)
{
    return find(sites, site, IS_OWN, site);
}

Site own_sites_find_allocation(OwnSites *sites, Site site)
{
    return find(sites, site, IS_OWN_AND_NO_ALLOCATOR, find(sites, site, IS_NO_ALLOCATOR, site));
}
