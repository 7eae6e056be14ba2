#include "run/framework/framework.h"

#include "base/secrets.h"
#include "base/text.h"

#include <elf.h>

static const Framework *const frameworks[] = {&framework_phpbench, &framework_google_benchmark,
                                              &framework_go};

const Framework *framework_find(const char *file, char *const *arguments)
{
    g_autoptr(GMappedFile) mapped =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(file, FALSE, NULL) : NULL;
    if (!mapped || g_mapped_file_get_length(mapped) == 0)
        return NULL;
    Slice content = {g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)};
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (frameworks[i]->recognises(file, content, arguments))
            return frameworks[i];
    return NULL;
}

static void case_free(void *data)
{
    FrameworkCase *one = data;
    g_free(one->name);
    g_free(one->long_name);
    g_strfreev(one->arguments);
    g_free(one);
}

GPtrArray *framework_cases_new(void)
{
    return g_ptr_array_new_with_free_func(case_free);
}

FrameworkCase *framework_add_case(GPtrArray *cases, char *name, char *const *first,
                                  const char *const *more)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    if (first)
        g_strv_builder_addv(arguments, (const char **)first);
    g_strv_builder_addv(arguments, (const char **)more);
    FrameworkCase *one = g_new(FrameworkCase, 1);
    *one = (FrameworkCase){name, .arguments = g_strv_builder_end(arguments)};
    g_ptr_array_add(cases, one);
    return one;
}

char **framework_ask(const FrameworkQuery *query, const char *const *more, bool may_fail,
                     GError **error)
{
    enum { QUOTED = 400 };
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)query->interpreter);
    if (!*query->interpreter) {
        g_strv_builder_add(builder, query->file);
        g_strv_builder_addv(builder, (const char **)query->arguments);
    }
    g_strv_builder_addv(builder, (const char **)more);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(query->folder, words, query->environment, G_SPAWN_DEFAULT, NULL, NULL,
                      &output, &complaint, &status, error))
        return NULL;
    if (status == 0 || (may_fail && *output))
        return g_strsplit(output, "\n", -1);
    Slice said = slice_trim(slice_of(*complaint ? complaint : output));
    said = slice_take_until(&said, '\n');
    g_autoptr(Secrets) secrets = secrets_new();
    g_autofree char *command = text_join_words(words);
    secrets_add_command(secrets, command);
    secrets_add_environment(secrets, query->environment);
    g_autoptr(GString) masked =
        secrets_quote(secrets, said, (Slice){said.start, MIN(said.length, QUOTED)});
    g_autofree char *quoted = text_printable(slice_of(masked->str));
    error_set(error, "cannot list the benchmarks of %s: %s", query->file,
              *quoted ? quoted : "it failed, and said nothing");
    return NULL;
}

bool framework_holds_text(Slice content, const char *start, const char *rest)
{
    g_autofree char *text = g_strconcat(start, rest, NULL);
    return slice_starts_with(content, ELFMAG) && slice_contains(content, text);
}
