#include "run/phase_log.h"

#include "base/output.h"

#include <inttypes.h>

#define OWN_COLUMNS "run,sequence"

struct PhaseLog {
    Output *output;
    const Benchmark *benchmark; /* of the last run */
    int64_t run;
};

static bool is_logged(const ResultField *field)
{
    return field->offset <= offsetof(Result, counters) && field->type != FIELD_STATUS;
}

static bool is_phase_log(Slice start)
{
    return slice_starts_with(start, OWN_COLUMNS);
}

PhaseLog *phase_log_open(const char *path, GError **error)
{
    if (!output_may_replace(path, is_phase_log, "a phase log", error))
        return NULL;
    Output *output = output_open(path, error);
    if (!output)
        return NULL;
    fputs(OWN_COLUMNS, output_stream(output));
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (is_logged(&result_fields[i]))
            fprintf(output_stream(output), ",%s", result_fields[i].name);
    fputc('\n', output_stream(output));
    PhaseLog *log = g_new(PhaseLog, 1);
    *log = (PhaseLog){.output = output};
    return log;
}

void phase_log_free(PhaseLog *log)
{
    if (!log)
        return;
    output_free(log->output);
    g_free(log);
}

void phase_log_add(PhaseLog *log, const Measurement *measurement, int64_t time)
{
    log->run = measurement->benchmark == log->benchmark ? log->run + 1 : 1;
    log->benchmark = measurement->benchmark;
    const GPtrArray *calls = measurement->phases->calls;
    g_autoptr(GString) line = g_string_new("");
    for (size_t i = 0; measurement_is_ok(measurement) && i < calls->len; i++) {
        const PhaseCall *call = calls->pdata[i];
        /* Of the warm requests, only the median is kept. */
        if (!*call->phase->path)
            continue;
        g_autofree Result *row =
            tally_row(&call->tally, call->phase->path, measurement->rows->pdata[0]);
        row->time_utc = time;
        g_string_printf(line, "%" PRId64 ",%zu", log->run, i + 1);
        for (const ResultField *field = result_fields; field < result_fields + RESULT_FIELD_COUNT;
             field++)
            if (is_logged(field))
                cell_append_csv(g_string_append_c(line, ','), result_field_column_type(field),
                                result_get(row, field));
        fprintf(output_stream(log->output), "%s\n", line->str);
    }
}

bool phase_log_commit(PhaseLog *log, GError **error)
{
    return output_commit(log->output, error);
}
