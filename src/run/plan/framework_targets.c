#include "run/plan/framework_targets.h"

#include "base/secrets.h"
#include "base/text.h"
#include "model/rows/result.h"
#include "run/plan/definition_only_script.h"
#include "run/plan/program.h"
#include "run/process/environment.h"
#include "run/process/executable.h"
#include "run/tool/tool.h"

enum { ITERATION_LIMIT = 1000000000 };

/* The place of the script in a command that starts an interpreter, or 0. */
static guint find_script(char *const *words)
{
    const Language *language = language_of_interpreter(words[0]);
    if (language == language_node)
        return words[1] && language_of_script(words[1]) == language;
    if (language != language_php && language != language_python)
        return 0;
    guint place = 1;
    while (language == language_php && words[place] &&
           (g_str_has_prefix(words[place], "-d") || strcmp(words[place], "-n") == 0))
        place += words[place + 1] && strcmp(words[place], "-d") == 0 ? 2 : 1;
    /* Python runs a file of tests without pytest. */
    return words[place] && *words[place] != '-' && !g_str_has_suffix(words[place], ".py") ? place
                                                                                          : 0;
}

/* A command may name the file too: as its first word, or as the script of an interpreter. */
static Target *as_file(const Target *target)
{
    Target *copy = target_copy(target);
    if (target->file)
        return copy;
    const char *folder = settings_text(target->settings, KEY_folder, NULL);
    guint script = find_script(target->words);
    char **word = target->words + script;
    copy->file = script > 0
                     ? path_resolve_from(*word, folder)
                     : executable_find(*word, environment_search_path(target->settings), folder);
    g_strfreev(copy->words);
    copy->words = g_strdupv(word + 1);
    if (script > 0) {
        g_auto(GStrv) words = g_new0(char *, script + 1);
        for (guint i = 0; i < script; i++)
            words[i] = g_shell_quote(target->words[i]);
        g_autofree char *interpreter = g_strjoinv(" ", words);
        g_autoptr(Settings) shared = g_steal_pointer(&copy->settings);
        settings_add_all(copy->settings = settings_new(), shared);
        settings_add(copy->settings, KEY_interpreter, interpreter, "--interpreter");
    }
    return copy;
}

/* The framework's options come before the user's and yield to --jit, so that those win. */
static char *join_interpreter(const FrameworkNeeds *needs, char *const *given, bool wants_jit)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (!given)
        g_strv_builder_add(words, needs->interpreter ? needs->interpreter : "php");
    for (bool is_php = false; given && *given && !is_php; given++) {
        g_strv_builder_add(words, *given);
        is_php = language_of_interpreter(*given) == language_php;
    }
    for (char **option = needs->options; *option; option++)
        if (!wants_jit || !(g_str_has_prefix(*option, "-dopcache.enable") ||
                            g_str_has_prefix(*option, "-dopcache.jit=") ||
                            g_str_has_prefix(*option, "-dopcache.jit_buffer_size=")))
            g_strv_builder_add(words, *option);
    if (given)
        g_strv_builder_addv(words, (const char **)given);
    g_auto(GStrv) all = g_strv_builder_end(words);
    for (char **word = all; *word; word++)
        text_replace(word, g_shell_quote(*word));
    return g_strjoinv(" ", all);
}

/* Turns what the framework's own settings ask for into ours. */
static bool add_needs(Target *target, const Framework *framework, GError **error)
{
    if (!framework->read_needs)
        return true;
    g_auto(FrameworkNeeds) needs = {0};
    g_auto(GStrv) given = NULL;
    if (!framework->read_needs(target->file, &needs, error) ||
        !settings_words(target->settings, KEY_interpreter, &given, error))
        return false;
    g_autoptr(Settings) own = g_steal_pointer(&target->settings);
    target->settings = settings_new();
    for (char **variable = needs.variables; *variable; variable++)
        settings_add(target->settings, KEY_env, *variable, needs.origin);
    settings_add_all(target->settings, own);
    if (!needs.interpreter && !*needs.options)
        return true;
    const Language *language = given ? language_of_interpreter(given[0]) : NULL;
    const Language *needed = framework->python_code ? language_python : language_php;
    g_autofree char *interpreter = join_interpreter(
        &needs, language && language != needed ? NULL : given, settings_flag(own, KEY_jit));
    settings_add(target->settings, KEY_interpreter, interpreter, needs.origin);
    return true;
}

