#include "analysis/trend/bisect.h"

BisectRange bisect_range(const Finding *findings, size_t count)
{
    BisectRange range = {0, 0};
    while (range.bad + 1 < count && findings[++range.bad] != FINDING_BAD)
        if (findings[range.bad] == FINDING_GOOD)
            range.good = range.bad;
    return range;
}

/* Commits that do not build come in stretches, so the middle of the longest untried one is farthest
 * from them. */
size_t bisect_next(const Finding *findings, size_t count)
{
    BisectRange range = bisect_range(findings, count);
    size_t next = 0;
    size_t longest = 0;
    for (size_t i = range.good + 1, length = 0; i < range.bad; i++) {
        length = findings[i] == FINDING_NONE ? length + 1 : 0;
        if (length > longest) {
            longest = length;
            next = i - length / 2;
        }
    }
    return next;
}
