#include "analysis/profile/find_causes.h"

#include "analysis/data/data_changes.h"
#include "analysis/profile/grouping.h"
#include "analysis/profile/line_changes.h"
#include "model/profile/stacks.h"

enum {
    MOST_CAUSES = 3,
    ENOUGH_PERCENT = 95,
    LEAST_PERCENT = 5,
    LEAST_FIRST_PERCENT = 10,
    MOST_OF_IT = 50
};
enum { LEAST_PHASE_PERCENT = 75, MOST_PHASE_PERCENT = 150 };

/* Among this many of the largest changes, cost that moved between functions is netted out. */
enum { MOST_NETTED = 200 };

typedef struct {
    uint32_t pair;
    int64_t costs[SIDE_COUNT];
    const LineChange *line; /* that changed most in the direction of the whole, or NULL */
    bool is_netted;
} Suspect;

static int64_t rise_of(const Suspect *suspect)
{
    return number_add_saturating(suspect->costs[SIDE_AFTER], -suspect->costs[SIDE_BEFORE]);
}

static int compare_sizes(const void *left, const void *right)
{
    int64_t a = ABS(rise_of(left));
    int64_t b = ABS(rise_of(right));
    return (a < b) - (a > b);
}

static GArray *list_suspects(const GArray *lines, int64_t sign)
{
    GArray *suspects = g_array_new(FALSE, TRUE, sizeof(Suspect));
    g_auto(CostMap) rows;
    cost_map_init(&rows, 1);
    for (size_t i = 0; i < lines->len; i++) {
        const LineChange *line = &g_array_index(lines, LineChange, i);
        uint32_t row = cost_map_insert(&rows, (CostKey){.words = {line->pair}});
        Suspect *suspect =
            &g_array_index(g_array_set_size(suspects, cost_map_count(&rows)), Suspect, row);
        suspect->pair = line->pair;
        for (Side side = 0; side < SIDE_COUNT; side++)
            suspect->costs[side] = number_add_saturating(suspect->costs[side], line->costs[side]);
        if (sign * line_change_size(line) >
            (suspect->line ? sign * line_change_size(suspect->line) : 0))
            suspect->line = line;
    }
    g_array_sort(suspects, compare_sizes);
    return suspects;
}

static bool is_on_one_side(const Suspect *suspect)
{
    return (suspect->costs[SIDE_BEFORE] == 0) != (suspect->costs[SIDE_AFTER] == 0);
}

/* The function of its file whose change is opposite, and nearest in size. */
static Suspect *find_counterpart(const Pairing *pairing, Suspect *suspects, size_t count,
                                 const Suspect *one)
{
    Suspect *best = NULL;
    double best_ratio = 0;
    for (Suspect *other = suspects; other < suspects + count; other++) {
        double ratio = -(double)rise_of(other) / (double)rise_of(one);
        ratio = ratio > 1 ? 1 / ratio : ratio;
        if (ratio > best_ratio && !other->is_netted && (ratio >= 0.5 || is_on_one_side(other)) &&
            strcmp(pairing_pair(pairing, other->pair)->file,
                   pairing_pair(pairing, one->pair)->file) == 0) {
            best = other;
            best_ratio = ratio;
        }
    }
    return best;
}

/* A function that appears or vanishes was split off, renamed or inlined, if its lines do not say
 * so. */
static void net_out_moves(const Pairing *pairing, GArray *all)
{
    Suspect *suspects = (Suspect *)all->data;
    size_t count = MIN(all->len, MOST_NETTED);
    for (Suspect *one = suspects; one < suspects + count; one++) {
        Suspect *other = is_on_one_side(one) && !one->is_netted && rise_of(one) != 0
                             ? find_counterpart(pairing, suspects, count, one)
                             : NULL;
        if (!other)
            continue;
        Suspect *risen = rise_of(one) > 0 ? one : other;
        Suspect *fallen = rise_of(one) > 0 ? other : one;
        int64_t moved = MIN(rise_of(risen), -rise_of(fallen));
        risen->costs[SIDE_BEFORE] += moved;
        fallen->costs[SIDE_BEFORE] -= moved;
        one->is_netted = other->is_netted = true;
    }
    g_array_sort(all, compare_sizes);
}

