#include "analysis/profile/own_code.h"

#include "analysis/profile/grouping.h"
#include "base/regex.h"

typedef enum { UNSEEN, OWN, FOREIGN } Origin;

static bool is_foreign(const Profile *profile, StringId path, FixedRegex *pattern, uint8_t *origins)
{
    if (origins[path] == UNSEEN)
        origins[path] =
            regex_matches(pattern, string_pool_slice(profile->strings, path), NULL) ? FOREIGN : OWN;
    return origins[path] == FOREIGN;
}

bool *own_code_find(const Profile *profile)
{
    static FixedRegex foreign_file = {
        .pattern =
            "^/usr/(?:local/)?(?:bin|include|lib|lib64|share|go)/|^/rustc?/"
            "|^php:internal$|^node:|^<|"
            "(?:^|/)(?:vendor|node_modules|(?:site|dist)-packages|lib/python3[.\\d]*|\\.cargo/"
            "registry|pkg/mod|include/c\\+\\+|lib/"
            "rustlib|go/src/runtime)/"};
    static FixedRegex foreign_object = {
        .pattern = "^(?:/usr)?/(?:lib|lib32|lib64|libexec)/|/vgpreload_|/benchcli-\\w+\\.so$"};
    size_t count = string_pool_count(profile->strings);
    g_autofree uint8_t *origins = g_new0(uint8_t, 2 * count);
    bool *is_own = g_new(bool, cost_map_count(&profile->functions) + 1);
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
        FunctionKey key = profile_function(profile, function);
        is_own[function] = !name_is_unknown(profile_text(profile, key.file)) &&
                           !is_foreign(profile, key.file, &foreign_file, origins) &&
                           !is_foreign(profile, key.object, &foreign_object, origins + count);
    }
    return is_own;
}
