/* The benchmark programs that a Makefile has a rule for, which make lists in its database. */
#include "workflow/init/finders.h"

#include "base/file.h"

/* A pattern rule shows in the database only for a goal, so each likely program is one. */
static char *make_question(const Survey *survey, const char *folder)
{
    static FixedRegex source = {.pattern = "\\.(?:c|cc|cpp|cxx)\\z"};
    g_autoptr(GPtrArray) paths = survey_list(survey, &source);
    GString *command = g_string_new("make -pnkr benchcli-no-such-goal");
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_str_has_prefix(path, folder) || !path_speaks_of_benchmarks(path) ||
            strpbrk(path, " ="))
            continue;
        const char *start = path + strlen(folder);
        g_string_append_printf(command, " ./%.*s", (int)(strrchr(path, '.') - start), start);
    }
    return g_string_free(command, FALSE);
}

/* A target with no extension that is made of sources or objects, and is not phony. */
#define PROGRAM_RULE "^((?:[\\w.+-]+/)*\\w[\\w+-]*): .*\\.(?:c|cc|cpp|cxx|o)(?: .*)?\\n(?!#  Phony)"

static bool find_in(Survey *survey, const char *folder, GError **error)
{
    g_autofree char *copy = survey_copy(survey, error);
    g_autofree char *place = copy ? g_build_filename(copy, folder, NULL) : NULL;
    g_autofree char *question = make_question(survey, folder);
    bool has_failed = false;
    g_autofree char *output = copy ? survey_ask(survey, question, place, &has_failed, error) : NULL;
    if (!output)
        return false;
    /* The makes that it starts print theirs first. */
    const char *database = g_strrstr(output, "\n# Files\n");
    g_autoptr(GPtrArray) targets = text_find_all(database ? database : "", PROGRAM_RULE);
    g_autofree char *quoted = word_quote(folder);
    for (size_t i = 0; i < targets->len; i++) {
        const char *target = targets->pdata[i];
        g_autofree char *path = g_strconcat(folder, target, NULL);
        if (!path_speaks_of_benchmarks(path) || !name_is_plain(target) ||
            survey_has_proposed(survey, path))
            continue;
        Settings *settings = survey_propose(survey, path, NULL, &toolchain_c);
        proposal_set(settings, KEY_script, "%s", path);
        if (*folder)
            proposal_set(settings, KEY_folder, "%s", folder);
        proposal_set(settings, KEY_build, "make %s%s%s-j \"$(nproc)\" %s", *folder ? "-C " : "",
                     *folder ? quoted : "", *folder ? " " : "", target);
        texts_add(survey->notes, "To be told the guilty line, have the Makefile compile with -g.");
    }
    return true;
}

static gboolean is_benchmark_in(const void *path, const void *folder)
{
    return g_str_has_prefix(path, folder) && path_speaks_of_benchmarks(path);
}

/* Beside CMake, a Makefile is most often another way to the same programs. */
bool find_make(Survey *survey, GError **error)
{
    static FixedRegex name = {.pattern = "(?:\\A|/)(?:GNUm|M|m)akefile\\z"};
    if (g_ptr_array_find(survey->toolchains, &toolchain_c, NULL))
        return true;
    g_autoptr(GPtrArray) paths = survey_list(survey, &name);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const char *slash = strrchr(path, '/');
        g_autofree char *folder = g_strndup(path, slash ? (size_t)(slash + 1 - path) : 0);
        bool may_have_one = !slash || g_ptr_array_find_with_equal_func(survey->files, folder,
                                                                       is_benchmark_in, NULL);
        if (may_have_one && !find_in(survey, folder, error))
            return false;
    }
    return true;
}
