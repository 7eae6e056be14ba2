#include "model/profile/function_pattern.h"

#include "base/regex.h"
#include "model/profile/stacks.h"

bool function_pattern_matches(const char *pattern, const char *name)
{
    static FixedRegex suffix = {
        .pattern =
            "(?:(?<=[\\w>\\]])(\\((?:[^()]++|(?1))*+\\))(?: const| &+)*)?(?: \\[clone [^]]*\\])*"
            "(?:\\.(?:isra|part|constprop|lto_priv|llvm|abi0)(?:\\.\\d+)*)*(?:::h[0-9a-f]{16})?(?:@"
            ".*)?\\z"};
    if (g_pattern_match_simple(pattern, name))
        return true;
    RegexMatch match;
    bool starts_alike = strncmp(pattern, name, strcspn(pattern, "*?")) == 0;
    if (!starts_alike || !regex_matches(&suffix, slice_of(name), &match) ||
        match.groups[0].length == 0)
        return false;
    g_autofree char *plain = g_strndup(name, (size_t)(match.groups[0].start - name));
    return g_pattern_match_simple(pattern, plain);
}

bool *function_pattern_find_frames(const Profile *profile, const char *pattern)
{
    enum { UNSEEN, MATCHES, DIFFERS };
    g_autofree uint8_t *names = g_new0(uint8_t, string_pool_count(profile->strings));
    g_autofree bool *is_within = g_new(bool, cost_map_count(&profile->frames) + 1);
    bool is_found = false;
    for (int32_t frame = 0; frame < (int32_t)cost_map_count(&profile->frames); frame++) {
        FrameKey key = profile_frame(profile, frame);
        StringId name = profile_function(profile, key.function).name;
        if (names[name] == UNSEEN)
            names[name] =
                function_pattern_matches(pattern, profile_text(profile, name)) ? MATCHES : DIFFERS;
        is_found |= is_within[frame] =
            names[name] == MATCHES || (key.parent != NO_FRAME && is_within[key.parent]);
    }
    return is_found ? g_steal_pointer(&is_within) : NULL;
}
