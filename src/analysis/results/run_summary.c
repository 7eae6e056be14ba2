#include "analysis/results/run_summary.h"

#include "analysis/results/growth.h"
#include "analysis/results/phase_summary.h"
#include "analysis/results/sample.h"
#include "model/rows/setup.h"

/* Each miss count is followed by its rate, as a share of the accesses in `of`. */
static const struct {
    MetricId metric;
    MetricId of;
    bool optional;
} shown[] = {
    {METRIC_predicted_cycles, METRIC_COUNT, false},
    {METRIC_instruction, METRIC_COUNT, false},
    {METRIC_data_l1_miss, METRIC_data, false},
    {METRIC_l2_miss, METRIC_l2, false},
    {METRIC_branch_misprediction, METRIC_branch, false},
    {METRIC_estimated_cycles, METRIC_COUNT, true},
    {METRIC_queries, METRIC_COUNT, true},
    {METRIC_peak_memory, METRIC_COUNT, true},
};

/* A count of the engine's takes no room where it is 0 or was not measured. */
static bool is_worth_showing(const Counts *counts, MetricId id)
{
    return metrics[id].kind != METRIC_KIND_ENGINE || counts->values[id] > 0;
}

static Counts find_highest(const GPtrArray *samples)
{
    Counts highest = {0};
    for (size_t i = 0; i < samples->len; i++)
        for (MetricId id = 0; id < METRIC_COUNT; id++)
            highest.values[id] =
                MAX(highest.values[id], sample_first(samples->pdata[i])->counts.values[id]);
    return highest;
}

static double miss_rate(const Counts *counts, MetricId misses, MetricId accesses)
{
    int64_t all = counts->values[accesses];
    /* As in valgrind's summary, the last level's rate is per access that the program makes. */
    if (accesses == METRIC_l2)
        all = counts->instruction == NO_NUMBER || counts->data == NO_NUMBER
                  ? NO_NUMBER
                  : number_difference(-counts->instruction, counts->data);
    return number_share(counts->values[misses], all);
}

static Table *start_summary(Report *report, const Counts *highest)
{
    static const Column first[] = {{"benchmark", COLUMN_TEXT, false},
                                   {"status", COLUMN_TEXT, false}};
    Table *table = report_add_view(report, "", first, G_N_ELEMENTS(first));
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        if (!is_worth_showing(highest, shown[i].metric))
            continue;
        table_add_column(
            table, (Column){metrics[shown[i].metric].title, COLUMN_NUMBER, shown[i].optional});
        if (shown[i].of != METRIC_COUNT)
            table_add_column(
                table, (Column){"rate", COLUMN_SHARE, shown[i].metric != METRIC_data_l1_miss});
    }
    return table;
}

static void add_counts(Table *table, const char *name, const Counts *counts, const Counts *highest)
{
    table_add_text(table, name);
    table_add_text(table, "");
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        if (!is_worth_showing(highest, shown[i].metric))
            continue;
        table_add_number(table, counts->values[shown[i].metric]);
        if (shown[i].of != METRIC_COUNT)
            table_add_real(table, miss_rate(counts, shown[i].metric, shown[i].of));
    }
}

static void add_failure(Table *table, const char *name, Status status)
{
    table_add_text(table, name);
    table_add_text(table, status_names[status]);
    table_end_row(table);
    table_set_tone(table, TONE_BAD);
}

static void add_summary(Report *report, const GPtrArray *samples, bool wants_total)
{
    Counts highest = find_highest(samples);
    Table *table = start_summary(report, &highest);
    Counts total = {0};
    size_t counted = 0;
    bool has_overlap = false;
    for (size_t i = 0; i < samples->len; i++) {
        const Results *sample = samples->pdata[i];
        if (sample_status(sample) != STATUS_OK) {
            add_failure(table, sample_first(sample)->benchmark, sample_status(sample));
            continue;
        }
        Counts counts = sample_medians(sample);
        add_counts(table, sample_first(sample)->benchmark, &counts, &highest);
        counts_add(&total, &counts);
        counted++;
        has_overlap |= sample_first(sample)->repeats_parent;
    }
    if (wants_total && counted > 1 && !has_overlap) {
        g_autofree char *name = g_strdup_printf("total of %zu", counted);
        add_counts(table, name, &total, &highest);
        table_set_tone(table, TONE_STRONG);
    }
}

/* One benchmark leaves room to lay it out downwards, with more counts. */
static void add_detail(Report *report, const Results *sample)
{
    static const Column columns[] = {
        {"", COLUMN_TEXT, false}, {"count", COLUMN_NUMBER, false}, {"rate", COLUMN_SHARE, false}};
    static const MetricId lines[][2] = {
        {METRIC_predicted_cycles, METRIC_COUNT},
        {METRIC_instruction, METRIC_COUNT},
        {METRIC_instruction_l1_miss, METRIC_instruction},
        {METRIC_data, METRIC_COUNT},
        {METRIC_data_l1_miss, METRIC_data},
        {METRIC_l2_miss, METRIC_l2},
        {METRIC_branch, METRIC_COUNT},
        {METRIC_branch_misprediction, METRIC_branch},
        {METRIC_estimated_cycles, METRIC_COUNT},
        {METRIC_system_calls, METRIC_COUNT},
        {METRIC_io_bytes, METRIC_COUNT},
        {METRIC_syncs, METRIC_COUNT},
        {METRIC_round_trips, METRIC_COUNT},
        {METRIC_queries, METRIC_COUNT},
        {METRIC_sleep_us, METRIC_COUNT},
        {METRIC_allocations, METRIC_COUNT},
        {METRIC_page_faults, METRIC_COUNT},
        {METRIC_peak_memory, METRIC_COUNT},
    };
    Table *table =
        report_add_view(report, sample_first(sample)->benchmark, columns, G_N_ELEMENTS(columns));
    Counts counts = sample_medians(sample);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (counts.values[lines[i][0]] == NO_NUMBER || !is_worth_showing(&counts, lines[i][0]))
            continue;
        table_add_text(table, metrics[lines[i][0]].title);
        table_add_number(table, counts.values[lines[i][0]]);
        if (lines[i][1] != METRIC_COUNT)
            table_add_real(table, miss_rate(&counts, lines[i][0], lines[i][1]));
        table_end_row(table);
    }
}

