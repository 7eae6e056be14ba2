/* The tests of pytest that use pytest-benchmark. Our own plugin lists and runs them. */
#include "base/assets.h"
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"

static bool is_named(const char *path, FixedRegex *name)
{
    return regex_matches(name, slice_of(path), NULL);
}

static bool is_launcher(const char *path)
{
    static FixedRegex name = {.pattern = "/py\\.?test(?:-[\\d.]+)?\\z"};
    return is_named(path, &name);
}

/* The place of "-m pytest" among Python's arguments, or NULL. Only its options may come before. */
static char *const *find_module(char *const *arguments)
{
    for (; *arguments && **arguments == '-' && arguments[1]; arguments++) {
        if (strcmp(*arguments, "-m") == 0)
            return strcmp(arguments[1], "pytest") == 0 ? arguments : NULL;
        arguments += g_strv_contains(NAMES("-X", "-W"), *arguments);
    }
    return NULL;
}

static bool is_python(const char *path)
{
    static FixedRegex name = {.pattern = "/(?:python|pypy)[\\d.]*\\z"};
    return is_named(path, &name);
}

/* With benchmarks turned off, it is an ordinary program. */
static bool recognises(const char *file, Slice content, char *const *arguments)
{
    static FixedRegex test = {.pattern = "\\bdef (?:test|bench_)\\w*+\\([^)]*benchmark\\b"};
    if (framework_has_argument(arguments, NAMES("--benchmark-disable", "--benchmark-skip", "--co",
                                                "--collect-only", "--help", "--version")))
        return false;
    if (g_str_has_suffix(file, ".py"))
        return regex_matches(&test, content, NULL);
    return is_python(file) ? find_module(arguments) != NULL
                           : is_launcher(file) && slice_starts_with(content, "#!");
}

static bool searches(const char *file)
{
    return g_str_has_suffix(file, ".py");
}

static bool is_helper(const char *file)
{
    static FixedRegex name = {.pattern = "/(?:conftest|__init__|test_[^/]*|[^/]*_test)\\.py\\z"};
    return is_named(file, &name);
}

/* Under pyenv, and in a folder with a long path, pytest is a shell script beside its Python. */
static bool read_needs(const char *file, FrameworkNeeds *needs, GError **error G_GNUC_UNUSED)
{
    static FixedRegex shell = {.pattern = "\\A#!.*\\b(?:ba)?sh\\n"};
    g_autofree char *text = NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    *needs = (FrameworkNeeds){g_strdup(file), NULL, g_new0(char *, 1), g_new0(char *, 1)};
    if (is_launcher(file) && g_file_get_contents(file, &text, NULL, NULL) &&
        regex_matches(&shell, slice_of(text), NULL))
        needs->interpreter = g_build_filename(folder, "python3", NULL);
    return true;
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    char *const *module = is_python(query->file) ? find_module(query->arguments) : NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char *const *option = query->arguments; module && option < module; option++)
        g_strv_builder_add(words, *option);
    g_strv_builder_add_many(words, "-c", asset_pytest_plugin_py, module ? NULL : query->file, NULL);
    g_strv_builder_addv(words, (const char **)(module ? module : query->arguments));
    return framework_ask_script(query, words, FRAMEWORK_USUAL_ITERATIONS, cases, error);
}

const Framework framework_pytest = {.name = "pytest-benchmark",
                                    .recognises = recognises,
                                    .searches = searches,
                                    .is_helper = is_helper,
                                    .read_needs = read_needs,
                                    .list = list,
                                    .python_code = asset_pytest_plugin_py,
                                    .if_nothing_counts = "the test never calls its fixture"};
