#include "parse/callgrind.h"

#include "base/heap.h"
#include "base/output.h"
#include "base/regex.h"
#include "parse/callgrind/body.h"
#include "parse/callgrind/cost_run.h"
#include "parse/callgrind/header.h"
#include "parse/callgrind/stacks.h"

#include <sys/stat.h>

static bool read_blocks(Input *input, CallgrindReader *reader, GError **error)
{
    for (Slice block; input_next_block(input, &block);) {
        /* The last number of a line that was cut may lack digits. */
        if (input_is_at_partial_line(input) && callgrind_accepts_cut(reader) &&
            !slice_starts_with(block, "summary:"))
            break;
        if (!callgrind_read_block(reader, block))
            return false;
    }
    bool is_excused = input_is_cut_gzip(input) && callgrind_accepts_cut(reader);
    if (!is_excused && !input_check(input, reader->line_number, error))
        return false;
    return callgrind_finish(reader);
}

bool callgrind_read(Input *input, Profile *profile, GError **error)
{
    g_autoptr(GHashTable) function_by_name = g_hash_table_new(NULL, NULL);
    CallgrindReader reader = {.profile = profile,
                              .path = input_name(input),
                              .error = error,
                              .is_blank_so_far = true,
                              .position_count = 1,
                              .function_by_name = function_by_name};
    bool whole = read_blocks(input, &reader, error);
    callgrind_forget_stacks(&reader);
    cost_run_reader_free(reader.cost_runs);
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

static bool is_thread_base(const char *path)
{
    struct stat status;
    g_autofree char *first_thread = g_strconcat(path, "-01", NULL);
    return stat(path, &status) == 0 && status.st_size == 0 &&
           g_file_test(first_thread, G_FILE_TEST_EXISTS);
}

char **callgrind_drop_thread_bases(char *const *paths)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    bool has_any = false;
    for (char *const *path = paths; *path; path++) {
        if (!is_thread_base(*path) || (!has_any && !path[1])) {
            g_strv_builder_add(kept, *path);
            has_any = true;
        }
    }
    return g_strv_builder_end(kept);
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

Profile *callgrind_load_for_viewing(char *const *paths, ProfileDetail detail, GError **error)
{
    heap_expect_growth();
    g_auto(GStrv) files = callgrind_drop_thread_bases(paths);
    g_autoptr(Profile) profile = profile_new(detail);
    profile->may_be_cut_short = true;
    return callgrind_read_files(files, profile, error) ? g_steal_pointer(&profile) : NULL;
}

Profile *callgrind_load_one(const char *path, ProfileDetail detail, GError **error)
{
    char *paths[] = {(char *)path, NULL};
    g_autoptr(Profile) profile = profile_new(detail);
    return callgrind_read_files(paths, profile, error) ? g_steal_pointer(&profile) : NULL;
}

bool callgrind_may_replace(const char *path, GError **error)
{
    return output_may_replace(path, callgrind_recognises, "a profile", error);
}
