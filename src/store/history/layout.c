#include "store/history/layout.h"

#include "base/csv_field.h"

#include <csv.h>

enum { TITLE_LINE_LIMIT = 200 };

void history_layout_init(HistoryLayout *layout)
{
    *layout =
        (HistoryLayout){.separator = ',', .line_end = "\n", .column_count = RESULT_FIELD_COUNT};
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        layout->fields[i] = &result_fields[i];
}

size_t history_layout_find(const HistoryLayout *layout, const char *name)
{
    const ResultField *field = result_field_find(slice_of(name));
    for (size_t i = 0; i < layout->column_count; i++)
        if (layout->fields[i] == field &&
            (field || g_ascii_strcasecmp(history_layout_extra_name(layout, i), name) == 0))
            return i;
    return layout->column_count;
}

bool history_layout_has(const HistoryLayout *layout, const char *name)
{
    return history_layout_find(layout, name) < layout->column_count;
}

bool history_layout_may_be_left_out(const HistoryLayout *layout, size_t column)
{
    return !layout->fields[column] || layout->fields[column]->type == FIELD_TEXT;
}

bool history_layout_is_usable(const HistoryLayout *layout)
{
    bool has_numbers = history_layout_has(layout, "counters");
    for (size_t i = 0; i < layout->column_count; i++)
        has_numbers |= layout->fields[i] && result_field_is_metric(layout->fields[i]);
    return has_numbers && history_layout_has(layout, "benchmark");
}

const char *history_layout_find_repeated(const HistoryLayout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++)
        for (size_t earlier = 0; layout->fields[i] && earlier < i; earlier++)
            if (layout->fields[earlier] == layout->fields[i])
                return layout->fields[i]->name;
    return NULL;
}

static size_t name_start(const HistoryLayout *layout, size_t column)
{
    return column > 0 ? layout->name_ends[column - 1] : 0;
}

const char *history_layout_extra_name(const HistoryLayout *layout, size_t column)
{
    return layout->extra_names + name_start(layout, column);
}

const char *history_layout_column_name(const HistoryLayout *layout, size_t column)
{
    const ResultField *field = layout->fields[column];
    return field ? field->name : history_layout_extra_name(layout, column);
}

void history_layout_name_column(HistoryLayout *layout, size_t column, Slice name)
{
    g_autofree char *trimmed = slice_copy(slice_trim(name));
    layout->fields[column] = result_field_find(name);
    const char *extra = layout->fields[column] ? "" : csv_field_unguard(trimmed);
    size_t start = name_start(layout, column);
    /* Each later column needs room for at least an empty name. */
    size_t room = HISTORY_HEADER_LIMIT - start - (HISTORY_COLUMN_LIMIT - 1 - column);
    g_strlcpy(layout->extra_names + start, extra, room);
    layout->name_ends[column] = (uint32_t)(start + strlen(layout->extra_names + start) + 1);
}

bool history_layout_add_column(HistoryLayout *layout, const char *name)
{
    if (history_layout_has(layout, name) || layout->column_count + 1 >= HISTORY_COLUMN_LIMIT)
        return false;
    history_layout_name_column(layout, layout->column_count++, slice_of(name));
    return true;
}

static void add_column(void *name, size_t length, void *data)
{
    HistoryLayout *layout = data;
    if (layout->column_count < HISTORY_COLUMN_LIMIT)
        history_layout_name_column(layout, layout->column_count++,
                                   name ? (Slice){name, length} : slice_of(""));
}

static bool is_header(Slice line, HistoryLayout *layout)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)layout->separator);
    layout->column_count = 0;
    csv_parse(&parser, line.start, line.length, add_column, NULL, layout);
    csv_fini(&parser, add_column, NULL, layout);
    csv_free(&parser);
    return history_layout_is_usable(layout);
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

static bool find_header(Slice start, HistoryLayout *layout)
{
    Slice rest = start;
    slice_take_prefix(&rest, "\xEF\xBB\xBF");
    for (layout->header_line = 1; rest.length > 0 && layout->header_line <= TITLE_LINE_LIMIT;
         layout->header_line++) {
        layout->header_offset = start.length - rest.length;
        Slice line = take_line(&rest, &layout->line_end);
        layout->body_offset = start.length - rest.length;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            layout->separator = *separator;
            if (memchr(line.start, *separator, line.length) && is_header(line, layout))
                return true;
        }
    }
    return false;
}

bool history_layout_recognises(Slice start)
{
    HistoryLayout layout;
    return find_header(start, &layout);
}

bool history_layout_read(Slice start, const char *path, HistoryLayout *layout, GError **error)
{
    Slice rest = start;
    Slice first_line = slice_take_until(&rest, '\n');
    bool is_found = find_header(start, layout);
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
    if (layout->column_count == HISTORY_COLUMN_LIMIT)
        return error_set_at(error, path, layout->header_line, "too many columns; the limit is %d",
                            HISTORY_COLUMN_LIMIT - 1);
    const char *repeated = history_layout_find_repeated(layout);
    return !repeated ||
           error_set_at(error, path, layout->header_line, HISTORY_REPEATED_COLUMN, repeated);
}

void history_layout_end_field(const HistoryLayout *layout, size_t column, GString *text)
{
    if (column + 1 < layout->column_count)
        g_string_append_c(text, layout->separator);
    else
        g_string_append(text, layout->line_end);
}

void history_layout_append_header(const HistoryLayout *layout, GString *text)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        g_string_append(text, layout->fields[i]->name);
        history_layout_end_field(layout, i, text);
    }
}
