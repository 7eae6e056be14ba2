#include "run/collect/stats_files.h"

#include "store/row_formats.h"

#include <sys/stat.h>

enum { SIZE_LIMIT = 64 << 20 };

/* File times come from a clock that ticks at least this often. */
enum { CLOCK_TICK_US = 10000 };

typedef struct {
    const char *path;
    int64_t changed_us; /* 0 if there was no such file */
    GString *content;   /* or NULL */
} OldFile;

struct StatsFiles {
    size_t count;
    OldFile files[];
};

static GMutex lock;
static GCond released;
static GList *watched; /* of StatsFiles */

static bool is_watched(char *const *paths)
{
    for (const GList *item = watched; item; item = item->next) {
        const StatsFiles *other = item->data;
        for (size_t i = 0; i < other->count; i++)
            if (g_strv_contains((const char *const *)paths, other->files[i].path))
                return true;
    }
    return false;
}

static int64_t change_time_us(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000
               : 0;
}

static GString *read_whole(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    return input ? input_read_all(input, SIZE_LIMIT, error) : NULL;
}

static void note_state(OldFile *file)
{
    file->changed_us = change_time_us(file->path);
    file->content = file->changed_us != 0 ? read_whole(file->path, NULL) : NULL;
    if (g_get_real_time() - file->changed_us < 2 * CLOCK_TICK_US)
        g_usleep(CLOCK_TICK_US);
}

StatsFiles *stats_files_watch(char *const *paths)
{
    size_t count = g_strv_length((char **)paths);
    StatsFiles *files = g_malloc0(sizeof *files + count * sizeof(OldFile));
    for (; files->count < count; files->count++)
        files->files[files->count].path = paths[files->count];
    g_mutex_lock(&lock);
    while (is_watched(paths))
        g_cond_wait(&released, &lock);
    watched = g_list_prepend(watched, files);
    g_mutex_unlock(&lock);
    for (size_t i = 0; i < count; i++)
        note_state(&files->files[i]);
    return files;
}

void stats_files_free(StatsFiles *files)
{
    if (!files)
        return;
    g_mutex_lock(&lock);
    watched = g_list_remove(watched, files);
    g_cond_broadcast(&released);
    g_mutex_unlock(&lock);
    for (size_t i = 0; i < files->count; i++)
        if (files->files[i].content)
            g_string_free(files->files[i].content, TRUE);
    g_free(files);
}

static bool add_counters(const Result *row, void *data, GError **error G_GNUC_UNUSED)
{
    Slice packed = slice_of(row->counters);
    int64_t value = 0;
    for (char *name = NULL; counters_take(&packed, &name, &value); g_free(name))
        run_data_count(data, name, value);
    return true;
}

static bool read_file(const OldFile *old, RunData *data, GError **error)
{
    int64_t changed_us = change_time_us(old->path);
    if (changed_us == 0 || changed_us == old->changed_us)
        return error_set(error, "it did not write %s%s; check the path, and that it is told to",
                         old->path, changed_us == 0 ? "" : ", which is stale");
    g_autoptr(GString) content = read_whole(old->path, error);
    if (!content)
        return false;
    if (old->content && old->content->len > 0 && content->len > old->content->len &&
        memcmp(content->str, old->content->str, old->content->len) == 0)
        return error_set(error,
                         "it added to %s, whose start is stale; have it remove the file first",
                         old->path);
    g_autoptr(Input) input = input_from_bytes(old->path, (Slice){content->str, content->len});
    return row_format_find_statistics(input)(input, add_counters, data, error);
}

void stats_files_read(const StatsFiles *files, RunData *data)
{
    for (size_t i = 0; i < files->count; i++) {
        g_autoptr(GError) error = NULL;
        if (!read_file(&files->files[i], data, &error))
            run_data_fail(data, "%s", error->message);
    }
}
