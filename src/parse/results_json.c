#include "parse/results_json.h"

#include "base/secrets.h"
#include "base/timestamp.h"
#include "model/rows/counters.h"

#include <jansson.h>

enum { JSON_SIZE_LIMIT = 256 << 20 };

bool results_json_recognises(Slice start)
{
    return slice_starts_with(slice_trim(start), "{");
}

static char *pack_counters(json_t *object)
{
    g_autoptr(Counters) counters = counters_new();
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        const json_t *value = json_object_iter_value(member);
        if (!json_is_integer(value) ||
            !counters_add(counters, json_object_iter_key(member), json_integer_value(value)))
            return NULL;
    }
    return json_is_object(object) ? counters_pack(counters) : NULL;
}

static bool read_field(const ResultField *field, json_t *value, Result *row, GPtrArray *texts)
{
    const char *text = json_string_value(value);
    Cell cell = {.text = text};
    switch (field->type) {
    case FIELD_STATUS:
        return text && (row->status = status_find(text)) != STATUS_COUNT;
    case FIELD_TIME:
        return text && timestamp_parse(slice_of(text), &row->time_utc);
    case FIELD_NUMBER:
        cell.number = json_integer_value(value);
        result_set(row, field, cell);
        return json_is_integer(value) && cell.number >= 0;
    case FIELD_COUNTERS:
        cell.text = pack_counters(value);
        g_ptr_array_add(texts, (void *)cell.text);
        break;
    case FIELD_TEXT:
        break;
    }
    if (cell.text)
        result_set(row, field, cell);
    return cell.text != NULL;
}

static bool read_row(json_t *object, ResultSink *sink, void *context, GError **error)
{
    Result row = result_blank();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (const ResultField *field = result_fields; field < result_fields + RESULT_FIELD_COUNT;
         field++) {
        json_t *value = json_object_get(object, field->name);
        if (value && !json_is_null(value) && !read_field(field, value, &row, texts))
            return error_set(error, "%s is not as benchcli writes it", field->name);
    }
    if (!*row.benchmark)
        return error_set(error, "it names no benchmark");
    g_autofree Result *copy = result_copy(&row);
    g_autofree char *name = secrets_mask(copy->benchmark);
    g_autofree char *command = secrets_mask(copy->command);
    copy->benchmark = name;
    copy->command = command;
    return sink(copy, context, error);
}

bool results_json_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autoptr(GString) text = input_read_all(input, JSON_SIZE_LIMIT, error);
    if (!text)
        return false;
    json_error_t failure;
    json_auto_t *document = json_loadb(text->str, text->len, JSON_REJECT_DUPLICATES, &failure);
    if (!document)
        return error_set_at(error, input_name(input), (size_t)MAX(failure.line, 1),
                            "%s; is the JSON cut off?", failure.text);
    const json_t *rows = json_object_get(document, "results");
    if (!json_is_array(rows))
        return error_set(error,
                         "%s has no \"results\" array; give the JSON from benchcli run or "
                         "benchcli parse",
                         input_name(input));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (!read_row(json_array_get(rows, i), sink, context, error)) {
            g_prefix_error(error, "%s: row %zu: ", input_name(input), i + 1);
            return false;
        }
    }
    return true;
}
