/*
 * All that a running benchmark can send: marks, and the messages of the engine and the probe.
 */
#include "fuzz.h"

#include "analysis/results/run_summary.h"
#include "base/file.h"
#include "parse/summary.h"
#include "run/tool/tool.h"

#include <inttypes.h>

/* Valgrind writes a profile before each summary. This stands in for it, with the summary's count.
 */
static void write_profile_for(Slice text, const char *folder)
{
    LogLine line = log_line_split(text);
    int64_t count = 0;
    if (!slice_take_prefix(&line.text, "I   refs:") ||
        !number_parse_grouped(slice_trim(line.text), &count))
        return;
    g_autofree char *path = g_strdup_printf("%s/%" PRId64, folder, line.pid);
    g_autofree char *profile = g_strdup_printf("events: Ir\nfn=f\n1 %" PRId64 "\n", count);
    g_file_set_contents_full(path, profile, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void feed_lines(Slice log, const ToolDriver *driver, void *reader, const char *folder)
{
    while (log.length > 0) {
        const char *start = log.start;
        Slice line = slice_take_until(&log, '\n');
        write_profile_for(line, folder);
        driver->reader_feed(reader, slice_between(start, log.start));
    }
}

static void feed(Slice log, const ToolDriver *driver)
{
    g_autoptr(RunData) data = run_data_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(true);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, data);
    Tool tool = {.valgrind = &(Valgrind){0},
                 .wants_profile = true,
                 .wants_phases = true,
                 .functions = (char *[]){"f*", NULL},
                 .requests = (int64_t)log.length % 3};
    g_autofree char *folder = scratch_folder_new(NULL);
    void *reader = driver->reader_new(&(ToolRun){&tool, folder, NULL, tracker, data, NULL,
                                                 &(Interrupt){.is_requested = true}, tree});
    feed_lines(log, driver, reader, folder);
    driver->reader_finish(reader, &(ProcessEnd){0});
    driver->reader_free(reader);
    scratch_folder_remove(folder);
    Result whole = result_blank();
    whole.counts = data->counts;
    g_autoptr(Results) rows = results_new();
    results_collect(&whole, rows, NULL);
    phase_tree_add_rows(tree, &whole, rows);
    g_autoptr(Report) report = report_new();
    run_summary_report(rows, report);
    fuzz_render(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    feed((Slice){(const char *)data, size}, &driver_native);
    feed((Slice){(const char *)data, size}, &driver_cachegrind);
    feed((Slice){(const char *)data, size}, &driver_engine);
    return 0;
}
