#include "analysis/results/series.h"

#include "analysis/results/setup_diff.h"

enum { SAME_SETUP = 1, SAME_HOST = 2, SAME_LABEL = 4, ALL_THE_SAME = 7 };

static int rate_likeness(const Result *earlier, const Result *later)
{
    if (earlier == later)
        return ALL_THE_SAME;
    return (strcmp(earlier->label, later->label) == 0 ? SAME_LABEL : 0) +
           (strcmp(earlier->host, later->host) == 0 ? SAME_HOST : 0) +
           (setup_starts_series(earlier, later) ? 0 : SAME_SETUP);
}

SeriesLink *series_link(const Result *const *rows, size_t count)
{
    SeriesLink *links = g_new(SeriesLink, count + 1);
    g_autofree int *likeness = g_new(int, count + 1);
    g_autofree size_t *successors = g_new0(size_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        links[i].earlier = NO_EARLIER_BATCH;
        likeness[i] = -1;
        for (size_t back = 1; back <= MIN(i, LONGEST_ABSENCE + 1) && likeness[i] < ALL_THE_SAME;
             back++) {
            int own = rate_likeness(rows[i - back], rows[i]);
            links[i].earlier = own > likeness[i] ? i - back : links[i].earlier;
            likeness[i] = MAX(likeness[i], own);
        }
        size_t *successor = i > 0 ? &successors[links[i].earlier] : NULL;
        if (successor && (*successor == 0 || likeness[i] > likeness[*successor]))
            *successor = i;
    }
    for (size_t i = 0, series_count = 0; i < count; i++)
        links[i].series = i > 0 && successors[links[i].earlier] == i
                              ? links[links[i].earlier].series
                              : series_count++;
    return links;
}