static Cause describe(const LineMap *map, const Suspect *suspect, double share)
{
    const FunctionPair *function = pairing_pair(map->pairing, suspect->pair);
    const LineChange *line = suspect->line;
    uint32_t number = line && !line->place.is_gone ? line->place.line : 0;
    const char *file =
        number != 0 ? string_pool_text(map->files, line->place.file) : function->file;
    return (Cause){g_strdup(function->name),
                   g_strdup(file),
                   g_strdup(function->object),
                   g_strdup(file_names_place(map->pairing->file_names, file, function->object)),
                   number,
                   line && line->callee != NO_PAIR
                       ? g_strdup(pairing_pair(map->pairing, line->callee)->name)
                       : NULL,
                   NULL,
                   suspect->costs[SIDE_BEFORE],
                   suspect->costs[SIDE_AFTER],
                   share,
                   0};
}

/* Node's collector and optimiser follow a change of code, so a function with most of the rest
 * leads. */
static void put_code_first(const Pairing *pairing, GArray *suspects, int64_t whole)
{
    Suspect *all = (Suspect *)suspects->data;
    Suspect *code = NULL;
    int64_t rest = whole;
    for (Suspect *one = all; one < all + suspects->len; one++) {
        const FunctionPair *function = pairing_pair(pairing, one->pair);
        if (strcmp(function->object, "node") == 0 &&
            g_strv_contains(NAMES("{gc}", "{optimise}"), function->name))
            rest = number_add_saturating(rest, -rise_of(one));
        else if (!code)
            code = one;
    }
    if (!code || !(number_share(rise_of(code), rest) >= MOST_OF_IT) ||
        !(number_share(rise_of(code), whole) >= LEAST_FIRST_PERCENT))
        return;
    Suspect first = *code;
    memmove(all + 1, all, (size_t)(code - all) * sizeof *all);
    *all = first;
}

static void list_causes(const LineMap *map, const GArray *lines, int64_t sign, GArray *causes)
{
    g_autoptr(GArray) suspects = list_suspects(lines, sign);
    net_out_moves(map->pairing, suspects);
    int64_t whole = 0;
    for (size_t i = 0; i < suspects->len; i++)
        whole = number_add_saturating(whole, rise_of(&g_array_index(suspects, Suspect, i)));
    put_code_first(map->pairing, suspects, whole);
    double explained = 0;
    for (size_t i = 0; i < suspects->len && causes->len < MOST_CAUSES && explained < ENOUGH_PERCENT;
         i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        double share = number_share(rise_of(suspect), whole);
        if (sign * rise_of(suspect) <= 0)
            continue;
        if (causes->len > 0 ? !(share >= LEAST_PERCENT) : share >= 0 && share < LEAST_FIRST_PERCENT)
            break;
        Cause cause = describe(map, suspect, share);
        double of_line = cause.line != 0
                             ? MIN(share, number_share(line_change_size(suspect->line), whole))
                             : share;
        if (causes->len == 0 && of_line >= 0 && of_line < MOST_OF_IT)
            cause.small_percent = MAX((int)of_line, 1);
        g_array_append_val(causes, cause);
        explained += share;
    }
}

static bool is_about_whole_change(const Pairing *pairing, const char *metric, int64_t part)
{
    int64_t totals[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        EventColumn column;
        if (!event_column_find(pairing->profiles[side], metric, &column, NULL))
            return false;
        totals[side] = event_column_cost(&column, pairing->profiles[side]->totals);
    }
    double share = number_share(part, number_difference(totals[SIDE_BEFORE], totals[SIDE_AFTER]));
    return share >= LEAST_PHASE_PERCENT && share <= MOST_PHASE_PERCENT;
}

/* The callers of what is folded are not known, and so neither is the cause. */
static bool is_mostly_folded(const LineMap *map, LineQuery query, int64_t change)
{
    int64_t folded[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = map->pairing->profiles[side];
        EventColumn column;
        int64_t costs[EVENT_LIMIT + 1];
        if (!event_column_find(profile, query.event, &column, NULL))
            return false;
        stacks_sum_folded(profile, g_hash_table_lookup(map->phases[side], query.phase), costs);
        folded[side] = event_column_cost(&column, costs);
    }
    return number_share(number_difference(folded[SIDE_BEFORE], folded[SIDE_AFTER]), change) >
           MOST_OF_IT;
}

