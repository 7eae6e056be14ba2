/* An older history that gains new columns. It must have the same rows as before. */
#include "fuzz.h"

#include "store/history/reader.h"
#include "store/history/widen.h"

/* NULL if it is refused. */
static char *read_as_json(Slice history)
{
    g_autoptr(Input) input = input_from_bytes("input", history);
    g_autoptr(Results) rows = results_new();
    g_autoptr(GError) error = NULL;
    if (!history_read(input, results_collect, rows, &error))
        return NULL;
    g_autoptr(Report) report = report_new();
    g_ptr_array_add(report->data, results_table(rows));
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    render_json(stream, report, (RenderStyle){false, 80});
    fclose(stream);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static HistoryLayout narrow, wide;
    Slice old = {(const char *)data, size};
    if (!history_layout_recognises(old) || !history_layout_read(old, "input", &narrow, NULL) ||
        !history_layout_has(&narrow, "time_utc") || !history_layout_has(&narrow, "status"))
        return 0;
    wide = narrow;
    for (const ResultField *field = result_field_find(slice_of("command")) + 1;
         field < result_fields + RESULT_FIELD_COUNT; field++)
        history_layout_add_column(&wide, field->name);
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    g_autoptr(GError) error = NULL;
    bool is_good = history_widen(old, "input", &narrow, &wide, stream, &error);
    fclose(stream);
    fuzz_check(is_good, error);
    if (!is_good)
        return 0;
    g_autofree char *before = read_as_json(old);
    g_autofree char *after = read_as_json((Slice){text, length});
    /* The writer has set aside a torn last row by then. */
    if (before || data[size - 1] == '\n')
        g_assert_cmpstr(before, ==, after);
    return 0;
}
