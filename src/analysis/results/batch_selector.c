#include "analysis/results/batch_selector.h"

#include "base/timestamp.h"
#include "model/rows/batch_order.h"
#include "model/rows/revision.h"

static bool is_commit_prefix(const char *revision, const char *selector)
{
    enum { FEWEST_DIGITS = 4 };
    static const char digits[] = "0123456789abcdef";
    selector += *selector == 'g';
    size_t typed = strspn(selector, digits);
    size_t known = *revision == 'g' ? strspn(revision + 1, digits) : 0;
    return selector[typed] == '\0' && MIN(typed, known) >= FEWEST_DIGITS &&
           strncmp(revision + 1, selector, MIN(typed, known)) == 0;
}

bool batch_is_selected(const Result *row, const char *selector)
{
    if (!selector || strcmp(row->label, selector) == 0 || strcmp(row->revision, selector) == 0 ||
        (!revision_is_commit(selector) && is_commit_prefix(row->revision, selector)))
        return true;
    return strlen(selector) >= strlen("2026-12") && selector[4] == '-' &&
           row->time_utc != NO_NUMBER &&
           (g_str_has_prefix(timestamp_format(batch_order_date(batch_order_of(row))).text,
                             selector) ||
            strcmp(timestamp_format(row->time_utc).text, selector) == 0);
}
