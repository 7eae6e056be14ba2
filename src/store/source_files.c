#include "store/source_files.h"

#include "base/input.h"

#include <sys/stat.h>

enum { SOURCE_SIZE_LIMIT = 64 << 20, TAB_WIDTH = 4 };

typedef struct {
    GPtrArray *lines; /* NULL if it is missing */
    bool has_notice;
} Source;

struct Sources {
    char *const *folders;
    int64_t profile_time;
    GHashTable *by_name;
    GPtrArray *notices;
    GHashTable *paths; /* from a name to where it was found, or to NULL */
};

static void source_free(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->lines, g_ptr_array_unref);
    g_free(source);
}

Sources *sources_new(char *const *folders, int64_t profile_time)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){folders, profile_time,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free),
                         g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return sources;
}

void sources_free(Sources *sources)
{
    if (!sources)
        return;
    g_hash_table_unref(sources->by_name);
    g_ptr_array_unref(sources->notices);
    g_hash_table_unref(sources->paths);
    g_free(sources);
}

static bool is_source(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) &&
           status->st_size <= SOURCE_SIZE_LIMIT;
}

/* In each folder, tries the whole path, and then ever shorter ends of it. */
static char *locate(const Sources *sources, const char *file, struct stat *status)
{
    for (Slice end = slice_of(file); end.length > 0; slice_take_until(&end, '/')) {
        for (char *const *folder = sources->folders; *folder; folder++) {
            g_autofree char *path = g_build_filename(*folder, end.start, NULL);
            if (is_source(path, status))
                return g_steal_pointer(&path);
        }
    }
    return is_source(file, status) ? g_canonicalize_filename(file, NULL) : NULL;
}

bool sources_has(Sources *sources, const char *file)
{
    struct stat status;
    if (!g_hash_table_contains(sources->paths, file))
        g_hash_table_insert(sources->paths, g_strdup(file), locate(sources, file, &status));
    return g_hash_table_lookup(sources->paths, file) != NULL;
}

static char *expand_tabs(Slice line)
{
    GString *expanded = g_string_new("");
    for (size_t i = 0; i < line.length; i++) {
        if (line.start[i] != '\t')
            g_string_append_c(expanded, line.start[i]);
        else
            g_string_append_printf(expanded, "%*s", (int)(TAB_WIDTH - expanded->len % TAB_WIDTH),
                                   "");
    }
    return g_string_free(expanded, FALSE);
}

static GPtrArray *read_lines(const char *path)
{
    g_autoptr(Input) input = input_open(path, NULL);
    if (!input)
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (Slice line; input_next_line(input, &line);)
        g_ptr_array_add(lines, expand_tabs(line));
    return lines;
}

static void notice(Sources *sources, Source *source, const char *file, const char *problem)
{
    if (!source->has_notice)
        g_ptr_array_add(sources->notices, g_strconcat(file, problem, NULL));
    source->has_notice = true;
}

static Source *load(Sources *sources, const char *file)
{
    struct stat status;
    Source *source = g_new0(Source, 1);
    g_autofree char *path = locate(sources, file, &status);
    source->lines = path ? read_lines(path) : NULL;
    if (!source->lines)
        notice(sources, source, file, " was not found; name its folder with -I");
    else if (sources->profile_time != 0 && status.st_mtime > sources->profile_time)
        notice(sources, source, path, " is newer than the profile, so its lines may have moved");
    g_hash_table_insert(sources->by_name, g_strdup(file), source);
    return source;
}

const GPtrArray *sources_find(Sources *sources, const char *file, uint32_t line_needed)
{
    Source *source = g_hash_table_lookup(sources->by_name, file);
    if (!source)
        source = load(sources, file);
    /* PHP ends a script on the line after its last. */
    if (source->lines && line_needed > source->lines->len + 1)
        notice(sources, source, file, " is shorter than the file that was profiled");
    return source->lines;
}

const GPtrArray *sources_notices(const Sources *sources)
{
    return sources->notices;
}
