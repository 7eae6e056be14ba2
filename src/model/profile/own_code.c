#include "model/profile/own_code.h"

#include "base/regex.h"

typedef enum { UNSEEN, OWN, FOREIGN } Origin;

bool own_code_has_file(const char *path)
{
    static FixedRegex foreign_file = {
        .pattern =
            "^/usr/(?:local/)?(?:bin|include|lib|lib64|share|go)/|^/rustc?/"
            "|^php:internal$|^node:|^<|"
            "(?:^|/)(?:vendor|node_modules|(?:site|dist)-packages|lib/python3[.\\d]*|\\.cargo/"
            "registry|pkg/mod|include/c\\+\\+|lib/"
            "rustlib|go/src/runtime)/"};
    return *path && strcmp(path, "???") != 0 && !regex_matches(&foreign_file, slice_of(path), NULL);
}

bool own_code_has_object(const char *path)
{
    static FixedRegex foreign_object = {
        .pattern = "^(?:/usr)?/(?:lib|lib32|lib64|libexec)/|/vgpreload_|/benchcli-\\w+\\.so$"};
    return !regex_matches(&foreign_object, slice_of(path), NULL);
}

static bool is_own_path(const Profile *profile, StringId path, bool (*is_own)(const char *),
                        uint8_t *origins)
{
    if (origins[path] == UNSEEN)
        origins[path] = is_own(profile_text(profile, path)) ? OWN : FOREIGN;
    return origins[path] == OWN;
}

bool *own_code_find(const Profile *profile)
{
    size_t count = string_pool_count(profile->strings);
    g_autofree uint8_t *origins = g_new0(uint8_t, 2 * count);
    bool *is_own = g_new(bool, cost_map_count(&profile->functions) + 1);
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
        FunctionKey key = profile_function(profile, function);
        is_own[function] = is_own_path(profile, key.file, own_code_has_file, origins) &&
                           is_own_path(profile, key.object, own_code_has_object, origins + count);
    }
    return is_own;
}
