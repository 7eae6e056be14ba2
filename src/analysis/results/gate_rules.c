#include "analysis/results/gate_rules.h"

#include "analysis/results/limits.h"
#include "model/rows/setup.h"

/*
 * In percent of the cycles, what another layout of code or data may cost with no change of work.
 * docs/comparing.md gives the measurements.
 */
static double layout_percent(const GatePair *pair, MetricId id)
{
    switch (id) {
    case METRIC_instruction_l1_miss:
        return 5;
    case METRIC_branch_misprediction:
        return 2;
    case METRIC_data_l1_miss:
        return pair->is_interpreted ? 2 : 0.5;
    default:
        return 0.5;
    }
}

/* A short script's own work is so little that other heap addresses could pass a percentage. */
enum { LEAST_OWN_INSTRUCTIONS = 5000, LEAST_OWN_CYCLES = 20000 };

/* In a row of a few thousand instructions, so could the cycles of this many misses or pages. */
enum { FEW_MISSES = 200, FEW_PAGES = 32 };

/* The model's own predictors and caches also miss a few more times, which no count shows. */
enum { FEW_PREDICTED_CYCLES = 1000 };

/* About what one costs. */
enum { SYSTEM_CALL_CYCLES = 1000, PAGE_FAULT_CYCLES = 6000, ALLOCATION_CYCLES = 100 };

/* What predicted_cycles charges at most, and the rise that layout does not explain. */
enum { MISPREDICTION_CYCLES = 36, MORE_MISPREDICTIONS_PERCENT = 10 };

/* Between requests, PHP keeps a chunk or two of 2 MiB that compiling has touched. */
enum { KEPT_BETWEEN_REQUESTS = 4 << 20 };

/* When a collector runs decides how much memory it keeps. */
enum { MEMORY_NOISE_FACTOR = 16 };

/* A thread may sleep in a loop for as long as the others work, which depends on the load. */
enum { TICKING_FACTOR = 3 };

/* A machine's speed drifts between two batches, which runs in pairs would cancel. */
enum { BATCH_TIME_PERCENT = 10, BATCH_TIME_US = 1000 };

/* A garbage collection in another thread may fall in any phase, whatever its size. */
#define THREAD_NOISE_OF_WHOLE_PERCENT 2.0

static bool is_within_phase(const char *phase, const char *outer)
{
    return g_str_has_prefix(phase, outer) && strchr("/", phase[strlen(outer)]);
}

/* Only the engine tells the requests apart. */
RequestPart gate_find_request_part(const Result *row)
{
    if (!g_str_has_prefix(row->tool, "engine") ||
        !(setup_has(row->setup, SETUP_REQUESTS) || setup_has(row->setup, SETUP_HTTP_STATUS)))
        return REQUESTS_NONE;
    return !*row->phase || strcmp(row->phase, PHASE_OF_SCRIPT) == 0 ||
                   is_within_phase(row->phase, "cold")
               ? REQUESTS_WITH_COLD
               : REQUESTS_WARM;
}

void gate_pair_describe(GatePair *pair, const Result *before, const Result *after)
{
    pair->is_own_work = strcmp(after->phase, PHASE_OF_SCRIPT) == 0;
    pair->is_part_of_run =
        setup_has(after->setup, SETUP_ITERATIONS) || (*after->phase && !pair->is_own_work);
    pair->is_interpreted = *after->runtime != '\0';
    pair->has_other_host = strcmp(before->host, after->host) != 0;
    pair->setup = setup_effect(before, after);
    pair->request_part = gate_find_request_part(after);
}

static double rise_of(const GatePair *pair, MetricId id)
{
    int64_t before = pair->before.values[id];
    int64_t after = pair->after.values[id];
    return before == NO_NUMBER || after == NO_NUMBER ? 0 : (double)after - (double)before;
}

static bool has_fallen(int64_t before, int64_t after)
{
    return before != NO_NUMBER && after != NO_NUMBER && after < before;
}

bool gate_is_beyond_cycles(MetricId id)
{
    return metrics[id].kind == METRIC_KIND_ENGINE && id != METRIC_predicted_cycles &&
           id != METRIC_system_calls && id != METRIC_page_faults && id != METRIC_allocations;
}

