#include "run/framework/phpbench_config.h"

#include "base/regex.h"
#include "model/table/table.h"

#include <glob.h>

enum { INCLUDE_LIMIT = 16 };

json_t *phpbench_list_of(json_t *value)
{
    return !value || json_is_null(value) ? json_array()
           : json_is_array(value)        ? json_copy(value)
                                         : json_pack("[O]", value);
}

/* The nearest file of one of these names in the folders above `file`, or NULL. */
static char *find_above(const char *file, const char *const *names)
{
    g_autofree char *folder = g_path_get_dirname(file);
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return strcmp(folder, file) == 0 ? NULL : find_above(folder, names);
}

/* A part of the pattern that is ** stands for any number of folders. */
static void add_matches(const char *pattern, GPtrArray *paths)
{
    const char *deep = strstr(pattern, "/**/");
    int length = deep ? (int)(deep - pattern) : (int)strlen(pattern);
    g_autofree char *start = g_strdup_printf("%.*s%s", length, pattern, deep ? "/*/" : "");
    glob_t found = {0};
    bool has_matches = glob(start, GLOB_BRACE, NULL, &found) == 0;
    for (size_t i = 0; has_matches && !deep && i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_canonicalize_filename(found.gl_pathv[i], NULL));
    globfree(&found);
    if (!deep)
        return;
    g_autofree char *here = g_strdup_printf("%.*s%s", length, pattern, deep + strlen("/**"));
    g_autofree char *below = g_strconcat(start, deep + 1, NULL);
    add_matches(here, paths);
    if (has_matches)
        add_matches(below, paths);
}

/* The absolute paths that a setting names. */
static GPtrArray *list_paths(json_t *value, const char *folder, bool has_patterns)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *escaped = g_regex_escape_string(folder, -1);
    json_auto_t *texts = phpbench_list_of(value);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        if (text && has_patterns) {
            g_autofree char *pattern = g_build_filename(*text == '/' ? "" : escaped, text, NULL);
            add_matches(pattern, paths);
        } else if (text) {
            g_ptr_array_add(paths, g_canonicalize_filename(text, folder));
        }
    }
    return paths;
}

/* As in phpbench, a setting that both have gets the values of both. */
static void merge(json_t *settings, json_t *more)
{
    for (void *entry = json_object_iter(more); entry; entry = json_object_iter_next(more, entry)) {
        const char *name = json_object_iter_key(entry);
        json_t *old = json_object_get(settings, name);
        json_t *value = json_object_iter_value(entry);
        json_auto_t *both = phpbench_list_of(old);
        json_auto_t *added = phpbench_list_of(value);
        if (json_is_object(old) && json_is_object(value))
            merge(old, value);
        else if (json_array_size(both) == 0)
            json_object_set(settings, name, value);
        else if (json_array_size(added) > 0 && json_array_extend(both, added) == 0)
            json_object_set(settings, name, both);
    }
}

/* Merges the file into `all`, and then those that it includes. */
static bool read_file(json_t *all, const char *path, int depth, GError **error)
{
    if (depth > INCLUDE_LIMIT)
        return error_set(error, "%s includes itself; mend its $include", path);
    json_error_t problem;
    json_auto_t *settings = json_load_file(path, 0, &problem);
    if (!settings && problem.line < 1)
        return error_set(error, "%s; restore it, or mend the $include that names it", problem.text);
    if (!settings)
        return error_set_at(error, path, (size_t)problem.line, "%s; mend the JSON", problem.text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) paths = list_paths(json_object_get(settings, "$include"), folder, false);
    g_ptr_array_extend_and_steal(
        paths, list_paths(json_object_get(settings, "$include-glob"), folder, true));
    merge(all, settings);
    for (size_t i = 0; i < paths->len; i++)
        if (!read_file(all, paths->pdata[i], depth + 1, error))
            return false;
    return true;
}

#define TEXT (1U << JSON_STRING)
#define FLAG (1U << JSON_TRUE | 1U << JSON_FALSE)
#define LIST (1U << JSON_ARRAY)
#define MAP (1U << JSON_OBJECT)
#define NUMBER (1U << JSON_INTEGER)

