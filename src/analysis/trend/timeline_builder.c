#include "analysis/trend/timeline_builder.h"

#include "analysis/trend/median_runs.h"
#include "base/string_pool.h"
#include "model/rows/counters.h"
#include "model/rows/setup.h"

/* A track that is being filled. Until it is finished, each row is a point of its own. */
typedef struct Draft {
    Track *track; /* NULL if the filter leaves it out */
    bool judges_own_work;
    struct Draft *own_work; /* once it has a row */
    Series *of_metric[METRIC_COUNT];
    GHashTable *of_counter; /* from name to Series, or to NULL */
} Draft;

struct TimelineBuilder {
    TimelineQuery query;
    bool wants_counters;
    Timeline *timeline;
    GHashTable *drafts; /* by "BENCHMARK\nPHASE" */
    GString *key;
    const char *revision; /* of the last row */
    GHashTable *ranks;    /* from a track's benchmark to its place in the order */
};

static void draft_free(void *data)
{
    Draft *draft = data;
    g_hash_table_unref(draft->of_counter);
    g_free(draft);
}

TimelineBuilder *timeline_builder_new(const TimelineQuery *query)
{
    TimelineBuilder *builder = g_new(TimelineBuilder, 1);
    *builder =
        (TimelineBuilder){*query,
                          limits_name_a_counter(query->limits),
                          timeline_new(),
                          g_hash_table_new_full(string_hash, g_str_equal, g_free, draft_free),
                          g_string_new(""),
                          NULL,
                          g_hash_table_new(NULL, NULL)};
    for (const char *const *name = query->also; *name; name++)
        builder->wants_counters |= metric_find(*name) == METRIC_COUNT;
    return builder;
}

void timeline_builder_free(TimelineBuilder *builder)
{
    if (!builder)
        return;
    timeline_free(builder->timeline);
    g_hash_table_unref(builder->drafts);
    g_string_free(builder->key, TRUE);
    g_hash_table_unref(builder->ranks);
    g_free(builder);
}

static Series *add_series_if_wanted(const TimelineBuilder *builder, Track *track, const char *name)
{
    Limit limit = limits_find(builder->query.limits, track->benchmark, name);
    MetricId id = metric_find(name);
    if (limit.enabled && strcmp(track->phase, PHASE_OF_SCRIPT) == 0 && id < METRIC_COUNT)
        limit = metrics[id].limit;
    /* The gate weighs each headline count against the others. */
    bool is_headline = id < METRIC_COUNT && metrics[id].limit.enabled;
    bool is_wanted = limit.enabled || is_headline || g_strv_contains(builder->query.also, name);
    return is_wanted ? track_add_series(track, name, limit) : NULL;
}

static const char *make_key(TimelineBuilder *builder, const char *benchmark, const char *phase)
{
    return g_string_append(g_string_append_c(g_string_assign(builder->key, benchmark), '\n'), phase)
        ->str;
}

static Draft *find_draft(TimelineBuilder *builder, const Result *row)
{
    const char *key = make_key(builder, row->benchmark, row->phase);
    Draft *draft = g_hash_table_lookup(builder->drafts, key);
    if (draft)
        return draft;
    draft = g_new0(Draft, 1);
    draft->of_counter = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(builder->drafts, g_strdup(key), draft);
    if (!regex_filter_keeps(builder->query.filter, row->benchmark))
        return draft;
    draft->judges_own_work = !limits_are_loosened(builder->query.limits, row->benchmark);
    draft->track = timeline_add_track(builder->timeline, row->benchmark, row->phase);
    if (!g_hash_table_contains(builder->ranks, draft->track->benchmark))
        g_hash_table_insert(builder->ranks, (void *)draft->track->benchmark,
                            GUINT_TO_POINTER(g_hash_table_size(builder->ranks)));
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        draft->of_metric[id] = add_series_if_wanted(builder, draft->track, metrics[id].name);
    return draft;
}

