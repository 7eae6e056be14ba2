#include "parse/callgrind.h"

#include "base/output.h"
#include "base/regex.h"
#include "parse/callgrind/body.h"
#include "parse/callgrind/header.h"

#include <sys/stat.h>

bool callgrind_read(Input *input, Profile *profile, GError **error)
{
    g_autoptr(GHashTable) function_by_name = g_hash_table_new(NULL, NULL);
    CallgrindReader reader = {.profile = profile,
                              .path = input_name(input),
                              .error = error,
                              .is_blank_so_far = true,
                              .position_count = 1,
                              .function_by_name = function_by_name};
    bool whole = true;
    for (Slice block; whole && input_next_block(input, &block);)
        whole = callgrind_read_block(&reader, block);
    whole = whole && input_check(input, reader.line_number, error) && callgrind_finish(&reader);
    g_free(reader.objects.entries);
    g_free(reader.files.entries);
    g_free(reader.functions.entries);
    return whole;
}

bool callgrind_recognises(Slice start)
{
    static FixedRegex first_line = {
        .pattern =
            "^(?:\\s*+(?:#(?! callgrind format).*+\\n)?)*+(?:# callgrind format|==== NEW PROFILING|"
            "(?:version|creator|desc|cmd|pid|part|positions|events?):)"};
    return regex_matches(&first_line, start, NULL);
}

static void note_age(Profile *profile, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (profile->modified == 0 || status.st_mtime < profile->modified))
        profile->modified = status.st_mtime;
}

bool callgrind_read_files(char *const *paths, Profile *profile, GError **error)
{
    for (char *const *path = paths; *path; path++) {
        g_autoptr(Input) input = input_open(*path, error);
        if (!input || !callgrind_read(input, profile, error))
            return false;
        note_age(profile, *path);
    }
    return true;
}

Profile *callgrind_load(char *const *paths, ProfileDetail detail, GError **error)
{
    g_autoptr(Profile) profile = profile_new(detail);
    return callgrind_read_files(paths, profile, error) ? g_steal_pointer(&profile) : NULL;
}

Profile *callgrind_load_one(const char *path, ProfileDetail detail, GError **error)
{
    char *paths[] = {(char *)path, NULL};
    return callgrind_load(paths, detail, error);
}

bool callgrind_may_replace(const char *path, GError **error)
{
    return output_may_replace(path, callgrind_recognises, "a profile", error);
}
