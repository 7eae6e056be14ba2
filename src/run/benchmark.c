#include "run/benchmark.h"

#include "base/text.h"
#include "run/environment.h"
#include "run/library.h"
#include "run/output_counters.h"

#include <unistd.h>

enum { RUN_LIMIT = 100000 };

static bool read_timeout(Benchmark *benchmark, const Settings *settings, GError **error)
{
    static FixedRegex duration = {.pattern =
                                      "^(?i)\\d{1,7}(?:\\.\\d+)? ?(?:s|(ms)|(m|min)|(h))?\\z"};
    const Setting *setting = settings_find(settings, "timeout");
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
    for (const Setting *setting; (setting = settings_next(settings, "expect", &position));) {
        Regex *regex = regex_new(setting->value, error);
        if (!regex)
            return setting_blame(setting, error);
        g_ptr_array_add(benchmark->expected, regex);
    }
    return true;
}

static bool read_input(Benchmark *benchmark, const Settings *settings, GError **error)
{
    const Setting *setting = settings_find(settings, "stdin");
    const char *path = setting ? setting->value : "/dev/null";
    benchmark->input = g_strdup(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    if (setting && !benchmark->prepare &&
        (access(benchmark->input, R_OK) != 0 || g_file_test(benchmark->input, G_FILE_TEST_IS_DIR)))
        return setting_reject(setting, error, "is not a file that can be read");
    return true;
}

/* A suite may set these for all of its benchmarks, of which only some are native. */
static bool check_native(const Settings *settings, GError **error)
{
    for (const char *const *key = NAMES("I1", "D1", "LL", "valgrind-arg", "profiles"); *key;
         key++) {
        const Setting *setting = settings_find(settings, *key);
        if (setting && setting_is_option(setting) &&
            setting_is_option(settings_find(settings, "tool")))
            return error_set(error, "%s needs valgrind, which --tool=native does not use",
                             setting->origin);
    }
    return true;
}

static bool read_tool(Benchmark *benchmark, const Settings *settings, GError **error)
{
    static const char *const tools[] = {"cachegrind", "callgrind", TOOL_NATIVE, NULL};
    size_t tool = 0;
    if (!settings_choice(settings, "tool", tools, &tool, error))
        return false;
    if (strcmp(tools[tool], TOOL_NATIVE) == 0)
        return check_native(settings, error);
    benchmark->profile_folder = g_strdup(settings_text(settings, "profiles", NULL));
    benchmark->wants_profile = benchmark->profile_folder != NULL;
    benchmark->valgrind = valgrind_new(tools[tool], settings, error);
    return benchmark->valgrind != NULL;
}

static bool read_counters(Benchmark *benchmark, const Settings *settings, GError **error)
{
    benchmark->stats_files = settings_list(settings, "counters-from");
    for (char **path = benchmark->stats_files; *path; path++)
        text_replace(path, path_resolve_folder(*path));
    benchmark->counter_patterns = counter_patterns_new(settings, error);
    return benchmark->counter_patterns != NULL;
}

/* The names are of one length, since the size of the environment moves counts. */
static const char *probe_name(const Benchmark *benchmark)
{
    if (!benchmark->valgrind)
        return "benchcli-time.so";
    return benchmark->wants_phases ? "benchcli-mark.so" : "benchcli-tree.so";
}

static bool preload(Benchmark *benchmark, const char *name, GError **error)
{
    g_autofree char *library = library_find(name, error);
    if (!library)
        return false;
    g_auto(GStrv) before = benchmark->environment;
    benchmark->environment = environment_preload(before, library);
    return true;
}

static bool read_environment(Benchmark *benchmark, const Settings *settings, GError **error)
{
    int64_t seed = NO_NUMBER;
    if (!settings_number(settings, "seed", 0, INT64_MAX, &seed, error))
        return false;
    benchmark->environment = environment_build(settings, benchmark->program->lead_folder, error);
    if (benchmark->environment)
        benchmark->prepare_environment = environment_of_caller(settings);
    return benchmark->environment &&
           (seed == NO_NUMBER || preload(benchmark, "benchcli-seed.so", error)) &&
           preload(benchmark, probe_name(benchmark), error);
}

static void free_regex(void *regex)
{
    regex_free(regex);
}

Benchmark *benchmark_new(Program *program, const Settings *settings, GError **error)
{
    g_autoptr(Benchmark) benchmark = g_new0(Benchmark, 1);
    benchmark->program = program;
    benchmark->folder = g_strdup(settings_text(settings, "folder", NULL));
    benchmark->prepare = g_strdup(settings_text(settings, "prepare", NULL));
    benchmark->expected = g_ptr_array_new_with_free_func(free_regex);
    benchmark->wants_phase_calls = settings_find(settings, "phase-log") != NULL;
    benchmark->wants_phases = benchmark->wants_phase_calls || settings_flag(settings, "phases");
    benchmark->runs = 1;
    benchmark->shows_output = settings_flag(settings, "show-output");
    bool valid =
        settings_number(settings, "runs", 1, RUN_LIMIT, &benchmark->runs, error) &&
        settings_number(settings, "warmup", 0, RUN_LIMIT, &benchmark->warmups, error) &&
        read_counters(benchmark, settings, error) && read_timeout(benchmark, settings, error) &&
        read_expected(benchmark, settings, error) && read_input(benchmark, settings, error) &&
        read_tool(benchmark, settings, error) && read_environment(benchmark, settings, error);
    return valid ? g_steal_pointer(&benchmark) : NULL;
}

void benchmark_free(Benchmark *benchmark)
{
    if (!benchmark)
        return;
    program_free(benchmark->program);
    valgrind_free(benchmark->valgrind);
    g_strfreev(benchmark->environment);
    g_ptr_array_unref(benchmark->expected);
    g_clear_pointer(&benchmark->counter_patterns, g_ptr_array_unref);
    g_strfreev(benchmark->stats_files);
    g_free(benchmark->blank_row);
    g_free(benchmark->folder);
    g_free(benchmark->prepare);
    g_strfreev(benchmark->prepare_environment);
    g_free(benchmark->input);
    g_free(benchmark->profile_folder);
    g_free(benchmark->php_extension);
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
    if (benchmark->php_extension)
        g_strv_builder_add(words, benchmark->php_extension);
    g_strv_builder_addv(words, (const char **)program->words + 1);
    return g_strv_builder_end(words);
}
