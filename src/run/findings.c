#include "run/findings.h"

enum { WARNING_LIMIT = 8, COUNTER_LIMIT = 10000 };

Findings *findings_new(void)
{
    Findings *findings = g_new0(Findings, 1);
    findings->counters = counters_new();
    findings->warnings = g_ptr_array_new_with_free_func(g_free);
    findings->remarks = g_ptr_array_new_with_free_func(g_free);
    return findings;
}

void findings_free(Findings *findings)
{
    if (!findings)
        return;
    g_tree_unref(findings->counters);
    g_ptr_array_unref(findings->warnings);
    g_ptr_array_unref(findings->remarks);
    g_free(findings->trouble);
    g_free(findings);
}

void findings_trouble(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!findings->trouble)
        findings->trouble = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void findings_warn(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (findings->warnings->len < WARNING_LIMIT &&
        !g_ptr_array_find_with_equal_func(findings->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(findings->warnings, g_steal_pointer(&warning));
}

bool findings_count(Findings *findings, const char *name, int64_t amount)
{
    if (g_tree_nnodes(findings->counters) == COUNTER_LIMIT &&
        !g_tree_lookup(findings->counters, name))
        findings_trouble(findings, "it passed the limit of %s counters; give them fixed names",
                         number_grouped(COUNTER_LIMIT).text);
    else if (!counters_add(findings->counters, name, amount))
        findings_trouble(findings, "its counter \"%s\" overflows 64 bits", name);
    else
        return true;
    findings->must_stop = true;
    return false;
}
