#include "run/plan/benchmark.h"

#include "base/text.h"
#include "engine/protocol.h"
#include "probe/protocol.h"
#include "run/collect/output_counters.h"
#include "run/plan/php_options.h"
#include "run/plan/provenance.h"
#include "run/plan/steady_threads.h"
#include "run/process/environment.h"
#include "run/process/installed_files.h"
#include "run/process/work_tree.h"

#include <stdlib.h>

enum { RUN_LIMIT = 100000 };

#define PHP_FAILURE                                                                                \
    "Status: 5\\d\\d[^\\r\\n]*(?=\\r\\n[\\w-]+: )|PHP Fatal error: .{1,200}|JIT is "               \
    "incompatible.{1,200}"

static bool read_timeout(Benchmark *benchmark, const Settings *settings, GError **error)
{
    static FixedRegex duration = {.pattern =
                                      "^(?i)\\d{1,7}(?:\\.\\d+)? ?(?:s|(ms)|(m|min)|(h))?\\z"};
    const Setting *setting = settings_find(settings, KEY_timeout);
    RegexMatch unit;
    if (!setting)
        return true;
    if (!regex_matches(&duration, slice_of(setting->value), &unit))
        return setting_reject(setting, error, "is not a time such as 90, 1.5s, 10m or 2h");
    double seconds = unit.groups[1].start   ? 1e-3
                     : unit.groups[2].start ? 60
                     : unit.groups[3].start ? 3600
                                            : 1;
    benchmark->timeout_us =
        (int64_t)(g_ascii_strtod(setting->value, NULL) * seconds * G_USEC_PER_SEC);
    return true;
}

static bool read_expected(Benchmark *benchmark, const Settings *settings, GError **error)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_expect, &position));) {
        Regex *regex = regex_new(setting->value, error);
        if (!regex)
            return setting_blame(setting, error);
        g_ptr_array_add(benchmark->expected, regex);
    }
    return true;
}

