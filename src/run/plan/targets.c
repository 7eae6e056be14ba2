#include "run/plan/targets.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/secrets.h"
#include "base/text.h"
#include "model/rows/result.h"
#include "model/table/table.h"
#include "run/plan/definition_only_script.h"
#include "run/plan/framework_targets.h"
#include "run/plan/provenance.h"
#include "run/process/executable.h"
#include "store/suite/suite.h"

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

/* Cargo adds a hash, which changes with the compiler and the dependencies. */
static char *name_of_file(const char *path_end, const char *file)
{
    static FixedRegex from_cargo = {.pattern = "/(?:deps|examples)/[^/]+(-[0-9a-f]{16})\\z"};
    RegexMatch match;
    size_t cut = regex_matches(&from_cargo, slice_of(file), &match) ? match.groups[1].length : 0;
    return g_strndup(path_end, strlen(path_end) - cut);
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

static bool is_hidden(const char *name)
{
    return name[0] == '.' || g_str_has_suffix(name, "~");
}

/* A virtualenv may have any name. */
static bool holds_packages(const char *path, const char *name)
{
    g_autofree char *settings = g_build_filename(path, "pyvenv.cfg", NULL);
    return g_strv_contains(NAMES("vendor", "node_modules", "site-packages"), name) ||
           g_file_test(settings, G_FILE_TEST_EXISTS);
}

/* Frameworks look in all the folders below too. */
static void list_framework_files(const char *folder, bool is_top, GPtrArray *paths)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *typed = g_build_filename(folder, name, NULL);
        g_autofree char *path = path_resolve_folder(typed);
        if (is_hidden(name) || holds_packages(path, name))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            list_framework_files(path, false, paths);
        else if (!is_top && framework_takes_from_folder(path))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

static bool is_helper(const char *path, const GPtrArray *frameworks)
{
    bool is_helper = script_only_defines(path);
    for (size_t i = 0; i < frameworks->len && !is_helper; i++)
        is_helper = ((const Framework *)frameworks->pdata[i])->is_helper(path);
    return is_helper && !framework_takes_from_folder(path);
}

/* Beside a framework's files, some scripts are their helpers. */
static void drop_helpers(GPtrArray *scripts)
{
    g_autoptr(GPtrArray) frameworks = g_ptr_array_new();
    for (size_t i = 0; i < scripts->len; i++) {
        const Framework *framework = framework_find(scripts->pdata[i], (char *[]){NULL});
        if (framework && framework->is_helper && !g_ptr_array_find(frameworks, framework, NULL))
            g_ptr_array_add(frameworks, (void *)framework);
    }
    for (guint i = scripts->len; frameworks->len > 0 && i-- > 0;)
        if (is_helper(scripts->pdata[i], frameworks))
            g_free(g_ptr_array_remove_index(scripts, i));
}

static bool list_folder(const char *folder, GPtrArray *paths, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    GPtrArray *scripts = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!is_hidden(name) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            (language_of_script(name) || file_has_shebang(path)))
            g_ptr_array_add(scripts, path_resolve_folder(path));
    }
    list_framework_files(folder, true, scripts);
    drop_helpers(scripts);
    bool found = scripts->len > 0;
    g_ptr_array_sort(scripts, compare_paths);
    g_ptr_array_extend_and_steal(paths, scripts);
    if (!found)
        return error_set(error, "%s has no scripts directly in it; name the files", folder);
    return true;
}

