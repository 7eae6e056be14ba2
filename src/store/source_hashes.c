#include "store/source_hashes.h"

#include "base/regex.h"

#include <sys/stat.h>

enum { SIZE_LIMIT = 16 << 20, LINE_LIMIT = 1000000 };

/* Blanks are left out, as a line that is only indented anew has not changed. */
static uint16_t hash_line(Slice line)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < line.length; i++)
        if (!g_ascii_isspace(line.start[i]))
            hash = hash_mix(hash, (unsigned char)line.start[i]);
    return (uint16_t)hash;
}

static void add_file(Profile *profile, StringId name)
{
    static FixedRegex wanted = {.pattern =
                                    "^/(?!usr/(?:local/)?(?:include|lib|go|bin|share/go)\\b)"};
    const char *path = profile_text(profile, name);
    struct stat status;
    if (!regex_matches(&wanted, slice_of(path), NULL) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > SIZE_LIMIT)
        return;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL) ||
        slice_count((Slice){text, size}, '\n') > LINE_LIMIT)
        return;
    GArray *hashes = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    for (Slice rest = {text, size}; rest.length > 0;) {
        uint16_t hash = hash_line(slice_take_until(&rest, '\n'));
        g_array_append_val(hashes, hash);
    }
    g_hash_table_insert(profile->sources, GUINT_TO_POINTER(name), hashes);
}

void source_hashes_add(Profile *profile)
{
    size_t count = string_pool_count(profile->strings);
    g_autofree bool *is_file = g_new0(bool, count);
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++)
        is_file[profile->samples.keys[row].sample.file] = true;
    for (uint32_t row = 0; row < cost_map_count(&profile->frames); row++)
        is_file[profile->frames.keys[row].frame.file] = true;
    for (StringId name = 0; name < count; name++)
        if (is_file[name])
            add_file(profile, name);
}
