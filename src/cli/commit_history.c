#include "cli/commit_history.h"

#include "cli/commit_columns.h"

static RowOutput *open_history(const Settings *settings, GError **error)
{
    g_autoptr(Settings) only_file = settings_new();
    settings_add(only_file, KEY_output, settings_text(settings, KEY_output, ""), "--output");
    return row_output_open(only_file, error);
}

MeasuredCommits *commit_history_read(const Gate *gate, GError **error)
{
    const Settings *settings = gate->settings;
    if (strcmp(settings_text(settings, KEY_output, "-"), "-") == 0) {
        error_set(error, "the rows of past commits need a history to append to; give -o FILE");
        return NULL;
    }
    g_autoptr(MeasuredCommits) measured =
        measured_commits_new(settings_text(settings, KEY_label, NULL));
    g_autoptr(RowOutput) output = open_history(settings, error);
    return output && gate_read_history(gate, row_output_file(output), measured_commits_add,
                                       measured, error)
               ? g_steal_pointer(&measured)
               : NULL;
}

bool commit_history_append(const Settings *settings, MeasuredCommits *measured, const char *tree,
                           const Commit *commit, const Results *rows, Results *saved,
                           GError **error)
{
    g_autoptr(RowOutput) output = open_history(settings, error);
    g_autofree char *position =
        output
            ? measured_commits_place(measured, tree, commit, row_output_time(output), true, error)
            : NULL;
    if (!position)
        return false;
    commit_columns_set(output, commit, position);
    if (!row_output_add(output, rows, error))
        return false;
    const Results *written = row_output_rows(output);
    for (size_t i = 0; i < written->len; i++) {
        measured_commits_add(written->pdata[i], measured, NULL);
        if (saved)
            g_ptr_array_add(saved, result_copy(written->pdata[i]));
    }
    return true;
}