/* The model only guesses which mispredictions cost time, so more of them must not seem a gain. */
static bool has_fewer_predicted_cycles(const Counts *before, const Counts *after)
{
    if (!has_fallen(before->predicted_cycles, after->predicted_cycles))
        return false;
    bool has_more_mispredictions =
        has_fallen(after->branch_misprediction, before->branch_misprediction) &&
        100 * (double)after->branch_misprediction >
            (100 + MORE_MISPREDICTIONS_PERCENT) * (double)before->branch_misprediction;
    return !has_more_mispredictions ||
           (double)before->predicted_cycles - (double)after->predicted_cycles >
               MISPREDICTION_CYCLES * (double)before->branch_misprediction;
}

/* A count of cachegrind's is excused by a fall in either kind of cycles. */
static bool has_fewer_cycles(const Counts *before, const Counts *after, MetricId id)
{
    return has_fewer_predicted_cycles(before, after) ||
           (metrics[id].kind != METRIC_KIND_ENGINE &&
            has_fallen(before->estimated_cycles, after->estimated_cycles));
}

/* A phase is excused too if its work only came from another. */
static bool is_cheaper_overall(const GatePair *pair, MetricId id)
{
    return has_fewer_cycles(&pair->before, &pair->after, id) ||
           (!pair->is_own_work && pair->request_part == REQUESTS_NONE &&
            has_fallen(pair->whole_before.instruction, pair->whole_after.instruction) &&
            has_fewer_cycles(&pair->whole_before, &pair->whole_after, id));
}

double gate_cost_of(MetricId id, double rise)
{
    static const int weights[METRIC_COUNT] = {[METRIC_instruction] = 1,
                                              [METRIC_estimated_cycles] = 1,
                                              [METRIC_predicted_cycles] = 1,
                                              [METRIC_l2_miss] = LAST_LEVEL_CYCLES,
                                              [METRIC_system_calls] = SYSTEM_CALL_CYCLES,
                                              [METRIC_page_faults] = PAGE_FAULT_CYCLES,
                                              [METRIC_allocations] = ALLOCATION_CYCLES};
    return rise * (weights[id] != 0 ? weights[id] : MISS_CYCLES);
}

static bool costs_more_than(const Counts *base, MetricId id, double rise, double percent)
{
    int64_t total = id == METRIC_instruction                 ? base->instruction
                    : metrics[id].kind == METRIC_KIND_ENGINE ? base->predicted_cycles
                                                             : base->estimated_cycles;
    return total == NO_NUMBER || 100 * gate_cost_of(id, rise) > percent * (double)total;
}

static bool is_more_than_layout(const GatePair *pair, MetricId id, double rise)
{
    static const MetricId movable[] = {METRIC_instruction_l1_miss, METRIC_data_l1_miss,
                                       METRIC_branch_misprediction, METRIC_l2_miss};
    if (id == METRIC_instruction)
        return true;
    if (id != METRIC_estimated_cycles && id != METRIC_predicted_cycles)
        return costs_more_than(&pair->before, id, rise, layout_percent(pair, id));
    for (size_t i = 0; i < G_N_ELEMENTS(movable); i++) {
        double part = rise_of(pair, movable[i]);
        bool is_of_layout =
            movable[i] != METRIC_l2_miss && !is_more_than_layout(pair, movable[i], part);
        if (part > 0 && (part <= FEW_MISSES || is_of_layout))
            rise -= gate_cost_of(movable[i], part);
    }
    double pages = rise_of(pair, METRIC_page_faults);
    if (id == METRIC_predicted_cycles && pages > 0 && pages <= FEW_PAGES)
        rise -= gate_cost_of(METRIC_page_faults, pages);
    if (id == METRIC_predicted_cycles)
        rise -= FEW_PREDICTED_CYCLES;
    return costs_more_than(&pair->before, id, rise, metrics[id].limit.percent);
}

static bool is_more_than_noise(const GatePair *pair, MetricId id, double rise)
{
    if (id == METRIC_peak_memory)
        return 100 * rise >
               MEMORY_NOISE_FACTOR * pair->noise_percent * (double)pair->before.peak_memory;
    if (id == METRIC_sleep_us && pair->has_racing_threads)
        return rise > TICKING_FACTOR * (double)pair->before.sleep_us;
    return gate_is_beyond_cycles(id) ||
           (costs_more_than(&pair->before, id, rise, pair->noise_percent) &&
            (!pair->is_noise_assumed ||
             costs_more_than(&pair->whole_before, id, rise, THREAD_NOISE_OF_WHOLE_PERCENT)));
}

