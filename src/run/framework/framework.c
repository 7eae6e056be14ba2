#include "run/framework/framework.h"

#include "base/file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "probe/protocol.h"
#include "run/process/environment.h"
#include "run/process/installed_files.h"

#include <elf.h>
#include <errno.h>
#include <jansson.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const Framework *const frameworks[] = {
    &framework_phpbench, &framework_google_benchmark, &framework_go,
    &framework_pytest,   &framework_phpunit,          &framework_criterion,
    &framework_catch2,   &framework_vitest,           &framework_tinybench};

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

bool framework_takes_from_folder(const char *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (frameworks[i]->searches && frameworks[i]->searches(file) &&
            framework_find(file, (char *[]){NULL}) == frameworks[i])
            return true;
    return false;
}

bool framework_preload(const Framework *framework, const FrameworkCase *one, char ***environment,
                       GError **error)
{
    if (!framework || !framework->job)
        return true;
    g_autofree char *library = installed_file_find(PROBE_JOB_LIBRARY, error);
    if (!library)
        return false;
    g_autofree char *job = g_strdup_printf("%s %" G_GINT64_FORMAT " %s", framework->job,
                                           one->iterations, one->identity);
    g_auto(GStrv) before = g_environ_setenv(*environment, PROBE_JOB_VARIABLE, job, TRUE);
    *environment = environment_preload(before, library);
    return true;
}

void framework_needs_clear(FrameworkNeeds *needs)
{
    g_free(needs->origin);
    g_free(needs->interpreter);
    g_strfreev(needs->options);
    g_strfreev(needs->variables);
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

/* A benchmark may print any bytes, and a NUL must not hide the rest. */
static char *read_output(Descriptor file)
{
    GString *bytes = descriptor_read_at(file, 0, (size_t)MAX(lseek(file, 0, SEEK_END), 0));
    for (size_t i = 0; i < bytes->len; i++)
        if (bytes->str[i] == '\0')
            bytes->str[i] = ' ';
    return g_string_free(bytes, FALSE);
}

char **framework_ask(const FrameworkQuery *query, const char *const *more, const char *excuse,
                     GError **error)
{
    enum { QUOTED = 400 };
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (query->wrapper)
        g_strv_builder_addv(builder, (const char **)query->wrapper);
    g_strv_builder_addv(builder, (const char **)query->interpreter);
    if (!*query->interpreter) {
        g_strv_builder_add(builder, query->file);
        g_strv_builder_addv(builder, (const char **)query->arguments);
    }
    g_strv_builder_addv(builder, (const char **)more);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(Descriptor) output_file = memfd_create("output", MFD_CLOEXEC);
    g_auto(Descriptor) complaint_file = memfd_create("complaint", MFD_CLOEXEC);
    GPid child = 0;
    int status = -1;
    if (!g_spawn_async_with_fds(query->folder, words, query->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                NULL, NULL, &child, -1, output_file, complaint_file, error))
        return NULL;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autofree char *output = read_output(output_file);
    g_autofree char *complaint = read_output(complaint_file);
    if (status == 0 || (excuse && strstr(output, excuse)))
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

static void add_listed_case(const char *line, char *const *arguments, GPtrArray *cases)
{
    json_auto_t *fields = json_loads(line, 0, NULL);
    const char *name = NULL;
    const char *long_name = NULL;
    json_int_t iterations = 0;
    const char *job = NULL;
    if (json_unpack(fields, "[ssIs]", &name, &long_name, &iterations, &job) != 0)
        return;
    FrameworkCase *one =
        framework_add_case(cases, g_strdup(name), arguments, (const char *[]){job, NULL});
    one->long_name = g_strdup(long_name);
    one->iterations = iterations;
}

bool framework_ask_script(const FrameworkQuery *query, GStrvBuilder *words,
                          int64_t usual_iterations, GPtrArray *cases, GError **error)
{
    g_autofree char *job =
        g_strdup_printf("{\"iterations\":%" G_GINT64_FORMAT "}",
                        query->iterations > 0 ? query->iterations : usual_iterations);
    g_strv_builder_add(words, job);
    g_auto(GStrv) all = g_strv_builder_end(words);
    g_auto(GStrv) lines = framework_ask(query, (const char *const *)all, NULL, error);
    for (char **line = lines; lines && *line; line++)
        if (g_str_has_prefix(*line, FRAMEWORK_CASE_PREFIX))
            add_listed_case(*line + strlen(FRAMEWORK_CASE_PREFIX), query->arguments, cases);
    return lines != NULL;
}

bool framework_has_argument(char *const *arguments, const char *const *any_of)
{
    while (*arguments && !g_strv_contains(any_of, *arguments))
        arguments++;
    return *arguments != NULL;
}

const char *framework_identity_of(unsigned place)
{
    g_autofree char *identity = g_strdup_printf("%u", place);
    return g_intern_string(identity);
}

bool framework_holds_text(Slice content, const char *start, const char *rest)
{
    g_autofree char *text = g_strconcat(start, rest, NULL);
    return slice_starts_with(content, ELFMAG) && slice_contains(content, text);
}
