#include "support.h"

#include "base/file.h"
#include "run/tool/cachegrind/cachegrind_log.h"

typedef struct {
    Tool tool;
    char *folder;
    RunData *data;
    PhaseTree *tree;
    PhaseTracker *tracker;
    void *reader;
} Log;

static Log *log_new(void)
{
    Log *log = g_new0(Log, 1);
    log->folder = scratch_folder_new(NULL);
    log->data = run_data_new();
    log->tree = phase_tree_new(false);
    log->tracker = phase_tracker_new(log->tree, log->data);
    log->reader =
        cachegrind_log_new(&(ToolRun){&log->tool, log->folder, NULL, log->tracker, log->data});
    return log;
}

static void log_free(Log *log)
{
    cachegrind_log_free(log->reader);
    phase_tracker_free(log->tracker);
    phase_tree_free(log->tree);
    run_data_free(log->data);
    scratch_folder_remove(log->folder);
    g_free(log->folder);
    g_free(log);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

static void feed(Log *log, const char *text)
{
    cachegrind_log_feed(log->reader, slice_of(text));
}

static void start(Log *log)
{
    feed(log,
         "==1== Cachegrind, a cache and branch-prediction profiler\n**1** benchcli: loaded \n");
}

static void end_process(Log *log, int pid, int in_profile, int in_summary)
{
    g_autofree char *path = g_strdup_printf("%s/%d", log->folder, pid);
    g_autofree char *profile = g_strdup_printf("events: Ir\nfn=f\n1 %d\n", in_profile);
    g_autofree char *summary = g_strdup_printf("==%d== I   refs:      %d\n", pid, in_summary);
    cr_assert(g_file_set_contents(path, profile, -1, NULL));
    feed(log, summary);
}

static const RunData *finish(Log *log)
{
    cachegrind_log_finish(log->reader, &(ProcessEnd){0});
    return log->data;
}

Test(cachegrind_log, a_child_adds_only_what_it_did_after_the_fork)
{
    g_autoptr(Log) log = log_new();
    start(log);
    end_process(log, 3, 100, 100);
    feed(log, "**2** benchcli: forked 3 1 1\n");
    end_process(log, 2, 130, 130);
    end_process(log, 1, 500, 500);
    cr_assert_null(finish(log)->error, "%s", log->data->error);
    cr_assert_eq(log->data->counts.instruction, 530);
    cr_assert_eq(log->data->processes, 2);
}

Test(cachegrind_log, an_exec_keeps_the_counts_before_it_unless_it_fails)
{
    g_autoptr(Log) log = log_new();
    start(log);
    end_process(log, 2, 40, 40);
    feed(log, "**1** benchcli: exec 2\n**1** benchcli: exec-failed\n");
    end_process(log, 3, 70, 70);
    feed(log, "**1** benchcli: exec 3\n");
    start(log);
    end_process(log, 1, 200, 200);
    cr_assert_null(finish(log)->error, "%s", log->data->error);
    cr_assert_eq(log->data->counts.instruction, 270);
}

Test(cachegrind_log, a_phase_holds_the_work_between_its_marks)
{
    g_autoptr(Log) log = log_new();
    start(log);
    end_process(log, 2, 10, 10);
    feed(log, "**1** benchcli: mark 2 1 begin/a\n");
    end_process(log, 3, 35, 35);
    feed(log, "**1** benchcli: mark 3 1 end/a\n");
    end_process(log, 1, 99, 99);
    Result whole = result_blank();
    whole.counts = finish(log)->counts;
    g_autoptr(Results) rows = results_new();
    phase_tree_add_rows(log->tree, &whole, rows);
    cr_assert_str_eq(row_at(rows, 0)->phase, "a");
    cr_assert_eq(row_at(rows, 0)->counts.instruction, 25);
}

Test(cachegrind_log, a_summary_that_disagrees_with_its_profile_fails_the_run)
{
    g_autoptr(Log) log = log_new();
    start(log);
    end_process(log, 1, 500, 501);
    cr_assert_not_null(strstr(finish(log)->error, "501"));
}

Test(cachegrind_log, a_process_is_never_its_own_checkpoint)
{
    g_autoptr(Log) log = log_new();
    start(log);
    end_process(log, 2, 10, 10);
    feed(log, "**2** benchcli: forked 2 1 1\n");
    cr_assert_not_null(strstr(finish(log)->error, "checkpoint"));
}
