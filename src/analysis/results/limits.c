#include "analysis/results/limits.h"

#include "base/regex.h"
#include "model/rows/counters.h"
#include "model/rows/result.h"

#include <math.h>

typedef struct {
    Limit limit;
    char origin[];
} Rule;

/* A set of rules is a table from metric to Rule. */
struct Limits {
    GHashTable *for_all;
    GHashTable *for_one;     /* from benchmark to its set */
    GHashTable *asked_names; /* of counters */
    GHashTable *measured;    /* those of `for_one` that have rows */
    bool names_a_counter;
};

static GHashTable *name_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

Limits *limits_new(void)
{
    Limits *limits = g_new(Limits, 1);
    *limits = (Limits){name_table_new(g_free), name_table_new((GDestroyNotify)g_hash_table_unref),
                       name_table_new(NULL), name_table_new(NULL), false};
    return limits;
}

void limits_free(Limits *limits)
{
    if (!limits)
        return;
    g_hash_table_unref(limits->for_all);
    g_hash_table_unref(limits->for_one);
    g_hash_table_unref(limits->asked_names);
    g_hash_table_unref(limits->measured);
    g_free(limits);
}

static bool add_rule(Limits *limits, GHashTable *rules, const Setting *setting, GError **error)
{
    static FixedRegex form = {.pattern =
                                  "(?i)^\\s*(.*?\\S)\\s*=\\s*(?:(off)|(\\d+(?:\\.\\d+)?)\\s*%"
                                  "(?:\\s*,\\s*(\\d{1,18}))?|(\\d{1,18}))\\s*\\z"};
    RegexMatch parts;
    if (!regex_matches(&form, slice_of(setting->value), &parts))
        return setting_reject(setting, error, "is not METRIC=2%%, =5000, =2%%,5000 or =off");
    size_t origin_size = strlen(setting->origin) + 1;
    Rule *rule = g_malloc(sizeof *rule + origin_size);
    memcpy(rule->origin, setting->origin, origin_size);
    rule->limit = (Limit){.enabled = !parts.groups[2].start};
    Slice amount = parts.groups[parts.groups[4].start ? 4 : 5];
    if (parts.groups[3].start)
        rule->limit.percent = g_ascii_strtod(parts.groups[3].start, NULL);
    if (amount.start)
        number_parse(amount, &rule->limit.amount);

    g_autofree char *typed = slice_copy(parts.groups[1]);
    MetricId metric = metric_find(typed);
    limits->names_a_counter |= metric == METRIC_COUNT || metrics[metric].kind == METRIC_KIND_ENGINE;
    g_hash_table_insert(rules, g_strdup(metric < METRIC_COUNT ? metrics[metric].name : typed),
                        rule);
    return true;
}

bool limits_add(Limits *limits, const char *benchmark, const Settings *settings, GError **error)
{
    GHashTable *rules = benchmark ? name_table_new(g_free) : limits->for_all;
    if (benchmark)
        g_hash_table_insert(limits->for_one, g_strdup(benchmark), rules);
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_limit, &position));)
        if (!add_rule(limits, rules, setting, error))
            return false;
    return true;
}

/* A framework's benchmark has the limits of its file's section. */
static const char *find_section(const Limits *limits, const char *benchmark, GHashTable **rules)
{
    g_autofree char *name = g_strdup(benchmark);
    void *section = NULL;
    *rules = NULL;
    for (char *end = name;
         end && !g_hash_table_lookup_extended(limits->for_one, name, &section, (void **)rules);)
        if ((end = g_strrstr(name, BENCHMARK_NAME_SEPARATOR)))
            *end = '\0';
    return section ? section : benchmark;
}

static const Rule *find_rule(const Limits *limits, GHashTable *own, const char *metric)
{
    const Rule *rule = g_hash_table_lookup(limits->for_all, metric);
    return rule || !own ? rule : g_hash_table_lookup(own, metric);
}

static bool is_looser(Limit limit, Limit other)
{
    return !limit.enabled || limit.percent > other.percent || limit.amount > other.amount;
}

Limit limits_find(Limits *limits, const char *benchmark, const char *metric)
{
    GHashTable *own = NULL;
    find_section(limits, benchmark, &own);
    const Rule *rule = find_rule(limits, own, metric);
    if (!rule && g_str_has_prefix(metric, COUNTER_PREFIX))
        rule = find_rule(limits, own, metric + strlen(COUNTER_PREFIX));
    if (rule) {
        g_hash_table_add(limits->asked_names, g_strdup(metric));
        return rule->limit;
    }
    /* Whoever allows more cycles of one kind means the other too. */
    const Metric *predicted = &metrics[METRIC_predicted_cycles];
    if (strcmp(metric, predicted->name) == 0 &&
        (rule = find_rule(limits, own, metrics[METRIC_estimated_cycles].name)) &&
        is_looser(rule->limit, predicted->limit))
        return rule->limit;
    if (g_str_has_suffix(metric, COUNTER_THOUSANDTHS)) {
        g_autofree char *whole = g_strndup(metric, strlen(metric) - strlen(COUNTER_THOUSANDTHS));
        Limit limit = limits_find(limits, benchmark, whole);
        limit.amount = MIN(limit.amount, INT64_MAX / 1000) * 1000;
        return limit;
    }
    MetricId id = metric_find(metric);
    return id < METRIC_COUNT ? metrics[id].limit : (Limit){0};
}

