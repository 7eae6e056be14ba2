#include "run/git/remote.h"

#include "base/regex.h"

char *remote_web_address(const char *remote)
{
    static FixedRegex form = {
        .pattern = "^(?|(https?)://(?:[^/]*@)?([\\w.-]+(?::\\d+)?)/|(?:ssh|git)()://(?:[^/"
                   "]*@)?([\\w.-]+)(?::\\d+)?/|()(?:[\\w.-]+@)?([\\w-]+\\.[\\w.-]+):/?)([\\w.~%/"
                   "-]+?)(?:\\.git)?/?\\z"};
    RegexMatch parts;
    if (!regex_matches(&form, slice_of(remote), &parts))
        return NULL;
    return g_strdup_printf("%s://%.*s/%.*s",
                           slice_equals(parts.groups[1], "http") ? "http" : "https",
                           (int)parts.groups[2].length, parts.groups[2].start,
                           (int)parts.groups[3].length, parts.groups[3].start);
}
