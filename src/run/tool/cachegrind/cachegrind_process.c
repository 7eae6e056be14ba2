#include "run/tool/cachegrind/cachegrind_process.h"

#include "parse/callgrind.h"

#include <unistd.h>

ProcessCounts *process_counts_new(const char *path, ProfileDetail detail)
{
    g_autoptr(GError) error = NULL;
    ProcessCounts *snapshot = g_new0(ProcessCounts, 1);
    snapshot->summary = summary_empty();
    snapshot->profile = callgrind_load_one(path, detail, &error);
    unlink(path);
    if (snapshot->profile)
        snapshot->counts = profile_counts(snapshot->profile);
    else
        snapshot->error = g_strdup_printf(
            "valgrind's profile is not whole (%s); free some space there, or set TMPDIR",
            error->message);
    return snapshot;
}

void process_counts_free(ProcessCounts *snapshot)
{
    if (!snapshot)
        return;
    profile_free(snapshot->profile);
    g_free(snapshot->error);
    g_free(snapshot);
}

/* To keep from dividing by 0, valgrind's summary gives 1 for conditional branches if none ran. */
static bool agrees(MetricId id, const Counts *summary, const Counts *profile)
{
    int64_t phantoms = 0;
    if (id == METRIC_branch || id == METRIC_branch_conditional)
        phantoms = profile->branch_conditional == 0;
    return summary->values[id] == profile->values[id] + phantoms;
}

static void cross_check(ProcessCounts *snapshot)
{
    const Counts *summary = &snapshot->summary.counts;
    const Counts *profile = &snapshot->counts;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (metrics[id].kind == METRIC_KIND_COUNT && profile->values[id] != NO_NUMBER &&
            summary->values[id] == NO_NUMBER)
            return;
    for (MetricId id = 0; id < METRIC_COUNT && !snapshot->error; id++)
        if (metrics[id].kind == METRIC_KIND_COUNT && !agrees(id, summary, profile))
            snapshot->error = g_strdup_printf(
                "valgrind's summary gives %s as %s, but its profile gives %s", metrics[id].name,
                number_grouped(summary->values[id]).text,
                profile->values[id] == NO_NUMBER ? "none"
                                                 : number_grouped(profile->values[id]).text);
    snapshot->is_whole = !snapshot->error;
}

void process_counts_read(ProcessCounts *snapshot, LogLine line)
{
    g_autoptr(GError) error = NULL;
    if (snapshot->error || snapshot->is_whole)
        return;
    SummaryStep step = summary_add(&snapshot->summary, line, &error);
    if (step == SUMMARY_DAMAGED)
        snapshot->error = g_strdup_printf("in valgrind's log, %s", error->message);
    else if (step == SUMMARY_ROW_ADDED)
        cross_check(snapshot);
}
