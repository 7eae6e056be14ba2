#include "run/plan/provenance.h"

#include "base/file.h"
#include "base/regex.h"
#include "model/rows/revision.h"
#include "model/table/table.h"
#include "run/process/executable.h"
#include "run/process/helper_command.h"

#include <elf.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *provenance_work_tree(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return g_strdup(folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) != 0 ? provenance_work_tree(parent) : NULL;
}

static void add_git_setting(char ***environment, const char *key, const char *value)
{
    const char *text = g_environ_getenv(*environment, "GIT_CONFIG_COUNT");
    guint64 count = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    g_autofree char *key_name = g_strdup_printf("GIT_CONFIG_KEY_%" G_GUINT64_FORMAT, count);
    g_autofree char *value_name = g_strdup_printf("GIT_CONFIG_VALUE_%" G_GUINT64_FORMAT, count);
    g_autofree char *new_count = g_strdup_printf("%" G_GUINT64_FORMAT, count + 1);
    *environment = g_environ_setenv(*environment, key_name, key, TRUE);
    *environment = g_environ_setenv(*environment, value_name, value, TRUE);
    *environment = g_environ_setenv(*environment, "GIT_CONFIG_COUNT", new_count, TRUE);
}

/*
 * Git refuses another user's checkout, because its settings could run that user's commands. This
 * environment lets git read it, with each such setting that `git status` uses turned off.
 */
static char **foreign_environment(const char *work_tree)
{
    g_autofree char *git_folder = g_build_filename(work_tree, ".git", NULL);
    char **environment = g_environ_setenv(g_get_environ(), "GIT_DIR", git_folder, TRUE);
    environment = g_environ_setenv(environment, "GIT_ALLOW_PROTOCOL", "none", TRUE);
    add_git_setting(&environment, "core.fsmonitor", "false");
    add_git_setting(&environment, "core.hooksPath", "/dev/null");
    const char *words[] = {"git", "config", "--name-only", "--get-regexp", "^filter\\.", NULL};
    g_autofree char *names = helper_command_output(words, environment, work_tree, NULL);
    g_auto(GStrv) keys = g_strsplit(names ? names : "", "\n", -1);
    for (char **key = keys; *key; key++)
        add_git_setting(&environment, *key, "");
    return environment;
}

static bool is_foreign(const char *work_tree)
{
    g_autofree char *git_folder = g_build_filename(work_tree, ".git", NULL);
    struct stat status;
    for (const char *const *path = NAMES(work_tree, git_folder); *path; path++)
        if (stat(*path, &status) == 0 && status.st_uid != geteuid())
            return true;
    return false;
}

char *provenance_revision(const char *work_tree, const char *own_output, char **complaint)
{
    static FixedRegex commit = {.pattern = "^# branch.oid ([0-9a-f]{12})"};
    static FixedRegex change = {.pattern = "\\n[^#]"};
    g_autofree char *output_path = own_output ? path_relative_to(own_output, work_tree) : NULL;
    g_autofree char *exclusion = output_path && !g_str_has_prefix(output_path, "../")
                                     ? g_strconcat(":(exclude,literal)", output_path, NULL)
                                     : NULL;
    g_auto(GStrv) environment = is_foreign(work_tree) ? foreign_environment(work_tree) : NULL;
    /* A submodule has settings of its own. */
    const char *submodules = environment ? "--ignore-submodules=dirty" : "--branch";
    const char *words[] = {"git",      "--no-optional-locks",
                           "status",   "--porcelain=v2",
                           "--branch", "--untracked-files=no",
                           submodules, "--",
                           ".",        exclusion,
                           NULL};
    g_autofree char *errors = NULL;
    g_autofree char *status = helper_command_output(words, environment, work_tree, &errors);
    if (!status && errors && *errors)
        *complaint = g_strndup(errors, strcspn(errors, "\n"));
    RegexMatch match;
    if (!status || !regex_matches(&commit, slice_of(status), &match))
        return g_strdup("");
    return revision_of_commit(match.groups[1].start,
                              regex_matches(&change, slice_of(status), NULL));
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

/* The dynamic loader that a 64-bit ELF file names, "" if it names none, or NULL for another file.
 */
static char *read_loader(const char *path)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_INTERP)
            return g_string_free(
                descriptor_read_at(file, (off_t)segment.p_offset, MIN(segment.p_filesz, PATH_MAX)),
                FALSE);
    return g_strdup("");
}

char *provenance_libc(const char *executable)
{
    static FixedRegex version = {.pattern = "Version (\\d[\\w.]*)"};
    g_autofree char *loader = read_loader(executable);
    if (loader && !*loader)
        return g_strdup("");
    if (!loader || !strstr(loader, "/ld-musl-"))
        return g_strconcat("glibc-", gnu_get_libc_version(), NULL);
    /* With no arguments, musl's loader prints its version and usage. */
    g_autofree char *usage = NULL;
    g_free(helper_command_output(NAMES(loader), NULL, NULL, &usage));
    RegexMatch match;
    if (!usage || !regex_matches(&version, slice_of(usage), &match))
        return g_strdup("musl");
    return g_strdup_printf("musl-%.*s", (int)match.groups[1].length, match.groups[1].start);
}
