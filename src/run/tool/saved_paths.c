#include "run/tool/saved_paths.h"

#include "base/file.h"
#include "base/output.h"
#include "base/regex.h"
#include "engine/protocol.h"
#include "run/process/work_tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* The latest files are kept open, as a file is often renamed soon after it is written. */
enum { MOST_OPEN = 32 };

struct SavedPaths {
    const char *tree;
    GQueue open;       /* of Descriptor */
    GHashTable *paths; /* of those that were closed */
    GPtrArray *sessions;
};

SavedPaths *saved_paths_new(const char *tree)
{
    SavedPaths *saved = g_new(SavedPaths, 1);
    *saved = (SavedPaths){tree, G_QUEUE_INIT,
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_ptr_array_new_with_free_func(g_free)};
    return saved;
}

static void close_oldest(SavedPaths *saved)
{
    g_auto(Descriptor) file = GPOINTER_TO_INT(g_queue_pop_head(&saved->open));
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    struct stat status;
    char *path =
        fstat(file, &status) == 0 && status.st_nlink > 0 ? g_file_read_link(link, NULL) : NULL;
    if (path)
        g_hash_table_add(saved->paths, path);
}

static char *link_of(int64_t pid, Slice descriptor)
{
    return g_strdup_printf("/proc/%" PRId64 "/fd/%.*s", pid, (int)descriptor.length,
                           descriptor.start);
}

void saved_paths_add_session(SavedPaths *saved, int64_t pid, Slice descriptor)
{
    g_autofree char *link = link_of(pid, descriptor);
    g_autofree char *path = g_file_read_link(link, NULL);
    if (path && g_str_has_prefix(strrchr(path, '/') ? strrchr(path, '/') : "", "/sess_"))
        g_ptr_array_add(saved->sessions, g_steal_pointer(&path));
}

void saved_paths_add(SavedPaths *saved, int64_t pid, Slice descriptor)
{
    g_autofree char *link = link_of(pid, descriptor);
    Descriptor file = open(link, O_PATH | O_CLOEXEC);
    if (file >= 0)
        g_queue_push_tail(&saved->open, GINT_TO_POINTER(file));
    if (saved->open.length > MOST_OPEN)
        close_oldest(saved);
}

/* A binary format may hold a text's length or checksum, and so does PHP's serialize. */
static bool is_plain_text(Slice bytes)
{
    static FixedRegex serialized = {.pattern = "\\bs:\\d+:\\\\?\""};
    return !memchr(bytes.start, '\0', bytes.length) && !regex_matches(&serialized, bytes, NULL);
}

/* The file keeps its time, for make. */
static bool restore_file(const char *tree, const char *path)
{
    struct stat status;
    g_autoptr(GMappedFile) file =
        stat(path, &status) == 0 ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    Slice rest = file ? (Slice){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)}
                      : slice_of("");
    if (!slice_contains(rest, ENGINE_PATH_START))
        return true;
    g_autoptr(Output) output = is_plain_text(rest) ? output_open(path, NULL) : NULL;
    if (!output)
        return false;
    while (rest.length > 0) {
        const char *end = memchr(rest.start, '\n', rest.length);
        Slice line = {rest.start, end ? (size_t)(end + 1 - rest.start) : rest.length};
        rest = slice_skip(rest, line.length);
        g_autofree char *text = slice_copy(line);
        g_autofree char *restored = work_tree_restore_paths(tree, text);
        fputs(restored, output_stream(output));
    }
    return output_commit(output, NULL) &&
           utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) == 0;
}

void saved_paths_restore(SavedPaths *saved, RunData *data)
{
    for (size_t i = 0; i < saved->sessions->len; i++)
        unlink(saved->sessions->pdata[i]);
    g_ptr_array_set_size(saved->sessions, 0);
    while (saved->open.length > 0)
        close_oldest(saved);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(saved->paths), (GCompareFunc)strcmp);
    const char *left = NULL;
    for (const GList *path = paths; path; path = path->next)
        if (!restore_file(saved->tree, path->data) && !left)
            left = path->data;
    if (left)
        run_data_warn(data,
                      "%s holds a path under " ENGINE_PATH_START
                      ", which exists only during a run; if "
                      "other programs use that file, remove it and pass --real-paths",
                      left);
    g_hash_table_remove_all(saved->paths);
}

void saved_paths_free(SavedPaths *saved)
{
    g_hash_table_unref(saved->paths);
    g_ptr_array_unref(saved->sessions);
    g_free(saved);
}