static bool costs_too_little(const GatePair *pair, MetricId id, double rise)
{
    if (gate_is_beyond_cycles(id))
        return id == METRIC_peak_memory && pair->request_part == REQUESTS_WARM &&
               rise <= KEPT_BETWEEN_REQUESTS;
    double least = id == METRIC_instruction ? LEAST_OWN_INSTRUCTIONS : LEAST_OWN_CYCLES;
    return is_cheaper_overall(pair, id) || !is_more_than_layout(pair, id, rise) ||
           (pair->is_own_work && gate_cost_of(id, rise) <= least);
}

/* CPU time speaks only for rows that have no time_us, as more of it may finish sooner. */
static Verdict judge_time(const GatePair *pair, MetricId id, double rise)
{
    if (id == METRIC_cpu_us && pair->before.time_us != NO_NUMBER &&
        pair->after.time_us != NO_NUMBER)
        return VERDICT_HURT;
    double percent = MAX(pair->time_noise_percent, BATCH_TIME_PERCENT);
    return rise > BATCH_TIME_US && 100 * rise > percent * (double)pair->before.values[id]
               ? VERDICT_REGRESSION
               : VERDICT_NOISE;
}

static Verdict judge_by_default(const GatePair *pair, MetricId id, double rise)
{
    if (metric_is_time(id))
        return judge_time(pair, id, rise);
    if (pair->request_part == REQUESTS_WITH_COLD || costs_too_little(pair, id, rise))
        return VERDICT_HURT;
    return is_more_than_noise(pair, id, rise) ? VERDICT_REGRESSION : VERDICT_NOISE;
}

static Verdict judge_rise(const GatePair *pair, MetricId id, Limit limit, int64_t before,
                          int64_t after)
{
    if (!limit_is_passed(limit, before, after))
        return VERDICT_HURT;
    bool is_of_probe =
        pair->setup.has_other_probe &&
        !limit_is_passed(setup_allow_for_probe(limit, id, pair->setup), before, after);
    if (is_of_probe)
        return VERDICT_HURT;
    double rise = (double)after - (double)before;
    Verdict verdict = limit.is_default ? judge_by_default(pair, id, rise) : VERDICT_REGRESSION;
    if (verdict != VERDICT_REGRESSION)
        return verdict;
    double of_paths = pair->setup.percent_of_paths;
    bool is_simulated = id < METRIC_COUNT && metrics[id].formula && !gate_is_beyond_cycles(id);
    bool may_be_of_paths =
        of_paths > 0 && is_simulated && !costs_more_than(&pair->before, id, rise, of_paths);
    bool is_of_host = limit.is_default && metric_is_time(id) && pair->has_other_host;
    return pair->setup.is_other || may_be_of_paths || is_of_host ? VERDICT_SETUP
                                                                 : VERDICT_REGRESSION;
}

static GatePair reversed(const GatePair *pair)
{
    GatePair back = *pair;
    back.before = pair->after;
    back.after = pair->before;
    back.whole_before = pair->whole_after;
    back.whole_after = pair->whole_before;
    return back;
}

static Verdict judge_either_way(const GatePair *pair, MetricId id, Limit limit, int64_t before,
                                int64_t after)
{
    GatePair rising = after < before ? reversed(pair) : *pair;
    return judge_rise(&rising, id, limit, MIN(before, after), MAX(before, after));
}

Verdict gate_judge(const GatePair *pair, MetricId id, Limit limit, int64_t before, int64_t after)
{
    Verdict verdict = judge_either_way(pair, id, limit, before, after);
    bool is_doubtful = verdict == VERDICT_SETUP || verdict == VERDICT_NOISE;
    return after < before && !is_doubtful ? VERDICT_HELPED : verdict;
}

bool gate_is_significant(const GatePair *pair, MetricId id, Limit limit, int64_t before,
                         int64_t after)
{
    return judge_either_way(pair, id, limit, before, after) >= VERDICT_SETUP;
}