static bool depends_on_data(const char *metric)
{
    MetricId id = metric_find(metric);
    return id == METRIC_data_l1_miss || id == METRIC_l2_miss || id == METRIC_predicted_cycles ||
           id == METRIC_estimated_cycles || id == METRIC_page_faults || id == METRIC_peak_memory;
}

/* When V8's heap grows, its new pages go to whichever lines allocate next. */
static bool is_mostly_heap(const LineMap *map, const char *metric, const GArray *causes)
{
    return strcmp(map->pairing->profiles[SIDE_AFTER]->language, "Node") == 0 &&
           g_strv_contains(NAMES("peak_memory", "page_faults"), metric) && causes->len > 0 &&
           g_array_index(causes, Cause, 0).small_percent > 0;
}

static void list_functions(const LineMap *map, const GArray *lines, GArray *functions)
{
    enum { MOST_FUNCTIONS = 32 };
    g_autoptr(GArray) suspects = list_suspects(lines, 1);
    net_out_moves(map->pairing, suspects);
    for (size_t i = 0; i < MIN(suspects->len, MOST_FUNCTIONS); i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        g_array_append_vals(
            functions,
            &(FunctionChange){g_strdup(pairing_pair(map->pairing, suspect->pair)->name),
                              rise_of(suspect)},
            1);
    }
}

/* Returns the causes, and gives the functions. Both are NULL if there are no such profiles. */
static GArray *explain(const ProfileSource *source, CauseQuery query, GArray **functions)
{
    const char *before = query.profiles[SIDE_BEFORE];
    const char *after = query.profiles[SIDE_AFTER];
    const LineMap *map =
        source && *before && *after ? source->load(before, after, source->context) : NULL;
    if (!map)
        return NULL;
    /* What held memory at the peak belongs to no marked phase. */
    bool is_apart =
        map->has_stacks && *query.phase && metric_find(query.metric) != METRIC_peak_memory;
    for (Side side = 0; side < SIDE_COUNT && is_apart; side++)
        is_apart =
            event_stacks_find_phase(map->phases[side], map->pairing->profiles[side], query.phase);
    if (*query.phase && !is_apart &&
        !is_about_whole_change(map->pairing, query.metric, query.change))
        return NULL;
    LineQuery wanted = {query.metric, is_apart ? query.phase : "", true};
    g_autofree char *key =
        g_strconcat(query.change > 0 ? "+" : "-", wanted.event, " ", wanted.phase, NULL);
    g_autofree char *key_of_functions = g_strconcat("=", key, NULL);
    GArray *causes = g_hash_table_lookup(map->causes, key);
    *functions = g_hash_table_lookup(map->causes, key_of_functions);
    if (causes)
        return causes;
    g_hash_table_insert(map->causes, g_steal_pointer(&key), causes = causes_new());
    g_autoptr(GArray) lines =
        is_mostly_folded(map, wanted, query.change) ? NULL : line_changes_find(map, wanted, NULL);
    if (!lines)
        return causes;
    g_hash_table_insert(map->causes, g_steal_pointer(&key_of_functions),
                        *functions = function_changes_new());
    list_functions(map, lines, *functions);
    list_causes(map, lines, query.change > 0 ? 1 : -1, causes);
    if (is_mostly_heap(map, query.metric, causes))
        g_array_set_size(causes, 0);
    if (causes->len > 0 && query.change > 0 && depends_on_data(query.metric))
        g_array_index(causes, Cause, 0).data =
            data_changes_explain(map->pairing->profiles, wanted.phase);
    return causes;
}

GArray *causes_find(const ProfileSource *source, CauseQuery query)
{
    GArray *causes = explain(source, query, &(GArray *){NULL});
    return causes ? g_array_ref(causes) : causes_new();
}

GArray *causes_find_functions(const ProfileSource *source, CauseQuery query)
{
    GArray *functions = NULL;
    explain(source, query, &functions);
    return functions ? g_array_ref(functions) : NULL;
}

void causes_add_to_view(const GArray *causes, Table *table)
{
    for (size_t i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        g_autofree char *title = cause_title(cause);
        g_autofree char *indented = g_strconcat("  in ", title, NULL);
        table_add_text(table, indented);
        table_add_change(table, cause->before, cause->after);
        table_end_row(table);
    }
}
