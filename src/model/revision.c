#include "model/revision.h"

#include "base/text.h"

enum { SUBJECT_WIDTH = 72 };

char *revision_of_commit(const char *commit, bool is_dirty)
{
    return g_strdup_printf("g%.*s%s", REVISION_DIGITS, commit, is_dirty ? "-dirty" : "");
}

bool revision_is_commit(const char *revision)
{
    if (*revision != 'g' || strspn(revision + 1, "0123456789abcdef") != REVISION_DIGITS)
        return false;
    const char *rest = revision + 1 + REVISION_DIGITS;
    return !*rest || strcmp(rest, "-dirty") == 0;
}

const char *revision_for_people(const char *revision)
{
    return revision + revision_is_commit(revision);
}

char *revision_describe(const char *revision, const char *subject)
{
    g_autofree char *printable = text_printable(slice_of(subject));
    g_autofree char *start = text_shorten(printable, SUBJECT_WIDTH);
    return *subject ? g_strdup_printf("%s \"%s\"", revision_for_people(revision), start)
                    : g_strdup(revision_for_people(revision));
}
