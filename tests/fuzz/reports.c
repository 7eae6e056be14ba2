/* The file that a report is to replace. */
#include "fuzz.h"

#include "base/file.h"
#include "cli/commands/report_job.h"
#include "render/xlsx_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = scratch_folder_new(NULL);
    g_autofree char *path = g_build_filename(folder, "report", NULL);
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    xlsx_is_whole(path);
    g_autoptr(Settings) settings = settings_new();
    g_autoptr(Gate) gate = gate_new(settings, NULL);
    g_hash_table_insert(gate->former_names, g_strdup("c"), g_strdup("a,"));
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(titles, (void *)"a,b");
    ReportJob job = {.history = folder, .name = path, .gate = gate, .titles = titles};
    g_autoptr(GError) error = NULL;
    bool is_good =
        report_may_replace(&job, &error) &&
        report_may_replace_table(&job, (Slice){(const char *)data, size - size / 4}, &error);
    fuzz_check(is_good, error);
    scratch_folder_remove(folder);
    return 0;
}
