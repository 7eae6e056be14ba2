#include "analysis/results/loose_rows.h"

#define UNNAMED_ROW "#1"

bool loose_row_add(BatchPicker *picker, const Result *found, const char *path, GError **error)
{
    g_autofree char *file = g_path_get_basename(strcmp(path, "-") == 0 ? "standard input" : path);
    g_autofree char *profile =
        *found->profile ? g_canonicalize_filename(found->profile, NULL) : NULL;
    Result row = *found;
    if (g_str_has_prefix(row.benchmark, file) && !*row.command)
        row.benchmark =
            row.benchmark[strlen(file)] ? row.benchmark + strlen(file) + 1 : UNNAMED_ROW;
    row.profile = profile ? profile : "";
    return batch_picker_add(&row, picker, error);
}

void loose_rows_pair(Results *before, Results *after, const char *fallback_name)
{
    if (before->len != 1 || after->len != 1)
        return;
    Result *first = before->pdata[0];
    Result *second = after->pdata[0];
    if (strcmp(second->benchmark, UNNAMED_ROW) == 0)
        second->benchmark = fallback_name;
    first->benchmark = second->benchmark;
}
