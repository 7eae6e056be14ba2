#include "store/row_formats.h"

#include "parse/callgrind.h"
#include "parse/counter_lines.h"
#include "parse/llvm_stats.h"
#include "parse/log.h"
#include "parse/profile_row.h"
#include "parse/results_json.h"
#include "parse/stat_lines.h"
#include "store/history/layout.h"
#include "store/history/reader.h"

enum { FORMAT_HISTORY, FORMAT_LOG };

static const RowFormat formats[] = {
    [FORMAT_HISTORY] = {history_layout_recognises, history_read, ROWS_OF_BENCHCLI},
    [FORMAT_LOG] = {log_recognises, log_read, ROWS_OF_VALGRIND},
    {callgrind_recognises, profile_row_read, ROWS_OF_VALGRIND},
    {llvm_json_recognises, llvm_json_read, ROWS_OF_STATISTICS},
    {results_json_recognises, results_json_read, ROWS_OF_BENCHCLI},
    {llvm_text_recognises, llvm_text_read, ROWS_OF_STATISTICS},
    {stat_lines_recognise, stat_lines_read, ROWS_OF_STATISTICS},
};

const RowFormat *row_format_find(const Input *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognises(input_peek(input)))
            return &formats[i];
    /* A summary may stand anywhere in a long log. The name only chooses the better message. */
    g_autofree char *name = g_ascii_strdown(input_name(input), -1);
    bool is_sheet = g_str_has_suffix(name, ".csv") || g_str_has_suffix(name, ".tsv") ||
                    g_str_has_suffix(name, ".xlsx") || g_str_has_suffix(name, ".ods");
    return &formats[is_sheet ? FORMAT_HISTORY : FORMAT_LOG];
}

RowReader *row_format_find_statistics(const Input *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].origin == ROWS_OF_STATISTICS && formats[i].recognises(input_peek(input)))
            return formats[i].read;
    return counter_lines_read;
}

bool input_read_history(const char *path, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    const RowFormat *format = row_format_find(input);
    return (format->origin == ROWS_OF_BENCHCLI ? format->read : history_read)(input, sink, context,
                                                                              error);
}