/* Absolute paths, each once. */
static GPtrArray *list_files(char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char *const *operand = operands; *operand; operand++) {
        if (!g_file_test(*operand, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, path_resolve_folder(*operand));
        else if (!list_folder(*operand, paths, error))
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

typedef struct {
    GPtrArray *targets;
    char *const *trailing;
    const Settings *options;
} Lister;

Target *target_copy(const Target *target)
{
    Target *copy = g_memdup2(target, sizeof *target);
    copy->name = g_strdup(target->name);
    copy->origin = g_strdup(target->origin);
    copy->entry_name = g_strdup(target->entry_name);
    copy->later_file = g_strdup(target->later_file);
    copy->file = g_strdup(target->file);
    copy->parameters = g_strdup(target->parameters);
    copy->problem = g_strdup(target->problem);
    copy->words = g_strdupv(target->words);
    g_ptr_array_ref(copy->settings);
    return copy;
}

void target_free(void *data)
{
    Target *target = data;
    g_free(target->name);
    g_free(target->origin);
    g_free(target->later_file);
    g_free(target->entry_name);
    g_free(target->parameters);
    g_free(target->problem);
    g_free(target->file);
    g_strfreev(target->words);
    g_ptr_array_unref(target->settings);
    g_free(target);
}

/* `own` may be NULL. */
static Target *add_target(const Lister *lister, const char *name, const char *file,
                          const Settings *own)
{
    g_autofree char *spelled =
        text_spell_direction_marks(settings_text(lister->options, KEY_name, name));
    Target *target = g_new(Target, 1);
    *target = (Target){.name = secrets_mask(spelled),
                       .file = g_strdup(file),
                       .words = g_strdupv((char **)lister->trailing),
                       .settings = settings_new(),
                       .has_given_name = own || settings_find(lister->options, KEY_name)};
    if (own)
        settings_add_all(target->settings, own);
    settings_add_all(target->settings, lister->options);
    g_ptr_array_add(lister->targets, target);
    return target;
}

static bool prepend_words(Target *target, SettingKey key, GError **error)
{
    g_auto(GStrv) first = NULL;
    if (!settings_words(target->settings, key, &first, error))
        return false;
    g_auto(GStrv) rest = target->words;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (first)
        g_strv_builder_addv(words, (const char **)first);
    g_strv_builder_addv(words, (const char **)rest);
    target->words = g_strv_builder_end(words);
    return true;
}

static Target *add_entry(const Lister *lister, const SuiteEntry *entry, const char *name,
                         const char *file, GError **error)
{
    g_autofree char *whole = name_with_arguments(name, lister->trailing);
    Target *target = add_target(lister, whole, file, entry->settings);
    target->origin = g_strdup(entry->origin);
    target->entry_name = secrets_mask(entry->name);
    target->parameters = g_strdup(entry->parameters);
    target->needs_interpreter = entry->needs_interpreter;
    return prepend_words(target, KEY_args, error) && prepend_words(target, KEY_command, error)
               ? target
               : NULL;
}

/* A framework's benchmarks get names of their own later. */
static bool add_folder_entry(const Lister *lister, const SuiteEntry *entry, const char *folder,
                             GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!list_folder(folder, files, error))
        return setting_blame(settings_find(entry->settings, KEY_script), error);
    for (size_t i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *name =
            framework_find(file, (char *[]){NULL})
                ? g_strdup(entry->name)
                : g_strconcat(entry->name, BENCHMARK_NAME_SEPARATOR, last_parts(file, 1), NULL);
        Target *target = add_entry(lister, entry, name, file, error);
        if (!target)
            return false;
        target->is_optional = true;
    }
    return true;
}

static bool add_suite(const Lister *lister, const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = suite_load(path, error);
    for (size_t i = 0; entries && i < entries->len; i++) {
        const SuiteEntry *entry = entries->pdata[i];
        const char *script = settings_text(entry->settings, KEY_script, NULL);
        if (script && g_file_test(script, G_FILE_TEST_IS_DIR)
                ? !add_folder_entry(lister, entry, script, error)
                : !add_entry(lister, entry, entry->name, script, error))
            return false;
    }
    return entries != NULL;
}

static bool add_files(const Lister *lister, char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) files = list_files(operands, error);
    if (!files)
        return false;
    g_autoptr(GHashTable) usual_counts = count_usual_names(files);
    for (size_t i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!suite_is_named(file)) {
            g_autofree char *start = name_of_file(distinct_name(file, files, usual_counts), file);
            g_autofree char *name = name_with_arguments(start, lister->trailing);
            add_target(lister, name, file, NULL)->is_optional = files->len > 1;
            continue;
        }
        g_autofree char *near = path_relative_to(file, ".");
        if (!add_suite(lister, g_str_has_prefix(near, "../") ? file : near, error))
            return false;
    }
    return true;
}

static void add_command(const Lister *lister)
{
    const char *start = lister->trailing[0];
    g_autofree char *file = strchr(start, '/') ? path_resolve_folder(start) : NULL;
    g_autofree char *own =
        file ? name_of_file(last_parts(file, usual_part_count(file)), file) : NULL;
    g_autofree char *name = name_with_arguments(own ? own : start, lister->trailing + 1);
    add_target(lister, name, NULL, NULL);
}

static bool add_all(const Lister *lister, char *const *operands, GError **error)
{
    if (operands[0])
        return add_files(lister, operands, error);
    if (lister->trailing[0]) {
        add_command(lister);
        return true;
    }
    if (g_file_test(SUITE_USUAL_NAME, G_FILE_TEST_EXISTS))
        return add_suite(lister, SUITE_USUAL_NAME, error);
    return error_set(error, "nothing to run; name a script, put a command after --, or write a "
                            "suite file named " SUITE_USUAL_NAME);
}

static bool check_names(const GPtrArray *targets, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        const char *name = target->name;
        if (!*name || !text_is_printable(name))
            error_set(error, "\"%s\" cannot name a benchmark; use printable UTF-8 text", name);
        else if (!g_hash_table_add(names, target->name))
            error_set(error, "two benchmarks are named \"%s\"; give each a name of its own", name);
        else
            continue;
        return target_blame(target, error);
    }
    return true;
}

GPtrArray *targets_list_files(char *const *operands, char *const *trailing, const Settings *options,
                              GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(target_free);
    return add_all(&(Lister){files, trailing, options}, operands, error) ? g_steal_pointer(&files)
                                                                         : NULL;
}

GPtrArray *targets_expand(const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) expanded = framework_targets_expand(files, error);
    return expanded && check_names(expanded, error) ? g_steal_pointer(&expanded) : NULL;
}

GPtrArray *targets_list(char *const *operands, char *const *trailing, const Settings *options,
                        GError **error)
{
    g_autoptr(GPtrArray) files = targets_list_files(operands, trailing, options, error);
    return files ? targets_expand(files, error) : NULL;
}

bool target_blame(const Target *target, GError **error)
{
    if (target->origin)
        g_prefix_error(error, "%s: ", target->origin);
    return false;
}