static void add_times(Report *report, const Results *sample)
{
    static const Column columns[] = {{"", COLUMN_TEXT, false},
                                     {"median", COLUMN_NUMBER, false},
                                     {"lowest", COLUMN_NUMBER, false},
                                     {"highest", COLUMN_NUMBER, false},
                                     {"spread", COLUMN_SHARE, false}};
    static const Column single[] = {{"", COLUMN_TEXT, false}, {"", COLUMN_NUMBER, false}};
    g_autofree char *heading =
        g_strdup_printf("%s, %u native run%s", sample_first(sample)->benchmark, sample->len,
                        number_plural(sample->len));
    Table *table = sample->len > 1
                       ? report_add_view(report, heading, columns, G_N_ELEMENTS(columns))
                       : report_add_view(report, heading, single, G_N_ELEMENTS(single));
    for (MetricId id = METRIC_wall_us; id < METRIC_COUNT; id++) {
        Spread spread = sample_spread(sample, id);
        if (spread.median == NO_NUMBER)
            continue;
        table_add_text(table, metrics[id].title);
        table_add_number(table, spread.median);
        if (sample->len == 1)
            continue;
        table_add_number(table, spread.low);
        table_add_number(table, spread.high);
        table_add_real(table, spread_percent(spread));
    }
}

static void add_repeat_note(Report *report, const Results *sample)
{
    const char *name = sample_first(sample)->benchmark;
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        Spread spread = sample_spread(sample, id);
        if ((metrics[id].kind == METRIC_KIND_COUNT || metrics[id].kind == METRIC_KIND_ENGINE) &&
            spread.low != spread.high) {
            report_add_note(report,
                            "%s: the %u runs differ, so these are medians; %s ranged from "
                            "%s to %s.",
                            name, sample->len, metrics[id].title, number_grouped(spread.low).text,
                            number_grouped(spread.high).text);
            if (setup_has(sample_first(sample)->setup, SETUP_RANDOM))
                report_add_note(report, RANDOM_BYTES_NOTE);
            return;
        }
    }
    report_add_note(report, "%s: the %u runs were identical.", name, sample->len);
}

/* For each benchmark, its samples. The whole run's is first, as its row is. */
static GPtrArray *group_by_benchmark(const GPtrArray *samples)
{
    GPtrArray *benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < samples->len; i++) {
        const char *name = sample_first(samples->pdata[i])->benchmark;
        if (!g_hash_table_contains(by_name, name)) {
            g_ptr_array_add(benchmarks, g_ptr_array_new());
            g_hash_table_insert(by_name, (void *)name, benchmarks->pdata[benchmarks->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_name, name), samples->pdata[i]);
    }
    return benchmarks;
}

static void add_parts(Report *report, const GPtrArray *samples)
{
    const Results *whole = samples->pdata[0];
    if (sample_status(whole) != STATUS_OK)
        return;
    if (sample_first(whole)->counts.wall_us != NO_NUMBER)
        add_times(report, whole);
    phase_summary_add_phases(report, samples);
    phase_summary_add_counters(report, samples);
}

void run_summary_report(const Results *rows, Report *report)
{
    g_ptr_array_add(report->data, results_table(rows));
    g_autoptr(GPtrArray) samples = samples_group(rows);
    g_autoptr(GPtrArray) benchmarks = group_by_benchmark(samples);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (size_t i = 0; i < benchmarks->len; i++) {
        Results *whole = ((const GPtrArray *)benchmarks->pdata[i])->pdata[0];
        Counts counts = sample_first(whole)->counts;
        if (sample_status(whole) != STATUS_OK ||
            (counts_any_measured(&counts) && counts.wall_us == NO_NUMBER))
            g_ptr_array_add(listed, whole);
    }
    g_autoptr(GPtrArray) growths = growths_find(listed);
    if (listed->len == 1 && sample_status(listed->pdata[0]) == STATUS_OK)
        add_detail(report, listed->pdata[0]);
    else if (listed->len > 0)
        add_summary(report, listed, growths->len == 0);
    growths_report(growths, report);
    for (size_t i = 0; i < benchmarks->len; i++)
        add_parts(report, benchmarks->pdata[i]);
    for (size_t i = 0; i < listed->len; i++) {
        const Results *sample = listed->pdata[i];
        if (sample->len > 1 && sample_status(sample) == STATUS_OK)
            add_repeat_note(report, sample);
    }
}
