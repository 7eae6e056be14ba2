/* The lists of benchmarks that frameworks print, the files by which they are recognised, and
 * phpbench.json. */
#include "fuzz.h"

#include "base/file.h"
#include "run/framework/framework.h"
#include "run/framework/phpbench_config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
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
    char *nothing[] = {NULL};
    framework_find(path, nothing);
    /* Google Benchmark is asked a second time, for no benchmark. */
    const char *const *print = NAMES(
        "/bin/sh", "-c", "[ \"$2\" = '--benchmark_filter=^$' ] || exec /bin/cat \"$0\"", path);
    const Framework *const all[] = {
        &framework_go,      &framework_google_benchmark, &framework_phpbench, &framework_pytest,
        &framework_phpunit, &framework_criterion,        &framework_catch2};
    g_autoptr(GPtrArray) cases = framework_cases_new();
    g_autoptr(GError) error = NULL;
    FrameworkQuery query = {.file = path,
                            .interpreter = (char *const *)print,
                            .arguments = nothing,
                            .environment = nothing};
    bool is_good = true;
    for (size_t i = 0; is_good && i < G_N_ELEMENTS(all); i++)
        is_good = all[i]->list(&query, cases, &error);
    fuzz_check(is_good, error);
    scratch_folder_remove(folder);
    return 0;
}
