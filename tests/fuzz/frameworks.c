/* The lists of benchmarks that frameworks print, the files by which they are recognised, and
 * phpbench.json. */
#include "fuzz.h"

#include "base/file.h"
#include "run/framework/framework.h"
#include "run/framework/phpbench_config.h"

#include <sys/wait.h>

static Slice listing;

/* These two stand in for each program that is asked, as a process for each would be slow. */
gboolean g_spawn_async_with_fds(const char *folder G_GNUC_UNUSED, char **words,
                                char **environment G_GNUC_UNUSED, GSpawnFlags flags G_GNUC_UNUSED,
                                GSpawnChildSetupFunc set_up G_GNUC_UNUSED,
                                void *context G_GNUC_UNUSED, GPid *child G_GNUC_UNUSED,
                                int input G_GNUC_UNUSED, int output, int complaint G_GNUC_UNUSED,
                                GError **error G_GNUC_UNUSED)
{
    /* Google Benchmark is asked a second time, for no benchmark. */
    return g_strv_contains((const char *const *)words, "--benchmark_filter=^$") ||
           descriptor_write_all(output, listing);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
pid_t waitpid(pid_t child, int *status, int options G_GNUC_UNUSED)
{
    *status = slice_starts_with(listing, "FAIL");
    return child;
}

static void list(const Framework *framework, const char *path)
{
    char *nothing[] = {NULL};
    FrameworkQuery query = {
        .file = path, .interpreter = nothing, .arguments = nothing, .environment = nothing};
    g_autoptr(GPtrArray) cases = framework_cases_new();
    g_autoptr(GError) error = NULL;
    for (const char *const *name = NAMES(path, "test_a.py", "ATest.php", "a.js"); *name; name++)
        framework->recognises(*name, listing, nothing);
    bool is_good = framework->list(&query, cases, &error);
    fuzz_check(is_good, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    listing = (Slice){(const char *)data, size};
    g_autofree char *folder = scratch_folder_new(NULL);
    g_autofree char *path = g_build_filename(folder, "ListBench.php", NULL);
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    /* With a slash, settings could name any file of the machine. */
    g_autofree char *settings = g_build_filename(folder, "phpbench.json", NULL);
    if (size > 0 && data[0] == '{' && !memchr(data, '/', size) && !memchr(data, '\\', size))
        g_file_set_contents_full(settings, (const char *)data, (gssize)size,
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_auto(FrameworkNeeds) needs = {0};
    framework_phpbench.read_needs(path, &needs, NULL);
    phpbench_searches(path);
    const Framework *const all[] = {
        &framework_go,     &framework_google_benchmark, &framework_phpbench,
        &framework_pytest, &framework_phpunit,          &framework_criterion,
        &framework_catch2, &framework_tinybench,        &framework_vitest};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        list(all[i], path);
    scratch_folder_remove(folder);
    return 0;
}
