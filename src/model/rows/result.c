#include "model/rows/result.h"

#include "base/text.h"
#include "model/rows/counters.h"

const char *const status_names[STATUS_COUNT] = {"ok",      "failed",     "signal",
                                                "timeout", "incomplete", "unbuilt"};

#define FIELD(name, type) {#name, type, offsetof(Result, name)},
#define METRIC_FIELD(name) {#name, FIELD_NUMBER, offsetof(Result, counts.name)},
#define COUNT(name, ...) METRIC_FIELD(name)
#define DERIVED COUNT
#define OBSERVED COUNT
#define ENGINE(...)
#define LATE_OBSERVED ENGINE

/* clang-format off */
const ResultField result_fields[] = {
    FIELD(time_utc, FIELD_TIME)
    FIELD(benchmark, FIELD_TEXT)
    FIELD(phase, FIELD_TEXT)
    FIELD(status, FIELD_STATUS)
#include "model/metrics.def"
    FIELD(counters, FIELD_COUNTERS)
    FIELD(exit_code, FIELD_NUMBER)
    FIELD(processes, FIELD_NUMBER)
    FIELD(output_hash, FIELD_TEXT)
    FIELD(revision, FIELD_TEXT)
    FIELD(label, FIELD_TEXT)
    FIELD(tool, FIELD_TEXT)
    FIELD(caches, FIELD_TEXT)
    FIELD(runtime, FIELD_TEXT)
    FIELD(libc, FIELD_TEXT)
    FIELD(host, FIELD_TEXT)
    FIELD(profile, FIELD_TEXT)
    FIELD(command, FIELD_TEXT)
    FIELD(threads, FIELD_NUMBER)
    FIELD(thread_sleeps, FIELD_NUMBER)
    FIELD(script, FIELD_COUNTERS)
    FIELD(setup, FIELD_TEXT)
    FIELD(subject, FIELD_TEXT)
    FIELD(author, FIELD_TEXT)
    FIELD(position, FIELD_TEXT)
#undef COUNT
#undef ENGINE
#define COUNT(...)
#define ENGINE(name, ...) METRIC_FIELD(name)
#include "model/metrics.def"
};
/* clang-format on */

static bool is_text(const ResultField *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_COUNTERS;
}

const ResultField *result_field_find(Slice name)
{
    g_autofree char *spelled = g_strdelimit(slice_copy(slice_trim(name)), " -", '_');
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (g_ascii_strcasecmp(result_fields[i].name, spelled) == 0)
            return &result_fields[i];
    return NULL;
}

bool result_field_is_metric(const ResultField *field)
{
    return field->offset >= offsetof(Result, counts) &&
           field->offset < offsetof(Result, counts) + sizeof(Counts);
}

ColumnType result_field_column_type(const ResultField *field)
{
    static const ColumnType types[] = {
        [FIELD_TEXT] = COLUMN_TEXT,   [FIELD_COUNTERS] = COLUMN_COUNTERS,
        [FIELD_TIME] = COLUMN_TIME,   [FIELD_NUMBER] = COLUMN_NUMBER,
        [FIELD_STATUS] = COLUMN_TEXT,
    };
    return types[field->type];
}

Cell result_get(const Result *result, const ResultField *field)
{
    const void *address = (const char *)result + field->offset;
    if (field->type == FIELD_STATUS)
        return (Cell){.text = status_names[result->status]};
    if (is_text(field))
        return (Cell){.text = *(const char *const *)address};
    return (Cell){.number = *(const int64_t *)address};
}

void result_set(Result *result, const ResultField *field, Cell cell)
{
    void *address = (char *)result + field->offset;
    if (is_text(field))
        *(const char **)address = cell.text;
    else
        *(int64_t *)address = cell.number;
}

Status status_find(const char *name)
{
    Status status = 0;
    while (status < STATUS_COUNT && g_ascii_strcasecmp(status_names[status], name) != 0)
        status++;
    return status;
}

bool result_omits_zero_counters(const Result *result)
{
    return strcmp(result->tool, TOOL_SHADER_DB) == 0 || strcmp(result->tool, TOOL_LLVM_STATS) == 0;
}

