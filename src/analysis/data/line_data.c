#include "analysis/data/line_data.h"

struct LineData {
    const Profile *profile;
    CostMap numbers;
    GPtrArray *rows;
};

static int compare_rows(const void *left, const void *right)
{
    return number_compare(&(int64_t){data_count_misses(((const DataRow *)right)->counts)},
                          &(int64_t){data_count_misses(((const DataRow *)left)->counts)});
}

LineData *line_data_new(const Profile *profile)
{
    g_autoptr(DataSummary) summary = data_summary_new(profile, false, NULL);
    if (!summary)
        return NULL;
    LineData *lines = g_new(LineData, 1);
    *lines =
        (LineData){profile, .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_auto(CostMap) places;
    cost_map_init(&places, 1);
    cost_map_init(&lines->numbers, 1);
    const GArray *uses = profile->data->tables[DATA_USES];
    for (const DataUse *use = (const DataUse *)uses->data;
         use < (const DataUse *)uses->data + uses->len; use++) {
        uint32_t number = cost_map_insert(
            &lines->numbers, (CostKey){.words = {(uintptr_t)use->file, (uint64_t)use->line}});
        if (number == lines->rows->len)
            g_ptr_array_add(lines->rows, g_array_new(FALSE, FALSE, sizeof(DataRow)));
        GArray *rows = lines->rows->pdata[number];
        DataRow row = {summary->same[use->object], .field = use->field};
        uint64_t object = (uint64_t)(row.object - data_object(profile->data, 1));
        uint32_t found = cost_map_insert(
            &places, (CostKey){.words = {object << 32 | number, (uintptr_t)use->field}});
        int64_t *place = cost_map_row(&places, found);
        *place = *place != 0 ? *place : g_array_append_val(rows, row)->len;
        data_row_add(&g_array_index(rows, DataRow, *place - 1), use);
    }
    for (size_t i = 0; i < lines->rows->len; i++)
        g_array_sort(lines->rows->pdata[i], compare_rows);
    return lines;
}

void line_data_free(LineData *lines)
{
    if (!lines)
        return;
    cost_map_clear(&lines->numbers);
    g_ptr_array_unref(lines->rows);
    g_free(lines);
}

const GArray *line_data_find(const LineData *lines, StringId file, uint32_t line)
{
    uint32_t number = 0;
    bool is_found =
        lines &&
        cost_map_find(&lines->numbers,
                      (CostKey){.words = {(uintptr_t)profile_text(lines->profile, file), line}},
                      &number);
    return is_found ? lines->rows->pdata[number] : NULL;
}
