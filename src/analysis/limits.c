#include "analysis/limits.h"

#include "base/regex.h"

#include <math.h>

typedef struct {
    Limit limit;
    bool is_known;
} Rule;

struct Limits {
    GHashTable *for_all; /* from metric to Rule */
    GHashTable *for_one; /* from "BENCHMARK\nMETRIC" to Rule */
};

Limits *limits_new(void)
{
    Limits *limits = g_new(Limits, 1);
    limits->for_all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    limits->for_one = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return limits;
}

void limits_free(Limits *limits)
{
    if (!limits)
        return;
    g_hash_table_unref(limits->for_all);
    g_hash_table_unref(limits->for_one);
    g_free(limits);
}

static bool add_rule(Limits *limits, const char *benchmark, const Setting *setting, GError **error)
{
    static FixedRegex form = {.pattern =
                                  "(?i)^\\s*(.*?\\S)\\s*=\\s*(?:(off)|(\\d+(?:\\.\\d+)?)\\s*%"
                                  "(?:\\s*,\\s*(\\d{1,18}))?|(\\d{1,18}))\\s*\\z"};
    RegexMatch parts;
    if (!regex_matches(&form, slice_of(setting->value), &parts))
        return setting_reject(setting, error, "is not METRIC=2%%, =5000, =2%%,5000 or =off");
    g_autofree char *typed = slice_copy(parts.groups[1]);
    MetricId metric = metric_find(typed);
    const char *name = metric < METRIC_COUNT ? metrics[metric].name : typed;
    Rule rule = {{.enabled = !parts.groups[2].start}, metric < METRIC_COUNT};
    Slice amount = parts.groups[parts.groups[4].start ? 4 : 5];
    if (parts.groups[3].start)
        rule.limit.percent = g_ascii_strtod(parts.groups[3].start, NULL);
    if (amount.start)
        number_parse(amount, &rule.limit.amount);
    g_hash_table_insert(benchmark ? limits->for_one : limits->for_all,
                        benchmark ? g_strconcat(benchmark, "\n", name, NULL) : g_strdup(name),
                        g_memdup2(&rule, sizeof rule));
    return true;
}

bool limits_add(Limits *limits, const char *benchmark, const Settings *settings, GError **error)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, "limit", &position));)
        if (!add_rule(limits, benchmark, setting, error))
            return false;
    return true;
}

Limit limits_find(Limits *limits, const char *benchmark, const char *metric)
{
    Rule *rule = g_hash_table_lookup(limits->for_all, metric);
    if (!rule && g_hash_table_size(limits->for_one) > 0) {
        g_autofree char *key = g_strconcat(benchmark, "\n", metric, NULL);
        rule = g_hash_table_lookup(limits->for_one, key);
    }
    if (rule) {
        rule->is_known = true;
        return rule->limit;
    }
    MetricId id = metric_find(metric);
    return id < METRIC_COUNT ? metrics[id].limit : (Limit){0};
}

bool limits_check_used(const Limits *limits, GError **error)
{
    GHashTableIter rules;
    g_hash_table_iter_init(&rules, limits->for_all);
    for (void *name, *rule; g_hash_table_iter_next(&rules, &name, &rule);)
        if (!((const Rule *)rule)->is_known)
            return error_set(error,
                             "--limit: %s is not a count, nor a counter in these rows; check "
                             "its spelling",
                             (const char *)name);
    return true;
}

bool limit_is_passed(Limit limit, int64_t before, int64_t after)
{
    int64_t rise = number_difference(before, after);
    /* The factor keeps a rise of exactly 0.3% from passing 0.3% by a rounding error. */
    return limit.enabled && rise > limit.amount &&
           100 * (double)rise > limit.percent * fabs((double)before) * (1 + 1e-14);
}
