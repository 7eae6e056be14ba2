#include "analysis/trend/culprits.h"

#include "model/rows/revision.h"

static Table *start_data(Report *report)
{
    static const Column columns[] = {
        {"revision", COLUMN_TEXT, false},  {"subject", COLUMN_TEXT, false},
        {"benchmark", COLUMN_TEXT, false}, {"phase", COLUMN_TEXT, false},
        {"metric", COLUMN_TEXT, false},    {"before", COLUMN_NUMBER, false},
        {"after", COLUMN_NUMBER, false},   {"percent", COLUMN_PERCENT, false},
        {"author", COLUMN_TEXT, false},    {"revision_before", COLUMN_TEXT, false},
        {"function", COLUMN_TEXT, false},  {"file", COLUMN_TEXT, false},
        {"line", COLUMN_NUMBER, false},    {"note", COLUMN_TEXT, false}};
    return report_add_data(report, "culprit", columns, G_N_ELEMENTS(columns));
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

void culprits_report(const GArray *culprits, Report *report)
{
    Table *data = start_data(report);
    Table *view = NULL;
    for (size_t i = 0; i < culprits->len; i++) {
        const Culprit *culprit = &g_array_index(culprits, Culprit, i);
        const Result *row = culprit->outcome->after;
        const Change *change = outcome_main_change(culprit->outcome);
        g_autofree char *title = result_title(row->benchmark, row->phase);
        if (i == 0 || strcmp(culprit->revision, culprit[-1].revision) != 0 ||
            strcmp(culprit->note, culprit[-1].note) != 0)
            view = start_view(culprit, report);
        table_add_text(view, title);
        change_add_brief_cells(view, change, "");
        add_data(data, culprit, change);
    }
}
