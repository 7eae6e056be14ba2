#include "workflow/run_in_turn.h"

#include "analysis/results/gate_rules.h"
#include "analysis/results/sample.h"

/* By chance, two ranges of five runs miss each other once in 126 times, and of ten once in 92,378.
 */
enum { USUAL_ROUNDS = 5, MOST_ROUNDS = 10 };

/* One benchmark's runs on one side. The first are those that were planned. */
typedef struct {
    Results *rows[MOST_ROUNDS];
    int64_t instructions[MOST_ROUNDS]; /* of a script's own work, or else of the whole run */
} Runs;

typedef struct {
    const char *name;
    Runs sides[SIDE_COUNT];
    size_t count;
    bool has_failed, has_racing_threads, talks_to_server;
} Rounds;

static void rounds_free(void *data)
{
    Rounds *rounds = data;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < MOST_ROUNDS; i++)
            g_clear_pointer(&rounds->sides[side].rows[i], g_ptr_array_unref);
    g_free(rounds);
}

static void add_rows(GHashTable *by_name, Side side, const Results *rows)
{
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        Rounds *rounds = g_hash_table_lookup(by_name, row->benchmark);
        if (!rounds)
            continue;
        Runs *runs = &rounds->sides[side];
        if (!runs->rows[rounds->count])
            runs->rows[rounds->count] = results_new();
        g_ptr_array_add(runs->rows[rounds->count], result_copy(row));
        Result own_work;
        if (!*row->phase)
            runs->instructions[rounds->count] =
                (result_script_row(row, &own_work) ? &own_work : row)->counts.instruction;
        rounds->has_failed |= row->status != STATUS_OK;
        rounds->has_racing_threads |= result_has_racing_threads(row);
    }
}

static bool repeats(const Rounds *rounds)
{
    bool is_same = rounds->count >= 2 && !rounds->has_racing_threads;
    for (Side side = 0; is_same && side < SIDE_COUNT; side++) {
        const int64_t *last = &rounds->sides[side].instructions[rounds->count - 1];
        is_same = counts_are_nearly_equal(last[-1], *last);
    }
    return is_same;
}

/* A server's first answers come from another state than its later ones. */
static size_t first_usable(const Rounds *rounds)
{
    return !rounds->talks_to_server ? 0 : repeats(rounds) ? rounds->count - 2 : 1;
}

static Spread find_spread(const Rounds *rounds, Side side)
{
    Runs sorted = rounds->sides[side];
    return spread_of(sorted.instructions + first_usable(rounds),
                     rounds->count - first_usable(rounds));
}

/* In percent, for the side whose runs differ more. */
static double find_range(const Rounds *rounds)
{
    return MAX(spread_percent(find_spread(rounds, SIDE_BEFORE)),
               spread_percent(find_spread(rounds, SIDE_AFTER)));
}

/* True if the sides' ranges overlap, or are further apart than either is wide. */
static bool is_clear(const Rounds *rounds)
{
    Spread a = find_spread(rounds, SIDE_BEFORE);
    Spread b = find_spread(rounds, SIDE_AFTER);
    int64_t gap = MAX(a.low - b.high, b.low - a.high);
    return gap <= 0 || gap > MAX(a.high - a.low, b.high - b.low);
}

static bool is_unsettled(const Rounds *rounds)
{
    return rounds->talks_to_server && find_range(rounds) > ASSUMED_NOISE_PERCENT;
}

static void tell_of_range(const Observer *observer, const Rounds *rounds)
{
    g_autofree char *message =
        g_strdup_printf("%s: its runs differ by %.0f%%, which hides a smaller change; %s",
                        rounds->name, find_range(rounds),
                        rounds->talks_to_server ? "reset its server in a prepare step"
                                                : "make it do the same work each time");
    if (find_range(rounds) > ASSUMED_NOISE_PERCENT)
        observer->message(message);
}

static bool starts_with_other_work(const Rounds *rounds)
{
    bool differs = false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const int64_t *runs = rounds->sides[side].instructions;
        differs |= spread_percent(spread_of((int64_t[]){runs[0], runs[rounds->count - 1]}, 2)) >
                   ASSUMED_NOISE_PERCENT;
    }
    return differs;
}

static gboolean count_round(void *name G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    Rounds *rounds = data;
    for (Side side = 0; side < SIDE_COUNT; side++)
        rounds->has_failed |= !rounds->sides[side].rows[rounds->count];
    rounds->count++;
    return rounds->has_failed || repeats(rounds) || rounds->count == MOST_ROUNDS ||
           (rounds->count >= USUAL_ROUNDS && is_clear(rounds) && !is_unsettled(rounds));
}

static bool run_rounds(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                       GHashTable *open, GError **error)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_rows(open, side, sides[side]->rows);
    runner->base.observer->set_stage("both sides again: ");
    for (g_hash_table_foreach_remove(open, count_round, NULL); g_hash_table_size(open) > 0;
         g_hash_table_foreach_remove(open, count_round, NULL)) {
        for (Side side = SIDE_COUNT; side-- > 0;) {
            g_autoptr(Results) rows = revision_run_again(runner, sides[side], open, error);
            if (!rows)
                return false;
            add_rows(open, side, rows);
        }
    }
    return true;
}

static void keep_usable_rows(const Rounds *rounds, RevisionRun *const sides[SIDE_COUNT])
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(Results) rows = results_new();
        for (size_t round = first_usable(rounds); round < rounds->count; round++)
            g_ptr_array_extend(rows, rounds->sides[side].rows[round], result_copy_item, NULL);
        revision_run_replace_rows(sides[side], rows);
    }
}

bool run_in_turn(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                 GHashTable *names, GHashTable *unrepeatable, bool *has_unsettled_server,
                 GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(rounds_free);
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);) {
        Rounds rounds = {name, .talks_to_server = revision_runs_talk_to_server(sides, name)};
        g_ptr_array_add(all, g_memdup2(&rounds, sizeof rounds));
        g_hash_table_insert(open, name, all->pdata[all->len - 1]);
    }
    if (!run_rounds(runner, sides, open, error))
        return false;
    for (size_t i = 0; i < all->len; i++) {
        const Rounds *rounds = all->pdata[i];
        /* One that cannot run twice in one checkout is judged by its first runs. */
        if (!rounds->has_failed) {
            if (repeats(rounds) && rounds->count > 2 && !rounds->talks_to_server) {
                if (starts_with_other_work(rounds))
                    g_hash_table_add(unrepeatable, g_strdup(rounds->name));
                continue;
            }
            keep_usable_rows(rounds, sides);
            tell_of_range(runner->base.observer, rounds);
            *has_unsettled_server |= is_unsettled(rounds);
        }
        g_hash_table_remove(names, rounds->name);
    }
    return true;
}
