#include "analysis/results/phase_summary.h"

#include "analysis/results/sample.h"

/* The share of the run is in the first metric. Each list ends in METRIC_COUNT. */
static const MetricId simulated[] = {METRIC_instruction,      METRIC_data_l1_miss,
                                     METRIC_l2_miss,          METRIC_branch_misprediction,
                                     METRIC_estimated_cycles, METRIC_COUNT};
static const MetricId predicted[] = {METRIC_predicted_cycles,     METRIC_instruction,
                                     METRIC_data_l1_miss,         METRIC_l2_miss,
                                     METRIC_branch_misprediction, METRIC_COUNT};
static const MetricId native[] = {METRIC_wall_us, METRIC_cpu_us, METRIC_peak_rss_kb, METRIC_COUNT};

typedef struct {
    Table *table;
    const MetricId *shown;
    int64_t whole;
    bool shows_spread;
} Tree;

/* `sample` may be NULL. */
static void add_line(const Tree *tree, const char *title, const Counts *counts,
                     const Results *sample)
{
    table_add_text(tree->table, title);
    table_add_number(tree->table, counts->calls);
    table_add_number(tree->table, counts->values[tree->shown[0]]);
    table_add_real(tree->table, number_share(counts->values[tree->shown[0]], tree->whole));
    if (tree->shows_spread)
        table_add_real(tree->table, spread_percent(sample ? sample_spread(sample, tree->shown[0])
                                                          : (Spread){0}));
    for (const MetricId *id = tree->shown + 1; *id < METRIC_COUNT; id++)
        table_add_number(tree->table, counts->values[*id]);
}

static Tree start_tree(Report *report, const Results *whole)
{
    const Result *row = sample_first(whole);
    bool is_native = row->counts.wall_us != NO_NUMBER;
    g_autofree char *heading = g_strconcat("Phases of ", row->benchmark, NULL);
    Tree tree = {report_add_view(report, heading, NULL, 0),
                 is_native                                   ? native
                 : row->counts.predicted_cycles != NO_NUMBER ? predicted
                                                             : simulated,
                 0, is_native && whole->len > 1};
    tree.whole = sample_spread(whole, tree.shown[0]).median;
    table_add_text_columns(tree.table, NAMES("phase"));
    table_add_column(tree.table, (Column){"calls", COLUMN_NUMBER, false});
    table_add_column(tree.table, (Column){metrics[tree.shown[0]].title, COLUMN_NUMBER, false});
    table_add_column(tree.table, (Column){"share", COLUMN_SHARE, false});
    if (tree.shows_spread)
        table_add_column(tree.table, (Column){"spread", COLUMN_SHARE, false});
    for (const MetricId *id = tree.shown + 1; *id < METRIC_COUNT; id++)
        table_add_column(tree.table,
                         (Column){metrics[*id].title, COLUMN_NUMBER, id > tree.shown + 1});
    return tree;
}

static char *indent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return g_strdup_printf("%*s%s", 2 * (int)slice_count(slice_of(path), '/'), "",
                           slash ? slash + 1 : path);
}

void phase_summary_add_phases(Report *report, const GPtrArray *samples)
{
    if (samples->len < 2)
        return;
    Tree tree = start_tree(report, samples->pdata[0]);
    Counts whole = sample_medians(samples->pdata[0]);
    Counts rest = whole;
    bool may_overlap = false;
    for (size_t i = 1; i < samples->len; i++) {
        const char *path = sample_first(samples->pdata[i])->phase;
        bool is_function = sample_first(samples->pdata[i])->is_function;
        g_autofree char *title = is_function ? g_strdup(path) : indent(path);
        Counts counts = sample_medians(samples->pdata[i]);
        add_line(&tree, title, &counts, samples->pdata[i]);
        may_overlap |= is_function;
        if (!strchr(path, '/'))
            counts_subtract(&rest, &counts);
    }
    /* Medians need not add up, and the times of processes that run side by side overlap. */
    rest.peak_rss_kb = rest.peak_memory = NO_NUMBER;
    if (rest.values[tree.shown[0]] > 0 && !tree.shows_spread && !may_overlap)
        add_line(&tree, "(in no phase)", &rest, NULL);
    add_line(&tree, "total", &whole, samples->pdata[0]);
    table_set_tone(tree.table, TONE_STRONG);
}

/* Adds a line for each phase that has the counter. */
static void add_counter_by_phase(Table *table, const char *name, const GPtrArray *samples,
                                 const GPtrArray *counters)
{
    for (size_t i = 1; i < samples->len; i++) {
        const Spread *spread = g_tree_lookup(counters->pdata[i], name);
        if (!spread)
            continue;
        g_autofree char *title = g_strconcat("  in ", sample_first(samples->pdata[i])->phase, NULL);
        table_add_text(table, title);
        table_add_number(table, spread->median);
    }
}

void phase_summary_add_counters(Report *report, const GPtrArray *samples)
{
    static const Column columns[] = {{"counter", COLUMN_TEXT, false},
                                     {"value", COLUMN_NUMBER, false}};
    g_autoptr(GPtrArray) counters = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
    for (size_t i = 0; i < samples->len; i++)
        g_ptr_array_add(counters, sample_counters(samples->pdata[i]));
    if (g_tree_nnodes(counters->pdata[0]) == 0)
        return;
    g_autofree char *heading =
        g_strconcat("Counters of ", sample_first(samples->pdata[0])->benchmark, NULL);
    Table *table = report_add_view(report, heading, columns, G_N_ELEMENTS(columns));
    for (GTreeNode *node = g_tree_node_first(counters->pdata[0]); node;
         node = g_tree_node_next(node)) {
        table_add_text(table, g_tree_node_key(node));
        table_add_number(table, ((const Spread *)g_tree_node_value(node))->median);
        add_counter_by_phase(table, g_tree_node_key(node), samples, counters);
    }
}
