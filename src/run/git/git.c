#include "run/git/git.h"

#include "base/text.h"
#include "model/table/table.h"

static char *spawn(const char *folder, char **environment, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "--literal-pathspecs", "-C",
                            folder, NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, all, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                      &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    error_set(error, "git failed in %s: %.*s", folder, (int)strcspn(complaint, "\n"), complaint);
    return NULL;
}

char *git_ask(const char *folder, const char *const *words, GError **error)
{
    char *output = spawn(folder, NULL, words, error);
    return output ? g_strstrip(output) : NULL;
}

static char **ask_list(const char *folder, char **environment, const char *const *words,
                       GError **error)
{
    g_autofree char *output = spawn(folder, environment, words, error);
    if (!output)
        return NULL;
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    for (const char *entry = output; *entry; entry += strlen(entry) + 1)
        g_strv_builder_add(entries, entry);
    return g_strv_builder_end(entries);
}

char **git_ask_list(const char *folder, const char *const *words, GError **error)
{
    return ask_list(folder, NULL, words, error);
}

char **git_ask_with_index(const char *folder, const char *index, const char *const *words,
                          GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GIT_INDEX_FILE", index, TRUE);
    return ask_list(folder, environment, words, error);
}

bool git_ignores(const char *folder, const char *path)
{
    g_autofree char *answer =
        git_ask(folder, NAMES("--no-literal-pathspecs", "check-ignore", "--", path), NULL);
    return answer != NULL;
}
