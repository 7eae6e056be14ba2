#include "model/profile/events.h"

static Slice modern_name(Slice name)
{
    static const char *const renamed[][2] = {{"I2mr", "ILmr"}, {"D2mr", "DLmr"}, {"D2mw", "DLmw"}};
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (slice_equals(name, renamed[i][0]))
            return slice_of(renamed[i][1]);
    return name;
}

size_t events_find(const Events *events, Slice name)
{
    name = modern_name(name);
    size_t index = 0;
    while (index < events->count &&
           !slice_equals(name, modern_name(slice_of(events->names[index])).start))
        index++;
    return index;
}

char *events_join(const Events *events)
{
    GString *joined = g_string_new("");
    for (size_t i = 0; i < events->count; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? " " : "", events->names[i]);
    return g_string_free(joined, FALSE);
}

void metric_formulas_init(MetricFormulas *formulas, const Events *events)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (!metrics[id].formula ||
            !formula_parse(metrics[id].formula, events, &formulas->of_metric[id]))
            formulas->of_metric[id].count = 0;
}

Counts metric_formulas_apply(const MetricFormulas *formulas, const int64_t *values)
{
    Counts counts;
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        const Formula *formula = &formulas->of_metric[id];
        counts.values[id] = formula->count > 0 ? formula_apply(formula, values) : NO_NUMBER;
    }
    return counts;
}

Counts events_to_counts(const Events *events, const int64_t *values)
{
    MetricFormulas formulas;
    metric_formulas_init(&formulas, events);
    return metric_formulas_apply(&formulas, values);
}

void counts_derive(Counts *counts)
{
    Events events = {0};
    int64_t values[EVENT_LIMIT] = {0};
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        const Metric *metric = &metrics[id];
        if (metric->kind == METRIC_KIND_COUNT && !strchr(metric->formula, '+') &&
            counts->values[id] != NO_NUMBER) {
            values[events.count] = counts->values[id];
            events.names[events.count++] = metric->formula;
        }
    }
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        Formula formula;
        if (metrics[id].kind == METRIC_KIND_DERIVED)
            counts->values[id] = formula_parse(metrics[id].formula, &events, &formula)
                                     ? formula_apply(&formula, values)
                                     : NO_NUMBER;
    }
}

/* Takes the factor off the front of a term. */
static bool take_weight(Slice *term, int64_t *weight)
{
    size_t digits = 0;
    while (digits < term->length && g_ascii_isdigit(term->start[digits]))
        digits++;
    *weight = 1;
    if (digits > 0 && !number_parse((Slice){term->start, digits}, weight))
        return false;
    *term = slice_trim(slice_skip(*term, digits));
    slice_take_prefix(term, "*");
    *term = slice_trim(*term);
    return true;
}

bool formula_parse(const char *text, const Events *events, Formula *formula)
{
    Slice rest = slice_of(text);
    for (formula->count = 0; rest.length > 0; formula->count++) {
        Slice term = slice_trim(slice_take_until(&rest, '+'));
        if (formula->count == EVENT_LIMIT ||
            !take_weight(&term, &formula->terms[formula->count].weight))
            return false;
        formula->terms[formula->count].event = events_find(events, term);
        if (formula->terms[formula->count].event == events->count)
            return false;
    }
    return formula->count > 0;
}

int64_t formula_apply(const Formula *formula, const int64_t *values)
{
    int64_t sum = 0;
    for (size_t i = 0; i < formula->count; i++) {
        int64_t product = 0;
        if (__builtin_mul_overflow(values[formula->terms[i].event], formula->terms[i].weight,
                                   &product) ||
            __builtin_add_overflow(sum, product, &sum))
            return NO_NUMBER;
    }
    return sum;
}
