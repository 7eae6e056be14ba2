#include "analysis/cause.h"

#include "analysis/diff.h"
#include "analysis/grouping.h"

enum { MOST_CAUSES = 3, ENOUGH_PERCENT = 95, LEAST_PERCENT = 5 };

static void clear_cause(void *data)
{
    Cause *cause = data;
    g_free(cause->function);
    g_free(cause->file);
    g_free(cause->object);
}

GArray *causes_find(const ProfileSource *source, const char *before, const char *after,
                    const char *metric, bool is_rise)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_array_set_clear_func(causes, clear_cause);
    const Pairing *pairing =
        source && *before && *after ? source->load(before, after, source->context) : NULL;
    g_autoptr(EventChange) change = pairing ? event_change_new(pairing, metric, NULL) : NULL;
    double explained = 0;
    for (size_t i = 0; change && i < change->functions->len; i++) {
        const FunctionChange *function = &g_array_index(change->functions, FunctionChange, i);
        if ((function->after > function->before) != is_rise)
            continue;
        double share = number_share(number_difference(function->before, function->after),
                                    number_difference(change->before, change->after));
        if (causes->len == MOST_CAUSES || explained >= ENOUGH_PERCENT ||
            (causes->len > 0 && !(share >= LEAST_PERCENT)))
            break;
        Cause cause = {g_strdup(function->function->name),
                       g_strdup(function->function->file),
                       g_strdup(function->function->object),
                       function->before,
                       function->after,
                       share};
        g_array_append_val(causes, cause);
        explained += share;
    }
    return causes;
}

char *cause_title(const Cause *cause)
{
    const char *place = function_place(cause->file, cause->object);
    return *place ? g_strdup_printf("%s (%s)", cause->function, place) : g_strdup(cause->function);
}

void causes_add_to_view(const GArray *causes, Table *table)
{
    for (size_t i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        g_autofree char *title = cause_title(cause);
        g_autofree char *indented = g_strconcat("  in ", title, NULL);
        table_add_text(table, indented);
        table_add_change(table, cause->before, cause->after);
        table_end_row(table);
    }
}
