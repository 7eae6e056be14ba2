#include "analysis/trend/sheet_tables.h"

#include "model/rows/revision.h"

#include <stdlib.h>

enum { MOST_CHARTED = 30 };

static void add_regression(Table *table, const TrendSummary *summary, const Regression *regression)
{
    const TrendChange *change = regression->change;
    Origin origin = trend_summary_origin(summary, regression);
    g_autofree char *subject = origin_title(origin);
    g_autofree char *title = result_title(regression->track->benchmark, regression->track->phase);
    g_autofree char *cause = change->causes && change->causes->len > 0
                                 ? cause_title(&g_array_index(change->causes, Cause, 0))
                                 : NULL;
    table_add_text(table, title);
    table_add_text(table, regression_is_partly_undone(regression) ? "partly undone"
                                                                  : fate_names[change->fate]);
    table_add_real(table, regression_percent(regression));
    table_add_text(table, metric_title(change->series->metric));
    table_add_text(table, revision_for_people(origin.first_bad));
    table_add_text(table, subject);
    table_add_text(table, origin.kind == ORIGIN_ONE_REVISION ? origin.text.author : NULL);
    table_add_text(table, cause);
    table_add_number(table, origin.date);
    table_add_number(table, change->before);
    table_add_number(table, change->after);
    table_add_text(table, revision_for_people(origin.last_good));
    bool has_ended = change->fate == FATE_FIXED || change->fate == FATE_OFFSET;
    table_add_text(
        table, has_ended
                   ? revision_for_people(track_point(regression->track, change->ended_at)->revision)
                   : NULL);
}

Table *sheet_regressions(const TrendSummary *summary)
{
    static const Column columns[] = {
        {"benchmark", COLUMN_TEXT, false},     {"state", COLUMN_TEXT, false},
        {"change", COLUMN_PERCENT, false},     {"count", COLUMN_TEXT, false},
        {"first seen at", COLUMN_TEXT, false}, {"subject", COLUMN_TEXT, false},
        {"author", COLUMN_TEXT, false},        {"cause", COLUMN_TEXT, false},
        {"time_utc", COLUMN_TIME, false},      {"before", COLUMN_NUMBER, false},
        {"after", COLUMN_NUMBER, false},       {"last good at", COLUMN_TEXT, false},
        {"fixed at", COLUMN_TEXT, false}};
    Table *table = table_new("regressions", columns, G_N_ELEMENTS(columns));
    for (const GPtrArray *const *commits =
             (const GPtrArray *[]){summary->unfixed, summary->fixed, NULL};
         *commits; commits++)
        for (size_t i = 0; i < (*commits)->len; i++)
            for (size_t j = 0; j < ((const GArray *)(*commits)->pdata[i])->len; j++)
                add_regression(table, summary, regression_at((*commits)->pdata[i], j));
    return table;
}

static void add_summary_row(Table *table, const TrendSummary *summary, const Track *track,
                            const GPtrArray *names)
{
    size_t last = track->points->len - 1;
    const BatchPoint *point = track_point(track, last);
    table_add_text(table, track->benchmark);
    table_add_text(table, status_names[point->status]);
    table_add_number(table, point_date(point));
    table_add_text(table, point->revision);
    for (size_t i = 0; i < names->len; i++) {
        LatestLevel level =
            trend_summary_latest_level(summary, track_find_series(track, names->pdata[i]));
        table_add_number(table, level.latest);
        table_add_real(table, level.since_last);
    }
    for (size_t i = 0; i < names->len; i++) {
        LatestLevel level =
            trend_summary_latest_level(summary, track_find_series(track, names->pdata[i]));
        table_add_real(table, level.since_month);
        table_add_real(table, level.since_best);
    }
}

Table *sheet_summary(const TrendSummary *summary)
{
    const Timeline *timeline = summary->timeline;
    static const Column columns[] = {{"benchmark", COLUMN_TEXT, false},
                                     {"status", COLUMN_TEXT, false},
                                     {"time_utc", COLUMN_TIME, false},
                                     {"revision", COLUMN_TEXT, false}};
    Table *table = table_new("summary", columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) names = timeline_metrics(timeline);
    for (size_t i = 0; i < names->len; i++) {
        const char *title = metric_title(names->pdata[i]);
        g_autofree char *change = g_strconcat(title, " change", NULL);
        table_add_column(table, (Column){title, COLUMN_NUMBER, false});
        table_add_column(table, (Column){change, COLUMN_PERCENT, false});
    }
    for (size_t i = 0; i < names->len; i++) {
        const char *title = metric_title(names->pdata[i]);
        g_autofree char *month = g_strdup_printf("%s over %d batches", title, MONTH_BATCHES);
        g_autofree char *best = g_strconcat(title, " since best", NULL);
        table_add_column(table, (Column){month, COLUMN_PERCENT, false});
        table_add_column(table, (Column){best, COLUMN_PERCENT, false});
    }
    for (size_t i = 0; i < timeline->tracks->len; i++)
        if (!*((const Track *)timeline->tracks->pdata[i])->phase)
            add_summary_row(table, summary, timeline->tracks->pdata[i], names);
    return table;
}

typedef struct {
    const BatchPoint *point;
    SparseCell cell;
} Entry;

static int compare_by_time(const void *left, const void *right)
{
    return batch_order_compare(((const Entry *)left)->point->order,
                               ((const Entry *)right)->point->order);
}

