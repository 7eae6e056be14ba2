#include "analysis/profile/annotate.h"

#include "analysis/data/line_data.h"
#include "analysis/profile/event_columns.h"
#include "analysis/profile/event_stacks.h"
#include "analysis/profile/grouping.h"
#include "analysis/profile/ranking.h"
#include "model/profile/own_code.h"
#include "model/profile/stacks.h"

/* A range of source lines that are shown together. */
typedef struct {
    StringId file;
    uint32_t first, last;
    size_t rank; /* of its most expensive line */
} Hunk;

typedef struct {
    const Profile *profile;
    const AnnotateQuery *query;
    const GArray *event_columns;
    CostMap lines;     /* by file and line alone */
    GArray *owners;    /* of Ranked, for each line: the function that spends most there */
    GArray *top_calls; /* of Ranked, for each line: its most expensive call, or a cost of 0 */
    GArray *below;     /* of int64_t, for each line: the cost of the library calls that it makes */
    const LineData *data; /* or NULL */
    int64_t unplaced;     /* the cost with no line */
} Annotation;

static const EventColumn *sort_quantity(const Annotation *annotation)
{
    return &g_array_index(annotation->event_columns, EventColumn, 0);
}

static uint32_t find_line(Annotation *annotation, StringId file, uint32_t line)
{
    uint32_t row = cost_map_insert(&annotation->lines, (CostKey){.line = {0, file, line, 0}});
    g_array_set_size(annotation->owners, cost_map_count(&annotation->lines));
    g_array_set_size(annotation->top_calls, cost_map_count(&annotation->lines));
    g_array_set_size(annotation->below, cost_map_count(&annotation->lines));
    return row;
}

static void keep_costliest(GArray *costliest, uint32_t line, Ranked candidate)
{
    if (candidate.cost >= g_array_index(costliest, Ranked, line).cost)
        g_array_index(costliest, Ranked, line) = candidate;
}

static bool gather(Annotation *annotation, GError **error)
{
    const Profile *profile = annotation->profile;
    for (uint32_t row = 0; row < cost_map_count(&profile->lines); row++) {
        LineKey key = profile->lines.keys[row].line;
        const int64_t *costs = cost_map_row(&profile->lines, row);
        int64_t cost = event_column_cost(sort_quantity(annotation), costs);
        if (key.line == 0 || name_is_unknown(profile_text(profile, key.file))) {
            costs_add(&annotation->unplaced, &cost, 1, 1);
            continue;
        }
        uint32_t line = find_line(annotation, key.file, key.line);
        keep_costliest(annotation->owners, line, (Ranked){MAX(cost, 0), key.function});
        if (!costs_add(cost_map_row(&annotation->lines, line), costs, profile->events.count, 1))
            return costs_set_overflow(error);
    }
    /* A call that costs more than the whole program is recursive, and its cost means nothing. */
    int64_t total = event_column_cost(sort_quantity(annotation), profile->totals);
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey key = profile->calls.keys[row].call;
        int64_t cost =
            event_column_cost(sort_quantity(annotation), cost_map_row(&profile->calls, row));
        if (key.caller != key.callee && cost <= total)
            keep_costliest(annotation->top_calls, find_line(annotation, key.file, key.line),
                           (Ranked){cost, row});
    }
    return true;
}

static void gather_library_calls(Annotation *annotation)
{
    const Profile *profile = annotation->profile;
    g_autofree bool *is_own = own_code_find(profile);
    g_autoptr(EventStacks) stacks =
        profile_has_stacks(profile)
            ? event_stacks_select(profile, sort_quantity(annotation), NULL)
            : event_stacks_sketch(profile, sort_quantity(annotation), is_own);
    g_autofree OwnLine *own_lines = event_stacks_find_own(stacks, is_own);
    for (size_t i = 0; i < stacks->samples->len; i++) {
        const Sample *sample = &g_array_index(stacks->samples, Sample, i);
        OwnLine own = own_line_of(own_lines, sample);
        if (own.callee == NO_FRAME || own.line == 0)
            continue;
        uint32_t line = find_line(annotation, own.file, own.line);
        int64_t *below = &g_array_index(annotation->below, int64_t, line);
        *below = number_add_saturating(*below, sample->cost);
        keep_costliest(annotation->owners, line,
                       (Ranked){0, event_stacks_frame(stacks, own.frame).function});
    }
}

