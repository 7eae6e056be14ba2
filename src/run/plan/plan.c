#include "run/plan/plan.h"

#include "base/file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "engine/protocol.h"
#include "run/plan/php_options.h"
#include "run/plan/provenance.h"
#include "run/plan/run_setup.h"
#include "run/plan/targets.h"
#include "run/process/environment.h"
#include "store/kept_profiles.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void free_benchmark(void *benchmark)
{
    benchmark_free(benchmark);
}

static void close_spool(void *descriptor)
{
    descriptor_close(descriptor);
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->benchmarks);
    g_hash_table_unref(plan->answers);
    g_hash_table_unref(plan->php_setups);

    g_array_unref(plan->spools);
    g_mutex_clear(&plan->lock);
    g_ptr_array_unref(plan->warnings);
    g_free(plan);
}

static G_GNUC_PRINTF(2, 3) void warn(Plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(plan->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(plan->warnings, g_steal_pointer(&warning));
}

static const char *remember(Plan *plan, const char *question, char *answer)
{
    if (answer)
        g_hash_table_insert(plan->answers, g_strdup(question), answer);
    return answer;
}

static const char *find_runtime(Plan *plan, const Benchmark *benchmark)
{
    g_autofree char *question = g_strconcat("runtime ", benchmark->program->words[0], NULL);
    const char *known = g_hash_table_lookup(plan->answers, question);
    return known ? known
                 : remember(plan, question,
                            provenance_runtime(benchmark->program, benchmark->environment));
}

/* A command such as `php app.php` lives elsewhere, and takes the revision of where it runs. */
static const char *find_revision(Plan *plan, const Benchmark *benchmark, const Settings *settings)
{
    const Program *program = benchmark->program;
    g_autofree char *folder = g_path_get_dirname(program->file);
    g_autofree char *working =
        g_canonicalize_filename(benchmark->folder ? benchmark->folder : ".", NULL);
    g_autofree char *tree =
        language_of_interpreter(program->file) ? NULL : provenance_work_tree(folder);
    if (!tree && !(tree = provenance_work_tree(working)))
        return "";
    g_autofree char *question = g_strconcat("revision ", tree, NULL);
    const char *known = g_hash_table_lookup(plan->answers, question);
    if (known)
        return known;
    g_autofree char *complaint = NULL;
    char *revision =
        provenance_revision(tree, settings_text(settings, KEY_output, NULL), &complaint);
    if (complaint)
        warn(plan,
             "the rows have no revision, as git cannot read %s (%s); give one with --revision",
             tree, complaint);
    return remember(plan, question, revision);
}

static bool copy_stream(Descriptor from, Descriptor to)
{
    char buffer[1 << 16];
    ssize_t got = 0;
    while ((got = read(from, buffer, sizeof buffer)) > 0)
        if (!descriptor_write_all(to, (Slice){buffer, (size_t)got}))
            return false;
    return got == 0;
}

/* A pipe can be read only once, and every run needs all of it. */
static bool spool_input(Plan *plan, Benchmark *benchmark, GError **error)
{
    if (g_file_test(benchmark->input, G_FILE_TEST_IS_REGULAR) ||
        !g_file_test(benchmark->input, G_FILE_TEST_EXISTS) ||
        path_is_same_file(benchmark->input, "/dev/null"))
        return true;
    g_autofree char *question = g_strconcat("spool ", benchmark->input, NULL);
    if (!g_hash_table_contains(plan->answers, question)) {
        g_autofree char *path = NULL;
        Descriptor spool = g_file_open_tmp("benchcli-XXXXXX", &path, error);
        if (spool < 0)
            return false;
        unlink(path);
        g_array_append_val(plan->spools, spool);
        g_auto(Descriptor) source = open(benchmark->input, O_RDONLY | O_CLOEXEC);
        if (source < 0 || !copy_stream(source, spool))
            return error_set_errno(error, "cannot copy %s to a temporary file", benchmark->input);
        remember(plan, question, g_strdup_printf("/proc/self/fd/%d", spool));
    }
    text_replace(&benchmark->input, g_strdup(g_hash_table_lookup(plan->answers, question)));
    return true;
}

/* Each request reads its own copy of the body from standard input. */
static bool prepare_requests(Plan *plan, Benchmark *benchmark, const Settings *settings,
                             GError **error)
{
    g_autofree char *body = g_strdup(settings_text(settings, KEY_body, NULL));
    size_t size = body ? strlen(body) : 0;
    if (body && settings_find(settings, KEY_stdin))
        return error_set(error, "give a request's body as body or as stdin, not both");
    if (!body && !g_file_get_contents(benchmark->input, &body, &size, error))
        return false;
    Descriptor spool = size > 0 ? memfd_create("body", MFD_CLOEXEC) : -1;
    g_array_append_val(plan->spools, spool);
    for (int64_t i = 0; size > 0 && i < benchmark->tool->requests; i++)
        if (!descriptor_write_all(spool, (Slice){body, size}))
            return error_set_errno(error, "cannot keep the body of the requests");
    if (size > 0)
        text_replace(&benchmark->input, g_strdup_printf("/proc/self/fd/%d", spool));
    return php_options_describe_request(benchmark->program, settings, size, &benchmark->environment,
                                        error);
}

static void describe(Plan *plan, Benchmark *benchmark, const Target *target,
                     const Settings *settings)
{
    const Valgrind *valgrind = benchmark->tool->valgrind;
    g_autofree char *caches = valgrind ? caches_describe(valgrind->caches) : g_strdup("");
    g_autofree char *libc = provenance_libc(benchmark->program->words[0]);
    g_autofree char *line = text_join_words(benchmark->program->words);
    g_autofree char *command = secrets_mask(line);
    Result row = result_blank();
    row.tool = benchmark->tool->description;
    row.benchmark = target->name;
    row.label = settings_text(settings, KEY_label, "");
    if (!(row.revision = settings_text(settings, KEY_revision, NULL)))
        row.revision = find_revision(plan, benchmark, settings);
    row.caches = caches;
    row.runtime = find_runtime(plan, benchmark);
    row.libc = libc;
    row.host = settings_text(settings, KEY_host, g_get_host_name());
    row.command = command;
    g_autofree char *setup = run_setup_before(benchmark, target);
    row.setup = setup;
    if (benchmark->program->language == language_php)
        benchmark->php_setup =
            php_setup_find(plan->php_setups, benchmark->program, benchmark->own_environment,
                           benchmark->folder, target->checkout);
    /* An environment that is kept gets no variable that it does not need. */
    if (benchmark->php_setup && settings_flag(settings, KEY_keep_env) &&
        php_setup_has_xdebug(benchmark->php_setup))
        php_options_turn_off_xdebug(benchmark->program, &benchmark->environment);
    benchmark->blank_row = result_copy(&row);
}

static bool check_files(const Settings *settings, GError **error)
{
    const Setting *folder = settings_find(settings, KEY_folder);
    const Setting *input = settings_find(settings, KEY_stdin);
    if (folder && !g_file_test(folder->value, G_FILE_TEST_IS_DIR))
        return setting_reject(folder, error, "is not a folder");
    if (input && strcmp(input->value, "-") != 0 &&
        (access(input->value, R_OK) != 0 || g_file_test(input->value, G_FILE_TEST_IS_DIR)))
        return setting_reject(input, error, "is not a file that can be read");
    return true;
}

/* If `is_unsettled` is given, a program that cannot be found sets that instead of the error. */
static Program *find_program(const Target *target, bool *is_unsettled, GError **error)
{
    g_auto(GStrv) interpreter = NULL;
    if (!settings_words(target->settings, KEY_interpreter, &interpreter, error))
        return NULL;
    ProgramLookup lookup = {.search_path = environment_search_path(target->settings),
                            .folder = settings_text(target->settings, KEY_folder, NULL),
                            .interpreter = interpreter};
    if (is_unsettled)
        error = NULL;
    Program *program = NULL;
    if (target->problem) {
        error_set(error, "%s", target->problem);
    } else if (check_files(target->settings, error)) {
        program = target->file ? program_for_file(target->file, target->words, &lookup, error)
                               : program_for_command(target->words, &lookup, error);
        if (!program)
            target_blame(target, error);
        else if (!php_options_apply(program, target->settings, error))
            g_clear_pointer(&program, program_free);
    }
    if (program || !is_unsettled)
        return program;
    *is_unsettled = true;
    return program_placeholder(target->file, target->words, &lookup);
}

static Benchmark *make_benchmark(Plan *plan, const Target *target, const Settings *settings,
                                 bool *is_unsettled, GError **error)
{
    Program *program = find_program(target, is_unsettled, error);
    g_autoptr(Benchmark) benchmark =
        program ? benchmark_new(target, program, settings, plan->answers, error) : NULL;
    if (!benchmark || !spool_input(plan, benchmark, error))
        return NULL;
    bool is_found = !is_unsettled || !*is_unsettled;
    if (is_found && benchmark->tool->requests > 0 &&
        !prepare_requests(plan, benchmark, settings, error))
        return NULL;
    describe(plan, benchmark, target, settings);
    if (benchmark->tool->fallback_reason)
        warn(plan,
             "measuring with cachegrind, as the engine cannot run: %s; with --tool=cachegrind "
             "this is not said",
             benchmark->tool->fallback_reason);
    return g_steal_pointer(&benchmark);
}

static Benchmark *make_profiling_run(Plan *plan, const Target *target, const char *tool,
                                     bool *is_unsettled, GError **error)
{
    g_autoptr(Settings) settings = settings_new();
    settings_add_all(settings, target->settings);
    settings_add(settings, KEY_tool, tool, "");
    Benchmark *benchmark = make_benchmark(plan, target, settings, is_unsettled, error);
    if (benchmark) {
        benchmark->tool->wants_profile = true;
        benchmark->runs = 1;
    }
    return benchmark;
}

static Benchmark *make_diagnostic_run(Plan *plan, const Target *target, bool *is_unsettled,
                                      GError **error)
{
    g_autoptr(GError) reason = NULL;
    Benchmark *benchmark = make_profiling_run(plan, target, "engine", is_unsettled, &reason);
    if (benchmark)
        return benchmark;
    if (settings_flag(target->settings, KEY_data)) {
        g_propagate_prefixed_error(error, g_steal_pointer(&reason), "--data needs the engine: ");
        return NULL;
    }
    benchmark = make_profiling_run(plan, target, "callgrind", is_unsettled, error);
    if (benchmark && benchmark->program->language == language_php)
        warn(plan, "only the engine can name a script's functions, and it cannot run: %.*s",
             (int)strcspn(reason->message, ";"), reason->message);
    return benchmark;
}

/* A suite goes on without PHP's functions, since a night's counts matter more. */
static bool add_second_run(Plan *plan, Benchmark *benchmark, const Target *target, GError **error)
{
    if (!settings_flag(target->settings, KEY_php_functions))
        return true;
    const Setting *setting = settings_find(target->settings, KEY_php_functions);
    if (!settings_find(target->settings, KEY_profiles) && setting_is_option(setting))
        return error_set(error, "--php-functions needs --profiles DIR to keep them in");
    if (!benchmark->profile_folder || benchmark->program->language != language_php ||
        benchmark->tool->driver == &driver_engine)
        return true;
    if ((benchmark->second_run = make_profiling_run(plan, target, "engine", NULL, error))) {
        benchmark->second_run->shows_output = false;
        return true;
    }
    setting_blame(setting, error);
    if (setting_is_option(setting))
        return false;
    warn(plan, "%s", (*error)->message);
    g_clear_error(error);
    return true;
}

static Benchmark *make_for_purpose(Plan *plan, const Target *target, bool *is_unsettled,
                                   GError **error)
{
    if (plan->purpose == PLAN_DIAGNOSIS)
        return make_diagnostic_run(plan, target, is_unsettled, error);
    g_autoptr(Benchmark) benchmark =
        make_benchmark(plan, target, target->settings, is_unsettled, error);
    if (!benchmark)
        return NULL;
    bool has_program = !is_unsettled || !*is_unsettled;
    if (has_program && !add_second_run(plan, benchmark, target, error))
        return NULL;
    return g_steal_pointer(&benchmark);
}

Benchmark *plan_settle(const Benchmark *unsettled, GPtrArray *messages, GError **error)
{
    Plan *plan = unsettled->plan;
    g_mutex_lock(&plan->lock);
    size_t told = plan->warnings->len;
    Benchmark *benchmark = make_for_purpose(plan, unsettled->target, NULL, error);
    for (size_t i = told; i < plan->warnings->len; i++)
        g_ptr_array_add(messages, g_strdup(plan->warnings->pdata[i]));
    g_mutex_unlock(&plan->lock);
    return benchmark;
}

Benchmark *plan_remake(Plan *plan, const Target *target, Remake purpose, GError **error)
{
    g_autoptr(Settings) settings = settings_new();
    settings_add_all(settings, target->settings);
    settings_add(settings, KEY_tool, purpose == REMAKE_PAIRED ? "native" : "engine", "");
    settings_add(settings, KEY_paired, purpose == REMAKE_PAIRED ? "yes" : "no", "");
    Benchmark *benchmark = make_benchmark(plan, target, settings, NULL, error);
    if (!benchmark)
        return NULL;
    benchmark->shows_output = false;
    benchmark->tool->wants_profile = purpose != REMAKE_PAIRED;
    benchmark->tool->wants_data = purpose == REMAKE_DATA;
    if (purpose == REMAKE_WAITING || purpose == REMAKE_LOCKS)
        benchmark->tool->waiting_option =
            purpose == REMAKE_LOCKS ? ENGINE_LOCKS_OPTION : ENGINE_WAITING_OPTION;
    return benchmark;
}

static bool add_target(Plan *plan, const Target *target, GError **error)
{
    /* In a suite, one missing program must not cost the other benchmarks their rows. */
    bool is_unsettled = settings_find(target->settings, KEY_prepare) != NULL;
    Benchmark *benchmark =
        make_for_purpose(plan, target, target_fails_alone(target) ? &is_unsettled : NULL, error);
    if (!benchmark)
        return false;
    g_ptr_array_add(plan->benchmarks, benchmark);
    if (target->variant.warning)
        warn(plan, "%s", target->variant.warning);
    if (is_unsettled)
        benchmark->plan = plan;
    if (plan->purpose == PLAN_DIAGNOSIS)
        return true;
    const Setting *data = settings_find(target->settings, KEY_data);
    if (!benchmark->profile_folder && data && setting_is_option(data))
        return error_set(error, "--data needs --profiles DIR to keep its misses in; benchcli "
                                "profile --data shows them at once");
    if (!benchmark->profile_folder)
        return true;
    return kept_profiles_prepare_folder(benchmark->profile_folder, error);
}

/* An interpreter that runs nothing would leave the user with the counts of another. */
static bool check_interpreters(const Plan *plan, const GPtrArray *targets, GError **error)
{
    const Setting *unused = NULL;
    bool is_any_used = false;
    for (size_t i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        const Setting *setting = settings_find(target->settings, KEY_interpreter);
        if (((const Benchmark *)plan->benchmarks->pdata[i])->program->uses_given_interpreter)
            is_any_used = true;
        else if (setting && setting_is_option(setting))
            unused = settings_find(target->settings, KEY_shard) ? NULL : setting;
        else if (setting && target->needs_interpreter)
            return setting_reject(setting, error, "has no script of its language to run in [%s]",
                                  target->name);
    }
    if (!unused)
        return true;
    if (!is_any_used)
        return setting_reject(unused, error, "has no script of its language to run");
    return true;
}

static void warn_of_retired_keys(Plan *plan, const GPtrArray *targets)
{
    const Setting *retired = NULL;
    for (size_t i = 0; !retired && i < targets->len; i++) {
        const Settings *settings = ((const Target *)targets->pdata[i])->settings;
        retired = settings_find(settings, KEY_work_tree);
        retired = retired ? retired : settings_find(settings, KEY_real_paths);
    }
    if (retired)
        warn(plan,
             "%s: the keys work-tree and real-paths are ignored, as a benchmark always sees "
             "its real paths; remove them",
             retired->origin);
}

Plan *plan_new(const GPtrArray *targets, PlanPurpose purpose, GError **error)
{
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->purpose = purpose;
    g_mutex_init(&plan->lock);
    plan->benchmarks = g_ptr_array_new_with_free_func(free_benchmark);
    plan->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    plan->warnings = g_ptr_array_new_with_free_func(g_free);
    warn_of_retired_keys(plan, targets);
    plan->php_setups = php_setups_new();
    plan->spools = g_array_new(FALSE, FALSE, sizeof(Descriptor));
    g_array_set_clear_func(plan->spools, close_spool);
    for (size_t i = 0; i < targets->len; i++)
        if (!add_target(plan, targets->pdata[i], error))
            return NULL;
    return check_interpreters(plan, targets, error) ? g_steal_pointer(&plan) : NULL;
}