bool result_has_racing_threads(const Result *result)
{
    enum { FEWEST_SLEEPS = 8 };
    return result->thread_sleeps >= FEWEST_SLEEPS;
}

Result result_blank(void)
{
    Result result = {.status = STATUS_OK, .extra_cells = ""};
    for (const ResultField *field = result_fields; field < result_fields + RESULT_FIELD_COUNT;
         field++)
        if (field->type != FIELD_STATUS)
            result_set(&result, field,
                       is_text(field) ? (Cell){.text = ""} : (Cell){.number = NO_NUMBER});
    return result;
}

static Result *copy_as_it_is(const Result *result, Slice *texts)
{
    size_t size = sizeof *result + strlen(result->extra_cells) + 1;
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (is_text(&result_fields[i]))
            size += strlen(result_get(result, &result_fields[i]).text) + 1;
    Result *copy = g_malloc(size);
    *copy = *result;
    char *next = (char *)(copy + 1);
    copy->extra_cells = next;
    next = stpcpy(next, result->extra_cells) + 1;
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++) {
        if (!is_text(&result_fields[i]))
            continue;
        result_set(copy, &result_fields[i], (Cell){.text = next});
        next = stpcpy(next, result_get(result, &result_fields[i]).text) + 1;
    }
    *texts = slice_between((char *)(copy + 1), next);
    return copy;
}

static Result *copy_with_marks_spelled(const Result *result)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    Result spelled = *result;
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++) {
        if (!is_text(&result_fields[i]))
            continue;
        char *text = text_spell_direction_marks(result_get(result, &result_fields[i]).text);
        g_ptr_array_add(texts, text);
        result_set(&spelled, &result_fields[i], (Cell){.text = text});
    }
    return copy_as_it_is(&spelled, &(Slice){0});
}

Result *result_copy(const Result *result)
{
    Slice texts;
    g_autofree Result *copy = copy_as_it_is(result, &texts);
    return text_has_direction_mark(texts) ? copy_with_marks_spelled(copy) : g_steal_pointer(&copy);
}

void *result_copy_item(const void *result, void *unused G_GNUC_UNUSED)
{
    return result_copy(result);
}

char *result_pack_script(const Counts *counts)
{
    g_autoptr(Counters) named = counters_new();
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (metrics[id].limit.enabled && counts->values[id] != NO_NUMBER)
            counters_add(named, metrics[id].name, counts->values[id]);
    return counters_pack(named);
}

bool result_script_row(const Result *whole, Result *row)
{
    if (!*whole->script || *whole->phase || whole->status != STATUS_OK)
        return false;
    *row = *whole;
    row->phase = PHASE_OF_SCRIPT;
    row->counts = counts_unmeasured();
    row->counters = row->script = row->profile = "";
    for (Slice rest = slice_of(whole->script); rest.length > 0;) {
        Slice value = slice_take_until(&rest, ' ');
        Slice name = slice_take_until(&value, '=');
        MetricId id = 0;
        while (id < METRIC_COUNT &&
               !(metrics[id].name_length == name.length && metrics[id].limit.enabled &&
                 memcmp(name.start, metrics[id].name, name.length) == 0))
            id++;
        if (id < METRIC_COUNT)
            number_parse(value, &row->counts.values[id]);
    }
    return true;
}

char *result_title(const char *benchmark, const char *phase)
{
    return *phase ? g_strdup_printf("%s [%s]", benchmark, phase) : g_strdup(benchmark);
}

Results *results_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void results_replace(Results *results, size_t index, const Result *row)
{
    Result *copy = result_copy(row);
    g_free(results->pdata[index]);
    results->pdata[index] = copy;
}

bool results_collect(const Result *result, void *context, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(context, result_copy(result));
    return true;
}

Table *results_table(const Results *results)
{
    Table *table = table_new("results", NULL, 0);
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        table_add_column(table, (Column){.name = result_fields[i].name,
                                         .type = result_field_column_type(&result_fields[i])});
    for (size_t row = 0; row < results->len; row++)
        for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
            table_add_cell(table, result_get(results->pdata[row], &result_fields[i]));
    return table;
}
