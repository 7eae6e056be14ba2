#include "cli/gate.h"

#include "analysis/compare.h"
#include "cli/console.h"
#include "cli/kept_profiles.h"

const Option limit_options[] = {
    {"limit", 0, "METRIC=LIMIT",
     "how far a count or counter may rise: 2%, 5000, 2%,5000 or off; "
     "may be repeated"},
    {"filter", 0, "REGEX", "take only the benchmarks whose names match"},
    {0},
};

const Option gate_options[] = {
    {"ignore-setup", 0, NULL, "compare rows from different tools or cache geometries"},
    {"all", 0, NULL, "show every count that moved, not just the headline ones"},
    {0},
};

Gate *gate_new(const Settings *settings, GError **error)
{
    g_autoptr(Gate) gate = g_new(Gate, 1);
    *gate = (Gate){settings, limits_new(), NULL};
    const Setting *filter = settings_find(settings, "filter");
    if (filter && !(gate->filter = regex_new(filter->value, error))) {
        setting_blame(filter, error);
        return NULL;
    }
    return limits_add(gate->limits, NULL, settings, error) ? g_steal_pointer(&gate) : NULL;
}

void gate_free(Gate *gate)
{
    if (!gate)
        return;
    limits_free(gate->limits);
    regex_free(gate->filter);
    g_free(gate);
}

ExitCode gate_compare(const Gate *gate, GateSide before, GateSide after, Report *report,
                      GError **error)
{
    g_autoptr(KeptProfiles) profiles = kept_profiles_new(before.file, after.file);
    CompareRules rules = {gate->limits, &profiles->source,
                          settings_flag(gate->settings, "ignore-setup")};
    g_autoptr(Comparison) comparison = comparison_new(before.rows, after.rows, &rules, error);
    if (!comparison)
        return EXIT_TROUBLE;
    console_messages(profiles->problems);
    comparison_report(comparison, settings_flag(gate->settings, "all"), report);
    if (comparison->has_failure)
        return EXIT_BENCHMARK_FAILED;
    return comparison->regressed > 0 ? EXIT_REGRESSION : EXIT_DONE;
}
