#include "analysis/results/growth.h"

#include "analysis/results/power_fit.h"
#include "analysis/results/sample.h"
#include "model/rows/setup.h"

#include <math.h>

/* From n to n log n is about 0.1, and so is the effect of a table that doubles its size. */
#define LEAST_CHANGE 0.3

typedef struct {
    GPtrArray *growths;
    GHashTable *by_key;
} Finder;

static void growth_free(void *data)
{
    Growth *growth = data;
    g_free(growth->benchmark);
    g_free(growth->parameter);
    g_array_unref(growth->points);
    g_free(growth);
}

static bool is_in_number(char character)
{
    return g_ascii_isdigit(character) || character == '.';
}

/* The less start-up a cost holds, the surer the fit. */
static int64_t find_cost(const Results *sample)
{
    Result own;
    return result_script_row(sample_first(sample), &own)
               ? own.counts.instruction
               : sample_spread(sample, METRIC_instruction).median;
}

/* The value may stand in the name more than once. A wrong place gives a growth of one point, which
 * is dropped. */
static void add_points(Finder *finder, const Results *sample, Setup *setup, const char *entry)
{
    const char *name = sample_first(sample)->benchmark;
    const char *parameter = entry + strlen(SETUP_PARAMETER);
    const char *value = setup_get(setup, entry);
    FitPoint point = {g_ascii_strtod(value, NULL), (double)find_cost(sample)};
    for (const char *at = name; point.size > 0 && point.cost > 0 && (at = strstr(at, value));
         at++) {
        const char *rest = at + strlen(value);
        if ((at > name && g_ascii_isdigit(at[-1])) ||
            (is_in_number(*rest) && g_ascii_isdigit(rest[*rest == '.'])))
            continue;
        g_autofree char *pattern =
            g_strdup_printf("%.*s{%s}%s", (int)(at - name), name, parameter, rest);
        Growth *growth = g_hash_table_lookup(finder->by_key, pattern);
        if (!growth) {
            growth = g_new(Growth, 1);
            *growth = (Growth){g_steal_pointer(&pattern), g_strdup(parameter),
                               g_array_new(FALSE, FALSE, sizeof(FitPoint)), (double)NAN};
            g_ptr_array_add(finder->growths, growth);
            g_hash_table_insert(finder->by_key, growth->benchmark, growth);
        }
        g_array_append_val(growth->points, point);
    }
}

static void add_sample(Finder *finder, const Results *sample)
{
    const Result *row = sample_first(sample);
    if (*row->phase || sample_status(sample) != STATUS_OK || !strstr(row->setup, SETUP_PARAMETER))
        return;
    g_autoptr(Setup) setup = setup_unpack(row->setup);
    for (GTreeNode *node = g_tree_node_first(setup); node; node = g_tree_node_next(node))
        if (g_str_has_prefix(g_tree_node_key(node), SETUP_PARAMETER))
            add_points(finder, sample, setup, g_tree_node_key(node));
}

static FitPoint point_at(const Growth *growth, size_t index)
{
    return g_array_index(growth->points, FitPoint, index);
}

static FitPoint last_point(const Growth *growth)
{
    return point_at(growth, growth->points->len - 1);
}

GPtrArray *growths_find(const GPtrArray *samples)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < samples->len; i++)
        add_sample(&(Finder){all, by_key}, samples->pdata[i]);
    GPtrArray *growths = g_ptr_array_new_with_free_func(growth_free);
    for (size_t i = 0; i < all->len; i++) {
        Growth *growth = all->pdata[i];
        growth->exponent = power_fit((FitPoint *)growth->points->data, growth->points->len);
        if (point_at(growth, 0).size == last_point(growth).size) {
            growth_free(growth);
            continue;
        }
        g_ptr_array_add(growths, growth);
    }
    return growths;
}

static void add_power(Table *table, const Growth *growth)
{
    g_autofree char *text =
        isnan(growth->exponent)
            ? g_strdup(growth->points->len < 3 ? "needs three values" : "no power fits")
        : growth->exponent == 0 ? g_strdup("constant")
                                : g_strdup_printf("%s^%.2f", growth->parameter, growth->exponent);
    table_add_text(table, text);
}

static Table *start_data(Report *report, const char *const *exponents)
{
    Table *table = report_add_data(report, "growth", NULL, 0);
    table_add_text_columns(table, NAMES("benchmark", "parameter"));
    for (; *exponents; exponents++)
        table_add_column(table, (Column){*exponents, COLUMN_REAL, false});
    return table;
}

void growths_report(const GPtrArray *growths, Report *report)
{
    if (growths->len == 0)
        return;
    Table *data = start_data(report, NAMES("exponent"));
    Table *view = report_add_view(report, "Growth of instructions, less start-up", NULL, 0);
    table_add_text_columns(view, NAMES("benchmark", "values", "grows as"));
    for (size_t i = 0; i < growths->len; i++) {
        const Growth *growth = growths->pdata[i];
        g_autofree char *range =
            g_strdup_printf("%.15g to %.15g", point_at(growth, 0).size, last_point(growth).size);
        table_add_text(data, growth->benchmark);
        table_add_text(data, growth->parameter);
        table_add_real(data, growth->exponent);
        table_add_text(view, growth->benchmark);
        table_add_text(view, range);
        add_power(view, growth);
    }
}

/* Over other values, the same code may give another exponent. */
static bool has_changed(const Growth *before, const Growth *after)
{
    if (before->points->len != after->points->len)
        return false;
    for (size_t i = 0; i < before->points->len; i++)
        if (point_at(before, i).size != point_at(after, i).size)
            return false;
    return fabs(after->exponent - before->exponent) >= LEAST_CHANGE &&
           fabs(last_point(after).cost / last_point(before).cost - 1) > 0.01;
}

void growths_report_changes(const GPtrArray *before, const GPtrArray *after, Report *report)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < before->len; i++)
        g_hash_table_insert(earlier, ((Growth *)before->pdata[i])->benchmark, before->pdata[i]);
    Table *data = NULL;
    Table *view = NULL;
    for (size_t i = 0; i < after->len; i++) {
        const Growth *now = after->pdata[i];
        const Growth *then = g_hash_table_lookup(earlier, now->benchmark);
        if (!then || !has_changed(then, now))
            continue;
        if (!data) {
            data = start_data(report, NAMES("before", "after"));
            view = report_add_view(report, "The growth changed", NULL, 0);
            table_add_text_columns(view, NAMES("benchmark", "before", "after"));
        }
        table_add_text(data, now->benchmark);
        table_add_text(data, now->parameter);
        table_add_real(data, then->exponent);
        table_add_real(data, now->exponent);
        table_add_text(view, now->benchmark);
        add_power(view, then);
        add_power(view, now);
        table_set_tone(view, now->exponent > then->exponent ? TONE_BAD : TONE_GOOD);
    }
}
