/* The lists of benchmarks that frameworks print, and the files by which they are recognised. */
#include "fuzz.h"

#include "base/file.h"
#include "run/framework/framework.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = scratch_folder_new(NULL);
    g_autofree char *path = g_build_filename(folder, "ListBench.php", NULL);
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    char *nothing[] = {NULL};
    framework_find(path, nothing);
    /* Google Benchmark is asked a second time, for no benchmark. */
    const char *const *print = NAMES(
        "/bin/sh", "-c", "[ \"$2\" = '--benchmark_filter=^$' ] || exec /bin/cat \"$0\"", path);
    const Framework *const all[] = {&framework_go, &framework_google_benchmark,
                                    &framework_phpbench};
    g_autoptr(GPtrArray) cases = framework_cases_new();
    g_autoptr(GError) error = NULL;
    bool is_good = all[size % G_N_ELEMENTS(all)]->list(
        &(FrameworkQuery){path, (char *const *)print, nothing, nothing, NULL, 0}, cases, &error);
    fuzz_check(is_good, error);
    scratch_folder_remove(folder);
    return 0;
}
