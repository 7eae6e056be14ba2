#include "run/plan/program.h"

#include "base/file.h"
#include "base/text.h"
#include "run/process/executable.h"
#include "run/process/helper_command.h"

#include <unistd.h>

/*
 * pyenv and its like put a shell script in front, which would be measured too, and never repeats.
 */
static char *resolve_shim(const char *path, const char *folder)
{
    const Language *language = language_of_interpreter(path);
    g_autofree char *parent = g_path_get_dirname(path);
    if (!language || !language->locate[0] || !g_str_has_suffix(parent, "/shims"))
        return NULL;
    const char *words[] = {path, language->locate[0], language->locate[1], NULL};
    g_autofree char *real = helper_command_output(words, NULL, folder, NULL);
    return real && g_path_is_absolute(real) ? executable_at(real, NULL) : NULL;
}

/* Children that look `name` up again must find the same program. */
static void lead_with(Program *program, const char *name, const char *found)
{
    g_autofree char *standard = executable_find(name, STANDARD_PATH, NULL);
    if (!program->lead_folder && !strchr(name, '/') && g_strcmp0(standard, found) != 0)
        program->lead_folder = g_path_get_dirname(found);
}

static char *find_and_lead(Program *program, const char *name, const ProgramLookup *lookup)
{
    char *found = executable_find(name, lookup->search_path, lookup->folder);
    char *real = found ? resolve_shim(found, lookup->folder) : NULL;
    if (real)
        text_replace(&found, real);
    if (found)
        lead_with(program, name, found);
    return found;
}

/* The words of a #! line, without `env` where benchcli can do what it would. */
static char **shebang_words(const char *first_line, Program *program, const ProgramLookup *lookup)
{
    Slice rest = slice_of(first_line + strlen("#!"));
    g_autofree char *line = slice_copy(slice_trim(slice_take_until(&rest, '\n')));
    char **words = g_strsplit_set(line, " \t", 2);
    if (!words[0] || !words[1] || !*g_strstrip(words[1]) || !g_str_has_suffix(words[0], "/env"))
        return words;
    g_auto(GStrv) inner = NULL;
    const char *command = words[1] + (g_str_has_prefix(words[1], "-S") ? strlen("-S") : 0);
    if (!g_shell_parse_argv(command, NULL, &inner, NULL))
        return words;
    char **name = inner;
    while (*name && (**name == '-' || strchr(*name, '=')))
        name++;
    if (name == inner && !strchr(command, '$')) {
        g_strfreev(words);
        return g_steal_pointer(&inner);
    }
    if (*name)
        g_free(find_and_lead(program, *name, lookup));
    return words;
}

/* One --interpreter may come with scripts in several languages, and is only for its own. */
static bool suits(const char *interpreter, const char *script)
{
    const Language *given = language_of_interpreter(interpreter);
    const Language *needed = language_of_script(script);
    return !given || !needed || given == needed || (!given->locate[0] && !needed->locate[0]);
}

/* Leaves `*words` NULL for a file that runs by itself. */
static bool choose_interpreter(Program *program, const ProgramLookup *lookup, char ***words,
                               GError **error)
{
    FileStart start;
    if (!file_read_start(program->file, &start))
        return error_set_errno(error, "cannot read %s", program->file);
    const Language *language = language_of_script(program->file);

    if (g_str_has_prefix(start.bytes, "\177ELF")) {
        if (access(program->file, X_OK) != 0)
            return error_set(error, "%s is not executable; run chmod +x on it", program->file);
        return true;
    }
    if (lookup->interpreter && suits(lookup->interpreter[0], program->file)) {
        *words = g_strdupv(lookup->interpreter);
        program->uses_given_interpreter = true;
    } else if (g_str_has_prefix(start.bytes, "#!")) {
        *words = shebang_words(start.bytes, program, lookup);
    } else if (language) {
        *words = g_strsplit(language->interpreter, " ", -1);
    }
    if (!*words || !**words)
        return error_set(error,
                         "cannot tell how to run %s; give it a #! line, or use --interpreter",
                         program->file);
    return true;
}

static bool build_words(Program *program, char *const *arguments, const ProgramLookup *lookup,
                        GError **error)
{
    g_auto(GStrv) interpreter = NULL;
    if (!choose_interpreter(program, lookup, &interpreter, error))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (interpreter) {
        g_autofree char *found = find_and_lead(program, interpreter[0], lookup);
        if (!found)
            return error_set(error,
                             "%s needs %s, which was not found; install it, or use "
                             "--interpreter",
                             program->file, interpreter[0]);
        g_strv_builder_add(words, found);
        g_strv_builder_addv(words, (const char **)interpreter + 1);
    }
    g_strv_builder_add(words, program->file);
    g_strv_builder_addv(words, (const char **)arguments);
    program->words = g_strv_builder_end(words);
    program->language = language_of_interpreter(program->words[0]);
    return true;
}

Program *program_for_file(const char *path, char *const *arguments, const ProgramLookup *lookup,
                          GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->file = path_resolve_from(path, lookup->folder);
    if (!g_file_test(program->file, G_FILE_TEST_IS_REGULAR)) {
        error_set(error,
                  "%s: no such script or executable; to measure a command on PATH, put -- "
                  "before it, or in a suite use the key command",
                  path);
        return NULL;
    }
    return build_words(program, arguments, lookup, error) ? g_steal_pointer(&program) : NULL;
}

Program *program_for_command(char *const *words, const ProgramLookup *lookup, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->file = find_and_lead(program, words[0], lookup);
    if (!program->file) {
        error_set(error, "%s: command not found, or not executable", words[0]);
        return NULL;
    }
    return build_words(program, words + 1, lookup, error) ? g_steal_pointer(&program) : NULL;
}

Program *program_placeholder(const char *file, char *const *words, const ProgramLookup *lookup)
{
    Program *program = g_new0(Program, 1);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    program->file = path_resolve_from(file ? file : words[0], lookup->folder);
    if (file)
        g_strv_builder_add(all, program->file);
    g_strv_builder_addv(all, (const char **)words);
    program->words = g_strv_builder_end(all);
    program->uses_given_interpreter = lookup->interpreter != NULL;
    return program;
}

void program_free(Program *program)
{
    if (!program)
        return;
    g_strfreev(program->words);
    g_free(program->file);
    g_free(program->lead_folder);
    g_free(program);
}
