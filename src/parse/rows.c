#include "parse/rows.h"

#include "parse/callgrind.h"
#include "parse/log.h"

static bool has_any_count(const Counts *counts)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (counts->values[id] != NO_NUMBER)
            return true;
    return false;
}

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
    if (!has_any_count(&row.counts))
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

RowReader *row_reader_for(const Input *input)
{
    static const struct {
        bool (*recognises)(Slice start);
        RowReader *read;
    } kinds[] = {
        {callgrind_recognises, profile_row_read},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].recognises(input_peek(input)))
            return kinds[i].read;
    /* A summary may stand anywhere in a long log, so nothing at the start rules one out. */
    return log_read;
}