static const Result *share_setup(Timeline *timeline, const Result *row, const Result *last)
{
    if (last && strcmp(row->tool, last->tool) == 0 && strcmp(row->caches, last->caches) == 0 &&
        strcmp(row->runtime, last->runtime) == 0 && strcmp(row->libc, last->libc) == 0 &&
        strcmp(row->host, last->host) == 0 && strcmp(row->label, last->label) == 0 &&
        strcmp(row->setup, last->setup) == 0)
        return last;
    g_autofree char *key = g_strjoin("\n", row->tool, row->caches, row->runtime, row->libc,
                                     row->host, row->label, row->setup, NULL);
    if (!g_hash_table_contains(timeline->setups, key))
        g_hash_table_insert(timeline->setups, g_strdup(key), result_copy(row));
    return g_hash_table_lookup(timeline->setups, key);
}

/* `likely` is in the timeline's strings, and saves the search. */
static const char *share_text(Timeline *timeline, const char *text, const char *likely)
{
    return likely && strcmp(text, likely) == 0
               ? likely
               : g_string_chunk_insert_const(timeline->strings, text);
}

static void add_point(TimelineBuilder *builder, Track *track, const Result *row)
{
    Timeline *timeline = builder->timeline;
    const BatchPoint *last =
        track->points->len > 0 ? track_point(track, track->points->len - 1) : NULL;
    BatchPoint point = {
        .order = batch_order_of(row),
        .time_lacks_seconds = row->time_lacks_seconds,
        .status = row->status,
        .revision = builder->revision = share_text(timeline, row->revision, builder->revision),
        .output_hash = share_text(timeline, row->output_hash, last ? last->output_hash : NULL),
        .profile = *row->profile ? g_string_chunk_insert(timeline->strings, row->profile) : "",
        .setup = share_setup(timeline, row, last ? last->setup : NULL),
        .has_racing_threads = result_has_racing_threads(row),
        .repeating = row->thread_sleeps == NO_NUMBER ? REPEATING_UNKNOWN
                     : result_has_racing_threads(row) || setup_has(row->setup, SETUP_RANDOM)
                         ? REPEATING_NO
                         : REPEATING_YES,
    };
    g_array_append_val(track->points, point);
    GArray *batches = timeline->batches;
    if (batches->len > 0 &&
        batch_order_compare(timeline_batch(timeline, batches->len - 1), point.order) == 0)
        return;
    g_array_append_val(batches, point.order);
    if (!*row->subject || g_hash_table_contains(timeline->commits, point.revision))
        return;
    CommitText text = {g_string_chunk_insert(timeline->strings, row->subject),
                       g_string_chunk_insert_const(timeline->strings, row->author)};
    g_hash_table_insert(timeline->commits, (void *)point.revision, g_memdup2(&text, sizeof text));
}

/* New places have no value. */
static void set_length(Series *series, guint length)
{
    guint known = series->values->len;
    g_array_set_size(series->values, length);
    for (guint i = known; i < length; i++)
        g_array_index(series->values, int64_t, i) = NO_NUMBER;
}

/* A series grows by several places at once, for speed. complete_track cuts it to its length. */
static void add_value(const Track *track, Series *series, int64_t value)
{
    enum { MOST_AHEAD = 32 };
    guint point = track->points->len - 1;
    if (!series || value == NO_NUMBER)
        return;
    if (point >= series->values->len)
        set_length(series, point + 1 + MIN(point, MOST_AHEAD));
    if (series_value(series, point) == NO_NUMBER)
        g_array_index(series->values, int64_t, point) = value;
}

static void add_counts(const Draft *draft, const Counts *counts)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (draft->of_metric[id])
            add_value(draft->track, draft->of_metric[id], counts->values[id]);
}

