#include "analysis/profile/file_names.h"

#include "analysis/profile/grouping.h"

FileNames *file_names_new(const Profile *profile)
{
    FileNames *names = g_hash_table_new(string_hash, g_str_equal);
    g_autofree bool *is_added = g_new0(bool, string_pool_count(profile->strings));
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
        StringId id = profile_function(profile, function).file;
        const char *file = profile_text(profile, id);
        for (const char *end = is_added[id] ? NULL : file; end; end = strchr(end, '/')) {
            end += *end == '/';
            g_hash_table_insert(names, (void *)end,
                                g_hash_table_contains(names, end) ? NULL : (void *)file);
        }
        is_added[id] = true;
    }
    return names;
}

static bool is_shared(FileNames *names, const char *end)
{
    void *file = NULL;
    return g_hash_table_lookup_extended(names, end, NULL, &file) && !file;
}

const char *file_names_place(FileNames *names, const char *file, const char *object)
{
    const char *end = function_place(file, object);
    while (!name_is_unknown(file) && end > file && is_shared(names, end))
        for (end--; end > file && end[-1] != '/';)
            end--;
    return end;
}