bool annotate_matches(const AnnotateQuery *query, const char *function, const char *file,
                      bool *matches, GError **error)
{
    RegexOutcome outcome =
        query->match ? regex_search(query->match, slice_of(function), 0, NULL) : REGEX_FOUND;
    if (outcome != REGEX_FOUND && outcome != REGEX_GAVE_UP)
        outcome = regex_search(query->match, slice_of(file), 0, NULL);
    *matches = outcome == REGEX_FOUND;
    if (outcome == REGEX_GAVE_UP)
        regex_set_gave_up(query->match, error);
    return outcome != REGEX_GAVE_UP;
}

static const char *function_name(const Profile *profile, uint32_t function)
{
    return name_or_unknown(profile_text(profile, profile_function(profile, function).name));
}

static GArray *rank_lines(const Annotation *annotation, GError **error)
{
    const AnnotateQuery *query = annotation->query;
    g_autoptr(GArray) ranking = g_array_new(FALSE, FALSE, sizeof(Ranked));
    g_autoptr(GArray) without_source = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (uint32_t row = 0; row < cost_map_count(&annotation->lines); row++) {
        int64_t self =
            event_column_cost(sort_quantity(annotation), cost_map_row(&annotation->lines, row));
        Ranked ranked = {
            number_add_saturating(self, g_array_index(annotation->below, int64_t, row)), row};
        const char *file = profile_text(annotation->profile, annotation->lines.keys[row].line.file);
        bool matches = false;
        if (ranked.cost != 0 &&
            !annotate_matches(query,
                              function_name(annotation->profile,
                                            g_array_index(annotation->owners, Ranked, row).row),
                              file, &matches, error))
            return NULL;
        if (matches)
            g_array_append_val(
                query->has_source(file, query->source_context) ? ranking : without_source, ranked);
    }
    ranking_cut(ranking, query->limit);
    ranking_cut(without_source, query->limit - ranking->len);
    return g_array_append_vals(g_steal_pointer(&ranking), without_source->data,
                               without_source->len);
}

static const GPtrArray *find_source(const Annotation *annotation, StringId file, uint32_t line)
{
    return annotation->query->find_source(profile_text(annotation->profile, file), line,
                                          annotation->query->source_context);
}

static const char *source_line(const GPtrArray *source, uint32_t line)
{
    return source && line <= source->len ? source->pdata[line - 1] : "";
}

static void add_data(const Annotation *annotation, const GArray *ranking, Report *report)
{
    static const Column columns[] = {{"file", COLUMN_TEXT, false},
                                     {"line", COLUMN_NUMBER, false},
                                     {"function", COLUMN_TEXT, false}};
    const Profile *profile = annotation->profile;
    g_autoptr(GArray) all = event_columns_of_table(profile, annotation->query->events);
    Table *table = report_add_data(report, "lines", columns, G_N_ELEMENTS(columns));
    event_columns_add_headings(all, table);
    table_add_column(table, (Column){"share", COLUMN_SHARE, false});
    table_add_column(table, (Column){"source", COLUMN_TEXT, false});
    table_add_column(table, (Column){"with_libraries", COLUMN_NUMBER, false});
    for (size_t i = 0; i < ranking->len; i++) {
        Ranked ranked = g_array_index(ranking, Ranked, i);
        LineKey key = annotation->lines.keys[ranked.row].line;
        table_add_text(table, profile_text(profile, key.file));
        table_add_number(table, key.line);
        table_add_text(
            table,
            function_name(profile, g_array_index(annotation->owners, Ranked, ranked.row).row));
        event_columns_add_cells(all, cost_map_row(&annotation->lines, ranked.row), table);
        table_add_real(table, number_share(ranked.cost, event_column_cost(sort_quantity(annotation),
                                                                          profile->totals)));
        table_add_text(table, source_line(find_source(annotation, key.file, key.line), key.line));
        table_add_number(table, ranked.cost);
    }
}