/* A script's own work has the point of its whole run. */
static void add_own_work(TimelineBuilder *builder, Draft *draft, const Result *row)
{
    if (!draft->own_work)
        draft->own_work = find_draft(builder, row);
    BatchPoint point = *track_point(draft->track, draft->track->points->len - 1);
    point.profile = "";
    g_array_append_val(draft->own_work->track->points, point);
    add_counts(draft->own_work, &row->counts);
}

static void add_counters(TimelineBuilder *builder, Draft *draft, Slice packed)
{
    int64_t value = 0;
    for (char *name = NULL; counters_take_as_metric(&packed, &name, &value); g_free(name)) {
        if (!g_hash_table_contains(draft->of_counter, name)) {
            char *kept = g_string_chunk_insert_const(builder->timeline->strings, name);
            g_hash_table_insert(draft->of_counter, kept,
                                add_series_if_wanted(builder, draft->track, kept));
        }
        add_value(draft->track, g_hash_table_lookup(draft->of_counter, name), value);
    }
}

bool timeline_builder_add(const Result *row, void *context, GError **error)
{
    TimelineBuilder *builder = context;
    if (row->time_utc == NO_NUMBER)
        return error_set(error, "the rows have no column time_utc; use the original file");
    Draft *draft = find_draft(builder, row);
    if (!draft->track)
        return true;
    add_point(builder, draft->track, row);
    if (row->status != STATUS_OK)
        return true;
    add_counts(draft, &row->counts);
    if (builder->wants_counters)
        add_counters(builder, draft, slice_of(row->counters));
    Result own_work;
    if (draft->judges_own_work && result_script_row(row, &own_work))
        add_own_work(builder, draft, &own_work);
    return true;
}

static void drop_empty_series(Track *track)
{
    for (unsigned i = track->series->len; i-- > 0;) {
        const Series *series = track->series->pdata[i];
        size_t point = 0;
        while (point < series->values->len && series_value(series, point) == NO_NUMBER)
            point++;
        if (point == series->values->len)
            g_ptr_array_remove_index(track->series, i);
    }
}

static bool complete_track(Track *track, GError **error)
{
    drop_empty_series(track);
    for (size_t i = 0; i < track->series->len; i++)
        set_length(track->series->pdata[i], track->points->len);
    if (!track_take_medians(track, error))
        return false;
    /* One failed run empties its whole batch. */
    drop_empty_series(track);
    return true;
}

static void sort_batches(GArray *batches)
{
    g_array_sort(batches, batch_order_compare_items);
    BatchOrder *all = (BatchOrder *)batches->data;
    unsigned count = 0;
    for (size_t i = 0; i < batches->len; i++)
        if (count == 0 || batch_order_compare(all[i], all[count - 1]) != 0)
            all[count++] = all[i];
    g_array_set_size(batches, count);
}

static int compare_tracks(const void *left, const void *right, void *ranks)
{
    const Track *a = *(const Track *const *)left;
    const Track *b = *(const Track *const *)right;
    if (a->benchmark == b->benchmark)
        return (*a->phase != '\0') - (*b->phase != '\0');
    return GPOINTER_TO_INT(g_hash_table_lookup(ranks, a->benchmark)) -
           GPOINTER_TO_INT(g_hash_table_lookup(ranks, b->benchmark));
}

Timeline *timeline_builder_finish(TimelineBuilder *builder, GError **error)
{
    GPtrArray *tracks = builder->timeline->tracks;
    for (size_t i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        const Draft *whole =
            g_hash_table_lookup(builder->drafts, make_key(builder, track->benchmark, ""));
        track->whole = whole ? whole->track : NULL;
        if (!complete_track(track, error))
            return NULL;
        if (track->series->len > 0)
            limits_note_measured(builder->query.limits, track->benchmark);
    }
    sort_batches(builder->timeline->batches);
    g_ptr_array_sort_with_data(tracks, compare_tracks, builder->ranks);
    return g_steal_pointer(&builder->timeline);
}
