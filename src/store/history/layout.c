#include "store/history/layout.h"

#include <csv.h>

enum { TITLE_LINE_LIMIT = 200 };

void history_form_init(HistoryForm *form)
{
    *form = (HistoryForm){.separator = ',', .line_end = "\n", .column_count = RESULT_FIELD_COUNT};
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        form->fields[i] = &result_fields[i];
}

bool history_form_has(const HistoryForm *form, const char *column)
{
    for (size_t i = 0; i < form->column_count; i++)
        if (form->fields[i] && strcmp(form->fields[i]->name, column) == 0)
            return true;
    return false;
}

bool history_form_is_usable(const HistoryForm *form)
{
    bool has_numbers = history_form_has(form, "counters");
    for (size_t i = 0; i < form->column_count; i++)
        has_numbers |= form->fields[i] && result_field_is_metric(form->fields[i]);
    return has_numbers && history_form_has(form, "benchmark");
}

static void add_column(void *name, size_t length, void *data)
{
    HistoryForm *form = data;
    if (form->column_count < HISTORY_COLUMN_LIMIT)
        form->fields[form->column_count++] = name ? result_field_find((Slice){name, length}) : NULL;
}

static bool is_header(Slice line, HistoryForm *form)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)form->separator);
    form->column_count = 0;
    csv_parse(&parser, line.start, line.length, add_column, NULL, form);
    csv_fini(&parser, add_column, NULL, form);
    csv_free(&parser);
    return history_form_is_usable(form);
}

static Slice take_line(Slice *text, const char **line_end)
{
    Slice line = {text->start, 0};
    while (line.length < text->length && line.start[line.length] != '\r' &&
           line.start[line.length] != '\n')
        line.length++;
    *text = slice_skip(*text, line.length);
    *line_end = "\n";
    if (slice_take_prefix(text, "\r"))
        *line_end = slice_take_prefix(text, "\n") ? "\r\n" : "\r";
    else
        slice_take_prefix(text, "\n");
    return line;
}

static bool find_header(Slice start, HistoryForm *form)
{
    Slice rest = start;
    slice_take_prefix(&rest, "\xEF\xBB\xBF");
    for (form->header_line = 1; rest.length > 0 && form->header_line <= TITLE_LINE_LIMIT;
         form->header_line++) {
        Slice line = take_line(&rest, &form->line_end);
        form->body_offset = start.length - rest.length;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            form->separator = *separator;
            if (memchr(line.start, *separator, line.length) && is_header(line, form))
                return true;
        }
    }
    return false;
}

bool history_form_recognises(Slice start)
{
    HistoryForm form;
    return find_header(start, &form);
}

bool history_form_read(Slice start, const char *path, HistoryForm *form, GError **error)
{
    Slice rest = start;
    Slice first_line = slice_take_until(&rest, '\n');
    bool is_found = find_header(start, form);
    if (!is_found && slice_starts_with(start, "PK\003\004"))
        return error_set(error,
                         "%s is a workbook; use the CSV history, or save its rows as \"CSV UTF-8\"",
                         path);
    if (!is_found && !g_utf8_validate_len(first_line.start, first_line.length, NULL))
        return error_set_at(error, path, 1,
                            "the text is not UTF-8; save the file as \"CSV UTF-8\"");
    if (!is_found)
        return error_set(error,
                         "%s is not a benchcli history: it has no UTF-8 header line with "
                         "the column benchmark and a count such as instruction",
                         path);
    if (form->column_count == HISTORY_COLUMN_LIMIT)
        return error_set_at(error, path, form->header_line, "too many columns; the limit is %d",
                            HISTORY_COLUMN_LIMIT - 1);
    for (size_t i = 0; i < form->column_count; i++)
        for (size_t earlier = 0; form->fields[i] && earlier < i; earlier++)
            if (form->fields[earlier] == form->fields[i])
                return error_set_at(error, path, form->header_line,
                                    "two columns are named %s; rename or remove one",
                                    form->fields[i]->name);
    return true;
}

static void end_field(const HistoryForm *form, size_t column, GString *text)
{
    if (column + 1 < form->column_count)
        g_string_append_c(text, form->separator);
    else
        g_string_append(text, form->line_end);
}

void history_form_append_header(const HistoryForm *form, GString *text)
{
    for (size_t i = 0; i < form->column_count; i++) {
        g_string_append(text, form->fields[i]->name);
        end_field(form, i, text);
    }
}

void history_form_append_row(const HistoryForm *form, const Result *result, GString *text)
{
    for (size_t i = 0; i < form->column_count; i++) {
        const ResultField *field = form->fields[i];
        if (field)
            cell_append_csv(text, result_field_column_type(field), result_get(result, field));
        end_field(form, i, text);
    }
}