static void add_data_of_lines(const Annotation *annotation, const GArray *ranking, Report *report)
{
    static const Column columns[] = {{"file", COLUMN_TEXT, false},
                                     {"line", COLUMN_NUMBER, false},
                                     {"name", COLUMN_TEXT, false},
                                     {"field", COLUMN_TEXT, false},
                                     {"data_l1_miss", COLUMN_NUMBER, false},
                                     {"l2_miss", COLUMN_NUMBER, false},
                                     {"kind", COLUMN_TEXT, false}};
    Table *table = report_add_data(report, "data", columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < ranking->len; i++) {
        LineKey key = annotation->lines.keys[g_array_index(ranking, Ranked, i).row].line;
        const GArray *rows = line_data_find(annotation->data, key.file, key.line);
        for (size_t part = 0; rows && part < rows->len; part++) {
            const DataRow *row = &g_array_index(rows, DataRow, part);
            table_add_text(table, profile_text(annotation->profile, key.file));
            table_add_number(table, key.line);
            table_add_text(table, row->object->name);
            table_add_text(table, row->field);
            table_add_number(table, data_count_misses(row->counts));
            table_add_number(table, row->counts[DATA_LAST_LEVEL]);
            table_add_text(table, data_name_kind(row->counts));
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    const Hunk *a = left;
    const Hunk *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static int compare_ranks(const void *left, const void *right)
{
    const Hunk *a = left;
    const Hunk *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static GArray *make_hunks(const Annotation *annotation, const GArray *ranking)
{
    g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(Hunk));
    for (size_t rank = 0; rank < ranking->len; rank++) {
        LineKey key = annotation->lines.keys[g_array_index(ranking, Ranked, rank).row].line;
        const GPtrArray *source = find_source(annotation, key.file, key.line);
        uint32_t context = source && key.line <= source->len ? annotation->query->context : 0;
        Hunk window = {key.file, key.line > context ? key.line - context : 1,
                       context > 0 ? MIN(key.line + context, source->len) : key.line, rank};
        g_array_append_val(windows, window);
    }
    g_array_sort(windows, compare_places);
    GArray *hunks = g_array_new(FALSE, FALSE, sizeof(Hunk));
    for (size_t i = 0; i < windows->len; i++) {
        Hunk window = g_array_index(windows, Hunk, i);
        Hunk *open = hunks->len > 0 ? &g_array_index(hunks, Hunk, hunks->len - 1) : NULL;
        if (open && open->file == window.file && window.first - 1 <= open->last)
            *open = (Hunk){open->file, open->first, MAX(open->last, window.last),
                           MIN(open->rank, window.rank)};
        else
            g_array_append_val(hunks, window);
    }
    g_array_sort(hunks, compare_ranks);
    return hunks;
}

static void add_costs(const Annotation *annotation, const int64_t *costs, Table *table)
{
    for (size_t i = 0; i < annotation->event_columns->len; i++) {
        const EventColumn *event_column = &g_array_index(annotation->event_columns, EventColumn, i);
        int64_t cost = event_column_cost(event_column, costs);
        cost = cost != 0 ? cost : NO_NUMBER;
        table_add_number(table, cost);
        if (i == 0)
            table_add_real(
                table,
                number_share(cost, event_column_cost(event_column, annotation->profile->totals)));
    }
}

static void add_call(const Annotation *annotation, uint32_t row, Table *table)
{
    const Profile *profile = annotation->profile;
    const int64_t *costs = cost_map_row(&profile->calls, row);
    int64_t count = costs[profile->events.count];
    const char *callee = function_name(profile, profile->calls.keys[row].call.callee);
    g_autofree char *text = count == 0
                                ? g_strconcat("=> ", callee, NULL)
                                : g_strdup_printf("=> %s call%s to %s", number_grouped(count).text,
                                                  number_plural((size_t)count), callee);
    add_costs(annotation, costs, table);
    table_add_text(table, "");
    table_add_text(table, text);
}

static void add_data_of_line(const Annotation *annotation, const GArray *rows, Table *table)
{
    enum { MOST_ROWS = 6, LEAST_PERCENT = 1 };
    int64_t total = profile_counts(annotation->profile).data_l1_miss;
    for (size_t i = 0; i < MIN(rows->len, MOST_ROWS); i++) {
        const DataRow *row = &g_array_index(rows, DataRow, i);
        int64_t misses = data_count_misses(row->counts);
        if (!(number_share(misses, total) >= LEAST_PERCENT))
            return;
        g_autofree char *title = data_title(row->object, row->field);
        g_autofree char *text = g_strdup_printf(
            "-> %s: %s D1 misses (%s), %s LL", title, number_grouped(misses).text,
            data_name_kind(row->counts), number_grouped(row->counts[DATA_LAST_LEVEL]).text);
        add_costs(annotation, (int64_t[EVENT_LIMIT]){0}, table);
        table_add_text(table, "");
        table_add_text(table, text);
    }
}

static void add_hunk(Annotation *annotation, const Hunk *hunk, Ranked costliest, Report *report)
{
    const Profile *profile = annotation->profile;
    g_autofree char *heading = g_strdup_printf(
        "%s:%u, in %s", profile_text(profile, hunk->file),
        annotation->lines.keys[costliest.row].line.line,
        function_name(profile, g_array_index(annotation->owners, Ranked, costliest.row).row));
    Table *table = report_add_view(report, heading, NULL, 0);
    for (size_t i = 0; i < annotation->event_columns->len; i++) {
        table_add_column(table,
                         (Column){g_array_index(annotation->event_columns, EventColumn, i).name,
                                  COLUMN_NUMBER, i > 0 && !annotation->query->events[0]});
        if (i == 0)
            table_add_column(table, (Column){"share", COLUMN_SHARE, false});
    }
    table_add_column(table, (Column){"line", COLUMN_TEXT, false});
    table_add_column(table, (Column){"source", COLUMN_TEXT, false});
    const GPtrArray *source = find_source(annotation, hunk->file, 0);
    for (uint64_t line = hunk->first; line <= hunk->last; line++) {
        uint32_t row = find_line(annotation, hunk->file, (uint32_t)line);
        g_autofree char *number = g_strdup_printf("%4u", (unsigned)line);
        add_costs(annotation, cost_map_row(&annotation->lines, row), table);
        table_add_text(table, number);
        table_add_text(table, source_line(source, (uint32_t)line));
        table_set_tone(table, row == costliest.row ? TONE_STRONG : TONE_PLAIN);
        if (g_array_index(annotation->top_calls, Ranked, row).cost > 0)
            add_call(annotation, g_array_index(annotation->top_calls, Ranked, row).row, table);
        const GArray *data = line_data_find(annotation->data, hunk->file, (uint32_t)line);
        if (data)
            add_data_of_line(annotation, data, table);
    }
}

static void add_view(Annotation *annotation, const GArray *ranking, Report *report)
{
    g_autoptr(GArray) hunks = make_hunks(annotation, ranking);
    for (size_t i = 0; i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        add_hunk(annotation, hunk, g_array_index(ranking, Ranked, hunk->rank), report);
    }
    int64_t total = event_column_cost(sort_quantity(annotation), annotation->profile->totals);
    if (annotation->unplaced != 0)
        report_add_note(report, "%s of the %s %s have no source line%s.",
                        number_grouped(annotation->unplaced).text, number_grouped(total).text,
                        sort_quantity(annotation)->name,
                        *annotation->profile->language
                            ? ", as they are within the interpreter or its built-in functions"
                            : ", as they are in the C library or in code without -g");
}

bool annotate_report(const Profile *profile, const AnnotateQuery *query, Report *report,
                     GError **error)
{
    g_autoptr(GArray) event_columns = event_columns_choose(profile, query->events, error);
    if (!event_columns)
        return false;
    g_autoptr(GArray) owners = g_array_new(FALSE, TRUE, sizeof(Ranked));
    g_autoptr(GArray) top_calls = g_array_new(FALSE, TRUE, sizeof(Ranked));
    g_autoptr(GArray) below = g_array_new(FALSE, TRUE, sizeof(int64_t));
    g_autoptr(LineData) data = line_data_new(profile);
    Annotation annotation = {
        profile,        query,       event_columns, .owners = owners, .top_calls = top_calls,
        .below = below, .data = data};
    cost_map_init(&annotation.lines, profile->events.count);
    gather_library_calls(&annotation);
    g_autoptr(GArray) ranking = gather(&annotation, error) ? rank_lines(&annotation, error) : NULL;
    if (ranking) {
        add_data(&annotation, ranking, report);
        if (data)
            add_data_of_lines(&annotation, ranking, report);
        add_view(&annotation, ranking, report);
    }
    cost_map_clear(&annotation.lines);
    return ranking != NULL;
}
