#include "cli/commit_columns.h"

#include "model/rows/revision.h"
#include "run/git/measured_commits.h"
#include "store/row_formats.h"

void commit_columns_set(RowOutput *output, const Commit *commit, const char *position)
{
    Result columns = result_blank();
    columns.revision = commit->revision;
    columns.subject = commit->subject;
    columns.author = commit->author;
    columns.position = position;
    row_output_set_commit(output, &columns);
}

/* A history is read only for a commit that others descend from, which a branch's newest is not. */
static char *find_position(const RowOutput *output, const char *tree, const Commit *commit)
{
    const char *history = row_output_file(output);
    g_auto(GStrv) descendants = g_file_test(history, G_FILE_TEST_IS_REGULAR)
                                    ? commit_list_descendants(tree, commit, NULL)
                                    : NULL;
    if (!descendants || !*descendants)
        return NULL;
    g_autoptr(MeasuredCommits) measured = measured_commits_new(NULL);
    g_autoptr(GError) unreadable = NULL;
    input_read_history(history, measured_commits_add, measured, &unreadable);
    return measured_commits_place(measured, tree, commit, row_output_time(output), false, NULL);
}

void commit_columns_describe_head(RowOutput *output, const Benchmark *benchmark)
{
    const char *revision = benchmark->blank_row->revision;
    if (!benchmark->project || !row_output_is_saved(output) || !revision_is_commit(revision) ||
        g_str_has_suffix(revision, "-dirty"))
        return;
    g_autoptr(Commit) commit = commit_find(benchmark->project, revision, NULL);
    g_autofree char *position = commit ? find_position(output, benchmark->project, commit) : NULL;
    if (commit)
        commit_columns_set(output, commit, position ? position : "");
}
