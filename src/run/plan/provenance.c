#include "run/plan/provenance.h"

#include "base/file.h"
#include "base/regex.h"
#include "run/process/executable.h"
#include "run/process/helper_command.h"

#include <gnu/libc-version.h>
#include <stdlib.h>

enum { COMMIT_DIGITS = 12 };

char *provenance_work_tree(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return g_strdup(folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) != 0 ? provenance_work_tree(parent) : NULL;
}

char *provenance_revision(const char *work_tree, const char *own_output)
{
    static FixedRegex commit = {.pattern = "^# branch.oid ([0-9a-f]{12})"};
    static FixedRegex change = {.pattern = "\\n[^#]"};
    g_autofree char *output_path = own_output ? path_relative_to(own_output, work_tree) : NULL;
    g_autofree char *exclusion = output_path && !g_str_has_prefix(output_path, "../")
                                     ? g_strconcat(":(exclude,literal)", output_path, NULL)
                                     : NULL;
    const char *words[] = {"git",      "--no-optional-locks",
                           "status",   "--porcelain=v2",
                           "--branch", "--untracked-files=no",
                           "--",       ".",
                           exclusion,  NULL};
    g_autofree char *status = helper_command_output(words, NULL, work_tree, NULL);
    RegexMatch match;
    if (!status || !regex_matches(&commit, slice_of(status), &match))
        return g_strdup("");
    return g_strdup_printf("g%.*s%s", COMMIT_DIGITS, match.groups[1].start,
                           regex_matches(&change, slice_of(status), NULL) ? "-dirty" : "");
}

/* Starting PHP to ask would add a tenth to a short run. */
static char *read_php_version(const char *path)
{
    static const char header[] = "X-Powered-By: PHP/";
    g_autoptr(GMappedFile) file =
        file_has_shebang(path) ? NULL : g_mapped_file_new(path, FALSE, NULL);
    const char *start = file ? g_mapped_file_get_contents(file) : NULL;
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    const char *found = start ? memmem(start, length, header, strlen(header)) : NULL;
    return found ? g_strndup(found, MIN(length - (size_t)(found - start), 2 * sizeof header))
                 : NULL;
}

char *provenance_runtime(const Program *program, char **environment)
{
    static FixedRegex version = {.pattern = "\\d+\\.\\d+(?:\\.\\d+)?"};
    if (!program->language)
        return g_strdup("");
    g_autofree char *real = realpath(program->words[0], NULL);
    g_autofree char *name =
        g_path_get_basename(real && language_of_interpreter(real) ? real : program->words[0]);
    name[strcspn(name, "0123456789.")] = '\0';
    /* Without its ini files, PHP answers in a third of the time. */
    const char *words[] = {program->words[0],
                           program->language == language_php ? "-nv" : "--version", NULL};
    g_autofree char *output =
        program->language == language_php ? read_php_version(program->words[0]) : NULL;
    if (!output)
        output = helper_command_output(words, environment, NULL, NULL);
    RegexMatch match;
    if (!output || !regex_matches(&version, slice_of(output), &match))
        return g_steal_pointer(&name);
    return g_strdup_printf("%s-%.*s", name, (int)match.groups[0].length, match.groups[0].start);
}

char *provenance_libc(void)
{
    return g_strconcat("glibc-", gnu_get_libc_version(), NULL);
}
