#include "store/kept_profiles.h"

#include "base/file.h"
#include "base/output.h"
#include "base/regex.h"
#include "base/timestamp.h"
#include "store/profile_writer.h"

#include <unistd.h>

enum { NAME_BYTES = 100 };

bool kept_profiles_prepare_folder(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0)
        return error_set_errno(error, "cannot keep profiles in %s", folder);
    return true;
}

char *kept_profile_save(const Profile *profile, const char *folder, int64_t time,
                        const char *benchmark, GError **error)
{
    static const char suffix[] = ".out.gz";
    g_autofree char *name =
        g_strdup_printf("%s-%.*s", timestamp_format(time).text, NAME_BYTES, benchmark);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    g_autofree char *stem = g_build_filename(folder, name, NULL);
    g_autofree char *wanted = g_strconcat(stem, suffix, NULL);
    g_autoptr(Output) output = output_open(wanted, error);
    if (!output)
        return NULL;
    profile_write(output_stream(output), profile);
    return output_commit_as_new(output, stem, suffix, error);
}

static bool is_kept_name(const char *name)
{
    static FixedRegex form = {.pattern = "^\\d{4}-\\d\\d-\\d\\d(?:_\\d\\d){3}-.*\\.out\\.gz\\z"};
    return regex_matches(&form, slice_of(name), NULL);
}

char *kept_profile_path(const char *results, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(results);
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

char *kept_profile_name(const char *results, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(results);
    return path_relative_to(path, folder);
}

struct ProfilePruner {
    char *results_folder;
    const char *folder;
    GHashTable *is_needed; /* by the file's name, since two rows may name one profile */
};

ProfilePruner *profile_pruner_new(const char *results, const char *folder)
{
    g_autofree char *resolved = path_resolve_folder(results);
    ProfilePruner *pruner = g_new(ProfilePruner, 1);
    *pruner = (ProfilePruner){g_path_get_dirname(resolved), folder,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return pruner;
}

void profile_pruner_free(ProfilePruner *pruner)
{
    if (!pruner)
        return;
    g_free(pruner->results_folder);
    g_hash_table_unref(pruner->is_needed);
    g_free(pruner);
}

void profile_pruner_add(ProfilePruner *pruner, const char *name, bool is_needed)
{
    g_autofree char *path = g_canonicalize_filename(name, pruner->results_folder);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *file = g_path_get_basename(path);
    is_needed |= g_hash_table_lookup(pruner->is_needed, file) != NULL;
    if (is_kept_name(file) && path_is_same_file(folder, pruner->folder))
        g_hash_table_insert(pruner->is_needed, g_steal_pointer(&file), GINT_TO_POINTER(is_needed));
}

GPtrArray *profile_pruner_run(const ProfilePruner *pruner, bool is_dry, size_t *kept_count,
                              GError **error)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(pruner->is_needed), (GCompareFunc)strcmp);
    *kept_count = 0;
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(pruner->folder, name->data, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (g_hash_table_lookup(pruner->is_needed, name->data)) {
            ++*kept_count;
        } else if (is_dry || unlink(path) == 0) {
            g_ptr_array_add(removed, g_steal_pointer(&path));
        } else {
            error_set_errno(error, "cannot remove %s", path);
            return NULL;
        }
    }
    return g_steal_pointer(&removed);
}