/* Those that change what is measured. */
static const struct {
    const char *name;
    unsigned types;
} known[] = {{"annotations", FLAG},     {"attributes", FLAG},      {"bootstrap", TEXT},
             {"executor", TEXT},        {"executors", MAP},        {"file_pattern", TEXT},
             {"path", TEXT | LIST},     {"php_binary", TEXT},      {"php_config", MAP},
             {"php_disable_ini", FLAG}, {"php_env", MAP},          {"php_wrapper", TEXT},
             {"revs", NUMBER | LIST},   {"subject_pattern", TEXT}, {"warmup", NUMBER | LIST}};

bool phpbench_config_load(PhpbenchConfig *config, const char *file, GError **error)
{
    char *path = find_above(file, NAMES("phpbench.json", "phpbench.json.dist"));
    *config = (PhpbenchConfig){path, path ? g_path_get_dirname(path) : g_strdup(""), json_object()};
    json_auto_t *all = json_object();
    if (path && !read_file(all, path, 0, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autofree char *name = g_strconcat("runner.", known[i].name, NULL);
        /* Before phpbench 1.0, names had no prefix. */
        json_t *value = json_object_get(all, json_object_get(all, name) ? name : known[i].name);
        json_auto_t *values = phpbench_list_of(value);
        if (json_array_size(values) == 0)
            continue;
        if (!(known[i].types & 1U << json_typeof(value)))
            return error_set(error,
                             "%s: %s has the wrong type, or an included file sets it again; give "
                             "it one value, as phpbench documents",
                             path, name);
        json_object_set(config->runner, known[i].name, value);
    }
    return true;
}

void phpbench_config_clear(PhpbenchConfig *config)
{
    g_free(config->path);
    g_free(config->folder);
    json_decref(config->runner);
}

const char *phpbench_config_text(const PhpbenchConfig *config, const char *name)
{
    const char *text = json_string_value(json_object_get(config->runner, name));
    return text && *text ? text : NULL;
}

char *phpbench_config_bootstrap(const PhpbenchConfig *config, const char *file)
{
    const char *own = phpbench_config_text(config, "bootstrap");
    char *path = own ? g_canonicalize_filename(own, config->folder)
                     : find_above(file, NAMES("vendor/autoload.php"));
    return path ? path : g_strdup("");
}

/* The pattern is a regular expression between delimiters, or else a shell's. */
static bool name_matches(const char *pattern, const char *name)
{
    static FixedRegex delimited = {.pattern =
                                       "^(?|([^\\w*?\\\\ ])(.+)\\1|(\\{)(.+)\\})([imsx]*)u?\\z"};
    RegexMatch parts;
    g_autoptr(GString) text = g_string_new("");
    if (regex_matches(&delimited, slice_of(pattern), &parts)) {
        g_string_printf(text, "(?%.*s)%.*s", (int)parts.groups[3].length, parts.groups[3].start,
                        (int)parts.groups[2].length, parts.groups[2].start);
    } else {
        static const char *const steps[][2] = {{".", "\\."}, {"+", "\\+"}, {"?", "."}, {"*", ".*"},
                                               {"{", "("},   {",", "|"},   {"}", ")"}};
        g_string_printf(text, "^%s$", pattern);
        for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
            g_string_replace(text, steps[i][0], steps[i][1], 0);
    }
    g_autoptr(Regex) regex = regex_new(text->str, NULL);
    return regex && regex_search(regex, slice_of(name), 0, NULL) == REGEX_FOUND;
}

/* Settings that cannot be read are reported when a file is listed. */
bool phpbench_searches(const char *file)
{
    if (!g_str_has_suffix(file, ".php"))
        return false;
    g_auto(PhpbenchConfig) config = {0};
    phpbench_config_load(&config, file, NULL);
    const char *pattern = phpbench_config_text(&config, "file_pattern");
    g_autofree char *name = g_path_get_basename(file);
    if (pattern)
        return name_matches(pattern, name);
    g_autoptr(GPtrArray) paths =
        list_paths(json_object_get(config.runner, "path"), config.folder, true);
    for (size_t i = 0; i < paths->len; i++)
        if (g_str_has_prefix(file, paths->pdata[i]) && strchr("/", file[strlen(paths->pdata[i])]))
            return true;
    return g_str_has_suffix(name, "Bench.php");
}