static void read_input(Benchmark *benchmark, const Settings *settings)
{
    const Setting *setting = settings_find(settings, KEY_stdin);
    const char *path = setting ? setting->value : "/dev/null";
    benchmark->input = g_strdup(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
}

static bool read_counters(Benchmark *benchmark, const Settings *settings, GError **error)
{
    benchmark->stats_files = settings_list(settings, KEY_counters_from);
    for (char **path = benchmark->stats_files; *path; path++)
        text_replace(path, path_resolve_folder(*path));
    benchmark->counter_patterns = counter_patterns_new(settings, error);
    return benchmark->counter_patterns != NULL;
}

static void preload(Benchmark *benchmark, const char *library)
{
    g_auto(GStrv) before = benchmark->environment;
    benchmark->environment = environment_preload(before, library);
}

static bool read_environment(Benchmark *benchmark, const Settings *settings, GError **error)
{
    benchmark->environment = environment_build(settings, benchmark->program->lead_folder, error);
    if (!benchmark->environment)
        return false;
    const char *const *variable = benchmark->framework ? benchmark->framework->variables : NULL;
    for (; variable && *variable; variable += 2)
        benchmark->environment =
            g_environ_setenv(benchmark->environment, variable[0], variable[1], FALSE);
    if (!settings_flag(settings, KEY_keep_env))
        php_options_turn_off_xdebug(benchmark->program, &benchmark->environment);
    benchmark->own_environment = g_strdupv(benchmark->environment);
    benchmark->prepare_environment = environment_of_caller(settings);
    return true;
}

/* The work tree of the folder that it runs in, unless its program is in another. */
static char *find_project(const Benchmark *benchmark)
{
    const char *file = benchmark->program->file;
    g_autofree char *working = realpath(benchmark->folder ? benchmark->folder : ".", NULL);
    g_autofree char *near = working ? provenance_work_tree(working) : NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    char *own = language_of_interpreter(file) || (near && path_is_within(file, near))
                    ? NULL
                    : provenance_work_tree(folder);
    return own ? own : g_steal_pointer(&near);
}

/* For a tool that cannot make random bytes itself. */
static bool preload_seed(Benchmark *benchmark, GError **error)
{
    g_autofree char *library = installed_file_find("benchcli-seed.so", error);
    if (!library)
        return false;
    benchmark->environment = g_environ_setenv(benchmark->environment, PROBE_SEED_VARIABLE,
                                              benchmark->tool->seed.name, TRUE);
    preload(benchmark, library);
    return true;
}

static bool read_tool(Benchmark *benchmark, const char *name, const Settings *settings,
                      GHashTable *answers, GError **error)
{
    ToolRequest request = {.settings = settings,
                           .name = name,
                           .executable = benchmark->program->words[0],
                           .environment = benchmark->environment,
                           .answers = answers,
                           .wants_phases = benchmark->wants_phase_calls ||
                                           settings_flag(settings, KEY_phases) ||
                                           settings_find(settings, KEY_phase)};
    Tool *tool = benchmark->tool = tool_new(&request, error);
    if (!tool)
        return false;
    if (tool->seed.kind == SEED_NUMBER && tool->driver != &driver_engine &&
        !preload_seed(benchmark, error))
        return false;
    preload(benchmark, tool->probe ? tool->probe : "");
    if (tool->valgrind) {
        benchmark->profile_folder = g_strdup(settings_text(settings, KEY_profiles, NULL));
        if (!settings_flag(settings, KEY_keep_env))
            steady_threads_set_variables(&benchmark->environment);
    }
    tool->wants_profile = benchmark->profile_folder != NULL;
    tool->wants_data = settings_flag(settings, KEY_data) && !settings_flag(settings, KEY_paired);
    if (tool->wants_data && tool->driver != &driver_engine)
        return error_set(
            error,
            "only the engine finds the misses by data, and the tool is %s; pass --tool=engine",
            tool->kind->name);
    if (tool->wants_data && tool->valgrind &&
        tool->valgrind->caches[CACHE_D1].line_size != DATA_LINE_SIZE)
        return error_set(
            error,
            "--data needs lines of %d bytes in D1; leave out --D1, or change its last number",
            DATA_LINE_SIZE);
    return true;
}

static bool check_functions(char *const *patterns, GError **error)
{
    if (g_strv_length((char **)patterns) > ENGINE_FUNCTION_LIMIT)
        return error_set(error, "more than the limit of %d functions; a * can join several",
                         ENGINE_FUNCTION_LIMIT);
    for (char *const *pattern = patterns; *pattern; pattern++)
        if (!**pattern || !text_is_printable(*pattern) ||
            g_strv_contains((const char *const *)pattern + 1, *pattern))
            return error_set(error, "give each function once, by a name in printable text");
    return true;
}

/* What picks a part of the run, which only the engine can do. Other tools count all requests as
 * one. */
static bool read_parts(Benchmark *benchmark, const Target *target, const Settings *settings,
                       GError **error)
{
    Tool *tool = benchmark->tool;
    const Framework *framework = target->framework;
    if (!php_options_count_requests(settings, &tool->requests, error) ||
        !check_functions(tool->functions, error))
        return false;
    tool->paired.is_on = settings_flag(settings, KEY_paired);
    if (tool->driver != &driver_engine && !tool->paired.is_on && (framework || *tool->functions))
        return error_set(
            error, "only the engine can measure %s apart, and the tool is %s; pass --tool=engine",
            framework ? "the benchmarks of a framework" : "a function", tool->kind->name);
    tool->wants_phases |= tool->requests > 0 && tool->driver == &driver_engine;
    tool->checkout = target->checkout;
    tool->follows_timer = framework != NULL;
    tool->identity = target->variant.identity;
    bool is_imposed = tool->paired.is_on ? target->variant.iterations != FRAMEWORK_USUAL_ITERATIONS
                                         : target->variant.engine_sets_iterations;
    tool->iterations = is_imposed ? target->variant.iterations : 0;
    benchmark->needs_opcache = benchmark->program->language == language_php &&
                               (tool->requests > 0 || settings_flag(settings, KEY_jit));
    const char *failure = framework && framework->failure ? framework->failure
                          : benchmark->needs_opcache      ? PHP_FAILURE
                                                          : NULL;
    return !failure || (benchmark->failure = regex_new(failure, error));
}

static void free_regex(void *regex)
{
    regex_free(regex);
}

Benchmark *benchmark_new(const Target *target, Program *program, const Settings *settings,
                         GHashTable *answers, GError **error)
{
    g_autoptr(Benchmark) benchmark = g_new0(Benchmark, 1);
    benchmark->target = target;
    benchmark->program = program;
    benchmark->framework = target->framework;
    benchmark->folder = g_strdup(settings_text(settings, KEY_folder, NULL));
    benchmark->prepare = g_strdup(settings_text(settings, KEY_prepare, NULL));
    benchmark->expected = g_ptr_array_new_with_free_func(free_regex);
    benchmark->wants_phase_calls = settings_find(settings, KEY_phase_log) != NULL;
    benchmark->runs = 1;
    benchmark->shows_output = settings_flag(settings, KEY_show_output);
    benchmark->project = find_project(benchmark);
    read_input(benchmark, settings);
    bool valid =
        settings_number(settings, KEY_runs, 1, RUN_LIMIT, &benchmark->runs, error) &&
        settings_number(settings, KEY_warmup, 0, RUN_LIMIT, &benchmark->warmups, error) &&
        read_counters(benchmark, settings, error) && read_timeout(benchmark, settings, error) &&
        read_expected(benchmark, settings, error) && read_environment(benchmark, settings, error) &&
        framework_preload(target->framework, &target->variant, &benchmark->environment, error) &&
        read_tool(benchmark, target->name, settings, answers, error) &&
        read_parts(benchmark, target, settings, error);
    return valid ? g_steal_pointer(&benchmark) : NULL;
}

void benchmark_free(Benchmark *benchmark)
{
    if (!benchmark)
        return;
    program_free(benchmark->program);
    tool_free(benchmark->tool);
    g_strfreev(benchmark->environment);
    g_strfreev(benchmark->own_environment);
    g_free(benchmark->project);
    g_ptr_array_unref(benchmark->expected);
    regex_free(benchmark->failure);
    g_clear_pointer(&benchmark->counter_patterns, g_ptr_array_unref);
    g_strfreev(benchmark->stats_files);
    g_free(benchmark->blank_row);
    g_free(benchmark->folder);
    g_free(benchmark->prepare);
    g_strfreev(benchmark->prepare_environment);
    g_free(benchmark->input);
    g_free(benchmark->profile_folder);
    benchmark_free(benchmark->second_run);
    g_free(benchmark);
}

char **benchmark_words(const Benchmark *benchmark)
{
    const Program *program = benchmark->program;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program->words[0]);
    /* Opcache would otherwise skip a script that changed in the last two seconds. */
    if (program->language == language_php)
        g_strv_builder_add(words, "-dopcache.file_update_protection=0");
    if (benchmark->tool->valgrind)
        steady_threads_add_options(program, benchmark->environment, words);
    if (benchmark->framework && benchmark->framework->interpreter_option)
        g_strv_builder_add(words, benchmark->framework->interpreter_option());
    const char *code = benchmark->framework ? benchmark->framework->php_code : NULL;
    const char *python = benchmark->framework ? benchmark->framework->python_code : NULL;
    for (char **word = program->words + 1; *word; word++) {
        if (python && (strcmp(*word, program->file) == 0 || strcmp(*word, "-m") == 0))
            g_strv_builder_add_many(words, "-c", g_steal_pointer(&python), NULL);
        if (code && strcmp(*word, program->file) == 0)
            g_strv_builder_add_many(words, "-r", g_steal_pointer(&code), "--", NULL);
        g_strv_builder_add(words, *word);
    }
    const Tool *tool = benchmark->tool;
    if (tool->paired.is_on && benchmark->framework && benchmark->framework->make_time_argument) {
        g_autofree char *argument = benchmark->framework->make_time_argument(tool->iterations);
        g_strv_builder_add(words, argument);
    }
    return g_strv_builder_end(words);
}
