#include "parse/profile_row.h"

#include "parse/callgrind.h"

bool profile_row_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(Profile) profile = profile_new(PROFILE_FUNCTIONS);
    if (!callgrind_read(input, profile, error))
        return false;
    g_autofree char *file = g_path_get_basename(input_name(input));
    g_autofree char *caches = caches_describe(profile->caches);
    g_autofree char *events = events_join(&profile->events);
    Result row = result_blank();
    row.counts = profile_counts(profile);
    if (!counts_any_measured(&row.counts))
        return error_set(error,
                         "%s counts %s, and none of valgrind's events; read it with "
                         "benchcli top, or benchcli diff",
                         input_name(input), events);
    row.benchmark = *profile->command ? profile->command : file;
    row.tool = profile->tool;
    row.caches = caches;
    row.command = profile->command;
    row.profile = g_file_test(input_name(input), G_FILE_TEST_IS_REGULAR) ? input_name(input) : "";
    return sink(&row, context, error);
}
