#include "analysis/trend/sheet_tables.h"

#include <math.h>

static void add_summary_row(Table *table, const Track *track, const GPtrArray *names)
{
    size_t last = track->nights->len - 1;
    const Night *night = track_night(track, last);
    table_add_text(table, track->benchmark);
    table_add_text(table, status_names[night->status]);
    table_add_number(table, night->time);
    table_add_text(table, night->revision);
    for (size_t i = 0; i < names->len; i++) {
        const Series *series = track_find_series(track, names->pdata[i]);
        table_add_number(table, series ? series_value(series, last) : NO_NUMBER);
        table_add_real(table, series ? series_last_change(series) : (double)NAN);
    }
}

Table *sheet_summary(const Timeline *timeline)
{
    static const Column columns[] = {{"benchmark", COLUMN_TEXT, false},
                                     {"status", COLUMN_TEXT, false},
                                     {"time_utc", COLUMN_TIME, false},
                                     {"revision", COLUMN_TEXT, false}};
    Table *table = table_new("summary", columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) names = timeline_metrics(timeline);
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *change = g_strconcat(names->pdata[i], " change", NULL);
        table_add_column(table, (Column){names->pdata[i], COLUMN_NUMBER, false});
        table_add_column(table, (Column){change, COLUMN_PERCENT, false});
    }
    for (size_t i = 0; i < timeline->tracks->len; i++)
        if (!*((const Track *)timeline->tracks->pdata[i])->phase)
            add_summary_row(table, timeline->tracks->pdata[i], names);
    return table;
}

typedef struct {
    const Track *track;
    const Series *series;
    size_t next; /* night */
} Cursor;

static const Night *night_at(const Cursor *cursor, int64_t time)
{
    const Track *track = cursor->track;
    const Night *night =
        cursor->next < track->nights->len ? track_night(track, cursor->next) : NULL;
    return night && night->time == time ? night : NULL;
}

static void add_batch(Table *table, GArray *cursors, int64_t time)
{
    const char *revision = NULL;
    for (size_t i = 0; i < cursors->len; i++) {
        const Night *night = night_at(&g_array_index(cursors, Cursor, i), time);
        if (night && (!revision || !*revision))
            revision = night->revision;
    }
    if (!revision)
        return;
    table_add_number(table, time);
    for (size_t i = 0; i < cursors->len; i++) {
        Cursor *cursor = &g_array_index(cursors, Cursor, i);
        table_add_number(table, night_at(cursor, time)
                                    ? series_value(cursor->series, cursor->next++)
                                    : NO_NUMBER);
    }
    table_add_text(table, revision);
}

Table *sheet_of_metric(const Timeline *timeline, const char *metric, bool has_phases)
{
    g_autofree char *name =
        g_strconcat(metric_find(metric) < METRIC_COUNT ? "" : "counter.", metric, NULL);
    g_autoptr(Table) table = table_new(name, &(Column){"time_utc", COLUMN_TIME, false}, 1);
    g_autoptr(GArray) cursors = g_array_new(FALSE, FALSE, sizeof(Cursor));
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        Cursor cursor = {track, track_find_series(track, metric), 0};
        if (!cursor.series || (*track->phase && !has_phases))
            continue;
        g_autofree char *title = result_title(track->benchmark, track->phase);
        table_add_column(table, (Column){title, COLUMN_NUMBER, false});
        g_array_append_val(cursors, cursor);
    }
    table_add_text_columns(table, NAMES("revision"));
    for (size_t i = 0; i < timeline->times->len; i++)
        add_batch(table, cursors, timeline_time(timeline, i));
    return cursors->len > 0 ? g_steal_pointer(&table) : NULL;
}