/* Listing runs the benchmarks' code too, so in a checkout the engine keeps it from the work tree.
 */
static char **wrap_in_engine(const Target *target, const Program *program, char **environment,
                             GError **error)
{
    g_autoptr(GHashTable) answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Settings) settings = settings_new();
    settings_add_all(settings, target->settings);
    settings_add(settings, KEY_tool, "engine", "");
    ToolRequest request = {settings, target->name, program->words[0], environment, answers, false};
    g_autoptr(Tool) tool = tool_new(&request, error);
    if (!tool)
        return NULL;
    tool->checkout = target->checkout;
    char **words = g_new0(char *, 1);
    tool->driver->wrap_command(&(ToolRun){tool, "/dev/null", .log = "/dev/null"}, &words,
                               &environment, NULL);
    return words;
}

/* Then its file is Python itself. */
static bool runs_module(const Target *target, const Framework *framework)
{
    return framework->python_code && language_of_interpreter(target->file) == language_python;
}

static bool list_cases(const Target *target, const Framework *framework, GPtrArray *cases,
                       GError **error)
{
    const Settings *settings = target->settings;
    FrameworkQuery query = {target->file, .arguments = target->words,
                            .folder = settings_text(settings, KEY_folder, NULL)};
    g_auto(GStrv) interpreter = NULL;
    if (!settings_number(settings, KEY_iterations, 1, ITERATION_LIMIT, &query.iterations, error) ||
        !settings_words(settings, KEY_interpreter, &interpreter, error))
        return false;
    ProgramLookup lookup = {environment_search_path(settings), query.folder, interpreter};
    bool is_interpreter = runs_module(target, framework);
    g_autoptr(Program) program =
        is_interpreter ? program_for_command((char *[]){target->file, NULL}, &lookup, error)
                       : program_for_file(target->file, (char *[]){NULL}, &lookup, error);
    g_auto(GStrv) environment =
        program ? environment_build(settings, program->lead_folder, error) : NULL;
    if (!environment ||
        !framework_preload(framework, &(FrameworkCase){.identity = "0"}, &environment, error))
        return false;
    for (const char *const *variable = framework->variables; variable && *variable; variable += 2)
        environment = g_environ_setenv(environment, variable[0], variable[1], FALSE);
    g_auto(GStrv) wrapper = NULL;
    if (target->checkout.folder && !(wrapper = wrap_in_engine(target, program, environment, error)))
        return false;
    query.wrapper = wrapper;
    if (!is_interpreter)
        g_clear_pointer(&program->words[g_strv_length(program->words) - 1], g_free);
    query.interpreter = program->words;
    query.environment = environment;
    return framework->list(&query, cases, error);
}

static char *join_names(const char *outer, const char *inner)
{
    g_autofree char *printable = text_printable(slice_of(inner));
    g_autofree char *whole =
        outer ? g_strconcat(outer, BENCHMARK_NAME_SEPARATOR, printable, NULL) : NULL;
    return secrets_mask(whole ? whole : printable);
}

/* As Go does: the second of a name gets #01, or the next number that is free. */
static void number_namesakes(GPtrArray *cases)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < cases->len; i++) {
        FrameworkCase *one = cases->pdata[i];
        if (!g_hash_table_contains(owners, one->name))
            g_hash_table_insert(owners, one->name, one);
    }
    for (size_t i = 0; i < cases->len; i++) {
        FrameworkCase *one = cases->pdata[i];
        if (g_hash_table_lookup(owners, one->name) == one)
            continue;
        g_autofree char *shared = g_strdup(one->name);
        for (unsigned number = 1; g_hash_table_contains(owners, one->name); number++)
            text_replace(&one->name, g_strdup_printf("%s#%02u", shared, number));
        g_hash_table_insert(owners, one->name, one);
    }
}

