#include "run/targets.h"

#include "base/text.h"
#include "run/environment.h"
#include "run/provenance.h"

static bool make_lookup(const Settings *settings, ProgramLookup *lookup, GError **error)
{
    *lookup = (ProgramLookup){.search_path = environment_search_path(settings),
                              .folder = settings_text(settings, "folder", NULL)};
    const Setting *setting = settings_find(settings, "interpreter");
    if (setting && !g_shell_parse_argv(setting->value, NULL, &lookup->interpreter, NULL))
        return setting_reject(setting, error, "is empty, or has a quote that is not closed");
    return true;
}

static size_t count_parts(const char *path)
{
    size_t count = 0;
    for (; (path = strchr(path, '/')) && path[1]; path++)
        count++;
    return count;
}

/*
 * A name depends on the file alone, and not on the working folder or on how the path was typed:
 * the path within its git work tree, or else its folder and file name.
 */
static size_t usual_part_count(const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *tree = provenance_work_tree(folder);
    return tree ? count_parts(file) - count_parts(tree) : 2;
}

static const char *last_parts(const char *file, size_t count)
{
    for (const char *next = file + strlen(file); next > file; next--)
        if (next[-1] == '/' && --count == 0)
            return next;
    return file;
}

static char *name_with_arguments(const char *start, char *const *arguments)
{
    g_autofree char *printable = text_printable(slice_of(start));
    g_autofree char *rest = text_join_words(arguments);
    return g_strjoin(" ", printable, *rest ? rest : NULL, NULL);
}

/* Takes in more folders until no other file's path ends the same way. */
static const char *distinct_name(const char *file, const GPtrArray *files, GHashTable *usual_counts)
{
    size_t parts = usual_part_count(file);
    if (GPOINTER_TO_UINT(g_hash_table_lookup(usual_counts, last_parts(file, parts))) == 1)
        return last_parts(file, parts);
    for (size_t i = 0; i < files->len; i++)
        while (files->pdata[i] != file &&
               strcmp(last_parts(files->pdata[i], parts), last_parts(file, parts)) == 0)
            parts++;
    return last_parts(file, parts);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool list_folder(const char *folder, GPtrArray *paths, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    GPtrArray *scripts = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && !g_str_has_suffix(name, "~") &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            (language_of_script(name) || file_has_shebang(path)))
            g_ptr_array_add(scripts, path_resolve_folder(path));
    }
    bool found = scripts->len > 0;
    g_ptr_array_sort(scripts, compare_paths);
    g_ptr_array_extend_and_steal(paths, scripts);
    return found || error_set(error, "%s has no scripts directly in it; name the files", folder);
}

/* Absolute paths, each once. */
static GPtrArray *list_files(char *const *targets, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char *const *target = targets; *target; target++) {
        if (!g_file_test(*target, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, path_resolve_folder(*target));
        else if (!list_folder(*target, paths, error))
            return NULL;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < paths->len; i++)
        if (g_hash_table_add(seen, paths->pdata[i]))
            g_ptr_array_add(files, g_strdup(paths->pdata[i]));
    return files;
}

static GHashTable *count_usual_names(const GPtrArray *files)
{
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < files->len; i++) {
        const char *name = last_parts(files->pdata[i], usual_part_count(files->pdata[i]));
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        g_hash_table_insert(counts, (void *)name, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

static bool check_interpreter_used(bool used, const Settings *settings, GError **error)
{
    const Setting *setting = settings_find(settings, "interpreter");
    return used || !setting ||
           setting_reject(setting, error, "has no script of its language to run");
}

bool targets_add_files(Plan *plan, char *const *targets, char *const *arguments,
                       const Settings *settings, GError **error)
{
    ProgramLookup lookup;
    if (!make_lookup(settings, &lookup, error))
        return false;
    G_GNUC_UNUSED g_auto(GStrv) interpreter = lookup.interpreter;
    g_autoptr(GPtrArray) files = list_files(targets, error);
    if (!files)
        return false;
    g_autoptr(GHashTable) usual_counts = count_usual_names(files);
    bool interpreter_used = false;
    for (size_t i = 0; i < files->len; i++) {
        Program *program = program_for_file(files->pdata[i], arguments, &lookup, error);
        if (!program)
            return false;
        interpreter_used |= program->uses_given_interpreter;
        g_autofree char *name =
            name_with_arguments(distinct_name(files->pdata[i], files, usual_counts), arguments);
        if (!plan_add(plan, settings_text(settings, "name", name), program, settings, error))
            return false;
    }
    return check_interpreter_used(interpreter_used, settings, error);
}

bool targets_add_command(Plan *plan, char *const *words, const Settings *settings, GError **error)
{
    ProgramLookup lookup;
    if (!make_lookup(settings, &lookup, error))
        return false;
    G_GNUC_UNUSED g_auto(GStrv) interpreter = lookup.interpreter;
    Program *program = program_for_command(words, &lookup, error);
    if (!program)
        return false;
    bool interpreter_used = program->uses_given_interpreter;
    const char *start = strchr(words[0], '/')
                            ? last_parts(program->file, usual_part_count(program->file))
                            : words[0];
    g_autofree char *name = name_with_arguments(start, words + 1);
    return plan_add(plan, settings_text(settings, "name", name), program, settings, error) &&
           check_interpreter_used(interpreter_used, settings, error);
}
