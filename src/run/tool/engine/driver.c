/* benchcli's own valgrind tool, in src/engine. */
#include "base/regex.h"
#include "engine/protocol.h"
#include "run/process/executable.h"
#include "run/process/installed_files.h"
#include "run/process/private_folder.h"
#include "run/tool/engine/engine_log.h"

#include <elf.h>

#define WAY_OUT "leave out --tool=engine, or use --tool=cachegrind"

static char *find_engine(GError **error)
{
    char *path = installed_file_find(ENGINE_NAME, NULL);
    if (!path)
        error_set(error, "this benchcli was built without the engine; " WAY_OUT);
    return path;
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

/* The engine has valgrind's core in it, and needs no other. One that is asked for must be alike. */
static const char *check_version(const char *engine, const ToolRequest *request, GError **error)
{
    const char *own =
        valgrind_version(engine, ENGINE_NAME, request->environment, request->answers, error);
    if (!own || !settings_find(request->settings, KEY_valgrind))
        return own;
    g_autofree char *launcher = valgrind_find_launcher(request->settings, error);
    const char *wanted = launcher ? valgrind_version(launcher, "cachegrind", request->environment,
                                                     request->answers, error)
                                  : NULL;
    if (!wanted || strcmp(own, wanted) == 0)
        return wanted;
    error_set(
        error,
        "the engine has valgrind %s, and %s is %s; leave out --valgrind, or use --tool=cachegrind",
        own, launcher, wanted);
    return NULL;
}

static bool set_up(Tool *tool, const ToolRequest *request, GError **error)
{
    g_autofree char *engine = find_engine(error);
    if (!engine || !check_executable(request->executable, error) ||
        !check_naming_options(request->settings, error))
        return false;
    tool->valgrind = valgrind_new(engine, ENGINE_NAME, NAMES(NULL), request->settings, error);
    const char *version = tool->valgrind ? check_version(engine, request, error) : NULL;
    if (!version || !valgrind_check_arguments(tool->valgrind, "--engine-only-check",
                                              request->environment, request->answers, error))
        return false;
    tool->description = valgrind_describe(tool->valgrind, tool->kind->name, version);
    tool->translations = private_folder_prepare(g_get_user_cache_dir(), "translations");
    tool->wants_c_functions = settings_flag(request->settings, KEY_c_functions);
    return true;
}

static void add_random_option(const Seed *seed, GPtrArray *arguments)
{
    g_autoptr(GString) key = g_string_new("--engine-key=");
    for (size_t i = 0; i < G_N_ELEMENTS(seed->key); i++)
        g_string_append_printf(key, "%x,", seed->key[i]);
    if (seed->kind == SEED_HASH_TABLES)
        g_ptr_array_add(arguments, g_strdup("--engine-hash-seeds"));
    if (seed->kind == SEED_NUMBER)
        g_ptr_array_add(arguments, g_strdup(key->str));
}

static void add_checkout_options(const ToolRun *run, GPtrArray *arguments)
{
    static const char *const options[] = {ENGINE_WORK_TREE_OPTION, ENGINE_CHECKOUT_OPTION,
                                          ENGINE_SHARED_OPTION};
    g_auto(GStrv) paths = tool_run_list_redirection(run);
    for (size_t i = 0; paths && paths[i]; i++)
        g_ptr_array_add(arguments,
                        g_strconcat(options[MIN(i, G_N_ELEMENTS(options) - 1)], paths[i], NULL));
}

static void add_measuring_options(const Tool *tool, GPtrArray *arguments)
{
    for (char **pattern = tool->functions; *pattern; pattern++)
        g_ptr_array_add(arguments, g_strconcat(ENGINE_FUNCTION_OPTION, *pattern, NULL));
    if (tool->requests > 0)
        g_ptr_array_add(arguments, g_strdup("--engine-requests=yes"));
    if (tool->wants_c_functions)
        g_ptr_array_add(arguments, g_strdup("--engine-c-functions"));
    if (tool->waiting_option)
        g_ptr_array_add(arguments, g_strdup(tool->waiting_option));
    if (tool->follows_timer)
        g_ptr_array_add(arguments, g_strdup("--engine-timer=stopped"));
    if (tool->identity)
        g_ptr_array_add(arguments, g_strconcat("--engine-benchmark=", tool->identity, NULL));
    if (tool->iterations > 0)
        g_ptr_array_add(arguments,
                        g_strdup_printf("--engine-iterations=%" G_GINT64_FORMAT, tool->iterations));
}

static bool wrap_command(const ToolRun *run, char ***words, char ***environment G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    const Tool *tool = run->tool;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_strconcat("--engine-log=", run->log, NULL));
    g_ptr_array_add(arguments, g_strconcat("--engine-scratch=", run->scratch, NULL));
    add_random_option(&tool->seed, arguments);
    add_checkout_options(run, arguments);
    if (tool->translations)
        g_ptr_array_add(arguments, g_strconcat("--engine-translations=", tool->translations, NULL));
    if (tool->wants_phases)
        g_ptr_array_add(arguments, g_strdup("--engine-phases"));
    add_measuring_options(tool, arguments);
    if (tool->wants_profile || *tool->functions)
        g_ptr_array_add(arguments, g_strdup("--engine-profile"));
    if (tool->wants_profile && tool->wants_data)
        g_ptr_array_add(arguments, g_strdup("--engine-data"));
    g_ptr_array_add(arguments, NULL);
    valgrind_wrap_command(tool->valgrind, run->log, (const char *const *)arguments->pdata, words);
    return true;
}

const ToolDriver driver_engine = {
    set_up,          wrap_command,        engine_log_new, engine_log_feed, engine_log_finish,
    engine_log_free, .has_busy_log = true};
