/* benchcli's own valgrind tool, in src/engine. */
#include "base/regex.h"
#include "base/text.h"
#include "engine/protocol.h"
#include "run/process/executable.h"
#include "run/process/installed_files.h"
#include "run/process/private_folder.h"
#include "run/process/work_tree.h"
#include "run/tool/engine_log.h"

#include <elf.h>

#define PLATFORM_SUFFIX "-amd64-linux"
#define WAY_OUT "leave out --tool=engine, or use --tool=cachegrind"

/* Valgrind's launcher looks for a tool under its own folder, which is never this deep. */
#define UP_TO_ROOT "../../../../../../../../../../../../../../../../../../../../../../../.."

/* As valgrind's --tool takes it. */
static char *find_engine(GError **error)
{
    g_autofree char *path = installed_file_find(ENGINE_NAME PLATFORM_SUFFIX, NULL);
    if (path)
        return g_strdup_printf(UP_TO_ROOT "%.*s", (int)(strlen(path) - strlen(PLATFORM_SUFFIX)),
                               path);
    error_set(error, "this benchcli was built without the engine; " WAY_OUT);
    return NULL;
}

static bool check_executable(const char *path, GError **error)
{
    FileStart start;
    bool is_32_bit = file_read_start(path, &start) && g_str_has_prefix(start.bytes, ELFMAG) &&
                     start.bytes[EI_CLASS] == ELFCLASS32;
    if (is_32_bit)
        return error_set(error, "%s is a 32-bit program, which the engine cannot run; " WAY_OUT,
                         path);
    return true;
}

/* Valgrind's core takes these, but they are about names, which benchcli looks up itself. */
static bool check_naming_options(const Settings *settings, GError **error)
{
    static FixedRegex naming = {
        .pattern = "^--(?:\\w+:|demangle|show-below-main|sym-offsets|[\\w-]*debuginfo)"};
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_valgrind_arg, &position));)
        if (regex_matches(&naming, slice_of(setting->value), NULL))
            return setting_reject(setting, error, "means nothing to the engine; " WAY_OUT);
    return true;
}

/* The engine has a copy of valgrind's core in it, and its counts are those of that version. */
static const char *check_version(const Valgrind *valgrind, const char *engine,
                                 const ToolRequest *request, GError **error)
{
    const char *installed =
        valgrind_version(valgrind, "cachegrind", request->environment, request->answers, error);
    const char *own = installed ? valgrind_version(valgrind, engine, request->environment,
                                                   request->answers, error)
                                : NULL;
    if (!own || strcmp(own, installed) == 0)
        return own;
    error_set(
        error,
        "the engine was built for valgrind %s, and %s is %s; build benchcli again, or " WAY_OUT,
        own, valgrind->launcher, installed);
    return NULL;
}

static bool set_up(Tool *tool, const ToolRequest *request, GError **error)
{
    g_autofree char *engine = find_engine(error);
    if (!engine || !check_executable(request->executable, error) ||
        !check_naming_options(request->settings, error))
        return false;
    tool->valgrind = valgrind_new(engine, NAMES(NULL), request->settings, error);
    const char *version =
        tool->valgrind ? check_version(tool->valgrind, engine, request, error) : NULL;
    if (!version || !valgrind_check_arguments(tool->valgrind, "--engine-log=/dev/null",
                                              request->environment, request->answers, error))
        return false;
    tool->description = valgrind_describe(tool->valgrind, tool->kind->name, version);
    tool->translations = private_folder_prepare(g_get_user_cache_dir(), "translations");
    tool->wants_c_functions = settings_flag(request->settings, KEY_c_functions);
    tool->work_tree = g_strdup(request->work_tree);
    tool->makes_random_bytes = tool->seed.kind != SEED_OFF;
    if (tool->makes_random_bytes)
        seed_make_key(&tool->seed, request->name);
    return true;
}

/* In a file, as anyone can read a command line. */
static bool save_key(const ToolRun *run, GError **error)
{
    const Seed *seed = &run->tool->seed;
    g_autofree char *path = g_build_filename(run->scratch, ENGINE_KEY_FILE, NULL);
    return g_file_set_contents_full(path, (const char *)seed->key, sizeof seed->key,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static void fix_paths(const char *tree, char **words, char ***environment, GPtrArray *arguments)
{
    g_ptr_array_add(arguments, g_strconcat(ENGINE_TREE_OPTION, tree, NULL));
    const char *home = g_environ_getenv(*environment, "HOME");
    if (home && g_path_is_absolute(home)) {
        g_ptr_array_add(arguments, g_strconcat(ENGINE_HOME_OPTION, home, NULL));
        *environment = g_environ_setenv(*environment, "HOME", ENGINE_HOME_PATH, TRUE);
    }
    for (char **word = words; *word; word++)
        text_replace(word, work_tree_fix_paths(tree, *word));
    for (char **variable = *environment; *variable; variable++)
        if (!g_str_has_prefix(*variable, "VALGRIND_LIB="))
            text_replace(variable, work_tree_fix_paths(tree, *variable));
}

static void add_measuring_options(const Tool *tool, GPtrArray *arguments)
{
    for (char **pattern = tool->functions; *pattern; pattern++)
        g_ptr_array_add(arguments, g_strconcat(ENGINE_FUNCTION_OPTION, *pattern, NULL));
    if (tool->requests > 0)
        g_ptr_array_add(arguments, g_strdup("--engine-requests=yes"));
    if (tool->follows_timer)
        g_ptr_array_add(arguments, g_strdup("--engine-timer=stopped"));
    if (tool->identity)
        g_ptr_array_add(arguments, g_strconcat("--engine-benchmark=", tool->identity, NULL));
    if (tool->iterations > 0)
        g_ptr_array_add(arguments,
                        g_strdup_printf("--engine-iterations=%" G_GINT64_FORMAT, tool->iterations));
}

static bool wrap_command(const ToolRun *run, char ***words, char ***environment, GError **error)
{
    const Tool *tool = run->tool;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_strconcat("--engine-log=", run->log, NULL));
    g_ptr_array_add(arguments, g_strconcat("--engine-scratch=", run->scratch, NULL));
    if (tool->makes_random_bytes) {
        g_ptr_array_add(arguments, g_strdup("--engine-random"));
        g_ptr_array_add(arguments,
                        g_strdup_printf("--engine-since=%" G_GINT64_FORMAT, tool->seed.made_us));
    }
    if (tool->work_tree)
        fix_paths(tool->work_tree, *words, environment, arguments);
    if (tool->work_tree && tool->original_tree)
        g_ptr_array_add(arguments, g_strconcat(ENGINE_ORIGINAL_OPTION, tool->original_tree, NULL));
    if (tool->translations)
        g_ptr_array_add(arguments, g_strconcat("--engine-translations=", tool->translations, NULL));
    if (tool->wants_phases)
        g_ptr_array_add(arguments, g_strdup("--engine-phases"));
    add_measuring_options(tool, arguments);
    if (tool->wants_profile || *tool->functions)
        g_ptr_array_add(arguments, g_strdup("--engine-profile"));
    g_ptr_array_add(arguments, NULL);
    valgrind_wrap_command(tool->valgrind, run->log, (const char *const *)arguments->pdata, words);
    return !tool->makes_random_bytes || save_key(run, error);
}

const ToolDriver driver_engine = {
    set_up,          wrap_command,        engine_log_new, engine_log_feed, engine_log_finish,
    engine_log_free, .has_busy_log = true};