static const MetricId work_metrics[] = {METRIC_instruction, METRIC_estimated_cycles,
                                        METRIC_predicted_cycles};

Limit limits_find_for_clock(Limits *limits, const char *benchmark)
{
    Limit limit = limits_find(limits, benchmark, metrics[METRIC_time_us].name);
    for (size_t i = 0; limit.is_default && i < G_N_ELEMENTS(work_metrics); i++) {
        Limit of_work = limits_find(limits, benchmark, metrics[work_metrics[i]].name);
        limit.percent = fmax(limit.percent, of_work.enabled ? of_work.percent : 0);
    }
    return limit;
}

bool limits_are_loosened(Limits *limits, const char *benchmark)
{
    for (size_t i = 0; i < G_N_ELEMENTS(work_metrics); i++) {
        if (is_looser(limits_find(limits, benchmark, metrics[work_metrics[i]].name),
                      metrics[work_metrics[i]].limit))
            return true;
    }
    return false;
}

bool limits_name_a_counter(const Limits *limits)
{
    return limits->names_a_counter;
}

void limits_note_measured(Limits *limits, const char *benchmark)
{
    GHashTable *rules = NULL;
    const char *section = find_section(limits, benchmark, &rules);
    if (rules)
        g_hash_table_add(limits->measured, g_strdup(section));
}

/* True if `edits` insertions, deletions or replacements are enough to turn one into the other. */
static bool is_near(const char *first, const char *second, int edits)
{
    for (; *first && g_ascii_tolower(*first) == *second; first++)
        second++;
    if (!*first || !*second)
        return strlen(first) + strlen(second) <= (size_t)edits;
    return edits > 0 &&
           (is_near(first + 1, second, edits - 1) || is_near(first, second + 1, edits - 1) ||
            is_near(first + 1, second + 1, edits - 1));
}

static const char *find_near_metric(const char *name)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (is_near(name, metrics[id].name, strlen(metrics[id].name) > strlen("branch") ? 2 : 0))
            return metrics[id].name;
    return NULL;
}

/* `excused` holds the origins of rules that may be for a counter that was not seen. */
static bool check_rules(const Limits *limits, GHashTable *rules, GHashTable *excused,
                        GError **error)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, rules);
    for (void *name, *rule; g_hash_table_iter_next(&iterator, &name, &rule);) {
        if (metric_find(name) != METRIC_COUNT || g_hash_table_contains(limits->asked_names, name))
            continue;
        const char *origin = ((const Rule *)rule)->origin;
        const char *near = find_near_metric(name);
        if (near || !g_hash_table_contains(excused, origin))
            return error_set(
                error, "%s: %s is not a count, nor a counter in these rows; check its spelling%s%s",
                origin, (const char *)name, near ? ", which is near " : "", near ? near : "");
    }
    return true;
}

static void add_origin(void *name G_GNUC_UNUSED, void *rule, void *origins)
{
    g_hash_table_add(origins, ((Rule *)rule)->origin);
}

bool limits_check_used(const Limits *limits, GError **error)
{
    g_autoptr(GHashTable) excused = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, limits->for_one);
    for (void *benchmark, *rules; g_hash_table_iter_next(&iterator, &benchmark, &rules);)
        if (!g_hash_table_contains(limits->measured, benchmark))
            g_hash_table_foreach(rules, add_origin, excused);
    g_hash_table_iter_init(&iterator, limits->for_one);
    for (void *benchmark, *rules; g_hash_table_iter_next(&iterator, &benchmark, &rules);)
        if (g_hash_table_contains(limits->measured, benchmark) &&
            !check_rules(limits, rules, excused, error))
            return false;
    return check_rules(limits, limits->for_all, excused, error);
}

bool limit_is_passed(Limit limit, int64_t before, int64_t after)
{
    int64_t rise = number_difference(before, after);
    /* The factor keeps a rise of exactly 0.3% from passing 0.3% by a rounding error. */
    return limit.enabled && rise > limit.amount &&
           100 * (double)rise > limit.percent * fabs((double)before) * (1 + 1e-14);
}