/* Adds a column for each track that has the metric, and returns their values, oldest first. */
static GArray *list_entries(const Timeline *timeline, const char *metric, bool has_phases,
                            Table *table)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const Series *series = track_find_series(track, metric);
        if (!series || (*track->phase && !has_phases))
            continue;
        for (size_t point = 0; point < track->points->len; point++) {
            Entry entry = {track_point(track, point),
                           {table->columns->len, {.number = series_value(series, point)}}};
            g_array_append_val(entries, entry);
        }
        g_autofree char *title = result_title(track->benchmark, track->phase);
        table_add_column(table, (Column){title, COLUMN_NUMBER, false});
    }
    g_array_sort(entries, compare_by_time);
    return entries;
}

static void add_sample_row(Table *table, const GArray *entries)
{
    g_autofree int64_t *largest = g_new0(int64_t, table->columns->len);
    const char *revision = "";
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        int64_t value = entry->cell.value.number;
        if (value != NO_NUMBER && llabs(value) > llabs(largest[entry->cell.column]))
            largest[entry->cell.column] = value;
        if (strlen(entry->point->revision) > strlen(revision))
            revision = entry->point->revision;
    }
    for (size_t column = 0; column + 1 < table->columns->len; column++)
        table_add_number(table, largest[column]);
    table_add_text(table, revision);
}

SparseTable *sheet_of_metric(const Timeline *timeline, const char *metric, bool has_phases)
{
    g_autofree char *name =
        g_strconcat(metric_find(metric) < METRIC_COUNT ? "" : "counter.", metric, NULL);
    g_autoptr(SparseTable) table = g_new(SparseTable, 1);
    *table = (SparseTable){table_new(name, &(Column){"time_utc", COLUMN_TIME, false}, 1),
                           g_array_new(FALSE, FALSE, sizeof(SparseCell)), 0};
    g_autoptr(GArray) entries = list_entries(timeline, metric, has_phases, table->sample);
    SparseCell revision = {table->sample->columns->len, {.text = ""}};
    table_add_text_columns(table->sample, NAMES("revision"));
    add_sample_row(table->sample, entries);
    for (size_t i = 0; i < entries->len; table->row_count++) {
        BatchOrder order = g_array_index(entries, Entry, i).point->order;
        g_array_append_vals(table->cells, &(SparseCell){0, {.number = batch_order_date(order)}}, 1);
        revision.value.text = "";
        for (; i < entries->len &&
               batch_order_compare(g_array_index(entries, Entry, i).point->order, order) == 0;
             i++) {
            g_array_append_val(table->cells, g_array_index(entries, Entry, i).cell);
            if (!*revision.value.text)
                revision.value.text = g_array_index(entries, Entry, i).point->revision;
        }
        g_array_append_val(table->cells, revision);
    }
    return entries->len > 0 ? g_steal_pointer(&table) : NULL;
}

GPtrArray *sheets_of_metrics(const Timeline *timeline, bool has_phases)
{
    g_autoptr(GPtrArray) names = timeline_metrics(timeline);
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)sparse_table_free);
    for (size_t i = 0; i < names->len; i++) {
        SparseTable *table = sheet_of_metric(timeline, names->pdata[i], has_phases);
        if (table)
            g_ptr_array_add(tables, table);
    }
    return tables;
}

static int64_t last_change_time(const Track *track)
{
    return track->changes->len > 0
               ? track_point(track, track_change(track, track->changes->len - 1)->end)->order.place
               : 0;
}

static int compare_last_changes(const void *left, const void *right)
{
    int64_t times[] = {last_change_time(*(const Track *const *)right),
                       last_change_time(*(const Track *const *)left)};
    return number_compare(&times[0], &times[1]);
}

GPtrArray *sheets_choose_charted(const Timeline *timeline)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    g_ptr_array_extend(tracks, timeline->tracks, NULL, NULL);
    g_ptr_array_sort(tracks, compare_last_changes);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < tracks->len && names->len < MOST_CHARTED; i++) {
        const Track *track = tracks->pdata[i];
        if (!*track->phase && track->series->len > 0)
            g_ptr_array_add(names, (void *)track->benchmark);
    }
    return names;
}

Table *sheet_rows_new(Counters *counters)
{
    Table *table = table_new("rows", NULL, 0);
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (result_fields[i].type != FIELD_COUNTERS)
            table_add_column(table, (Column){result_fields[i].name,
                                             result_field_column_type(&result_fields[i]), false});
    for (GTreeNode *node = g_tree_node_first(counters); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        g_autofree char *heading =
            g_strconcat(result_field_find(slice_of(name)) ? "counters." : "", name, NULL);
        table_add_column(table, (Column){heading, COLUMN_NUMBER, false});
    }
    return table;
}

void sheet_rows_add(Table *table, const Result *row, Counters *counters)
{
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (result_fields[i].type != FIELD_COUNTERS)
            table_add_cell(table, result_get(row, &result_fields[i]));
    g_autoptr(Counters) own = counters_new();
    counters_unpack(row->counters, own);
    for (GTreeNode *node = g_tree_node_first(counters); node; node = g_tree_node_next(node)) {
        const int64_t *value = g_tree_lookup(own, g_tree_node_key(node));
        table_add_number(table, value ? *value : NO_NUMBER);
    }
}
