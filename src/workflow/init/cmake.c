/* The benchmark programs of a CMake project, which CMake lists through its file API. */
#include "workflow/init/finders.h"

#include "base/file.h"
#include "base/text.h"

#include <jansson.h>

#define BUILD_FOLDER "build-benchcli"
#define API BUILD_FOLDER "/.cmake/api/v1"

typedef struct {
    char *target, *path;
    bool has_framework;
} Program;

static void program_clear(void *data)
{
    g_free(((Program *)data)->target);
    g_free(((Program *)data)->path);
}

static int compare_programs(const void *left, const void *right)
{
    return strcmp(((const Program *)left)->target, ((const Program *)right)->target);
}

static char *read_lists(const Survey *survey)
{
    static FixedRegex names = {.pattern = "(?:(?:\\A|/)CMakeLists\\.txt|\\.cmake)\\z"};
    g_autoptr(GPtrArray) paths = survey_list(survey, &names);
    GString *all = g_string_new("");
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *text = file_text(paths->pdata[i]);
        g_string_append_printf(all, "%s\n", text);
    }
    return g_string_free(all, FALSE);
}

/* Most projects build their benchmarks only if an option asks for them. */
static char *make_configure_command(const char *lists)
{
    GString *command =
        g_string_new("cmake -S . -B " BUILD_FOLDER " -DCMAKE_BUILD_TYPE=RelWithDebInfo");
    g_autoptr(GPtrArray) options = text_find_all(
        lists,
        "(?i)(?:option\\s*\\(|\\bif\\s*\\((?=\\s*\\w*(?:build|enable|with)_))\\s*"
        "(?!\\w*(?:disable|skip|without|(?<![a-z])no_))(\\w*bench(?:es|marks?|marking)?)[\\s)]");
    for (size_t i = 0; i < options->len; i++) {
        g_autofree char *word = g_strdup_printf(" -D%s=ON", (const char *)options->pdata[i]);
        if (!strstr(command->str, word))
            g_string_append(command, word);
    }
    return g_string_free(command, FALSE);
}

static const char *first_path(const json_t *list)
{
    return json_string_value(json_object_get(json_array_get(list, 0), "path"));
}

static void add_program(const Survey *survey, const char *copy, const json_t *target,
                        GArray *programs)
{
    const char *name = json_string_value(json_object_get(target, "name"));
    const char *artifact = first_path(json_object_get(target, "artifacts"));
    if (g_strcmp0(json_string_value(json_object_get(target, "type")), "EXECUTABLE") != 0 || !name ||
        !artifact)
        return;
    bool is_named = false;
    bool has_framework = false;
    const json_t *sources = json_object_get(target, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *path = json_string_value(json_object_get(json_array_get(sources, i), "path"));
        if (!path || !survey_has_file(survey, path))
            continue;
        is_named |= path_speaks_of_benchmarks(path) || path_speaks_of_benchmarks(name);
        has_framework |= source_has_framework(path);
    }
    g_autofree char *path = g_path_is_absolute(artifact)
                                ? path_relative_to(artifact, copy)
                                : g_build_filename(BUILD_FOLDER, artifact, NULL);
    if ((is_named || has_framework) && name_is_plain(name) && name_is_plain(path))
        g_array_append_vals(programs,
                            &(Program){g_strdup(name), g_steal_pointer(&path), has_framework}, 1);
}

static GArray *list_programs(const Survey *survey, const char *copy)
{
    GArray *programs = g_array_new(FALSE, FALSE, sizeof(Program));
    g_array_set_clear_func(programs, program_clear);
    g_autofree char *folder = g_build_filename(copy, API "/reply", NULL);
    g_autoptr(GDir) replies = g_dir_open(folder, 0, NULL);
    for (const char *name; replies && (name = g_dir_read_name(replies));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        json_auto_t *target =
            g_str_has_prefix(name, "target-") ? json_load_file(path, 0, NULL) : NULL;
        add_program(survey, copy, target, programs);
    }
    g_array_sort(programs, compare_programs);
    return programs;
}

/* Programs with no framework are taken only if there are no others. One build makes them all. */
static void propose(Survey *survey, GArray *programs, const char *configure)
{
    bool any_has_framework = false;
    for (size_t i = 0; i < programs->len; i++)
        any_has_framework |= g_array_index(programs, Program, i).has_framework;
    for (guint i = programs->len; i-- > 0;)
        if (g_array_index(programs, Program, i).has_framework != any_has_framework)
            g_array_remove_index(programs, i);
    g_autoptr(GString) targets = g_string_new("");
    for (size_t i = 0; i < programs->len; i++)
        g_string_append_printf(targets, " %s", g_array_index(programs, Program, i).target);
    for (size_t i = 0; i < programs->len; i++) {
        const Program *program = &g_array_index(programs, Program, i);
        Settings *settings = survey_propose(
            survey, program->target, any_has_framework ? "BENCHMARK macros" : NULL, &toolchain_c);
        proposal_set(settings, KEY_script, "%s", program->path);
        proposal_set(settings, KEY_build,
                     "%s && cmake --build " BUILD_FOLDER " -j \"$(nproc)\" --target%s", configure,
                     targets->str);
    }
}

static void add_packages(Survey *survey, const char *lists)
{
    g_autoptr(GPtrArray) names = text_find_all(
        lists, "(?i:find_package)\\s*\\(\\s*(benchmark|Catch2|GTest|absl|fmt|ZLIB)\\b");
    static const char *const packages[][2] = {
        {"benchmark", "libbenchmark-dev"}, {"Catch2", "catch2"},  {"GTest", "libgmock-dev"},
        {"absl", "libabsl-dev"},           {"fmt", "libfmt-dev"}, {"ZLIB", "zlib1g-dev"}};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_ptr_array_find_with_equal_func(names, packages[i][0], g_str_equal, NULL))
            texts_add(survey->packages, "%s", packages[i][1]);
}

static void explain_failure(Survey *survey, const char *configure, const char *output)
{
    const char *start = strstr(output, "CMake Error");
    g_autoptr(GPtrArray) words = text_find_all(start ? start : output, "(\\S+)");
    enum { MOST_WORDS = 40 };
    g_ptr_array_set_size(words, (int)MIN(words->len, MOST_WORDS));
    g_ptr_array_add(words, NULL);
    g_autofree char *excerpt = g_strjoinv(" ", (char **)words->pdata);
    texts_add(survey->notes, "CMake's programs are left out, since \"%s\" fails: %s", configure,
              excerpt);
}

bool find_cmake(Survey *survey, GError **error)
{
    if (!survey_has_file(survey, "CMakeLists.txt"))
        return true;
    g_autofree char *lists = read_lists(survey);
    g_autofree char *configure = make_configure_command(lists);
    g_autofree char *command = g_strconcat(
        "mkdir -p " API "/query && touch " API "/query/codemodel-v2 && ", configure, " 2>&1", NULL);
    g_autofree char *copy = survey_copy(survey, error);
    bool has_failed = false;
    g_autofree char *output = copy ? survey_ask(survey, command, copy, &has_failed, error) : NULL;
    if (!output)
        return false;
    if (has_failed) {
        explain_failure(survey, configure, output);
        return true;
    }
    g_autoptr(GArray) programs = list_programs(survey, copy);
    propose(survey, programs, configure);
    if (programs->len > 0)
        add_packages(survey, lists);
    return true;
}
