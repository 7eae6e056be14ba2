#include "store/row_formats.h"

#include "parse/callgrind.h"
#include "parse/llvm_stats.h"
#include "parse/log.h"
#include "parse/profile_row.h"
#include "parse/results_json.h"
#include "parse/stat_lines.h"
#include "store/history/layout.h"
#include "store/history/reader.h"

enum { KIND_HISTORY, KIND_LOG };

static const InputKind kinds[] = {
    [KIND_HISTORY] = {history_form_recognises, history_read, true},
    [KIND_LOG] = {log_recognises, log_read, false},
    {callgrind_recognises, profile_row_read, false},
    {llvm_json_recognises, llvm_json_read, false},
    {results_json_recognises, results_json_read, true},
    {llvm_text_recognises, llvm_text_read, false},
    {stat_lines_recognise, stat_lines_read, false},
};

const InputKind *input_kind(const Input *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].recognises(input_peek(input)))
            return &kinds[i];
    /* A summary may stand anywhere in a long log. The name only chooses the better message. */
    g_autofree char *name = g_ascii_strdown(input_name(input), -1);
    bool is_sheet = g_str_has_suffix(name, ".csv") || g_str_has_suffix(name, ".tsv") ||
                    g_str_has_suffix(name, ".xlsx") || g_str_has_suffix(name, ".ods");
    return &kinds[is_sheet ? KIND_HISTORY : KIND_LOG];
}

bool input_read_history(const char *path, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    const InputKind *kind = input_kind(input);
    return (kind->has_batches ? kind->read : history_read)(input, sink, context, error);
}

bool input_holds_results(const Input *input)
{
    const InputKind *kind = input_kind(input);
    return kind->has_batches && kind->recognises(input_peek(input));
}
