#include "run/used_files.h"

#include "run/process/work_tree.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* A checkout's repository differs from commit to commit, and holds none of the benchmark's code. */
static bool is_own_file(const char *path, const char *checkout)
{
    return path && path_is_within(path, checkout) && !strstr(path + strlen(checkout), "/.git/") &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static uint64_t hash_file(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size > 0 ? size << 32 | crc32_z(0, (const Bytef *)g_mapped_file_get_contents(file), size)
                    : 0;
}

char *used_files_digest(GHashTable *paths, const char *checkout)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);) {
        g_autofree char *real = realpath(path, NULL);
        if (is_own_file(real, checkout))
            g_hash_table_add(files, g_steal_pointer(&real));
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    g_autoptr(GString) text = g_string_new("");
    for (const GList *file = sorted; file; file = file->next)
        g_string_append_printf(text, "%s %" G_GUINT64_FORMAT "\n",
                               (const char *)file->data + strlen(checkout), hash_file(file->data));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}