/* A script's benchmarks are named after its file or class, and get the later name. */
static char *follow_file_name(const Target *file, const char *name)
{
    GString *later = g_string_new(name);
    if (file->later_file && language_of_script(file->file) &&
        language_of_script(file->later_file)) {
        g_autofree char *from = g_path_get_basename(file->file);
        g_autofree char *to = g_path_get_basename(file->later_file);
        *strrchr(from, '.') = *strrchr(to, '.') = '\0';
        g_string_replace(later, from, to, 1);
    }
    return g_string_free(later, FALSE);
}

/* `long_names` has, for each target, what to call it if another has its name. */
static void add_cases(const Target *file, const Framework *framework, const GPtrArray *cases,
                      GPtrArray *targets, GPtrArray *long_names)
{
    for (size_t i = 0; i < cases->len; i++) {
        const FrameworkCase *one = cases->pdata[i];
        Target *target = target_copy(file);
        g_autofree char *name = follow_file_name(file, one->name);
        text_replace(&target->name, join_names(file->has_given_name ? file->name : NULL, name));
        g_strfreev(target->words);
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        if (runs_module(file, framework)) {
            g_strv_builder_add(words, file->file);
            g_clear_pointer(&target->file, g_free);
        }
        g_strv_builder_addv(words, (const char **)one->arguments);
        target->words = g_strv_builder_end(words);
        target->framework = framework;
        target->variant = (FrameworkCase){.iterations = one->iterations,
                                          one->engine_sets_iterations,
                                          one->identity,
                                          one->warning};
        g_ptr_array_add(targets, target);
        g_ptr_array_add(long_names,
                        join_names(file->has_given_name || !one->long_name ? file->name : NULL,
                                   one->long_name ? one->long_name : one->name));
    }
}

/* Among several, a file that cannot be listed fails alone. */
static bool expand(const Target *target, GPtrArray *targets, GPtrArray *long_names, GError **error)
{
    Target *file = as_file(target);
    const Framework *framework =
        file->file && !file->problem ? framework_find(file->file, file->words) : NULL;
    g_autoptr(GPtrArray) cases = framework_cases_new();
    g_autoptr(GError) problem = NULL;
    if (framework && add_needs(file, framework, &problem) &&
        list_cases(file, framework, cases, &problem)) {
        number_namesakes(cases);
        add_cases(file, framework, cases, targets, long_names);
    }
    bool needs_no_row = framework && !problem &&
                        ((target->is_optional && script_only_defines(file->file)) ||
                         (framework->is_helper && framework->is_helper(file->file)));
    target_free(file);
    if (problem && !target_fails_alone(target) && !target->is_optional) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (cases->len == 0 && !needs_no_row) {
        Target *plain = target_copy(target);
        if (problem)
            text_replace(&plain->problem, g_strdup(problem->message));
        g_ptr_array_add(targets, plain);
        g_ptr_array_add(long_names, target->is_optional && target->has_given_name && target->file
                                        ? join_names(target->name, strrchr(target->file, '/') + 1)
                                        : NULL);
    }
    return true;
}

GPtrArray *framework_targets_expand(const GPtrArray *targets, GError **error)
{
    g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func(target_free);
    g_autoptr(GPtrArray) long_names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < targets->len; i++)
        if (!expand(targets->pdata[i], expanded, long_names, error))
            return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < expanded->len; i++)
        if (!g_hash_table_add(seen, ((Target *)expanded->pdata[i])->name))
            g_hash_table_add(shared, g_strdup(((Target *)expanded->pdata[i])->name));
    for (size_t i = 0; i < expanded->len; i++) {
        Target *target = expanded->pdata[i];
        if (long_names->pdata[i] && g_hash_table_contains(shared, target->name))
            text_replace(&target->name, g_strdup(long_names->pdata[i]));
    }
    if (expanded->len > 0)
        return g_steal_pointer(&expanded);
    error_set(error, "these files have no benchmarks that are not skipped; a phpbench subject is a "
                     "public method whose name starts with bench");
    return NULL;
}
