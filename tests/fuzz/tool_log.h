/* Reads a log as a run under a tool does, and renders all that comes of it. */
#pragma once

#include "fuzz.h"

#include "analysis/results/run_summary.h"
#include "base/file.h"
#include "run/tool/tool.h"
#include "store/profile_writer.h"

typedef void LogFeeder(Slice log, const ToolDriver *driver, void *reader, const char *folder);

/* True if a profile came of it that has misses by data. */
static inline bool fuzz_log(Slice log, const ToolDriver *driver, LogFeeder *feed)
{
    g_autoptr(RunData) data = run_data_new();
    g_autoptr(PhaseTree) tree = phase_tree_new(true);
    g_autoptr(PhaseTracker) tracker = phase_tracker_new(tree, data);
    Tool tool = {.valgrind = &(Valgrind){0},
                 .wants_profile = true,
                 .wants_phases = true,
                 .wants_data = log.length % 2,
                 .functions = (char **)NAMES("f*"),
                 .requests = (int64_t)log.length % 3};
    g_autofree char *folder = scratch_folder_new(NULL);
    void *reader = driver->reader_new(&(ToolRun){&tool, folder, NULL, tracker, data, NULL, tree});
    feed(log, driver, reader, folder);
    driver->reader_finish(reader, &(ProcessEnd){0});
    driver->reader_free(reader);
    scratch_folder_remove(folder);
    if (data->profile)
        profile_save(data->profile, "/dev/null", NULL);
    Result whole = result_blank();
    whole.counts = data->counts;
    g_autoptr(Results) rows = results_new();
    results_collect(&whole, rows, NULL);
    phase_tree_add_rows(tree, &whole, rows);
    g_autoptr(Report) report = report_new();
    run_summary_report(rows, report);
    fuzz_render(report);
    return data->profile && data->profile->data;
}
