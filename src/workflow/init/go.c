/* The Go packages that have benchmarks. */
#include "workflow/init/finders.h"

#define PROGRAM "benchcli.test"

/* A file that needs a tag of the project's own is not in a plain build. */
static bool has_benchmark(const char *path)
{
    static FixedRegex function = {.pattern = "(?m)^func Benchmark\\w*\\(\\w+ \\*testing\\.B\\)"};
    static FixedRegex own_tag = {.pattern =
                                     "(?m)^//go:build (?!!|go1\\.|linux|unix|cgo|amd64|gc\\b)"};
    return file_matches(path, &function) && !file_matches(path, &own_tag);
}

/* As with `go test ./...`, a module within another is left out. */
static unsigned count_modules_above(const Survey *survey, const char *path)
{
    unsigned count = survey_has_file(survey, "go.mod");
    for (const char *end = path; (end = strchr(end + 1, '/'));) {
        g_autofree char *module = g_strdup_printf("%.*s/go.mod", (int)(end - path), path);
        count += survey_has_file(survey, module);
    }
    return count;
}

static void propose(Survey *survey, const char *folder)
{
    static const Toolchain toolchain = {
        "uses: actions/setup-go@v6\n        with:\n          go-version: stable", "golang:1",
        "golang-go"};
    bool is_top = strcmp(folder, ".") == 0;
    Settings *settings = survey_propose(survey, is_top ? "go" : folder, "Go", &toolchain);
    if (is_top) {
        proposal_set(settings, KEY_script, PROGRAM);
        proposal_set(settings, KEY_build, "go test -c -o " PROGRAM);
        return;
    }
    g_autofree char *quoted = word_quote(folder);
    proposal_set(settings, KEY_script, "%s/" PROGRAM, folder);
    proposal_set(settings, KEY_folder, "%s", folder);
    proposal_set(settings, KEY_build, "cd %s && go test -c -o " PROGRAM, quoted);
}

bool find_go(Survey *survey, GError **error G_GNUC_UNUSED)
{
    static FixedRegex tests = {.pattern = "\\A(?!(?:.*/)?_).*_test\\.go\\z"};
    g_autoptr(GPtrArray) paths = survey_list(survey, &tests);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < paths->len; i++) {
        if (!has_benchmark(paths->pdata[i]))
            continue;
        g_autofree char *folder = g_path_get_dirname(paths->pdata[i]);
        if (count_modules_above(survey, paths->pdata[i]) <= 1)
            texts_add(folders, "%s", folder);
        else
            texts_add(survey->notes, "%s is left out, since it is in a module of its own.", folder);
    }
    for (size_t i = 0; i < folders->len; i++)
        propose(survey, folders->pdata[i]);
    return true;
}
