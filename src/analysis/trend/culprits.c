#include "analysis/trend/culprits.h"

#include "model/rows/revision.h"

#include <math.h>

static Table *start_data(Report *report)
{
    static const Column columns[] = {
        {"revision", COLUMN_TEXT, false},  {"subject", COLUMN_TEXT, false},
        {"benchmark", COLUMN_TEXT, false}, {"phase", COLUMN_TEXT, false},
        {"metric", COLUMN_TEXT, false},    {"before", COLUMN_NUMBER, false},
        {"after", COLUMN_NUMBER, false},   {"percent", COLUMN_PERCENT, false},
        {"author", COLUMN_TEXT, false},    {"revision_before", COLUMN_TEXT, false},
        {"function", COLUMN_TEXT, false},  {"file", COLUMN_TEXT, false},
        {"line", COLUMN_NUMBER, false},    {"note", COLUMN_TEXT, false},
        {"verdict", COLUMN_TEXT, false},   {"share", COLUMN_PERCENT, false}};
    return report_add_data(report, "culprit", columns, G_N_ELEMENTS(columns));
}

static double share_of(CulpritRise rise, int64_t part)
{
    return part == NO_NUMBER ? (double)NAN
                             : 100 * (double)part / ((double)rise.after - (double)rise.before);
}

static void add_data(Table *table, const Culprit *culprit, const Change *change)
{
    const Cause *cause =
        change->causes && change->causes->len > 0 ? &g_array_index(change->causes, Cause, 0) : NULL;
    table_add_text(table, culprit->revision);
    table_add_text(table, culprit->subject);
    table_add_text(table, culprit->outcome->after->benchmark);
    table_add_text(table, culprit->outcome->after->phase);
    table_add_text(table, change->metric);
    table_add_number(table, change->before);
    table_add_number(table, change->after);
    table_add_real(table, number_percent_change(change->before, change->after));
    table_add_text(table, culprit->author);
    table_add_text(table, culprit->revision_before);
    table_add_text(table, cause ? cause->function : NULL);
    table_add_text(table, cause ? cause->file : NULL);
    table_add_number(table, cause && cause->line != 0 ? cause->line : NO_NUMBER);
    table_add_text(table, culprit->note);
    table_add_text(table, verdict_names[change->verdict]);
    table_add_real(table, share_of(culprit->rise, culprit->left));
}

static Table *start_view(const Culprit *culprit, Report *report)
{
    g_autofree char *heading =
        g_strdup_printf("%s \"%s\", by %s", revision_for_people(culprit->revision),
                        culprit->subject, culprit->author);
    Table *table = report_add_view(report, heading, NULL, 0);
    table_add_text_columns(table, NAMES("benchmark"));
    change_add_brief_columns(table);
    table_set_footnote(table, "", culprit->note);
    return table;
}

static double size_of(const Culprit *culprit)
{
    return (double)(culprit->left == NO_NUMBER ? culprit->rise.after - culprit->rise.before
                                               : culprit->left) /
           (double)MAX(culprit->rise.before, 1);
}

static int compare_largest_first(const void *left, const void *right, void *largest)
{
    const Culprit *a = left;
    const Culprit *b = right;
    double first = *(const double *)g_hash_table_lookup(largest, a->revision);
    double second = *(const double *)g_hash_table_lookup(largest, b->revision);
    return first != second ? (first < second) - (first > second) : strcmp(a->revision, b->revision);
}

static void sort(GArray *culprits)
{
    g_autoptr(GHashTable) largest = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < culprits->len; i++) {
        const Culprit *culprit = &g_array_index(culprits, Culprit, i);
        const double *known = g_hash_table_lookup(largest, culprit->revision);
        double size = size_of(culprit);
        if (!known || size > *known)
            g_hash_table_insert(largest, (void *)culprit->revision, g_memdup2(&size, sizeof size));
    }
    g_array_sort_with_data(culprits, compare_largest_first, largest);
}

/* A line for the rise of this culprit, unless an earlier one has it or it is the whole story. */
static void add_whole(const GArray *culprits, size_t place, Report *report)
{
    enum { WHOLE_PERCENT = 95 };
    const Culprit *own = &g_array_index(culprits, Culprit, place);
    int64_t explained = 0;
    size_t count = 0;
    for (size_t i = 0; i < culprits->len; i++) {
        const Culprit *other = &g_array_index(culprits, Culprit, i);
        if (strcmp(other->outcome->after->benchmark, own->outcome->after->benchmark) != 0 ||
            !culprit_rises_are_of_one_count(other->rise, own->rise))
            continue;
        if (i < place || other->left == NO_NUMBER)
            return;
        explained += other->left;
        count++;
    }
    double share = share_of(own->rise, explained);
    if (!own->rise.is_first || (count == 1 && fabs(share - 100) <= 100 - WHOLE_PERCENT))
        return;
    g_autofree char *title = result_title(own->outcome->after->benchmark, own->rise.phase);
    double whole = number_percent_change(own->rise.before, own->rise.after);
    g_autofree char *size =
        isfinite(whole) ? g_strdup_printf("%.1f%%", whole)
                        : g_strdup_printf("%" G_GINT64_FORMAT, own->rise.after - own->rise.before);
    g_autofree char *rest = share >= 100.5 ? g_strdup("other commits have won back the difference")
                            : share > 99.5
                                ? g_strdup("nothing is left")
                                : g_strdup_printf("%.0f%% is left to %s", 100 - share,
                                                  metric_find(own->rise.metric) == METRIC_time_us
                                                      ? "later commits, or to noise"
                                                      : "smaller changes");
    report_add_note(report, "%s: %s rose by %s. The %s %.0f%% of that; %s.", title,
                    own->rise.metric, size,
                    count == 1 ? "commit named makes" : "commits named make", share, rest);
}

void culprits_report(GArray *culprits, Report *report)
{
    sort(culprits);
    for (size_t i = 0; i < culprits->len; i++)
        add_whole(culprits, i, report);
    Table *data = start_data(report);
    Table *view = NULL;
    for (size_t i = 0; i < culprits->len; i++) {
        const Culprit *culprit = &g_array_index(culprits, Culprit, i);
        const Result *row = culprit->outcome->after;
        const Change *change = culprit->change;
        g_autofree char *title = result_title(row->benchmark, row->phase);
        if (i == 0 || strcmp(culprit->revision, culprit[-1].revision) != 0 ||
            strcmp(culprit->note, culprit[-1].note) != 0)
            view = start_view(culprit, report);
        table_add_text(view, title);
        change_add_brief_cells(view, change, "");
        add_data(data, culprit, change);
    }
}
