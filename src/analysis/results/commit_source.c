#include "analysis/results/commit_source.h"

#include "model/rows/revision.h"

char *acceptance_describe(Acceptance acceptance)
{
    const char *name = revision_for_people(acceptance.revision);
    size_t others = acceptance.other_commits;
    return others > 0
               ? g_strdup_printf("accepted by %s, but %zu other commit%s may have a part in it",
                                 name, others, number_plural(others))
               : g_strconcat("accepted by ", name, NULL);
}
